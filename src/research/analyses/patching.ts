import { commonPrefixLength, groupBy, range } from '../../core/collections.js'
import type { Input } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { refuseUnknownOptions } from '../../core/options.js'
import { ablate, type Intervention, patch } from '../../model/interventions/intervention.js'
import type { Place } from '../../model/interventions/places.js'
import type { LayerVectors } from '../../model/interventions/vectors.js'
import type { Model, SweepOptions } from '../../model/model.js'
import { type LayerChoice, resolveSiteLayers } from '../../model/readouts.js'
import { RUN_OPTIONS } from '../../model/requests.js'
import type { Site } from '../../model/sites.js'
import { type Grid, gridOf } from './grid.js'

export interface HeadSweepOptions extends SweepOptions {
  /** `all` by default. */
  layers?: LayerChoice
  /** The tokens that are changed. By default the whole prompt, and for an ablation the answer too. */
  at?: Place | readonly Place[]
}

export interface PatchSweepOptions extends HeadSweepOptions {
  /** `tokens`, the default, patches one token of `site` at a time. `heads` patches one head at all tokens of `at`. */
  over?: 'tokens' | 'heads'
  /** `block-input` by default. */
  site?: Site
}

export interface AblationOptions {
  /** What a head's output is replaced by: `zero`, the default, or `meanState` of activations at the site `heads`. */
  to?: LayerVectors | 'zero'
  at?: Place | readonly Place[]
}

export interface AblationSweepOptions extends HeadSweepOptions, AblationOptions {}

/** Each cell is the metric with that one change, less `baseline`. */
export interface EffectGrid extends Grid {
  /** The metric of the unchanged row. */
  baseline: number
}

export interface PatchGrid extends EffectGrid {
  /** The metric of the donor. A cell of `donor - baseline` restores all of the difference. */
  donor: number
}

const SWEEP_OPTIONS = ['answer', 'versus', 'layers', 'at', ...RUN_OPTIONS]

async function sweepGrid(
  model: Model,
  row: Input,
  axes: { layer: number[] } & Record<string, (number | string)[]>,
  changeAt: (layer: number, column: number) => Intervention | undefined,
  options: SweepOptions,
): Promise<EffectGrid> {
  const [layers, columns] = Object.values(axes)
  const changes = layers.flatMap((layer) => columns.map((_, column) => changeAt(Number(layer), column)))
  const variants = changes.flatMap((change) => (change ? [[change]] : []))
  const [baseline, ...scores] = await model.sweep(row, [[], ...variants], options)
  let next = 0
  const effects = changes.map((change) => (change ? scores[next++] - baseline : 0))
  const measure = `Change in the ${options.versus === undefined ? "answer's log-probability" : 'logit difference'}`
  return { ...gridOf(measure, axes, effects), baseline }
}

/** Activation patching: puts the donor's states into the row, at one layer and one token or head at a time. */
export async function sweepPatches(
  model: Model,
  row: Input,
  donor: Input,
  options: PatchSweepOptions,
): Promise<PatchGrid> {
  refuseUnknownOptions(options, ['over', 'site', ...SWEEP_OPTIONS], 'sweepPatches')
  const {
    over = 'tokens',
    site = over === 'heads' ? 'heads' : 'block-input',
    layers = 'all',
    at = 'prompt',
    ...metric
  } = options
  if (over !== 'tokens' && over !== 'heads') throw new TriplineError('bad-input', 'a sweep is over tokens or heads')
  const layer = resolveSiteLayers(site, layers, model.sizes)
  let grid: EffectGrid
  if (over === 'heads') {
    const changeAt = (own: number, head: number): Intervention =>
      patch(donor, { site, layers: [own], heads: [head], at })
    grid = await sweepGrid(model, row, { layer, head: range(0, model.sizes.heads) }, changeAt, metric)
  } else {
    const [own, other] = [row, donor].map((each) => model.tokenize(each).ids)
    if (own.length !== other.length) {
      const lengths = `the row has ${own.length} tokens and the donor ${other.length}`
      throw new TriplineError('mismatch', `a sweep over tokens needs prompts of one length, but ${lengths}`)
    }
    const { positions, tokens } = await model.tokensAt(row, at)
    // Until the prompts part, the donor's states are the row's own.
    const equal = metric.interventions?.length ? 0 : commonPrefixLength(own, other)
    const changeAt = (each: number, column: number): Intervention | undefined =>
      positions[column] < equal ? undefined : patch(donor, { site, layers: [each], at: positions[column] })
    grid = await sweepGrid(model, row, { layer, token: tokens }, changeAt, metric)
  }
  const [score] = await model.sweep(donor, [[]], { ...metric, interventions: undefined })
  return { ...grid, donor: score }
}

/** Ablates one head at a time. The heads that the answer depends on have the lowest values. */
export async function sweepAblations(model: Model, row: Input, options: AblationSweepOptions): Promise<EffectGrid> {
  refuseUnknownOptions(options, ['to', ...SWEEP_OPTIONS], 'sweepAblations')
  const { to, at, layers = typeof to === 'object' ? to.layers : 'all', ...metric } = options
  const axes = { layer: resolveSiteLayers('heads', layers, model.sizes), head: range(0, model.sizes.heads) }
  return sweepGrid(model, row, axes, (layer, head) => ablateHeads([{ layer, head }], { to, at })[0], metric)
}

/** The interventions that ablate some heads, such as the first few of `rankHeads`. */
export function ablateHeads(
  heads: readonly { layer: number; head: number }[],
  options: AblationOptions = {},
): Intervention[] {
  refuseUnknownOptions(options, ['to', 'at'], 'ablateHeads')
  const { to = 'zero', at } = options
  return [...groupBy(heads, ({ layer }) => layer)].map(([layer, own]) =>
    ablate(to, { layers: [layer], heads: own.map(({ head }) => head), at }),
  )
}
