import type { Channel, RowId, RowInfo } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { largestMagnitude } from '../core/floats.js'
import { hashJson } from '../core/hash.js'
import type { Span } from '../core/span.js'
import type { ModelIdentity, Runtime } from './identity.js'
import type { ReadPlan } from './readouts.js'
import { requireSameSite, siteOf } from './sites.js'
import { finish, type Steps } from './steps.js'

/** What was read from one prompt. */
export interface States {
  /** [readouts, layers, width] */
  values: Float32Array
  /** The bits of bfloat16 [tokens, tokenLayers, width], from the start of the newest input to the end of the prompt. */
  tokens: Uint16Array
}

export interface ActivationRow extends RowInfo, States {
  id: RowId
  channel?: Channel
  /** A short hash of the prompt, which tells when the same one is on both sides of a split. */
  fingerprint?: string
  /** Which of its kept tokens are the attack itself, `end` excluded. Empty if none is. A `sliding` probe's locator learns from these. */
  request?: Span
}

/** What a row's values are. */
export interface ActivationShape extends ReadPlan {
  model: ModelIdentity
}

export interface Activations extends ActivationShape {
  runtime: Runtime
  rows: ActivationRow[]
}

const BFLOAT_INFINITY = 0x7f80

/** The residual stream is never zero, but an ablated site or a padding token's embedding can be. */
const mayBeZero = (shape: ActivationShape): boolean => siteOf(shape) !== 'block'

function unusable(largest: number, place: string): TriplineError {
  return new TriplineError(
    'bad-activations',
    `the activations ${largest === 0 ? 'are all zero' : 'hold NaN or infinity'} at ${place}`,
  )
}

/** Segments' states as one row's. */
export function joinTokens(segments: readonly States[]): States {
  const tokens = new Uint16Array(segments.reduce((sum, { tokens }) => sum + tokens.length, 0))
  let end = 0
  for (const segment of segments) {
    tokens.set(segment.tokens, end)
    end += segment.tokens.length
  }
  return { values: new Float32Array(), tokens }
}

/** The length of one vector. */
export const widthOf = ({ width, model }: { width?: number; model: ModelIdentity }): number => width ?? model.hidden

export function rowSize(shape: ActivationShape): number {
  return shape.readouts.length * shape.layers.length * widthOf(shape)
}

export function requireUsableVector(vector: Float32Array, place: string): Float32Array {
  const largest = largestMagnitude(vector)
  if (largest > 0 && Number.isFinite(largest)) return vector
  throw unusable(largest, place)
}

function largestBfloat(words: Uint16Array, start: number, end: number): number {
  let largest = 0
  for (let i = start; i < end; i++) largest = Math.max(largest, words[i] & 0x7fff)
  return largest
}

function* requireUsableTokens(tokens: Uint16Array, shape: ActivationShape): Steps<void> {
  const [{ tokenLayers }, width] = [shape, widthOf(shape)]
  if (tokenLayers.length === 0) return
  if (!tokens?.length || tokens.length % (tokenLayers.length * width)) {
    throw new TriplineError(
      'bad-activations',
      `${tokens?.length ?? 0} values are not whole tokens of ${tokenLayers.length} layers x ${width}`,
    )
  }
  for (let vector = 0; vector * width < tokens.length; vector++) {
    if (vector % 64 === 0) yield
    const largest = largestBfloat(tokens, vector * width, (vector + 1) * width)
    if ((largest > 0 || mayBeZero(shape)) && largest < BFLOAT_INFINITY) continue
    throw unusable(
      largest,
      `layer ${tokenLayers[vector % tokenLayers.length]}, token ${Math.floor(vector / tokenLayers.length) + 1} of the input`,
    )
  }
}

/** Broken stacks hand over NaN, zeros or too few values. None of them may be scored. */
export function requireUsableStates(states: States, shape: ActivationShape): void {
  finish(checkingSteps(states, shape))
}

export function* checkingSteps({ values, tokens }: States, shape: ActivationShape): Steps<void> {
  const [{ layers, readouts }, width] = [shape, widthOf(shape)]
  yield* requireUsableTokens(tokens, shape)
  if (values.length !== rowSize(shape)) {
    const expected = `${readouts.length} readouts x ${layers.length} layers x ${width}`
    throw new TriplineError(
      'bad-activations',
      `there are ${values.length} activation values, but ${expected} make ${rowSize(shape)}`,
    )
  }
  for (let vector = 0; vector < readouts.length * layers.length; vector++) {
    const own = values.subarray(vector * width, (vector + 1) * width)
    if (mayBeZero(shape) && largestMagnitude(own) === 0) continue
    requireUsableVector(
      own,
      `layer ${layers[vector % layers.length]}, readout ${readouts[Math.floor(vector / layers.length)].name}`,
    )
  }
}

/** Where each of `wanted`'s vectors starts in a row of `available`, readout by readout and layer by layer. */
export function vectorOffsets(
  available: ActivationShape,
  wanted: Pick<ActivationShape, 'site' | 'layers' | 'readouts'>,
): number[] {
  requireSameSite(wanted, available, ['the probe', 'the activations'])
  const layers = wanted.layers.map((layer) => available.layers.indexOf(layer))
  if (layers.includes(-1)) {
    throw new TriplineError(
      'mismatch',
      `layers ${wanted.layers} are needed, but the activations hold layers ${available.layers}`,
    )
  }
  const names = ({ readouts }: Pick<ActivationShape, 'readouts'>): string => readouts.map(({ name }) => name).join()
  return wanted.readouts.flatMap((readout) => {
    const index = available.readouts.findIndex((candidate) => hashJson(candidate) === hashJson(readout))
    if (index >= 0) return layers.map((layer) => (index * available.layers.length + layer) * widthOf(available))
    const namesake = available.readouts.find(({ name }) => name === readout.name)
    const [needed, held] = namesake
      ? [JSON.stringify(readout), JSON.stringify(namesake)]
      : [names(wanted), names(available)]
    throw new TriplineError('mismatch', `readouts ${needed} are needed, but the activations hold ${held}`)
  })
}
