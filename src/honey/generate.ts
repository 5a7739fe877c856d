import { range } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { resolveFormat } from '../secrets/formats/builtin.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { drawBody } from './chain.js'
import { checkModelFits, type HoneyModel } from './model.js'
import { randomFor } from './randomness.js'
import { siblingOf } from './sibling.js'

export const MAX_TOKENS = 1_000_000

export interface GenerateTokensOptions {
  /** Without one, tokens come from the format's public prior. */
  model?: HoneyModel
  /** Tokens to take the length and public fields from, in turn: account ids, claims, hosts. No epsilon covers those. */
  like?: readonly string[]
  /** For tests. By default tokens come from the system's cryptographic generator. */
  seed?: number | string
}

/** Tokens that are valid in every way that can be checked without asking the vendor. */
export function generateTokens(
  formatOrName: SecretFormat | string,
  count: number,
  options: GenerateTokensOptions = {},
): string[] {
  const format = resolveFormat(formatOrName)
  const { model, like = [], seed } = options
  if (!Number.isInteger(count) || count < 0 || count > MAX_TOKENS) {
    throw new TriplineError('bad-input', `the number of tokens must be a whole number up to ${MAX_TOKENS}`)
  }
  if (model) checkModelFits(model, format)
  const random = randomFor(seed)
  return range(0, count).map((index) =>
    like.length
      ? siblingOf(like[index % like.length], { format, model, random })
      : format.build(model ? drawBody(model, random) : format.sampleBody(random), random),
  )
}
