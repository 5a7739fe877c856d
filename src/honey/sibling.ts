import { draw } from '../secrets/formats/alphabets.js'
import type { RandomSource, SecretFormat } from '../secrets/formats/format.js'
import { drawBody } from './chain.js'
import { lookAlike, redrawn } from './look-alike.js'
import type { HoneyModel } from './model.js'

interface SiblingOptions {
  format?: SecretFormat
  model?: HoneyModel
  random: RandomSource
}

/** Another secret of the same format and length, with the same public fields. */
export function siblingOf(secret: string, { format, model, random }: SiblingOptions): string {
  const fields = format?.fieldsOf(secret)
  if (!format || !fields) return lookAlike(secret, random)
  const body = format.bodyOf(secret)
  if (body === undefined) {
    // It only has the format's look, so the format's rules would make canaries that differ from it.
    const pieces = fields.map(({ start, end, kind }) => [secret.slice(start, end), kind])
    return pieces.map(([text, kind]) => (kind === 'public' ? text : redrawn(text, random))).join('')
  }
  if (format.ownerChosen) return format.build(lookAlike(body, random), random, secret)
  if (model) return format.build(drawBody(model, random, body.length), random, secret)
  // With no prefix the format is a guess, and its symbols might never occur in keys of the real kind.
  if (!format.prefixes.length && /[\W_]/.test(format.alphabet))
    return format.build(redrawn(body, random), random, secret)
  return format.build(draw(format.alphabet, body.length, random), random, secret)
}
