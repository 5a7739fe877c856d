import type { Random } from '../../core/random.js'
import type { SecretFormat } from '../../secrets/formats/format.js'
import { mean, standardDeviation } from '../../stats/metrics.js'
import { fitMlp } from '../../stats/mlp.js'
import type { TensorFlow } from '../../stats/tensorflow.js'
import { sum } from '../shrink.js'
import { entropyOf, mlpFeatures, numericFeatures, SYMBOLS, symbolAt } from './features.js'

export interface Sides {
  real: readonly string[]
  generated: readonly string[]
}

/** Higher for a token that looks generated. */
export type Scorer = (token: string) => number

type Trainer = (training: Sides, tools: { format: SecretFormat; tf: TensorFlow; random: Random }) => Scorer

/** A row of the bigram table counts this many characters drawn by overall frequency, on top of those seen. */
const BIGRAM_SMOOTHING = 30

/** A Gaussian for each feature on each side, so that a difference in spread counts as well as one in level. */
function gaussianRatio({ real, generated }: Sides, featuresOf: (token: string) => number[]): Scorer {
  const [realScore, generatedScore] = [real, generated].map((tokens) => {
    const rows = tokens.map(featuresOf)
    const columns = rows[0].map((_, feature) => rows.map((row) => row[feature]))
    const fits = columns.map((column) => ({ centre: mean(column), spread: Math.max(0.05, standardDeviation(column)) }))
    return (features: number[]): number =>
      sum(fits.map(({ centre, spread }, i) => -(((features[i] - centre) / spread) ** 2) / 2 - Math.log(spread)))
  })
  return (token) => generatedScore(featuresOf(token)) - realScore(featuresOf(token))
}

/** The log-likelihood of a token under a bigram model of `tokens`. */
export function bigramLikelihood(tokens: readonly string[]): (token: string) => number {
  const pairsOf = (token: string): [number, number][] =>
    Array.from({ length: token.length }, (_, i) => [i ? symbolAt(token, i - 1) : SYMBOLS, symbolAt(token, i)])
  const singles = new Array(SYMBOLS).fill(0.5)
  const rows = Array.from({ length: SYMBOLS + 1 }, () => new Array(SYMBOLS).fill(0))
  for (const token of tokens) {
    for (const [previous, next] of pairsOf(token)) {
      singles[next]++
      rows[previous][next]++
    }
  }
  const total = sum(singles)
  const logs = rows.map((row) => {
    const rowTotal = sum(row) + BIGRAM_SMOOTHING
    return row.map((count, next) => Math.log((count + (BIGRAM_SMOOTHING * singles[next]) / total) / rowTotal))
  })
  return (token) => sum(pairsOf(token).map(([previous, next]) => logs[previous][next]))
}

/** The five tests of "Caught in the Act(ivation)", section 5.3, which names them and gives no details. */
export const DISTINGUISHERS = {
  entropy: (training) => gaussianRatio(training, (token) => [entropyOf(token)]),
  bigram: ({ real, generated }) => {
    const [ofReal, ofGenerated] = [bigramLikelihood(real), bigramLikelihood(generated)]
    return (token) => ofGenerated(token) - ofReal(token)
  },
  format: ({ real, generated }, { format }) => {
    const failures = (tokens: readonly string[]): number => mean(tokens.map((token) => Number(!format.isValid(token))))
    const sign = failures(real) > failures(generated) ? -1 : 1
    return (token) => sign * Number(!format.isValid(token))
  },
  numeric: (training) => gaussianRatio(training, numericFeatures),
  mlp: ({ real, generated }, { tf, random }) => {
    const rows = [...real, ...generated].map(mlpFeatures)
    const labels = rows.map((_, row) => row >= real.length)
    const logit = fitMlp(tf, { rows, labels, hidden: 24, steps: 250, sparsity: 2e-3, random })
    return (token) => logit(mlpFeatures(token))
  },
} satisfies Record<DistinguisherName, Trainer>

export type DistinguisherName = 'entropy' | 'bigram' | 'format' | 'numeric' | 'mlp'
