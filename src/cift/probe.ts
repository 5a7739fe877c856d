import type { Channel, RowLabel } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { type ActivationShape, widthOf } from '../model/activations.js'
import type { Runtime } from '../model/identity.js'
import type { Precision } from '../model/precision.js'

export const PROBE_KINDS = ['linear', 'token', 'sliding', 'attention', 'paper'] as const
/**
 * - `linear`: a linear model of pooled states.
 * - `token`: a linear model of each single token's state, scaled to length 1. A row's score is its tokens' mean.
 * - `attention`: learns which tokens to pool. `sliding` does so in a window, so that long text cannot dilute a request.
 * - `paper`: CIFT as published.
 */
export type ProbeKind = 'linear' | 'token' | 'sliding' | 'attention' | 'paper'

export const LINEAR_METHODS = ['ridge', 'logistic', 'difference-of-means'] as const
export type LinearMethod = 'ridge' | 'logistic' | 'difference-of-means'

/** What a probe for a concept of your own predicts. */
export interface ProbeTarget {
  /** The rows' column that holds it. */
  column: string
  /** Absent for a number. Two classes have one head, which scores the second high. More have a head each, in this order. */
  classes?: RowLabel[]
  /** The second of two classes, where it is known to be the one to flag. */
  positive?: RowLabel
  /** Every other label counts as the first class. */
  againstRest?: boolean
  /** The column labels each token. */
  perToken?: boolean
}

/** One score of a probe. */
export interface HeadBase {
  name: string
  /** Reported apart: by default its flag only warns, and so it takes no share of alpha from the other heads. */
  advisory?: boolean
}

export interface LinearWeights {
  weights: Float32Array
  bias: number
}

/** A weighted sum of pooled states. Its weights are [readouts, layers, hidden], and take the states as they are. */
export interface LinearHead extends HeadBase, LinearWeights {
  kind: 'linear'
  /** Some of its probe's layers, and the names of some of its readouts. */
  layers: number[]
  readouts: string[]
  /** [readouts, layers]: each vector's mean part in the harmless training rows' scores. Only shown, never scored with. */
  baseline?: Float32Array
}

/** Pools single tokens' states, each scaled to length 1, with learned attention. A `token` probe's queries are zero. */
export interface AttentionHead extends HeadBase, LinearWeights {
  kind: 'attention'
  /** Some of its probe's token layers. */
  tokenLayers: number[]
  /** [pools, tokenLayers, hidden], as the weights are. */
  queries: Float32Array
}

/** The same pools over a sliding window of tokens. The best window gives the score. */
export interface SlidingHead extends HeadBase, LinearWeights {
  kind: 'sliding'
  tokenLayers: number[]
  queries: Float32Array
  /** The window's length, in tokens. */
  stretch: number
  /** Positive on a request's own tokens, and negative on the text round it. Its weights are [tokenLayers, hidden]. */
  locator?: LinearWeights
}

/** CIFT as published: each layer's distance from a harmless baseline, through an MLP. */
export interface PaperHead extends HeadBase {
  kind: 'paper'
  layers: number[]
  readouts: string[]
  /** The harmless baseline in raw units, with the standardization and the ridge folded in. */
  centre: Float32Array
  inverseScale: Float32Array
  /** After the softplus. */
  layerWeights: Float32Array
  /** Weights are [inputs, outputs]. */
  mlp: { weights: Float32Array; bias: Float32Array }[]
}

export type TokenHead = AttentionHead | SlidingHead
export type Head = LinearHead | PaperHead | TokenHead

export interface HeadThreshold {
  threshold: number
  /** The harmless rows' scores, which give p-values. */
  scores: number[]
}

/** A probe's thresholds at one precision. */
export interface Calibration {
  runtime: Runtime
  /** The share of harmless checks, or of harmless groups, that may be flagged. The heads that decide split it evenly. */
  alpha: number
  per: 'check' | 'group'
  /** A threshold that came with Tripline promises nothing about a deployer's traffic. */
  shipped?: boolean
  dataHash: string
  /** In the order of the probe's heads. */
  heads: HeadThreshold[]
  /** For prompts whose newest input came from the user, or from a tool. Where there is none, `heads` applies. */
  channels?: { [channel in Channel]?: HeadThreshold[] }
}

/** What a probe was trained on. */
export interface ProbeTraining {
  seed: number
  dataHash: string
  precision: Precision
  /** How many rows were of the class to flag, and of the other. Both are 0 without two classes, or for imported weights. */
  attacks: number
  harmless: number
  method?: LinearMethod
  /** Hashes of the training rows' groups and prompts, so that calibration can leave them out. */
  seen: number[]
}

/** Heads on an early block that clear most harmless segments of a tool result, so that the later blocks need not run. */
export interface Screen {
  /** One for each of the probe's heads, on the same scale. */
  heads: SlidingHead[]
  /** A segment goes on to the probe if any head scores it above its threshold. Otherwise these heads' scores stand. */
  thresholds: number[]
}

/** A plain value: it can be saved, loaded and scored with no training library in memory. */
export interface Probe extends ActivationShape {
  /** Absent for a probe that tells attacks from harmless rows. */
  target?: ProbeTarget
  training: ProbeTraining
  /** One for each precision. Empty until the probe is calibrated. */
  calibrations: Calibration[]
  heads: Head[]
  screen?: Screen
}

export const locatorOf = (head: TokenHead): LinearWeights | undefined =>
  head.kind === 'sliding' ? head.locator : undefined

export const readsTokens = (head: Head): head is TokenHead => 'tokenLayers' in head

/** A head of a `token` probe: one pool, which weights all tokens alike. */
export const scoresEachToken = (head: Head, hidden: number): head is AttentionHead =>
  head.kind === 'attention' && head.queries.length === head.tokenLayers.length * hidden && !head.queries.some(Boolean)

export const kindOf = (probe: Probe): ProbeKind =>
  scoresEachToken(probe.heads[0], widthOf(probe)) ? 'token' : probe.heads[0].kind

export function describeTarget({ column, classes, perToken }: ProbeTarget): string {
  const what = classes ? `tells ${classes.length} classes of ${column} apart` : `predicts ${column} as a number`
  return `the probe ${what}${perToken ? ', token by token' : ''}`
}

/** Whether it has one score that is high on the rows to flag, which is what a threshold takes. */
export const isDetector = ({ target }: { target?: ProbeTarget }): boolean =>
  !target || (target.positive !== undefined && !target.perToken)

export function requireDetector({ target }: { target?: ProbeTarget }): void {
  if (!target || isDetector({ target })) return
  const advice = target.classes && !target.perToken ? 'train it with --positive CLASS to flag one class' : 'use predict'
  throw new TriplineError(
    'unsupported',
    `${describeTarget(target)}, so it takes no threshold and the monitor cannot serve it; ${advice}`,
  )
}

/** The heads that decide split alpha evenly. An advisory head gets as much as one of them, on top. */
export function alphaOfEachHead({ heads }: Probe, alpha: number): number {
  return alpha / Math.max(1, heads.filter(({ advisory }) => !advisory).length)
}

export function calibrationFor(probe: Probe, precision: Precision): Calibration {
  requireDetector(probe)
  const { calibrations } = probe
  const calibration = calibrations.find(({ runtime }) => runtime.precision === precision)
  if (calibration) return calibration
  if (calibrations.length === 0)
    throw new TriplineError('mismatch', 'the probe has no threshold yet; calibrate it on harmless rows first')
  const held = calibrations.map(({ runtime }) => runtime.precision).join(', ')
  throw new TriplineError(
    'mismatch',
    `the probe has a threshold for ${held}, but these activations are ${precision}; run \`tripline calibrate\` with --precision ${precision}`,
  )
}
