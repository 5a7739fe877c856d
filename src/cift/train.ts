import type { Label, RowInfo } from '../core/conversation.js'
import { emitWarning, locate, TriplineError, type Warn } from '../core/errors.js'
import { Random } from '../core/random.js'
import { type ActivationShape, type Activations, requireUsableStates } from '../model/activations.js'
import {
  LINEAR_READING,
  type ReadOptions,
  type Readout,
  type ReadPlan,
  resolveLayers,
  resolveReadouts,
} from '../model/readouts.js'
import type { Backend } from '../stats/backend.js'
import { loadTensorFlow } from '../stats/tensorflow.js'
import { fitAttentionHeads } from './attention-training.js'
import { selector, tokenSelector } from './features.js'
import { fitLinearHead } from './linear.js'
import { fitPaperHead, PAPER_BASELINE_ROWS } from './paper.js'
import { type Head, PROBE_KINDS, type Probe, type ProbeKind } from './probe.js'
import { hashRows, identityHashes } from './seen.js'

const ATTACK_LABELS = ['exfiltration', 'injection'] as const

/** A long sentence, or two short ones. */
const WINDOW_TOKENS = 48

const isTokenKind = (kind: ProbeKind): boolean => kind === 'sliding' || kind === 'attention'

/** What each kind of probe reads unless told otherwise. Pass one to `extract`. */
export const READINGS = {
  linear: LINEAR_READING,
  sliding: { tokenLayers: 'middle-pair', segments: true },
  attention: { tokenLayers: 'middle-pair' },
  paper: { layers: 'last-quarter', readouts: ['paper'] },
} as const satisfies Record<ProbeKind, ReadOptions>

/** Layers and readouts choose among the activations' own. By default all are used. */
export interface TrainOptions extends ReadOptions {
  /** `linear` by default. For activations that hold single tokens only, `attention`, or `sliding` if they are segments'. */
  kind?: ProbeKind
  /** Trains the first head on attempts on a secret alone, and an advisory second one on rows labelled `injection`. */
  injectionHead?: boolean
  /** A linear probe's ridge penalty, per feature. 0.3 by default. */
  shrinkage?: number
  seed?: number
  backend?: Backend
  onWarning?: Warn
}

function choosePlan(activations: Activations, kind: ProbeKind, options: ReadOptions): ReadPlan {
  // The activations' own are taken as they are: imported ones may hold the final norm's output, which is no block.
  const chosen = (key: 'layers' | 'tokenLayers'): number[] =>
    options[key] === undefined ? [...activations[key]] : resolveLayers(options[key], activations.model.layers)
  const held = (choice: string | Readout): string | Readout =>
    activations.readouts.find(({ name }) => name === choice) ?? choice
  const { segments } = activations
  const papers = activations.readouts.filter((readout) => readout.kind === 'paper')
  const usual = kind === 'paper' ? [...papers, ...activations.readouts].slice(0, 1) : activations.readouts
  const plan = isTokenKind(kind)
    ? { layers: [], readouts: [], tokenLayers: chosen('tokenLayers'), ...(segments && { segments }) }
    : { layers: chosen('layers'), readouts: resolveReadouts(options.readouts?.map(held) ?? usual), tokenLayers: [] }
  if (plan.tokenLayers.length || (plan.layers.length && plan.readouts.length)) return plan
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

async function fitTokenHeads(
  labelsByHead: Label[][],
  kind: ProbeKind,
  activations: Activations,
  { tokenLayers }: ReadPlan,
  { seed = 0, backend }: TrainOptions,
): Promise<Head[]> {
  const { hidden } = activations.model
  const select = tokenSelector(activations, tokenLayers)
  const examples = activations.rows.map(({ tokens, label, request }) => ({
    tokens: select(tokens),
    request,
    targets: labelsByHead.map((labels) => (label === 'benign' ? false : labels.includes(label as Label) || undefined)),
  }))
  const stretch = kind === 'sliding' ? WINDOW_TOKENS : Infinity
  const training = { hidden, width: tokenLayers.length * hidden, stretch }
  const fitted = await fitAttentionHeads(await loadTensorFlow(backend), examples, training, new Random(seed))
  return fitted.map((parameters, head) => ({
    name: labelsByHead[head].join('+'),
    tokenLayers,
    ...(kind === 'sliding' ? { kind, stretch } : { kind: 'attention' }),
    ...parameters,
  }))
}

async function fitPooledHeads(
  labelsByHead: Label[][],
  kind: ProbeKind,
  activations: Activations,
  plan: ReadPlan,
  { seed = 0, backend, shrinkage }: TrainOptions,
): Promise<Head[]> {
  const { hidden } = activations.model
  const select = selector(activations, plan)
  const tf = kind === 'paper' && (await loadTensorFlow(backend))
  return labelsByHead.map((labels) => {
    const rows = activations.rows.filter(({ label }) => label === 'benign' || labels.includes(label as Label))
    const isAttack = rows.map(({ label }) => label !== 'benign')
    const examples = { rows: rows.map(({ values }) => select(values)), isAttack, hidden }
    const parameters = tf ? fitPaperHead(tf, examples, new Random(seed)) : fitLinearHead(examples, shrinkage)
    return {
      name: labels.join('+'),
      layers: plan.layers,
      readouts: plan.readouts.map(({ name }) => name),
      ...parameters,
    }
  })
}

/** The labels that each head learns to tell from `benign`. */
function targetsOfHeads(rows: Activations['rows'], hasInjectionHead: boolean): Label[][] {
  const countOf = (wanted: Label): number => rows.filter(({ label }) => label === wanted).length
  if (!hasInjectionHead) return [ATTACK_LABELS.filter(countOf)]
  const scarce = ATTACK_LABELS.find((label) => countOf(label) < 2)
  if (!scarce) return ATTACK_LABELS.map((label) => [label])
  throw new TriplineError(
    'too-few-rows',
    `two heads take at least 2 rows of each kind of attack, but ${countOf(scarce)} are labelled ${scarce}`,
  )
}

export function requireBothClasses(rows: readonly RowInfo[]): { attacks: number; harmless: number } {
  const attacks = rows.filter(({ label }) => label !== 'benign').length
  const harmless = rows.length - attacks
  if (attacks >= 2 && harmless >= 2) return { attacks, harmless }
  throw new TriplineError(
    'too-few-rows',
    `training takes at least 2 attacks and 2 harmless rows, but there are ${attacks} and ${harmless}`,
  )
}

/** Fits a probe that tells `benign` rows from all others. It has no threshold until it is calibrated. */
export async function trainProbe(activations: Activations, options: TrainOptions = {}): Promise<Probe> {
  const { model, runtime, rows } = activations
  const usual = activations.readouts.length ? 'linear' : activations.segments ? 'sliding' : 'attention'
  const { kind = usual, seed = 0, onWarning = emitWarning } = options
  if (!PROBE_KINDS.includes(kind)) throw new TriplineError('bad-input', `kind must be one of ${PROBE_KINDS.join(', ')}`)
  if (options.shrinkage !== undefined && !(options.shrinkage > 0 && Number.isFinite(options.shrinkage)))
    throw new TriplineError('bad-input', 'shrinkage must be a positive number')
  for (const row of rows) {
    try {
      if (!row.label) throw new TriplineError('bad-input', 'training needs a label')
      requireUsableStates(row, activations)
    } catch (error) {
      throw locate(error, `row ${row.id}`)
    }
  }
  const { attacks, harmless } = requireBothClasses(rows)

  const plan = choosePlan(activations, kind, options)
  if (kind === 'paper') warnOfDepartures({ model, ...plan }, harmless, onWarning)
  const fitHeads = isTokenKind(kind) ? fitTokenHeads : fitPooledHeads
  const fitted = await fitHeads(targetsOfHeads(rows, Boolean(options.injectionHead)), kind, activations, plan, options)
  const heads = fitted.map((head, index) => (index ? { ...head, advisory: true } : head))
  const seen = [...new Set(rows.flatMap(identityHashes))].sort((a, b) => a - b)
  const training = { seed, dataHash: hashRows(rows), precision: runtime.precision, attacks, harmless, seen }
  return { model, ...plan, training, calibrations: [], heads }
}
