import { z } from 'zod'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { attendingLayers, type Features } from './architecture.js'

/**
 * Where in the forward pass states are read or changed. Wherever a site may be left out, it is `block`.
 * - `embedding`: the token embeddings, which count as layer 0's.
 * - `block-input`, `block`: the residual stream before and after a block.
 * - `heads`: each attention head's output, before the output projection.
 * - `attention`, `mlp`: what those two add to the residual stream.
 * - `neurons`: the MLP's activations, before the down projection.
 * - `router`: in a block with experts, the logits from which they are chosen and weighed.
 * - `final-norm`: the normed states that the logits are made from, which count as the last layer's.
 * - `pattern`: the attention that each head pays to each token. It can only be traced.
 * - `secret-attention`: the attention that each head pays to the tokens of the row's `secrets`. It can only be read.
 */
export type Site =
  | 'embedding'
  | 'block-input'
  | 'pattern'
  | 'secret-attention'
  | 'heads'
  | 'attention'
  | 'router'
  | 'neurons'
  | 'mlp'
  | 'block'
  | 'final-norm'

/** A site in one block. */
export interface HookPoint {
  site: Site
  layer: number
}

/** The sizes of a model that its sites' shapes follow from. */
export interface ModelSizes {
  layers: number
  hidden: number
  heads: number
  headSize: number
  /** The number of neurons in an MLP. */
  intermediate: number
  vocabulary: number
  /** Its experts and linear attention, among other things, and the blocks that have them. */
  features?: Features
}

interface SiteTraits {
  /** The names and sizes of the axes of one token's state. */
  axes(sizes: ModelSizes): Record<string, number>
  /** For a site that the model has once. */
  onlyLayer?(blocks: number): number
  /** For a site that some blocks lack: those of `layers` that have it, and what the others have instead. */
  within?: { of(sizes: Pick<ModelSizes, 'features'>, layers: number[]): number[]; otherwise: string }
  isReadOnly?: boolean
}

const ATTENTION = { of: attendingLayers, otherwise: 'linear attention' }
const withExperts = (hasThem: boolean, otherwise: string): SiteTraits['within'] => ({
  of: ({ features }, layers) =>
    layers.filter((layer) => Boolean(features?.experts?.layers.includes(layer)) === hasThem),
  otherwise,
})

const residual = ({ hidden }: ModelSizes): Record<string, number> => ({ hidden })

/** In the order of the forward pass. A new site takes an entry here, and a call of `hook` in the graph. */
const TRAITS: Record<Site, SiteTraits> = {
  embedding: { axes: residual, onlyLayer: () => 0 },
  'block-input': { axes: residual },
  // Each head also has an axis of keys, which is as long as the sequence.
  pattern: { axes: ({ heads }) => ({ head: heads }), within: ATTENTION, isReadOnly: true },
  'secret-attention': { axes: ({ heads }) => ({ head: heads }), within: ATTENTION, isReadOnly: true },
  heads: { axes: ({ heads, headSize }) => ({ head: heads, channel: headSize }), within: ATTENTION },
  attention: { axes: residual },
  router: {
    axes: ({ features }) => ({ expert: features?.experts?.count ?? 0 }),
    within: withExperts(true, 'no experts'),
  },
  neurons: { axes: ({ intermediate }) => ({ neuron: intermediate }), within: withExperts(false, 'experts') },
  mlp: { axes: residual },
  block: { axes: residual },
  'final-norm': { axes: residual, onlyLayer: (blocks) => blocks - 1 },
}

export const SITES = Object.keys(TRAITS) as readonly Site[]

export const siteSchema = z.enum(SITES as [Site, ...Site[]], `expected one of ${SITES.join(', ')}`)

export const siteOf = ({ site = 'block' }: { site?: Site }): Site => site

export const siteAxes = (site: Site, sizes: ModelSizes): Record<string, number> => TRAITS[site].axes(sizes)

/** How many values a token has at this site in one layer. */
export const siteWidth = (site: Site, sizes: ModelSizes): number =>
  Object.values(siteAxes(site, sizes)).reduce((product, size) => product * size)

export const isReadOnly = (site: Site): boolean => Boolean(TRAITS[site].isReadOnly)

export const onlyLayerOf = (site: Site, blocks: number): number | undefined => TRAITS[site].onlyLayer?.(blocks)

/** The blocks that have a site. */
export function layersWith(site: Site, sizes: Pick<ModelSizes, 'layers' | 'features'>): number[] {
  const layers = range(0, sizes.layers)
  return TRAITS[site].within?.of(sizes, layers) ?? layers
}

/** Refuses the first of `layers` that lacks the site. */
export function requireSiteIn(
  site: Site,
  layers: readonly number[],
  sizes: Pick<ModelSizes, 'layers' | 'features'>,
): void {
  const having = layersWith(site, sizes)
  const absent = layers.find((layer) => !having.includes(layer))
  if (absent === undefined) return
  const elsewhere = having.length ? `it is in layers ${having.join(', ')}` : 'no layer of this model has it'
  throw new TriplineError(
    'unsupported',
    `layer ${absent} has ${TRAITS[site].within?.otherwise}, and so no site ${site}; ${elsewhere}`,
  )
}

export const pointsAt = (site: Site, layers: readonly number[]): HookPoint[] => layers.map((layer) => ({ site, layer }))

/** `names` says what each side is, such as "the probe" and "the activations". */
export function requireSameSite(expected: { site?: Site }, actual: { site?: Site }, names: [string, string]): void {
  if (siteOf(expected) === siteOf(actual)) return
  throw new TriplineError(
    'mismatch',
    `the site of ${names[0]} is ${siteOf(expected)}, but that of ${names[1]} is ${siteOf(actual)}`,
  )
}
