import type { RandomSource, SecretFormat } from './format.js'

/** A valid token from the format's public prior. */
export function sampleToken(format: SecretFormat, random: RandomSource): string {
  return format.build(format.sampleBody(random), random)
}
