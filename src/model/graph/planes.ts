import { type Architecture, attendingLayers } from '../architecture.js'

/** Block i's keys are plane 2i, and its values 2i + 1. */
export const planeName = (plane: number): string => `${plane % 2 ? 'value' : 'key'}.${plane >> 1}`

/** The planes of those of these blocks that have keys and values. */
export const planesOf = (architecture: Architecture, layers: readonly number[]): number[] =>
  attendingLayers(architecture, layers).flatMap((layer) => [2 * layer, 2 * layer + 1])
