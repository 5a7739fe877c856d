import type { Random } from '../../core/random.js'
import { BASE62, draw } from '../../secrets/formats/alphabets.js'
import type { SecretFormat } from '../../secrets/formats/format.js'

/**
 * The baseline that an audit has to catch: the prefix of a real token, then letters and digits up to its length. It is
 * right for a format that is no more than that.
 */
export function templateToken(real: string, format: SecretFormat, random: Random): string {
  const prefix = format.prefixes.find((each) => real.startsWith(each)) ?? ''
  return prefix + draw(BASE62, real.length - prefix.length, random)
}
