// Post-processing: everything here reads noisy counts and public facts only, so it costs no privacy.

import { range } from '../core/collections.js'
import { Random } from '../core/random.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { type Counts, exactCounts, type PrivacyBudget, type Table } from './counts.js'
import { laplaceVariance } from './laplace.js'

/** In proportion to probabilities. `transitions` is [alphabet + 1][alphabet]. */
export interface Weights {
  lengths: number[]
  transitions: number[][]
}

const PRIOR_SAMPLES = 4000

// Noise taken for signal makes tokens worse than the prior's, so both tests are strict: about one false pass in 300.
const SPREAD_DEVIATIONS = 4
const OUTLIER_CHANCE = 0.002

/** No cell falls below this share of what the prior expects. */
const FLOOR = 0.01

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0)

function scaledTo(total: number, values: readonly number[]): number[] {
  const factor = total / sum(values)
  return values.map((value) => value * factor)
}

const rowsOf = (pairs: number[], size: number): number[][] =>
  range(0, size + 1).map((row) => pairs.slice(row * size, (row + 1) * size))

function priorCounts(format: SecretFormat): Counts {
  const random = new Random('prior')
  const counts = exactCounts(
    range(0, PRIOR_SAMPLES).map(() => format.sampleBody(random)),
    format,
  )
  const smooth = (count: number): number => (format.humanMade ? count + 0.1 : 1)
  const size = format.alphabet.length
  const pairs = counts.pairs.map(smooth)
  const characters = range(0, size).map((next) => sum(rowsOf(pairs, size).map((row) => row[next])))
  return { lengths: counts.lengths, characters, pairs }
}

/**
 * Empirical Bayes. If the table as a whole strays from `expected` by more than noise explains, each cell keeps the share
 * of its deviation that is signal. A cell that stands far outside the noise keeps the excess in any case.
 */
function shrink(noisy: number[], expected: number[], scale: number): number[] {
  const cells = noisy.length
  const noise = laplaceVariance(scale)
  const deviations = noisy.map((count, cell) => count - expected[cell])
  // A count varies by chance too, by about itself. A squared Laplace draw has five times its mean squared as variance.
  const byChance = noise + sum(expected) / cells
  const excess =
    sum(deviations.map((each) => each ** 2)) - byChance * (cells + SPREAD_DEVIATIONS * Math.sqrt(5 * cells))
  const relativeSignal = Math.max(0, excess) / sum(expected.map((each) => each ** 2))
  const rarity = Math.log(cells / OUTLIER_CHANCE)
  return expected.map((mean, cell) => {
    const signal = relativeSignal * mean ** 2
    const size = Math.abs(deviations[cell])
    const share = signal && signal / (signal + noise + mean)
    const kept = Math.max(share * size, size - scale * rarity - Math.sqrt(2 * rarity * mean))
    return Math.max(FLOOR * mean, mean + Math.sign(deviations[cell]) * kept)
  })
}

export function shrunkWeights(noisy: Counts, budget: PrivacyBudget, format: SecretFormat): Weights {
  const prior = priorCounts(format)
  const size = format.alphabet.length
  const toward = (table: Table, expected: number[]): number[] => {
    const cost = budget[table]
    return cost ? shrink(noisy[table], expected, cost.sensitivity / cost.epsilon) : expected
  }
  const total = Math.max(1, sum(noisy.characters))
  const bodies = total / Math.min(budget.pairs?.sensitivity ?? 1, meanLength(prior, format))
  const characters = toward('characters', scaledTo(total, prior.characters))
  // What the pairs would be if only the single characters' frequencies differed from the prior.
  const rowTotals = [...scaledTo(Math.max(1, total - bodies), characters), bodies]
  const expectedPairs = rowsOf(prior.pairs, size).flatMap((row, previous) =>
    scaledTo(
      rowTotals[previous],
      row.map((count, next) => (count * characters[next]) / prior.characters[next]),
    ),
  )
  return {
    lengths: toward('lengths', scaledTo(bodies, prior.lengths)),
    transitions: rowsOf(toward('pairs', expectedPairs), size),
  }
}

function meanLength({ lengths }: Counts, { bodyLengths }: SecretFormat): number {
  return sum(lengths.map((count, index) => count * bodyLengths[index])) / sum(lengths)
}

/** As published: negative counts become zero, and nothing else is done. */
export function rawWeights(noisy: Counts, format: SecretFormat): Weights {
  const clamp = (row: number[]): number[] => row.map((count) => (row.some((each) => each > 0) ? Math.max(0, count) : 1))
  return { lengths: clamp(noisy.lengths), transitions: rowsOf(noisy.pairs, format.alphabet.length).map(clamp) }
}
