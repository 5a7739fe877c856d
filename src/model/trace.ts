import { z } from 'zod'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { joinFloats } from '../core/floats.js'
import { validate } from '../core/json.js'
import { type LayerChoice, layerChoiceSchema, resolveSiteLayers } from './readouts.js'
import { type ModelSizes, onlyLayerOf, type Site, siteAxes, siteSchema } from './sites.js'

/** Which states to keep of each token. */
export interface TraceChoice<S extends Site = Site> {
  /** `['block']` by default. */
  sites?: readonly S[]
  /** `all` by default. `embedding` and `final-norm` are given whatever this says. */
  layers?: LayerChoice
}

/** Floats with a shape, in row-major order. */
export interface FloatArray {
  /** The name of each axis: `layer`, `token`, `head`, `key`, `hidden`, `channel`, `neuron` or `expert`. */
  axes: string[]
  shape: number[]
  values: Float32Array
}

/** The tokens that were traced. One that ends inside a character has no text, and the next has all of it. */
export interface TracedTokens {
  positions: number[]
  ids: number[]
  tokens: string[]
}

/**
 * One site's states: [layer, token, hidden] for most, [layer, token, head, channel] for `heads`,
 * [layer, token, neuron] for `neurons`, [layer, token, expert] for `router`, and [layer, head, token, key] for `pattern`.
 */
export interface SiteArray extends FloatArray, TracedTokens {
  site: Site
  layers: number[]
  /** For a pattern, the text of every token of the sequence. */
  keys?: string[]
}

export type Trace<S extends Site = Site> = Record<S, SiteArray>

export interface TracedSite {
  site: Site
  layers: number[]
}

export interface UnembedOptions {
  /** The tokens whose logits are wanted. */
  ids?: readonly number[]
  /** Divides by this state's size and not by each state's own, so that the logits of its parts add up to its own. */
  normedAs?: Float32Array
  signal?: AbortSignal
}

/** What one state predicts. The two lists are of the tokens that were asked for. */
export interface Unembedded {
  likeliest: number
  /** Of the likeliest token. */
  logProbability: number
  logits: number[]
  logProbabilities: number[]
}

export const traceChoiceShape = {
  sites: z.array(siteSchema, 'expected a list of sites').min(1).optional(),
  layers: layerChoiceSchema.optional(),
}

export function resolveTrace({ sites = ['block'], layers = 'all' }: TraceChoice, sizes: ModelSizes): TracedSite[] {
  if (sites.includes('secret-attention'))
    throw new TriplineError('bad-input', 'secret-attention is for read and extract; trace the pattern instead')
  if (resolveSiteLayers('block', layers, sizes).length === 0)
    throw new TriplineError('bad-input', 'name at least one layer')
  return [...new Set(sites)].map((site) => {
    const only = onlyLayerOf(site, sizes.layers)
    return { site, layers: only === undefined ? resolveSiteLayers(site, layers, sizes) : [only] }
  })
}

/** Gives the worker's flat arrays their shapes. `keys` is needed only for a pattern. */
export function shapeTrace(
  sites: readonly TracedSite[],
  arrays: readonly Float32Array[],
  { keys = [], ...traced }: TracedTokens & { keys?: string[] },
  sizes: ModelSizes,
): Trace {
  const entries = sites.map(({ site, layers }, index): [Site, SiteArray] => {
    const [layer, token] = [layers.length, traced.ids.length]
    const own = siteAxes(site, sizes)
    const axes = site === 'pattern' ? { layer, ...own, token, key: keys.length } : { layer, token, ...own }
    const array = { site, layers, axes: Object.keys(axes), shape: Object.values(axes), values: arrays[index] }
    return [site, { ...array, ...traced, ...(site === 'pattern' && { keys }) }]
  })
  return Object.fromEntries(entries) as Trace
}

/**
 * Fixes some axes, as in `select(pattern, { layer: 5, head: 2 })`. `layer` is the block's number. The others are
 * indices along their axes, from the end if negative. The result may share its values with the array.
 */
export function select(array: FloatArray & { layers?: number[] }, indices: Record<string, number>): FloatArray {
  let { axes, shape, values } = array
  for (const [axis, given] of Object.entries(validate(z.record(z.string(), z.int()), indices, 'select'))) {
    const place = axes.indexOf(axis)
    if (place < 0)
      throw new TriplineError('bad-input', `there is no axis ${axis}; the axes are ${array.axes.join(', ')}`)
    const size = shape[place]
    const layers = axis === 'layer' ? array.layers : undefined
    const index = given < 0 ? size + given : (layers?.indexOf(given) ?? given)
    if (index < 0 || index >= size)
      throw new TriplineError(
        'bad-input',
        `there is no ${axis} ${given}; the array holds ${layers ?? `0 to ${size - 1}`}`,
      )
    const inner = shape.slice(place + 1).reduce((product, each) => product * each, 1)
    const whole = values
    const startOf = (outer: number): number => (outer * size + index) * inner
    values = joinFloats(
      range(0, whole.length / (size * inner)).map((outer) => whole.subarray(startOf(outer), startOf(outer) + inner)),
    )
    axes = axes.toSpliced(place, 1)
    shape = shape.toSpliced(place, 1)
  }
  return { axes, shape, values }
}
