import { z } from 'zod'
import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { Prompt } from '../prompt/encoder.js'

const NAMES = ['input', 'suffix', 'last', 'prompt', 'reply', 'all'] as const

/**
 * Some tokens of a pass.
 * - `input`: the newest input. `suffix`: the chat template's tokens after it. `last`: the prompt's last token.
 * - `prompt`: all of the prompt. `reply`: what follows it, generated or a readout's question. `all`: both.
 * - A number: that token of the prompt, from 0, or from the end if negative.
 */
export type Place = (typeof NAMES)[number] | number

export const placeSchema = z.custom<Place>(
  (place) => Number.isInteger(place) || NAMES.some((name) => name === place),
  `expected a token's number or one of ${NAMES.join(', ')}`,
)

export const coversReply = (places: readonly Place[]): boolean => places.includes('reply') || places.includes('all')

function positionsAt(place: Place, { ids: { length }, input }: Prompt): number[] {
  if (place === 'input') return range(input.start, input.end)
  if (place === 'suffix') return range(input.end, length)
  if (place === 'last') return [length - 1]
  if (place === 'reply') return []
  if (typeof place === 'string') return range(0, length)
  if (place >= -length && place < length) return [(place + length) % length]
  throw new TriplineError('bad-input', `there is no token ${place}; the prompt has ${length}`)
}

/** Those within the prompt, in order. */
export function positionsIn(prompt: Prompt, places: readonly Place[]): number[] {
  const positions = [...new Set(places.flatMap((place) => positionsAt(place, prompt)))].sort((a, b) => a - b)
  if (positions.length || coversReply(places)) return positions
  throw new TriplineError('bad-input', 'the prompt has no suffix, because no token follows its input')
}
