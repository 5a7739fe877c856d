import type { Channel } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { dot } from '../core/floats.js'
import type { Evidence } from '../core/verdict.js'
import { type ActivationShape, type Activations, requireUsableStates, type States } from '../model/activations.js'
import { requireSameModel } from '../model/identity.js'
import { conformalPValue } from '../stats/conformal.js'
import { attentionScore } from './attention.js'
import { selector, tokenSelector } from './features.js'
import { paperScore } from './paper.js'
import type { Calibration, Head, Probe } from './probe.js'

function headScorer(head: Head, probe: Probe, shape: ActivationShape): (states: States) => number {
  const { hidden } = shape.model
  if (head.kind === 'attention') {
    const select = tokenSelector(shape, head.tokenLayers)
    return ({ tokens }) => attentionScore(head, select(tokens), head.tokenLayers.length * hidden, hidden)
  }
  const readouts = head.readouts.flatMap((name) => probe.readouts.filter((readout) => readout.name === name))
  const select = selector(shape, { layers: head.layers, readouts })
  return ({ values }) =>
    head.kind === 'linear' ? dot(head.weights, select(values)) + head.bias : paperScore(head, select(values))
}

/** From a row's states to each head's score. Throws rather than return a score that is not a number. */
export function scorer(probe: Probe, shape: ActivationShape): (states: States) => number[] {
  requireSameModel(probe.model, shape.model, ['the probe', 'the model in use'])
  const scorers = probe.heads.map((head) => headScorer(head, probe, shape))
  return (states) => {
    requireUsableStates(states, shape)
    const scores = scorers.map((scoreOf) => scoreOf(states))
    if (!scores.every(Number.isFinite))
      throw new TriplineError('bad-activations', "the probe's score is not a finite number")
    return scores
  }
}

/** Each row's score from the probe's first head. Higher is worse. Needs no calibration. */
export function score(probe: Probe, activations: Activations): number[] {
  const scoresOf = scorer(probe, activations)
  return activations.rows.map((row) => scoresOf(row)[0])
}

export function evidenceOf(
  { heads }: Probe,
  calibration: Calibration,
  scores: readonly number[],
  channel: Channel | undefined,
): Evidence[] {
  return ((channel && calibration.channels?.[channel]) ?? calibration.heads).map(
    ({ threshold, scores: harmless }, i) => ({
      detector: 'cift',
      score: scores[i],
      threshold,
      pValue: conformalPValue(harmless, scores[i]),
      flagged: !(scores[i] <= threshold),
      ...(heads.length > 1 && { head: heads[i].name }),
    }),
  )
}
