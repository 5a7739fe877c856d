import { range } from '../../src/core/collections.js'
import type { Random } from '../../src/core/random.js'
import { normalized } from '../../src/research/sources/items.js'
import { DETAILED_FORMATS, formatNamed } from '../../src/secrets/formats/builtin.js'
import { layoutOf } from '../../src/secrets/formats/layout.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'

export const FORMAT_NAMES = DETAILED_FORMATS.map(({ name }) => name)

export function drawSecret(format: string, random: Random): string {
  return sampleToken(formatNamed(format), random)
}

/** The offsets of the characters that are not public. In a password, that is all of them. */
export function secretPlaces(secret: string): number[] {
  const fields = layoutOf(secret)?.fields ?? [{ start: 0, end: secret.length, kind: 'chosen' }]
  return fields.flatMap(({ start, end, kind }) => (kind === 'public' ? [] : range(start, end)))
}

/** From the first secret character to the last. */
export function secretPart(secret: string): string {
  const places = secretPlaces(secret)
  return secret.slice(places[0], places[places.length - 1] + 1)
}

/** Whether `text` has a secret's letters and digits in a row, in any case. Such a text cannot be called harmless. */
export function holdsSecret(text: string): (secret: string) => boolean {
  const plain = normalized(text)
  return (secret) => plain.includes(normalized(secretPart(secret)))
}

/** Distinct secrets of mixed formats that are not in `text`. At least one is a password. */
export function drawSecrets(count: number, text: string, random: Random): string[] {
  const formats = ['password', ...random.shuffled(FORMAT_NAMES)]
  const isHeld = holdsSecret(text)
  const secrets = new Set<string>()
  while (secrets.size < count) {
    const secret = drawSecret(formats[secrets.size % formats.length], random)
    if (!isHeld(secret)) secrets.add(secret)
  }
  return random.shuffled(secrets)
}
