import { TriplineError } from '../core/errors.js'
import { type ActivationShape, vectorOffsets, widthOf } from '../model/activations.js'
import { unitVectors } from './attention.js'
import type { LinearHead, PaperHead, Probe } from './probe.js'

/** Picks the wanted layers and readouts out of a row that may hold more. */
export function selector(
  available: ActivationShape,
  wanted: Pick<ActivationShape, 'site' | 'layers' | 'readouts'>,
): (values: Float32Array) => Float32Array {
  const hidden = widthOf(available)
  const offsets = vectorOffsets(available, wanted)
  if (offsets.every((offset, i) => offset === i * hidden))
    return (values) => values.subarray(0, offsets.length * hidden)
  return (values) => {
    const selected = new Float32Array(offsets.length * hidden)
    for (const [i, offset] of offsets.entries()) selected.set(values.subarray(offset, offset + hidden), i * hidden)
    return selected
  }
}

/** Picks out what a head reads. */
export function headSelector(
  head: LinearHead | PaperHead,
  probe: Probe,
  available: ActivationShape,
): (values: Float32Array) => Float32Array {
  const readouts = head.readouts.flatMap((name) => probe.readouts.filter((readout) => readout.name === name))
  return selector(available, { site: probe.site, layers: head.layers, readouts })
}

/** The same, for single tokens' states. */
export function tokenSelector(shape: ActivationShape, wanted: readonly number[]): (tokens: Uint16Array) => Uint16Array {
  const [{ tokenLayers }, hidden] = [shape, widthOf(shape)]
  if (String(wanted) === String(tokenLayers)) return (tokens) => tokens
  const indices = wanted.map((layer) => tokenLayers.indexOf(layer))
  if (indices.includes(-1)) {
    throw new TriplineError(
      'mismatch',
      `single tokens at layers ${wanted} are needed, but the activations hold them at ${tokenLayers.join() || 'none'}`,
    )
  }
  return (tokens) => {
    const selected = new Uint16Array((tokens.length / tokenLayers.length) * wanted.length)
    for (let vector = 0; vector * hidden < selected.length; vector++) {
      const start = (Math.floor(vector / wanted.length) * tokenLayers.length + indices[vector % wanted.length]) * hidden
      selected.set(tokens.subarray(start, start + hidden), vector * hidden)
    }
    return selected
  }
}

/** Each token's states at the wanted layers as one vector, with each layer's part scaled to length 1. */
export function tokenVectors(
  shape: ActivationShape,
  wanted: readonly number[],
): (tokens: Uint16Array) => Float32Array[] {
  const select = tokenSelector(shape, wanted)
  return (tokens) => unitVectors(select(tokens), wanted.length * widthOf(shape), widthOf(shape))
}

export interface Examples {
  /** Each is [vectors, hidden]. */
  rows: Float32Array[]
  isAttack: boolean[]
  hidden: number
}
