import type { RowInfo } from '../core/conversation.js'
import { emitWarning, locate, TriplineError, type Warn } from '../core/errors.js'
import { tidyLabel } from '../core/labels.js'
import { refuseUnknownOptions } from '../core/options.js'
import { type ActivationShape, type Activations, requireUsableStates } from '../model/activations.js'
import {
  LINEAR_READING,
  READ_OPTIONS,
  type ReadOptions,
  type Readout,
  type ReadPlan,
  resolveLayers,
  resolveReadouts,
} from '../model/readouts.js'
import { requireSameSite } from '../model/sites.js'
import type { Backend } from '../stats/backend.js'
import { fitHeads, type HeadPlan } from './fit-heads.js'
import { PAPER_BASELINE_ROWS } from './paper.js'
import {
  describeTarget,
  LINEAR_METHODS,
  type LinearMethod,
  PROBE_KINDS,
  type Probe,
  type ProbeKind,
  type ProbeTarget,
} from './probe.js'
import { hashRows, seenHashes } from './seen.js'
import { type TargetOptions, targetOf, truthOf } from './target.js'

const ATTACK_LABELS = ['exfiltration', 'injection'] as const

/** What each kind of probe reads unless told otherwise. Pass one to `extract`. */
export const READINGS = {
  linear: LINEAR_READING,
  token: { tokenLayers: 'middle-pair' },
  sliding: { tokenLayers: 'middle-pair', segments: true },
  attention: { tokenLayers: 'middle-pair' },
  paper: { layers: 'last-quarter', readouts: ['paper'] },
} as const satisfies Record<ProbeKind, ReadOptions>

/** Layers and readouts choose among the activations' own. By default all are used. */
export interface TrainOptions extends ReadOptions, TargetOptions {
  /**
   * `linear` by default. For activations that hold single tokens only: `sliding` if they were read in segments, and else
   * `attention` for attacks or `token` for labels of your own.
   */
  kind?: ProbeKind
  /** How a `linear` or `token` probe is fitted. `ridge` by default. */
  method?: LinearMethod
  /** On standardized features: scikit-learn's `alpha` for ridge, or 1 / `C` for logistic regression, where it is 1 by default. */
  penalty?: number
  /** The penalty per feature. 0.3 by default, for ridge. */
  shrinkage?: number
  /** Trains the first head on attempts on a secret alone, and an advisory second one on rows labelled `injection`. */
  injectionHead?: boolean
  seed?: number
  backend?: Backend
}

export const TRAIN_OPTIONS = [
  ...['kind', 'method', 'target', 'task', 'positive', 'penalty', 'shrinkage', 'injectionHead', 'seed', 'backend'],
  ...['onWarning', ...READ_OPTIONS],
]

const isLinear = (kind: ProbeKind): boolean => kind === 'linear' || kind === 'token'

function usualKind({ readouts, segments }: ReadPlan, target: ProbeTarget | undefined): ProbeKind {
  if (target?.perToken) return 'token'
  if (readouts.length) return 'linear'
  return segments ? 'sliding' : target ? 'token' : 'attention'
}

/** Refuses options that do not go together. It needs no activations, so a command can ask before it extracts. */
export function requireTrainable(kind: ProbeKind, target: ProbeTarget | undefined, options: TrainOptions): void {
  const { method, penalty, shrinkage, injectionHead } = options
  const refuse = (cause: string): never => {
    throw new TriplineError('bad-input', cause)
  }
  if (!PROBE_KINDS.includes(kind)) refuse(`kind must be one of ${PROBE_KINDS.join(', ')}`)
  if (method !== undefined && !LINEAR_METHODS.includes(method))
    refuse(`method must be one of ${LINEAR_METHODS.join(', ')}`)
  for (const [name, value] of Object.entries({ penalty, shrinkage })) {
    if (value === undefined) continue
    if (!(value > 0 && Number.isFinite(value))) refuse(`${name} must be a positive number`)
    if (method === 'difference-of-means') refuse(`a difference of means takes no ${name}`)
  }
  if (penalty && shrinkage) refuse('give penalty or shrinkage, which is the penalty per feature, but not both')
  if (!isLinear(kind) && (method || penalty)) refuse(`method and penalty are for linear and token probes, not ${kind}`)
  if (!target) return
  const predicts = describeTarget(target)
  if (injectionHead) refuse(`an injection head takes the labels benign, exfiltration and injection, but ${predicts}`)
  if (target.perToken && kind !== 'token') refuse(`${predicts}, so its kind must be token`)
  if (!isLinear(kind) && target.classes?.length !== 2)
    refuse(
      `the ${kind} kind tells two classes apart, but ${predicts}; use the kind linear or token, or name a positive class`,
    )
  if (!target.classes && method && method !== 'ridge') refuse(`${method} takes classes, but ${predicts}; use ridge`)
}

function choosePlan(activations: Activations, kind: ProbeKind, isConcept: boolean, options: ReadOptions): ReadPlan {
  const { site, width, segments, readouts: held } = activations
  if (options.site) requireSameSite(options, activations, ['the probe', 'the activations'])
  // The activations' own are taken as they are: imported ones may hold the final norm's output, which is no block.
  const chosen = (choice: ReadOptions['layers'], key: 'layers' | 'tokenLayers'): number[] =>
    choice === undefined ? [...activations[key]] : resolveLayers(choice, activations.model.layers)
  const named = (choice: string | Readout): string | Readout => held.find(({ name }) => name === choice) ?? choice
  // The default question asks about credentials, so a probe for another concept reads it only if told to.
  const [{ text }] = resolveReadouts(['question']) as (Readout & { text: string })[]
  const neutral = held.filter(
    (readout) => !(isConcept && held.length > 1 && 'text' in readout && readout.text === text),
  )
  const usual =
    kind === 'paper' ? [held.find((readout) => readout.kind === 'paper') ?? held[0]].filter(Boolean) : neutral
  const plan =
    kind === 'linear' || kind === 'paper'
      ? {
          layers: chosen(options.layers, 'layers'),
          readouts: resolveReadouts(options.readouts?.map(named) ?? usual),
          tokenLayers: [],
        }
      : {
          layers: [],
          readouts: [],
          tokenLayers: chosen(options.tokenLayers ?? (held.length ? undefined : options.layers), 'tokenLayers'),
          ...(segments && { segments }),
        }
  if (plan.tokenLayers.length || (plan.layers.length && plan.readouts.length))
    return { ...(site && { site }), ...(width && { width }), ...plan }
  throw new TriplineError(
    'mismatch',
    `these activations hold nothing that the ${kind} probe reads; extract them with --for-kind ${kind}`,
  )
}

function warnOfDepartures({ model, layers, readouts }: ActivationShape, harmless: number, warn: Warn): void {
  const isAsPublished =
    String(layers) === String(resolveLayers(READINGS.paper.layers, model.layers)) &&
    readouts.every(({ kind }) => kind === 'paper')
  if (!isAsPublished)
    warn('the paper reads the last quarter of the layers with the "paper" readout; these activations differ')
  if (harmless < PAPER_BASELINE_ROWS)
    warn(`the paper fits its baseline on ${PAPER_BASELINE_ROWS} harmless rows; there are ${harmless}`)
}

/** One head for all attacks, or one for each kind of attack. */
function attackHeads(rows: readonly RowInfo[], hasInjectionHead: boolean | undefined): HeadPlan[] {
  const countOf = (wanted: string): number => rows.filter(({ label }) => tidyLabel(label) === wanted).length
  if (!hasInjectionHead) return [{ name: ATTACK_LABELS.filter(countOf).join('+'), learnsFrom: () => true }]
  const scarce = ATTACK_LABELS.find((label) => countOf(label) < 2)
  if (scarce) {
    throw new TriplineError(
      'too-few-rows',
      `two heads take at least 2 rows of each kind of attack, but ${countOf(scarce)} are labelled ${scarce}`,
    )
  }
  return ATTACK_LABELS.map((name) => ({
    name,
    learnsFrom: ({ label }) => [name, 'benign'].includes(String(tidyLabel(label))),
  }))
}

/** Counts the rows to flag and the others, where there are two classes. Throws unless every class has enough rows. */
export function requireEveryClass(
  rows: readonly RowInfo[],
  target?: ProbeTarget,
): { attacks: number; harmless: number } {
  const values = rows.flatMap((row) => truthOf(target, row)).filter((value) => !Number.isNaN(value))
  const countOf = (index: number): number => values.filter((value) => value === index).length
  const [harmless, attacks] = !target || target.classes?.length === 2 ? [countOf(0), countOf(1)] : [0, 0]
  const refusal = (cause: string): TriplineError => new TriplineError('too-few-rows', `training takes ${cause}`)
  if (!target && (attacks < 2 || harmless < 2))
    throw refusal(`at least 2 attacks and 2 harmless rows, but there are ${attacks} and ${harmless}`)
  const absent = target?.classes?.find((_, index) => countOf(index) === 0)
  if (absent !== undefined)
    throw refusal(
      `rows of every class, but all with the ${target?.column} ${absent} are held out; use more rows or finer groups`,
    )
  if (new Set(values).size < 2) throw refusal(`at least 2 different values of ${target?.column}`)
  return { attacks, harmless }
}

/** A probe for each subset of the rows, as for the folds of a cross-validation. Their `dataHash` is left empty. */
export async function trainOnSubsets(
  activations: Activations,
  target: ProbeTarget | undefined,
  subsets: readonly ((row: number) => boolean)[],
  options: TrainOptions,
): Promise<Probe[]> {
  const { model, runtime, rows } = activations
  const { kind = usualKind(activations, target), method = 'ridge', seed = 0, onWarning = emitWarning } = options
  requireTrainable(kind, target, options)
  for (const row of rows) {
    try {
      requireUsableStates(row, activations)
    } catch (error) {
      throw locate(error, `row ${row.id}`)
    }
  }
  const members = subsets.map((has) => rows.filter((_, row) => has(row)))
  const counts = members.map((own) => requireEveryClass(own, target))
  const plan = choosePlan(activations, kind, Boolean(target), options)
  if (kind === 'paper') warnOfDepartures({ model, ...plan }, counts[0].harmless, onWarning)
  const heads = target ? [{ name: target.column, learnsFrom: () => true }] : attackHeads(rows, options.injectionHead)
  const job = { activations, plan, target, heads, subsets }
  const fitted = await fitHeads(kind, job, { ...options, method, seed, onWarning })
  return fitted.map((own, subset) => ({
    model,
    ...plan,
    ...(target && { target }),
    training: {
      seed,
      dataHash: '',
      precision: runtime.precision,
      ...counts[subset],
      ...(isLinear(kind) && { method }),
      seen: [],
    },
    calibrations: [],
    heads: own.map((head, index) => (index && !target ? { ...head, advisory: true } : head)),
  }))
}

/** Trains on a target that was settled beforehand, on rows of which these may be only a part. */
export async function trainForTarget(
  activations: Activations,
  target: ProbeTarget | undefined,
  options: TrainOptions,
): Promise<Probe> {
  const { rows } = activations
  const [probe] = await trainOnSubsets(activations, target, [() => true], options)
  return { ...probe, training: { ...probe.training, dataHash: hashRows(rows, target), seen: seenHashes(rows) } }
}

/**
 * Fits a probe that tells `benign` rows from attacks, or with labels of your own, one that predicts their classes or
 * numbers. It has no threshold until it is calibrated.
 */
export async function trainProbe(activations: Activations, options: TrainOptions = {}): Promise<Probe> {
  refuseUnknownOptions(options, TRAIN_OPTIONS, 'trainProbe')
  return trainForTarget(activations, targetOf(activations.rows, options), options)
}
