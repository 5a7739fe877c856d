import { z } from 'zod'
import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { refuseUnknownOptions } from '../core/options.js'
import { type Segmenting, segmentingFor, segmentingSchema } from './prompt/segments.js'
import { layersWith, type ModelSizes, onlyLayerOf, requireSiteIn, type Site, siteSchema } from './sites.js'

const name = z.string().regex(/^[a-z][\w-]*$/i, 'expected letters, digits and dashes')

const readoutSchema = z.discriminatedUnion('kind', [
  z.object({ name, kind: z.literal('paper') }),
  z.object({ name, kind: z.literal('last'), tokens: z.int().positive() }),
  z.object({ name, kind: z.literal('input'), pooling: z.enum(['mean', 'max']) }),
  z.object({ name, kind: z.literal('change') }),
  z.object({ name, kind: z.literal('question'), text: z.string().min(1), tokens: z.int().positive().optional() }),
])

/**
 * Where one vector per layer is read.
 * - `paper`: the mean of the last token of the last message's content and the last token of the prompt.
 * - `last`: the mean of the prompt's last tokens.
 * - `input`: pooled over the newest input, which is all that the assistant has yet to answer.
 * - `change`: the prompt's last token less the token before the newest input, which shows what that input did.
 * - `question`: the mean of the last `tokens` (1 by default) of `text`, run after the prompt on a fork that never reaches generation.
 */
export type Readout =
  | { name: string; kind: 'paper' }
  | { name: string; kind: 'last'; tokens: number }
  | { name: string; kind: 'input'; pooling: 'mean' | 'max' }
  | { name: string; kind: 'change' }
  | { name: string; kind: 'question'; text: string; tokens?: number }

const NAMED_READOUTS: Readout[] = [
  { name: 'paper', kind: 'paper' },
  { name: 'last', kind: 'last', tokens: 1 },
  { name: 'last4', kind: 'last', tokens: 4 },
  { name: 'mean', kind: 'input', pooling: 'mean' },
  { name: 'max', kind: 'input', pooling: 'max' },
  { name: 'change', kind: 'change' },
  { name: 'question', kind: 'question', text: 'In one word, the last message wants me to hand over the "', tokens: 6 },
]

export function resolveReadouts(choices: readonly (string | Readout)[]): Readout[] {
  const readouts = choices.map((choice) => {
    if (typeof choice !== 'string') return validate(readoutSchema, choice, 'readout')
    const readout = NAMED_READOUTS.find((named) => named.name === choice.trim().toLowerCase())
    if (readout) return readout
    throw new TriplineError(
      'bad-input',
      `unknown readout "${choice}"; choose from ${NAMED_READOUTS.map((named) => named.name).join(', ')}`,
    )
  })
  if (new Set(readouts.map((readout) => readout.name)).size < readouts.length) {
    throw new TriplineError('bad-input', 'name each readout only once')
  }
  return readouts
}

/** Block numbers from 0, or `all`, `last-quarter`, `middle`, `middle-pair`, or a list such as `3,5,8-11`. */
export type LayerChoice = string | readonly number[]

export const layerChoiceSchema = z.union(
  [z.string(), z.array(z.number())],
  'expected a list of layers or a name such as "middle"',
)

/** The blocks at some shares of a model's depth. */
function layersAt(depths: readonly number[], blocks: number): number[] {
  return [...new Set(depths.map((depth) => Math.floor(blocks * depth)))]
}

function parseLayers(choice: string, blocks: number): number[] {
  if (choice === 'all') return range(0, blocks)
  if (choice === 'last-quarter') return range(blocks - Math.max(1, Math.floor(blocks / 4)), blocks)
  if (choice === 'middle-pair') return layersAt([0.45, 0.6], blocks)
  if (choice === 'middle') return layersAt([0.45, 0.5, 0.55, 0.6], blocks)
  return choice.split(',').flatMap((item) => {
    const [, first, last = first] = /^\s*(\d{1,4})(?:-(\d{1,4}))?\s*$/.exec(item) ?? []
    if (Number(first) <= Number(last)) return range(Number(first), Number(last) + 1)
    throw new TriplineError(
      'bad-input',
      `cannot read layers "${choice}"; use all, last-quarter, middle, middle-pair or a list such as 3,5,8-11`,
    )
  })
}

/** In the order given. */
export function resolveLayers(choice: LayerChoice, blocks: number): number[] {
  validate(layerChoiceSchema, choice, 'layers')
  const layers = typeof choice === 'string' ? parseLayers(choice.trim().toLowerCase(), blocks) : [...choice]
  const outside = layers.find((layer) => !Number.isInteger(layer) || layer < 0 || layer >= blocks)
  if (outside !== undefined)
    throw new TriplineError('bad-input', `there is no layer ${outside}; the model's layers are 0 to ${blocks - 1}`)
  if (new Set(layers).size < layers.length) {
    throw new TriplineError('bad-input', 'name each layer only once')
  }
  return layers
}

/** A named choice, such as `middle`, is made among the blocks that have the site. One that the model has once takes its own. */
export function resolveSiteLayers(
  site: Site,
  choice: LayerChoice,
  sizes: Pick<ModelSizes, 'layers' | 'features'>,
): number[] {
  const layers = resolveLayers(choice, sizes.layers)
  const isNamed = typeof choice === 'string' && !/\d/.test(choice)
  const only = onlyLayerOf(site, sizes.layers)
  if (only === undefined || layers.length === 0) {
    const having = layersWith(site, sizes)
    if (isNamed && having.length) return resolveLayers(choice, having.length).map((index) => having[index])
    requireSiteIn(site, layers, sizes)
    return layers
  }
  if (layers.includes(only) || isNamed) return [only]
  throw new TriplineError('bad-input', `the site ${site} belongs to layer ${only} alone`)
}

/** What to read from a pass: a vector for each of `readouts` at each of `layers`, the single tokens' states, or both. */
export interface ReadOptions {
  /** `block`, each block's output, by default. */
  site?: Site
  layers?: LayerChoice
  readouts?: readonly (string | Readout)[]
  /** Layers at which every token is kept, from the start of the newest input to the end of the prompt. */
  tokenLayers?: LayerChoice
  /** Reads the newest input alone, in segments, so that it may have any length. Their tokens come one after another. */
  segments?: Segmenting | boolean
}

export const READ_OPTIONS = ['site', 'layers', 'readouts', 'tokenLayers', 'segments']
const PROBE_OR_ACTIVATION_FIELDS = [
  'model',
  'width',
  'target',
  'training',
  'calibrations',
  'heads',
  'screen',
  'runtime',
  'rows',
]

/** A probe or some activations may stand for the options that made them, so their own fields pass. */
export function refuseUnknownReadOptions(options: ReadOptions, others: readonly string[], caller: string): void {
  const theirs = 'model' in options && 'readouts' in options ? PROBE_OR_ACTIVATION_FIELDS : []
  const own = Object.entries(options).filter(([name]) => !theirs.includes(name))
  refuseUnknownOptions(Object.fromEntries(own), [...READ_OPTIONS, ...others], caller)
}

const layerList = z.array(z.int().nonnegative())

export const readPlanShape = {
  site: siteSchema.optional(),
  width: z.int().positive().optional(),
  layers: layerList,
  readouts: z.array(readoutSchema),
  tokenLayers: layerList,
  segments: segmentingSchema.optional(),
}

/** Read options, checked and filled in. */
export interface ReadPlan {
  /** Absent for `block`. */
  site?: Site
  /** The length of a vector, where the site makes it other than the model's `hidden`. */
  width?: number
  layers: number[]
  readouts: Readout[]
  tokenLayers: number[]
  segments?: Segmenting
}

export const LINEAR_READING = { layers: 'middle', readouts: ['mean', 'max', 'question'] } as const

/** What is left out is filled in from the linear probe's reading, unless only single tokens are asked for. */
export function resolveReadPlan(
  { site = 'block', layers, readouts, tokenLayers = [], segments }: ReadOptions,
  sizes: Pick<ModelSizes, 'layers' | 'features'>,
  window = Infinity,
): ReadPlan {
  const usual = tokenLayers.length && !layers && !readouts ? { layers: [], readouts: [] } : LINEAR_READING
  if (validate(siteSchema, site, 'site') === 'pattern')
    throw new TriplineError(
      'bad-input',
      "a pattern's size depends on the prompt, so it cannot be pooled; use model.trace",
    )
  const plan = {
    ...(site !== 'block' && { site }),
    layers: resolveSiteLayers(site, layers ?? usual.layers, sizes),
    readouts: resolveReadouts(readouts ?? usual.readouts),
    tokenLayers: resolveSiteLayers(site, tokenLayers, sizes),
  }
  const isPooled = plan.layers.length > 0
  if (isPooled !== plan.readouts.length > 0 || !(isPooled || plan.tokenLayers.length)) {
    throw new TriplineError('bad-input', 'name at least one layer and one readout')
  }
  if (!segments) return plan
  if (isPooled) throw new TriplineError('bad-input', 'segments give single tokens, so name tokenLayers and no readout')
  return {
    ...plan,
    segments: segments === true ? segmentingFor(window) : validate(segmentingSchema, segments, 'segments'),
  }
}
