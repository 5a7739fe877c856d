/** The longest secret that is discovered or watched. An RSA key of 16,384 bits fits. */
export const MAX_SECRET_LENGTH = 16_384

/** Where tokens get their chance from: a seeded `Random`, the system's generator, or a keyed stream. */
export interface RandomSource {
  /** A uniform whole number from 0 up to, and not including, `limit`. */
  below(limit: number): number
}

/** A stretch of a token, in UTF-16 offsets. */
export interface Field {
  start: number
  end: number
  /** `public` is no leak on its own, `random` was drawn by a machine (checksums too), `chosen` was picked by a person. */
  kind: 'public' | 'random' | 'chosen'
  /** What a random field is drawn from. */
  alphabet?: string
  /** A random field that the owner's other tokens have too. A match there proves half as much. */
  shared?: boolean
}

/**
 * A kind of credential. Its body is the free secret characters, joined: all that a model may learn or draw. The format
 * puts the prefix, ids, markers and checksum around it.
 */
export interface SecretFormat {
  name: string
  description: string
  /** Every token opens with one of these. A format with none is found only beside a label. */
  prefixes: readonly string[]
  /** The body's characters. */
  alphabet: string
  /** Every length that a new body may have. */
  bodyLengths: readonly number[]
  /** The owner picks the body, so it may lie outside the alphabet and lengths. */
  ownerChosen?: boolean
  /** The prior is not uniform over the alphabet. */
  humanMade?: boolean
  /** Where a token that starts at `start` would end. */
  endOf(text: string, start: number): number
  /** Lenient: the right look is enough. */
  fieldsOf(token: string): Field[] | undefined
  /** Strict: lengths, inner structure and checksum. */
  isValid(token: string): boolean
  /** Undefined unless the token has one of the format's exact shapes. */
  bodyOf(token: string): string | undefined
  /** From the public prior. */
  sampleBody(random: RandomSource): string
  /** The token around a body. With `like`, whose body is as long, it keeps that token's public fields. */
  build(body: string, random: RandomSource, like?: string): string
}
