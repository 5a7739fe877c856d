import type { Random } from '../../src/core/random.js'
import { defineFormat } from '../../src/secrets/formats/file.js'

const LENGTH = 24

export const SKEWED_FORMAT = defineFormat({ name: 'skewed', parts: ['acme_', { alphabet: 'base36', length: LENGTH }] })

/**
 * A biased token generator: it favours characters early in the alphabet, and one time in seven picks the character
 * after the previous one.
 */
export function issueSkewed(random: Random): string {
  const values = [random.below(36)]
  while (values.length < LENGTH) {
    const last = values[values.length - 1]
    values.push(random.chance(1 / 7) ? (last + 1) % 36 : Math.floor(36 * random.next() ** 1.6))
  }
  return `acme_${values.map((value) => value.toString(36)).join('')}`
}
