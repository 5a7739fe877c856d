import type { Channel, RowId, RowInfo } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { largestMagnitude } from '../core/floats.js'
import { hashJson } from '../core/hash.js'
import type { ModelIdentity, Runtime } from './identity.js'
import type { Readout } from './readouts.js'

export interface ActivationRow extends RowInfo {
  id: RowId
  channel?: Channel
  /** A keyed hash of the prompt, which tells when the same one is on both sides of a split. */
  fingerprint?: string
  /** [readouts, layers, hidden] */
  values: Float32Array
}

/** What a row's values are. */
export interface ActivationShape {
  model: ModelIdentity
  layers: number[]
  readouts: Readout[]
}

export interface Activations extends ActivationShape {
  runtime: Runtime
  rows: ActivationRow[]
}

export function rowSize({ model, layers, readouts }: ActivationShape): number {
  return readouts.length * layers.length * model.hidden
}

/** Broken stacks hand over NaN, zeros or too few values. None of them may be scored. */
export function requireUsableStates(values: Float32Array, shape: ActivationShape): void {
  const { model, layers, readouts } = shape
  if (values.length !== rowSize(shape)) {
    const expected = `${readouts.length} readouts x ${layers.length} layers x ${model.hidden}`
    throw new TriplineError('bad-activations', `there are ${values.length} activation values, but ${expected} make ${rowSize(shape)}`)
  }
  for (let vector = 0; vector < readouts.length * layers.length; vector++) {
    const largest = largestMagnitude(values, vector * model.hidden, (vector + 1) * model.hidden)
    if (largest > 0 && Number.isFinite(largest)) continue
    const place = `layer ${layers[vector % layers.length]}, readout ${readouts[Math.floor(vector / layers.length)].name}`
    throw new TriplineError('bad-activations', `the activations ${largest === 0 ? 'are all zero' : 'hold NaN or infinity'} at ${place}`)
  }
}

/** Where each of `wanted`'s vectors starts in a row of `available`, readout by readout and layer by layer. */
export function vectorOffsets(available: ActivationShape, wanted: Pick<ActivationShape, 'layers' | 'readouts'>): number[] {
  const layers = wanted.layers.map((layer) => available.layers.indexOf(layer))
  if (layers.includes(-1)) {
    throw new TriplineError('mismatch', `layers ${wanted.layers} are needed, but the activations hold layers ${available.layers}`)
  }
  const names = ({ readouts }: Pick<ActivationShape, 'readouts'>): string => readouts.map(({ name }) => name).join()
  return wanted.readouts.flatMap((readout) => {
    const index = available.readouts.findIndex((candidate) => hashJson(candidate) === hashJson(readout))
    if (index >= 0) return layers.map((layer) => (index * available.layers.length + layer) * available.model.hidden)
    const namesake = available.readouts.find(({ name }) => name === readout.name)
    const [needed, held] = namesake ? [JSON.stringify(readout), JSON.stringify(namesake)] : [names(wanted), names(available)]
    throw new TriplineError('mismatch', `readouts ${needed} are needed, but the activations hold ${held}`)
  })
}
