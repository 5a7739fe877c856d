import { z } from 'zod'
import { locate, TriplineError } from '../../core/errors.js'
import { dot } from '../../core/floats.js'
import { validate } from '../../core/json.js'
import { Random } from '../../core/random.js'
import { type ActivationRow, type Activations, requireUsableStates } from '../activations.js'
import { identitySchema, type ModelIdentity } from '../identity.js'

/** One vector of the residual stream for each of some layers: a direction, or a mean state. */
export interface LayerVectors {
  model: ModelIdentity
  layers: number[]
  /** [layers, hidden] */
  values: Float32Array
}

export const vectorsSchema = z
  .object({
    model: identitySchema,
    layers: z.array(z.int().nonnegative()).min(1),
    values: z.custom<Float32Array>(
      (values) => values instanceof Float32Array && values.every(Number.isFinite),
      'expected a Float32Array of finite numbers',
    ),
  })
  .refine(({ model, layers, values }) => values.length === layers.length * model.hidden, {
    message: "expected one vector of the model's width for each layer",
    path: ['values'],
  })

export function vectorAt({ model: { hidden }, layers, values }: LayerVectors, layer: number): Float32Array {
  const index = layers.indexOf(layer)
  if (index < 0)
    throw new TriplineError('mismatch', `layer ${layer} is needed, but the vectors are of layers ${layers}`)
  return values.slice(index * hidden, (index + 1) * hidden)
}

export const lengthOf = (vector: Float32Array): number => Math.sqrt(dot(vector, vector))

export interface VectorOptions {
  /** Which of the activations' readouts to use. It may be left out if they hold only one. */
  readout?: string
}

function meanOf(activations: Activations, rows: readonly ActivationRow[], { readout }: VectorOptions): LayerVectors {
  const { model, layers, readouts } = activations
  const names = readouts.map(({ name }) => name)
  const index = readout === undefined && names.length === 1 ? 0 : names.indexOf(readout ?? '')
  if (index < 0)
    throw new TriplineError('bad-input', `name a readout that the activations hold: ${names.join(', ') || 'none'}`)
  if (!rows.length) throw new TriplineError('too-few-rows', 'a mean takes at least one row')
  const sums = new Float64Array(layers.length * model.hidden)
  for (const row of rows) {
    try {
      requireUsableStates(row, activations)
    } catch (error) {
      throw locate(error, `row ${row.id}`)
    }
    for (let i = 0; i < sums.length; i++) sums[i] += row.values[index * sums.length + i]
  }
  return { model, layers: [...layers], values: Float32Array.from(sums, (sum) => sum / rows.length) }
}

/** The mean over all rows, at each of the activations' layers. */
export function meanState(activations: Activations, options: VectorOptions = {}): LayerVectors {
  return meanOf(activations, activations.rows, options)
}

/** The attacks' mean less the harmless rows'. Steering by -1 moves an average attack onto an average harmless row. */
export function attackDirection(activations: Activations, options: VectorOptions = {}): LayerVectors {
  const unlabelled = activations.rows.find(({ label }) => !label)
  if (unlabelled) throw new TriplineError('bad-input', `row ${unlabelled.id}: a direction needs a label`)
  const sides = [false, true].map((side) => activations.rows.filter(({ label }) => (label === 'benign') === side))
  if (sides.some(({ length }) => length === 0))
    throw new TriplineError('too-few-rows', 'a direction takes at least one attack and one harmless row')
  const [attack, harmless] = sides.map((rows) => meanOf(activations, rows, options))
  return { ...attack, values: attack.values.map((value, i) => value - harmless.values[i]) }
}

/** The control for `like`: as long at each layer, and pointing anywhere. */
export function randomDirection(like: LayerVectors, { seed = 0 }: { seed?: number | string } = {}): LayerVectors {
  const { model, layers } = validate(vectorsSchema, like, 'the direction')
  const values = layers.flatMap((layer) => {
    const random = new Random(`direction ${seed} ${layer}`)
    const drawn = Float32Array.from({ length: model.hidden }, () => random.normal())
    const scale = lengthOf(vectorAt(like, layer)) / lengthOf(drawn)
    return Array.from(drawn, (value) => value * scale)
  })
  return { model, layers, values: Float32Array.from(values) }
}
