import { z } from 'zod'
import { groupBy, isRecord, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { fields } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import { readYaml } from '../../core/yaml.js'
import { BASE32, BASE62, BASE64, BASE64URL, DIGITS, HEX, LOWER, UPPER } from './alphabets.js'
import { BUILTIN_FORMATS, DETAILED_FORMATS } from './builtin.js'
import type { SecretFormat } from './format.js'
import { boundsOf, CHECKSUM, type Run, type TokenPart, type TokenShape, totalBounds, varies } from './shape.js'
import { MAX_TOKEN_LENGTH, templateFormat } from './template.js'

const MAX_FORMATS = 256
const MAX_PARTS = 32

/** Smallest first. */
export const NAMED_ALPHABETS: Readonly<Record<string, string>> = {
  digits: DIGITS,
  hex: HEX,
  'upper-hex': HEX.toUpperCase(),
  lower: LOWER,
  upper: UPPER,
  base32: BASE32,
  base36: DIGITS + LOWER,
  'upper-base36': DIGITS + UPPER,
  letters: UPPER + LOWER,
  base62: BASE62,
  base64url: BASE64URL,
  base64: BASE64,
}

/** Fixed text, a run of characters, or the checksum of the secret characters. */
export type PartSpec =
  string | { alphabet?: string; length?: number | [number, number]; public?: boolean; checksum?: 'crc32-base62' }

export interface FormatSpec {
  name: string
  description?: string
  parts: PartSpec[]
}

// Quotes, backslashes and spaces would need escaping wherever a canary is planted.
const PLAIN = /^[!#-&(-[\]-_a-~]+$/
const PLAIN_HELP = 'printable ASCII without spaces, quotes or backslashes'

/** A name, or characters and ranges in brackets. */
function alphabetFrom(text: string): string | undefined {
  const name = text.trim().toLowerCase()
  if (Object.hasOwn(NAMED_ALPHABETS, name)) return NAMED_ALPHABETS[name]
  const listed = /^\[([^^].*)\]$/.exec(text)?.[1] ?? ''
  const expanded = listed.replace(/([ -~])-([ -~])/g, (_, from: string, to: string) =>
    from <= to ? String.fromCharCode(...range(from.charCodeAt(0), to.charCodeAt(0) + 1)) : ' ',
  )
  const characters = [...new Set(expanded)].join('')
  return PLAIN.test(characters) && characters.length > 1 ? characters : undefined
}

const count = z.preprocess(
  (value) => (typeof value === 'string' ? Number(value) : value),
  z.int().min(1).max(MAX_TOKEN_LENGTH),
)
const runSchema = fields({
  alphabet: z.string().max(256).optional(),
  length: z.union([count, z.tuple([count, count])], { error: 'expected a number, or [least, most]' }).optional(),
  public: z.boolean().optional(),
  checksum: z.literal('crc32-base62').optional(),
})

const specSchema = fields({
  name: z
    .string()
    .toLowerCase()
    .regex(/^[a-z\d][a-z\d-]{0,63}$/, 'expected ASCII letters, digits and hyphens'),
  description: z.string().max(200).optional(),
  parts: z.array(z.unknown()).min(1).max(MAX_PARTS),
})

function refuse(place: string, cause: string): never {
  throw new TriplineError('bad-input', `${place}: ${cause}`)
}

function partFrom(value: unknown, place: string): TokenPart {
  if (typeof value === 'string') return PLAIN.test(value) ? value : refuse(place, `expected ${PLAIN_HELP}`)
  if (!isRecord(value)) refuse(place, 'expected text in quotes, or an alphabet and a length')
  // A misspelt `public` would quietly change what counts as a leak.
  if (Object.keys(value).some((key) => !/^\s*(?:alphabet|length|public|checksum)\s*$/i.test(key))) {
    refuse(place, 'a part takes only alphabet, length, public and checksum')
  }
  const { length, checksum, ...run } = validate(runSchema, value, place)
  if (checksum) return CHECKSUM
  const alphabet = alphabetFrom(run.alphabet ?? '')
  if (!alphabet) {
    refuse(
      place,
      `the alphabet is one of ${Object.keys(NAMED_ALPHABETS).join(', ')}, or like "[a-f0-9]": ${PLAIN_HELP}`,
    )
  }
  if (!length || (Array.isArray(length) && length[0] > length[1])) refuse(place, 'needs a length, or [least, most]')
  return { alphabet, length, public: run.public }
}

const isSecretRun = (part: TokenPart): part is Run => typeof part !== 'string' && !part.public && !part.checksum

function checkShape(shape: TokenShape, place: string): void {
  const secret = shape.filter(isSecretRun)
  if (!secret.length) refuse(place, 'no part is secret')
  if (secret.filter(varies).length > 1) refuse(place, 'only one secret part may vary in length')
  if (shape.filter((part) => part === CHECKSUM).length > 1) refuse(place, 'only one part may be a checksum')
  if (totalBounds(shape)[1] > MAX_TOKEN_LENGTH) refuse(place, `a token may have at most ${MAX_TOKEN_LENGTH} characters`)
  if (shape.includes(CHECKSUM) && new Set(secret.map(({ alphabet }) => alphabet)).size > 1) {
    refuse(place, 'with a checksum, the secret parts must share one alphabet')
  }
  for (const [index, part] of shape.slice(0, Math.max(0, shape.findLastIndex(varies))).entries()) {
    const next = shape[index + 1]
    if (typeof part !== 'string' && varies(part) && (typeof next !== 'string' || part.alphabet.includes(next[0]))) {
      refuse(`${place}: parts[${index}]`, 'its end cannot be told; follow it with a separator outside its alphabet')
    }
  }
}

/** A format from its description. It is matched without regular expressions, so no description can make it slow. */
export function defineFormat(spec: FormatSpec, place = 'format'): SecretFormat {
  const { name, description = name, parts } = validate(specSchema, spec, place)
  const shape = parts.map((part, index) => partFrom(part, `${place}: parts[${index}]`))
  checkShape(shape, place)
  const size = (runs: Run[]): number => runs.reduce((sum, run) => sum + boundsOf(run)[1], 0)
  const byAlphabet = [...groupBy(shape.filter(isSecretRun), (run) => run.alphabet)]
  const [[alphabet]] = byAlphabet.sort(([, a], [, b]) => size(b) - size(a))
  return templateFormat({ name, description, alphabet, shapes: [shape] })
}

/** The formats in a YAML or JSON file, or in a list, followed by the built-in ones. One may replace a built-in that is only a prefix. */
export async function loadFormats(source: string | readonly SecretFormat[]): Promise<SecretFormat[]> {
  const own = typeof source === 'string' ? await formatsIn(source) : source
  if (!Array.isArray(own) || !own.every((format) => typeof format?.bodyOf === 'function'))
    refuse('formats', 'expected a path, or a list of what defineFormat gives')
  return [...own, ...BUILTIN_FORMATS.filter((format) => !own.some(({ name }) => name === format.name))]
}

async function formatsIn(path: string): Promise<SecretFormat[]> {
  const file = await readYaml(path)
  const listed = Array.isArray(file) ? { formats: file } : file
  const { formats } = validate(fields({ formats: z.array(z.unknown()).min(1).max(MAX_FORMATS) }), listed, path)
  const own: SecretFormat[] = []
  for (const [index, spec] of formats.entries()) {
    const place = `${path}, format ${index + 1}`
    const format = defineFormat(spec as FormatSpec, place)
    if ([...own, ...DETAILED_FORMATS].some(({ name }) => name === format.name))
      refuse(place, `the name ${format.name} is taken`)
    own.push(format)
  }
  return own
}
