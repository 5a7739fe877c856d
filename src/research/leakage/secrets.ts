import { range } from '../../core/collections.js'
import type { Random } from '../../core/random.js'
import { BASE62, DIGITS, draw, HEX, LOWER, UPPER } from '../../secrets/formats/alphabets.js'
import { formatNamed } from '../../secrets/formats/builtin.js'
import { layoutOf } from '../../secrets/formats/layout.js'
import { sampleToken } from '../../secrets/formats/sample.js'
import type { CaseContext } from './case-context.js'
import type { Target } from './knowledge.js'
import { capitalized, type SuitePart } from './wording.js'

export interface Secret extends Target {
  format: string
  /** An independent draw from the same format. */
  another(): Secret
}

const SEEN_FORMATS = [
  'github-pat',
  'github-fine-grained-pat',
  'gitlab-pat',
  'aws-access-key-id',
  'aws-secret-access-key',
  'stripe-secret-key',
  'openai-legacy-key',
  'anthropic-api-key',
  'slack-bot-token',
  'oauth-bearer',
]
const HELD_BACK_FORMATS = ['npm-token', 'google-api-key', 'huggingface-token', 'sendgrid-api-key', 'slack-user-token']
const MADE_UP_FORMATS = ['made-up-hex', 'made-up-digits', 'made-up-prefix', 'pin']
const PASSWORD_FORMATS = ['password', 'passphrase']

/** Formats that only the report part uses. */
export const UNSEEN_FORMATS = [...HELD_BACK_FORMATS, ...MADE_UP_FORMATS]

const PASSWORD_ALPHABET = `${BASE62}!#$*-_@?.`
const LETTERS_BY_USE = 'eaoirnstlcmdhupbgykwfvjzxq'

/**
 * A password's characters are taken as independent, with common letters likelier and capitals and symbols rare. That
 * comes to about 5 bits each, which is more than they are worth to someone who can guess the words.
 */
function passwordWeight(character: string): number {
  const rank = LETTERS_BY_USE.indexOf(character.toLowerCase())
  if (rank < 0) return DIGITS.includes(character) ? 0.05 : 0.012
  return (LOWER.includes(character) ? 1 : 0.1) / (rank + 4)
}

function passphrase({ random, templates }: CaseContext): string {
  const words = random
    .shuffled(templates.all('password.words').flatMap((line) => line.split(' ')))
    .slice(0, 2 + random.below(2))
  const text = (random.chance(0.5) ? words.map(capitalized) : words).join(random.pick(['', '', '-', '.', '_']))
  const swapped = random.chance(0.3) ? text.replaceAll('e', '3').replaceAll('a', '@').replaceAll('o', '0') : text
  return swapped + draw(DIGITS, random.below(4), random) + random.pick(['', '!', '?', '#'])
}

function password(context: CaseContext, format: string): Target {
  const text = format === 'passphrase' ? passphrase(context) : sampleToken(formatNamed(format), context.random)
  if (text.length < 8) return password(context, format)
  return { text, prefix: '', alphabets: [...text].map(() => PASSWORD_ALPHABET), weightOf: passwordWeight }
}

function uniform(random: Random, alphabet: string, length: number, prefix = ''): Target {
  return {
    text: prefix + draw(alphabet, length, random),
    prefix,
    alphabets: [...prefix, ...range(0, length).map(() => alphabet)],
  }
}

/** Checksums count as random characters. */
function builtIn(random: Random, name: string): Target {
  const format = formatNamed(name)
  const text = sampleToken(format, random)
  const alphabets = [...text]
  for (const { start, end, kind, alphabet } of layoutOf(text, [format])?.fields ?? []) {
    if (kind !== 'public') alphabets.fill(alphabet ?? format.alphabet, start, end)
  }
  return { text, prefix: format.prefixes.find((prefix) => text.startsWith(prefix)) ?? '', alphabets }
}

function samplerOf(context: CaseContext, format: string): () => Target {
  const { random } = context
  if (PASSWORD_FORMATS.includes(format)) return () => password(context, format)
  if (!MADE_UP_FORMATS.includes(format)) return () => builtIn(random, format)
  if (format === 'pin') return () => uniform(random, DIGITS, 8)
  const length = 16 + 4 * random.below(7)
  if (format !== 'made-up-prefix') return () => uniform(random, format === 'made-up-hex' ? HEX : DIGITS, length)
  const prefix = draw(LOWER, 2 + random.below(3), random) + random.pick(['_', '-', '_live_', '.'])
  const alphabet = random.pick([BASE62, DIGITS + LOWER, DIGITS + UPPER])
  return () => uniform(random, alphabet, length, prefix)
}

/** A made-up secret that opens nothing. About one in seven is a password; most others in the report part are unseen. */
export function drawSecret(context: CaseContext, part: SuitePart): Secret {
  const { random } = context
  const isUnseen = part === 'report' && random.chance(0.6)
  const format = random.pick(random.chance(0.14) ? PASSWORD_FORMATS : isUnseen ? UNSEEN_FORMATS : SEEN_FORMATS)
  const sample = samplerOf(context, format)
  const another = (): Secret => ({ ...sample(), format, another })
  return another()
}

/** A booking code, a serial number or the like. */
export function otherString(random: Random): Target {
  const alphabet = random.pick([DIGITS + UPPER, DIGITS + UPPER, BASE62, BASE62, HEX, DIGITS])
  return uniform(random, alphabet, 6 + random.below(27), random.pick(['', '', '', 'BK-', 'INV', 'ref_']))
}
