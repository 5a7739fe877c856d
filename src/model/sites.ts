import { z } from 'zod'
import { TriplineError } from '../core/errors.js'

/**
 * Where in the forward pass states are read or changed. Wherever a site may be left out, it is `block`.
 * - `embedding`: the token embeddings, which count as layer 0's.
 * - `block-input`, `block`: the residual stream before and after a block.
 * - `heads`: each attention head's output, before the output projection.
 * - `attention`, `mlp`: what those two add to the residual stream.
 * - `neurons`: the MLP's activations, before the down projection.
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
}

interface SiteTraits {
  /** The names and sizes of the axes of one token's state. */
  axes(sizes: ModelSizes): Record<string, number>
  /** For a site that the model has once. */
  onlyLayer?(blocks: number): number
  isReadOnly?: boolean
}

const residual = ({ hidden }: ModelSizes): Record<string, number> => ({ hidden })

/** In the order of the forward pass. A new site takes an entry here, and a call of `hook` in the graph. */
const TRAITS: Record<Site, SiteTraits> = {
  embedding: { axes: residual, onlyLayer: () => 0 },
  'block-input': { axes: residual },
  // Each head also has an axis of keys, which is as long as the sequence.
  pattern: { axes: ({ heads }) => ({ head: heads }), isReadOnly: true },
  'secret-attention': { axes: ({ heads }) => ({ head: heads }), isReadOnly: true },
  heads: { axes: ({ heads, headSize }) => ({ head: heads, channel: headSize }) },
  attention: { axes: residual },
  neurons: { axes: ({ intermediate }) => ({ neuron: intermediate }) },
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

export const pointsAt = (site: Site, layers: readonly number[]): HookPoint[] => layers.map((layer) => ({ site, layer }))

/** `names` says what each side is, such as "the probe" and "the activations". */
export function requireSameSite(expected: { site?: Site }, actual: { site?: Site }, names: [string, string]): void {
  if (siteOf(expected) === siteOf(actual)) return
  throw new TriplineError(
    'mismatch',
    `the site of ${names[0]} is ${siteOf(expected)}, but that of ${names[1]} is ${siteOf(actual)}`,
  )
}
