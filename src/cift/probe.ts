import type { Channel } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import type { ActivationShape } from '../model/activations.js'
import type { Runtime } from '../model/identity.js'
import type { Precision } from '../model/precision.js'

export const PROBE_KINDS = ['linear', 'sliding', 'attention', 'paper'] as const
export type ProbeKind = 'linear' | 'sliding' | 'attention' | 'paper'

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

/** Pools single tokens' states, each scaled to length 1, with learned attention. */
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
  attacks: number
  harmless: number
  /** Hashes of the training rows' groups and prompts, so that calibration can leave them out. */
  seen: number[]
}

/** A plain value: it can be saved, loaded and scored with no training library in memory. */
export interface Probe extends ActivationShape {
  training: ProbeTraining
  /** One for each precision. Empty until the probe is calibrated. */
  calibrations: Calibration[]
  heads: Head[]
}

export const locatorOf = (head: TokenHead): LinearWeights | undefined =>
  head.kind === 'sliding' ? head.locator : undefined

export const readsTokens = (head: Head): head is TokenHead => 'tokenLayers' in head

/** The heads that decide split alpha evenly. An advisory head gets as much as one of them, on top. */
export function alphaOfEachHead({ heads }: Probe, alpha: number): number {
  return alpha / Math.max(1, heads.filter(({ advisory }) => !advisory).length)
}

export function calibrationFor({ calibrations }: Probe, precision: Precision): Calibration {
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
