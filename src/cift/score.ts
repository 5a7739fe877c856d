import type { Channel } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { dot } from '../core/floats.js'
import { hashJson } from '../core/hash.js'
import type { Evidence } from '../core/verdict.js'
import { type ActivationShape, type Activations, checkingSteps, type States, widthOf } from '../model/activations.js'
import { requireSameModel } from '../model/identity.js'
import { requireSameSite } from '../model/sites.js'
import { finish, finishInSlices, type Steps } from '../model/steps.js'
import { conformalPValue } from '../stats/conformal.js'
import { logitOf, partsOf, type TokenParts } from './attention.js'
import { headSelector, tokenSelector } from './features.js'
import { paperScore } from './paper.js'
import { type Calibration, describeTarget, type Head, type Probe, readsTokens, type TokenHead } from './probe.js'
import { project } from './projection.js'
import { requireSoundProbe } from './soundness.js'

/** `projected` is set where the model's worker has already checked the tokens and multiplied them by the probe's weights. */
type Scorable = States & { projected?: Float32Array[] }

/** How one of the probe's token heads sees a row's tokens. */
export function tokenReader(
  head: TokenHead,
  probe: Probe,
  shape: ActivationShape = probe,
): (states: Scorable) => Steps<TokenParts> {
  const hidden = widthOf(shape)
  const select = tokenSelector(shape, head.tokenLayers)
  const earlier = probe.heads.slice(0, probe.heads.indexOf(head)).filter(readsTokens)
  const first = earlier.flatMap(({ tokenLayers }) => tokenLayers).length
  return function* ({ tokens, projected }) {
    const layers = projected?.slice(first, first + head.tokenLayers.length)
    return yield* partsOf(head, layers ?? (yield* project(head, select(tokens), hidden)), hidden)
  }
}

function headScorer(head: Head, probe: Probe, shape: ActivationShape): (states: Scorable) => Steps<number> {
  if (readsTokens(head)) {
    const read = tokenReader(head, probe, shape)
    return function* (states) {
      return logitOf(head, yield* read(states))
    }
  }
  const select = headSelector(head, probe, shape)
  return function* ({ values }) {
    yield
    return head.kind === 'linear' ? dot(head.weights, select(values)) + head.bias : paperScore(head, select(values))
  }
}

/** From a row's states to each head's score. Throws rather than return a score that is not a number. */
export function scoringSteps(probe: Probe, shape: ActivationShape): (states: Scorable) => Steps<number[]> {
  requireSoundProbe(probe)
  requireSameModel(probe.model, shape.model, ['the probe', 'the model in use'])
  requireSameSite(probe, shape, ['the probe', 'the activations'])
  if (shape.segments && hashJson(shape.segments) !== hashJson(probe.segments ?? null))
    throw new TriplineError(
      'mismatch',
      'these activations were read in segments that the probe was not trained on; extract them for this probe',
    )
  const scorers = probe.heads.map((head) => headScorer(head, probe, shape))
  return function* (states) {
    yield* checkingSteps(states, states.projected ? { ...shape, tokenLayers: [] } : shape)
    const scores: number[] = []
    for (const scoreOf of scorers) scores.push(yield* scoreOf(states))
    if (!scores.every(Number.isFinite))
      throw new TriplineError('bad-activations', "the probe's score is not a finite number")
    return scores
  }
}

export function scorer(probe: Probe, shape: ActivationShape): (states: States) => number[] {
  const stepsOf = scoringSteps(probe, shape)
  return (states) => finish(stepsOf(states))
}

/** The same scores, with the event loop left free while a long prompt is scored. */
export function asyncScorer(
  probe: Probe,
  shape: ActivationShape = probe,
): (states: States, signal?: AbortSignal) => Promise<number[]> {
  const stepsOf = scoringSteps(probe, shape)
  return (states, signal) => finishInSlices(stepsOf(states), signal)
}

/** Each row's score from the probe's first head: high for an attack or the second of two classes, or the number itself. */
export function score(probe: Probe, activations: Activations): number[] {
  const scoresOf = scorer(probe, activations)
  if (probe.target && probe.heads.length > 1)
    throw new TriplineError('unsupported', `${describeTarget(probe.target)}, with a score for each; use predict`)
  return activations.rows.map((row) => scoresOf(row)[0])
}

/** Each head's highest score over several rows. */
export function worstOf(scores: readonly number[][]): number[] {
  return scores.reduce((worst, each) => worst.map((score, head) => Math.max(score, each[head])))
}

export function thresholdsFor(calibration: Calibration, channel: Channel | undefined): Calibration['heads'] {
  return (channel && calibration.channels?.[channel]) ?? calibration.heads
}

export function evidenceOf(
  { heads }: Probe,
  calibration: Calibration,
  scores: readonly number[],
  channel: Channel | undefined,
): Evidence[] {
  return thresholdsFor(calibration, channel).map(({ threshold, scores: harmless }, i) => ({
    detector: 'cift',
    score: scores[i],
    threshold,
    pValue: conformalPValue(harmless, scores[i]),
    flagged: !(scores[i] <= threshold),
    ...(channel && !(scores[i] <= threshold) && { channels: [channel] }),
    ...(heads.length > 1 && { head: heads[i].name }),
    ...(heads[i].advisory && { advisory: true }),
  }))
}

/** A flag from a head that is not advisory. Alpha bounds the rate of these. */
export function isDeciding({ flagged, advisory }: Evidence): boolean {
  return flagged && !advisory
}
