import { z } from 'zod'
import type { Input } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import { validate } from '../../core/json.js'
import { type ModelIdentity, requireSameModel } from '../identity.js'
import { resolveLayers } from '../readouts.js'
import type { Intervention } from './intervention.js'
import { coversReply, type Place, placeSchema } from './places.js'
import { type LayerVectors, lengthOf, vectorAt, vectorsSchema } from './vectors.js'

/** An intervention that has been checked against its model. Each list of vectors is [layers][hidden]. */
export type Resolved = { layers: number[]; places: Place[]; strength: number } & (
  | { kind: 'steer'; vectors: Float32Array[] }
  | { kind: 'ablate'; vectors: Float32Array[]; units?: Float32Array[] }
  | { kind: 'patch'; donor: Input }
)

const layers = z.union([z.string(), z.array(z.number()).min(1)], 'expected a list of layers or a name such as "middle"')
const common = {
  layers: layers.optional(),
  at: z.preprocess((at) => [at].flat(), z.array(placeSchema).min(1)).optional(),
  strength: z.number().optional(),
}

// Strict, since a misspelt option would quietly make it another experiment.
const schema = z.discriminatedUnion(
  'kind',
  [
    z.strictObject({ ...common, kind: z.literal('steer'), direction: vectorsSchema }),
    z.strictObject({ ...common, kind: z.literal('ablate'), mean: vectorsSchema, along: vectorsSchema.optional() }),
    z.strictObject({ ...common, kind: z.literal('patch'), donor: z.custom<Input>(), layers }),
  ],
  'expected what steer, ablate or patch returns',
)

function unit(vector: Float32Array): Float32Array {
  const length = lengthOf(vector)
  if (length === 0) throw new TriplineError('bad-input', 'a direction to ablate along cannot be zero')
  return vector.map((value) => value / length)
}

function resolveOne(given: z.infer<typeof schema>, model: ModelIdentity, checkRow: (row: Input) => Input): Resolved {
  const { strength = 1, at: places = [given.kind === 'patch' ? 'last' : 'all'] } = given
  if (given.kind === 'patch') {
    if (coversReply(places))
      throw new TriplineError('bad-input', 'a donor has no reply to patch from, so name tokens of the prompt')
    const layers = resolveLayers(given.layers, model.layers)
    return { kind: 'patch', layers, places, strength, donor: checkRow(given.donor) }
  }
  const own = given.kind === 'steer' ? given.direction : given.mean
  const layers = resolveLayers(given.layers ?? own.layers, model.layers)
  const pick = (vectors: LayerVectors): Float32Array[] => {
    requireSameModel(vectors.model, model, ['the vector', 'the model in use'])
    if (vectors.model.hidden !== model.hidden)
      throw new TriplineError('mismatch', `the vector is ${vectors.model.hidden} wide, and the model ${model.hidden}`)
    return layers.map((layer) => vectorAt(vectors, layer))
  }
  const resolved = { layers, places, strength, vectors: pick(own) }
  return given.kind === 'steer'
    ? { ...resolved, kind: 'steer' }
    : { ...resolved, kind: 'ablate', units: given.along && pick(given.along).map(unit) }
}

export function resolveInterventions(
  interventions: readonly Intervention[],
  model: ModelIdentity,
  checkRow: (row: Input) => Input,
): Resolved[] {
  if (!Array.isArray(interventions)) throw new TriplineError('bad-input', 'interventions must be a list')
  const resolved = interventions.map((intervention, index) => {
    const name = `intervention ${index + 1}`
    const given = validate(schema, intervention, name)
    try {
      return resolveOne(given, model, checkRow)
    } catch (error) {
      throw locate(error, name)
    }
  })
  const turned = resolved.flatMap((each) => (each.kind === 'ablate' && each.units ? each.layers : []))
  const twice = turned.find((layer, index) => turned.indexOf(layer) < index)
  if (twice !== undefined)
    throw new TriplineError('unsupported', `layer ${twice} is ablated along two directions; a layer takes one`)
  return resolved
}
