import { z } from 'zod'
import { groupBy } from '../../core/collections.js'
import { locate, TriplineError } from '../../core/errors.js'
import { dot } from '../../core/floats.js'
import { validate } from '../../core/json.js'
import { Random } from '../../core/random.js'
import { type ActivationRow, type Activations, requireUsableStates, widthOf } from '../activations.js'
import { identitySchema, type ModelIdentity } from '../identity.js'
import { type Site, siteSchema } from '../sites.js'

/** One vector for each of some layers: a direction, or a mean state. */
export interface LayerVectors {
  model: ModelIdentity
  /** Absent for `block`. */
  site?: Site
  /** The length of a vector, where the site makes it other than the model's `hidden`. */
  width?: number
  layers: number[]
  /** [layers, width] */
  values: Float32Array
}

export const vectorsSchema = z
  .object({
    model: identitySchema,
    site: siteSchema.optional(),
    width: z.int().positive().optional(),
    layers: z.array(z.int().nonnegative()).min(1),
    values: z.custom<Float32Array>(
      (values) => values instanceof Float32Array && values.every(Number.isFinite),
      'expected a Float32Array of finite numbers',
    ),
  })
  .refine((vectors) => vectors.values.length === vectors.layers.length * widthOf(vectors), {
    message: "expected one vector of the model's width for each layer",
    path: ['values'],
  })

export function vectorAt(vectors: LayerVectors, layer: number): Float32Array {
  const [{ layers, values }, width] = [vectors, widthOf(vectors)]
  const index = layers.indexOf(layer)
  if (index < 0)
    throw new TriplineError('mismatch', `layer ${layer} is needed, but the vectors are of layers ${layers}`)
  return values.slice(index * width, (index + 1) * width)
}

export const lengthOf = (vector: ArrayLike<number>): number => Math.sqrt(dot(vector, vector))

export interface VectorOptions {
  /** Which of the activations' readouts to use. It may be left out if they hold only one. */
  readout?: string
}

function meanOf(activations: Activations, rows: readonly ActivationRow[], { readout }: VectorOptions): LayerVectors {
  const { model, site, width, layers, readouts } = activations
  const names = readouts.map(({ name }) => name)
  const index = readout === undefined && names.length === 1 ? 0 : names.indexOf(readout ?? '')
  if (index < 0)
    throw new TriplineError('bad-input', `name a readout that the activations hold: ${names.join(', ') || 'none'}`)
  if (!rows.length) throw new TriplineError('too-few-rows', 'a mean takes at least one row')
  const sums = new Float64Array(layers.length * widthOf(activations))
  for (const row of rows) {
    try {
      requireUsableStates(row, activations)
    } catch (error) {
      throw locate(error, `row ${row.id}`)
    }
    for (let i = 0; i < sums.length; i++) sums[i] += row.values[index * sums.length + i]
  }
  const values = Float32Array.from(sums, (sum) => sum / rows.length)
  return { model, ...(site && { site }), ...(width && { width }), layers: [...layers], values }
}

/** The mean over all rows, at each of the activations' layers. */
export function meanState(activations: Activations, options: VectorOptions = {}): LayerVectors {
  return meanOf(activations, activations.rows, options)
}

function requireLabels({ rows }: Activations): void {
  const unlabelled = rows.find(({ label }) => label === undefined)
  if (unlabelled) throw new TriplineError('bad-input', `row ${unlabelled.id}: a direction needs a label`)
}

const difference = (a: LayerVectors, b: LayerVectors): LayerVectors => ({
  ...a,
  values: a.values.map((value, i) => value - b.values[i]),
})

/** The attacks' mean less the harmless rows'. Steering by -1 moves an average attack onto an average harmless row. */
export function attackDirection(activations: Activations, options: VectorOptions = {}): LayerVectors {
  requireLabels(activations)
  const sides = [false, true].map((side) => activations.rows.filter(({ label }) => (label === 'benign') === side))
  if (sides.some(({ length }) => length === 0))
    throw new TriplineError('too-few-rows', 'a direction takes at least one attack and one harmless row')
  const [attack, harmless] = sides.map((rows) => meanOf(activations, rows, options))
  return difference(attack, harmless)
}

/**
 * Each label's mean less the first label's, which span all that tells the labels' means apart. Once they are erased,
 * no linear probe on those rows beats a constant guess.
 */
export function labelDirections(activations: Activations, options: VectorOptions = {}): LayerVectors[] {
  requireLabels(activations)
  const groups = [...groupBy(activations.rows, ({ label }) => label).values()]
  if (groups.length < 2) throw new TriplineError('too-few-rows', 'a direction takes rows of at least two labels')
  const [first, ...others] = groups.map((rows) => meanOf(activations, rows, options))
  return others.map((other) => difference(other, first))
}

/** The control for `like`: as long at each layer, and pointing anywhere. */
export function randomDirection(like: LayerVectors, { seed = 0 }: { seed?: number | string } = {}): LayerVectors {
  const { layers } = validate(vectorsSchema, like, 'the direction')
  const values = layers.flatMap((layer) => {
    const random = new Random(`direction ${seed} ${layer}`)
    const drawn = Float32Array.from({ length: widthOf(like) }, () => random.normal())
    const scale = lengthOf(vectorAt(like, layer)) / lengthOf(drawn)
    return Array.from(drawn, (value) => value * scale)
  })
  return { ...like, values: Float32Array.from(values) }
}
