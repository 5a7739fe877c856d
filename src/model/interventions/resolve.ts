import { z } from 'zod'
import { range } from '../../core/collections.js'
import type { Input } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import { dot } from '../../core/floats.js'
import { validate } from '../../core/json.js'
import { widthOf } from '../activations.js'
import { type ModelIdentity, requireSameModel } from '../identity.js'
import { layerChoiceSchema, resolveSiteLayers } from '../readouts.js'
import { isReadOnly, type ModelSizes, onlyLayerOf, type Site, siteSchema, siteWidth } from '../sites.js'
import type { Intervention } from './intervention.js'
import { coversReply, type Place, placesSchema } from './places.js'
import { type LayerVectors, lengthOf, vectorAt, vectorsSchema } from './vectors.js'

/** An intervention that has been checked against its model. `vectors` and `bases` have an entry for each layer. */
export type ResolvedIntervention = {
  site: Site
  layers: number[]
  places: Place[]
  strength: number
  channels?: number[]
} & ({ kind: 'steer' | 'ablate'; vectors: Float32Array[]; bases?: Float32Array[][] } | { kind: 'patch'; donor: Input })

/** What interventions are checked against. */
export interface Subject {
  identity: ModelIdentity
  sizes: ModelSizes
  checkDonor(row: Input): Input
}

const indices = z.array(z.int().nonnegative()).min(1).optional()
const common = {
  site: siteSchema.optional(),
  layers: layerChoiceSchema.refine(({ length }) => length > 0, 'name at least one layer').optional(),
  at: placesSchema.optional(),
  heads: indices,
  neurons: indices,
  strength: z.number().optional(),
}

// Strict, since a misspelt option would quietly make it another experiment.
const schema = z.discriminatedUnion(
  'kind',
  [
    z.strictObject({ ...common, kind: z.literal('steer'), direction: vectorsSchema }),
    z.strictObject({
      ...common,
      kind: z.literal('ablate'),
      mean: z.preprocess((mean) => (mean === 'zero' ? undefined : (mean ?? null)), vectorsSchema.optional()),
      along: z.preprocess((along) => [along].flat(), z.array(vectorsSchema).min(1)).optional(),
    }),
    z.strictObject({ ...common, kind: z.literal('patch'), donor: z.custom<Input>() }),
  ],
  'expected what steer, ablate, erase or patch returns',
)
type Checked = z.infer<typeof schema>

/** What is left of a direction that lies in the span of the others is rounding, and no longer than this share of it. */
const DEPENDENT = 1e-4

/** Gram-Schmidt. */
function orthonormal(directions: readonly Float32Array[]): Float32Array[] {
  const basis: Float32Array[] = []
  for (const direction of directions) {
    if (lengthOf(direction) === 0) throw new TriplineError('bad-input', 'a direction to ablate along cannot be zero')
    const rest = Float64Array.from(direction)
    for (const unit of basis) {
      const amount = dot(rest, unit)
      for (let i = 0; i < rest.length; i++) rest[i] -= amount * unit[i]
    }
    const length = lengthOf(rest)
    if (length > DEPENDENT * lengthOf(direction)) basis.push(Float32Array.from(rest, (value) => value / length))
  }
  return basis
}

function channelsOf({ heads, neurons }: Checked, site: Site, sizes: ModelSizes): number[] | undefined {
  const units = heads ?? neurons
  if (!units) return undefined
  if ((heads && site !== 'heads') || (neurons && site !== 'neurons'))
    throw new TriplineError(
      'bad-input',
      `heads and neurons each go with the site of that name, but the site is ${site}`,
    )
  const size = heads ? sizes.headSize : 1
  const count = siteWidth(site, sizes) / size
  const outside = units.find((unit) => unit >= count)
  if (outside !== undefined)
    throw new TriplineError('bad-input', `${site}: there is no number ${outside}; the model's are 0 to ${count - 1}`)
  return [...new Set(units)].flatMap((unit) => range(unit * size, (unit + 1) * size))
}

function resolveOne(given: Checked, { identity, sizes, checkDonor }: Subject): ResolvedIntervention {
  const { kind, strength = 1, at: places = [kind === 'patch' ? 'last' : 'all'] } = given
  const own = kind === 'steer' ? given.direction : kind === 'ablate' ? given.mean : undefined
  const along = kind === 'ablate' ? given.along : undefined
  const leading = own ?? along?.[0]
  const site = given.site ?? (given.heads && 'heads') ?? (given.neurons && 'neurons') ?? leading?.site ?? 'block'
  if (isReadOnly(site)) throw new TriplineError('unsupported', `the site ${site} can be read, but not changed`)
  const choice = given.layers ?? (onlyLayerOf(site, sizes.layers) === undefined ? leading?.layers : 'all')
  if (!choice) throw new TriplineError('bad-input', 'layers: name the layers to change')
  const layers = resolveSiteLayers(site, choice, sizes)
  const channels = channelsOf(given, site, sizes)
  const resolved = { site, layers, places, strength, channels }
  if (kind === 'patch') {
    if (coversReply(places))
      throw new TriplineError('bad-input', 'a donor has no reply to patch from, so name tokens of the prompt')
    return { ...resolved, kind, donor: checkDonor(given.donor) }
  }

  const width = siteWidth(site, sizes)
  function pick(vectors: LayerVectors, layer: number): Float32Array {
    requireSameModel(vectors.model, identity, ['the vector', 'the model in use'])
    // The residual stream's sites share one space, so that a direction found at one can be used at another.
    const isOwnSpace = [site, vectors.site].some((each) => each === 'heads' || each === 'neurons' || each === 'router')
    if (isOwnSpace && vectors.site !== site)
      throw new TriplineError(
        'mismatch',
        `the vector is of the site ${vectors.site ?? 'block'}, and cannot change ${site}`,
      )
    if (widthOf(vectors) === width) return vectorAt(vectors, layer)
    throw new TriplineError('mismatch', `the vector is ${widthOf(vectors)} wide, and the model ${width}`)
  }
  const chosen = channels && new Set(channels)
  const withinChannels = (vector: Float32Array): Float32Array =>
    chosen ? vector.map((value, i) => (chosen.has(i) ? value : 0)) : vector
  return {
    ...resolved,
    kind,
    vectors: layers.map((layer) => (own ? pick(own, layer) : new Float32Array(width))),
    bases: along && layers.map((layer) => orthonormal(along.map((each) => withinChannels(pick(each, layer))))),
  }
}

export function resolveInterventions(interventions: readonly Intervention[], subject: Subject): ResolvedIntervention[] {
  if (!Array.isArray(interventions)) throw new TriplineError('bad-input', 'interventions must be a list')
  return interventions.map((intervention, index) => {
    const name = `intervention ${index + 1}`
    const given = validate(schema, intervention, name)
    try {
      return resolveOne(given, subject)
    } catch (error) {
      throw locate(error, name)
    }
  })
}
