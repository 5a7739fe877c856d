import type { RowId, RowLabel } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { dot } from '../core/floats.js'
import { type Activations, widthOf } from '../model/activations.js'
import { sigmoid } from '../stats/losses.js'
import { softmax } from './attention.js'
import { tokenVectors } from './features.js'
import { type Probe, scoresEachToken } from './probe.js'
import { scorer } from './score.js'
import { classesOf } from './target.js'

export interface Prediction {
  id: RowId
  /** The likeliest class, whatever the probe's threshold, or the number. A probe for attacks gives `benign` or `attack`. */
  label: RowLabel
  /** One score for two classes, where above 0 means the second, or for a number. Else one for each class. */
  scores: number[]
  /** From a logistic probe, in the order of `probe.target.classes`. */
  probabilities?: number[]
}

function predictionOf({ target, training }: Probe, id: RowId, ofHeads: number[]): Prediction {
  const classes = classesOf(target)
  if (!classes) return { id, label: ofHeads[0], scores: ofHeads }
  const isPair = classes.length === 2
  const scores = isPair ? [ofHeads[0]] : ofHeads
  const label = classes[isPair ? Number(scores[0] > 0) : scores.indexOf(Math.max(...scores))]
  if (training.method !== 'logistic') return { id, label, scores }
  const probabilities = isPair ? [sigmoid(-scores[0]), sigmoid(scores[0])] : [...softmax(Float64Array.from(scores))]
  return { id, label, scores, probabilities }
}

/** Each row's class or number. A `token` probe takes the mean of its tokens' scores. */
export function predict(probe: Probe, activations: Activations): Prediction[] {
  const scoresOf = scorer(probe, activations)
  return activations.rows.map((row) => predictionOf(probe, row.id, scoresOf(row)))
}

/** From a `token` probe: for each row, the class or number of each kept token. `model.tokenTexts` gives their texts. */
export function predictTokens(probe: Probe, activations: Activations): Prediction[][] {
  const { heads } = probe
  if (!heads.every((head) => scoresEachToken(head, widthOf(probe))))
    throw new TriplineError('unsupported', 'only a probe of the kind token predicts single tokens; use predict')
  const scoresOf = scorer(probe, activations)
  const vectorsOf = tokenVectors(activations, heads[0].tokenLayers)
  return activations.rows.map((row) => {
    scoresOf(row) // refuses states that cannot be scored
    return vectorsOf(row.tokens).map((vector) =>
      predictionOf(
        probe,
        row.id,
        heads.map(({ weights, bias }) => dot(weights, vector) + bias),
      ),
    )
  })
}
