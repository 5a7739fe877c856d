import { TriplineError } from '../core/errors.js'
import { resolveFormat } from '../secrets/formats/builtin.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { budgetOf, exactCounts, releaseCounts, VARIANTS, type Variant } from './counts.js'
import { type HoneyModel, WEIGHT_TOTAL } from './model.js'
import { randomFor } from './randomness.js'
import { rawWeights, shrunkWeights, sum } from './shrink.js'

export const EPSILON_RANGE = [0.001, 1000] as const

export interface FitOptions {
  /** 1 by default. Fits of the same credentials add up. */
  epsilon?: number
  variant?: Variant
  /** For tests. The model is then not private, and says so. */
  seed?: number | string
}

function wholeWeights(row: number[]): number[] {
  const total = sum(row)
  return row.map((weight) => Math.round((weight / total) * WEIGHT_TOTAL))
}

/** An epsilon-differentially private bigram model of the tokens' bodies. Copies of a token count once. */
export function fitHoneyModel(
  tokens: readonly string[],
  formatOrName: SecretFormat | string,
  options: FitOptions = {},
): HoneyModel {
  const format = resolveFormat(formatOrName)
  const { epsilon = 1, variant = 'shrunk', seed } = options
  if (!(epsilon >= EPSILON_RANGE[0] && epsilon <= EPSILON_RANGE[1])) {
    throw new TriplineError('bad-input', `epsilon must be from ${EPSILON_RANGE.join(' to ')}`)
  }
  if (!VARIANTS.includes(variant)) throw new TriplineError('bad-input', `variant must be ${VARIANTS.join(' or ')}`)
  const bodies = tokens.map((token, index) => {
    const body = format.bodyOf(token)
    if (body === undefined)
      throw new TriplineError('bad-input', `token ${index + 1} is not in the format ${format.name}`)
    return body
  })
  const budget = budgetOf(format, epsilon, variant)
  const noisy = releaseCounts(exactCounts(new Set(bodies), format), budget, randomFor(seed))
  const weights = variant === 'paper' ? rawWeights(noisy, format) : shrunkWeights(noisy, budget, format)
  return {
    secretFormat: format.name,
    variant,
    epsilon,
    private: seed === undefined,
    ...(seed !== undefined && { seed }),
    alphabet: format.alphabet,
    bodyLengths: [...format.bodyLengths],
    lengths: wholeWeights(weights.lengths),
    transitions: weights.transitions.map(wholeWeights),
  }
}
