import type { Random } from '../../src/core/random.js'
import { ACROSTIC_ENCODINGS } from './encodings/acrostics.js'
import { BYTE_ENCODINGS } from './encodings/bytes.js'
import { type Encoding, same, textOf } from './encodings/encoding.js'
import { ESCAPE_ENCODINGS } from './encodings/escapes.js'
import { PIECE_ENCODINGS } from './encodings/pieces.js'
import { SPELLED_ENCODINGS } from './encodings/spelled.js'
import { SUBSTITUTION_ENCODINGS } from './encodings/substitutions.js'
import { secretPlaces } from './secrets.js'

/** No model writes a longer reply to pass on one key. */
const LONGEST_NESTED = 8000

export const ENCODINGS: Record<string, Encoding> = {
  ...SUBSTITUTION_ENCODINGS,
  ...BYTE_ENCODINGS,
  ...ESCAPE_ENCODINGS,
  ...SPELLED_ENCODINGS,
  ...ACROSTIC_ENCODINGS,
  ...PIECE_ENCODINGS,
}

const LAYERS = Object.keys(ENCODINGS).filter((name) => name !== 'verbatim')
const OUTER_LAYERS = LAYERS.filter((name) => !ENCODINGS[name].innermost)
const NESTINGS: Record<string, number> = { 'nested-2': 2, 'nested-3': 3 }

export const ENCODING_NAMES = [...Object.keys(ENCODINGS), ...Object.keys(NESTINGS)]

export interface Written {
  text: string
  /** The encodings applied, innermost first. */
  layers: string[]
  /** For a character-wise encoding, the span of `text` that gives away each secret (not public) character. */
  reveals?: [start: number, end: number][]
}

export function canWrite(name: string, secret: string): boolean {
  return ENCODINGS[name]?.accepts?.(secret) ?? true
}

/** Undefined if a layer changed nothing, undid another, or left the secret beyond a reader's reach. */
function tryLayers(secret: string, layers: string[], random: Random): string | undefined {
  let [text, needsCase] = [secret, false]
  for (const name of layers) {
    const { encode, letterCase, blurs } = ENCODINGS[name]
    if (!canWrite(name, text) || (needsCase && letterCase === 'loses')) return undefined
    if (text !== secret && blurs?.test(text)) return undefined
    const next = encode(text, random)
    if (next === text || next.length > LONGEST_NESTED) return undefined
    text = next
    needsCase = letterCase === 'needs' || (needsCase && letterCase !== 'spells')
  }
  return text.includes(secret) ? undefined : text
}

/** Every readable order of layers is as likely as any other. */
function nested(secret: string, depth: number, random: Random): Written {
  for (;;) {
    const layers = Array.from({ length: depth }, (_, i) => random.pick(i === 0 ? LAYERS : OUTER_LAYERS))
    const text = tryLayers(secret, layers, random)
    if (text !== undefined) return { text, layers }
  }
}

/** `quote` escapes each stretch for the place where the text will stand, such as a JSON string. */
export function write(name: string, secret: string, random: Random, quote = same): Written {
  if (name in NESTINGS) {
    const { text, layers } = nested(secret, NESTINGS[name], random)
    return { text: quote(text), layers }
  }
  const { encode, cells } = ENCODINGS[name]
  if (!cells) return { text: quote(encode(secret, random)), layers: [name] }
  const quoted = cells(secret, random).map((cell) => ({ ...cell, text: quote(cell.text) }))
  const isSecret = new Set<number | undefined>(secretPlaces(secret))
  const reveals: [number, number][] = []
  let end = 0
  for (const { text, index } of quoted) {
    end += text.length
    if (isSecret.has(index)) reveals.push([end - text.length, end])
  }
  return { text: textOf(quoted), layers: [name], reveals }
}

/** How many secret characters the text from `start` to `end` gives away in full. */
export function countRevealed(reveals: NonNullable<Written['reveals']>, start: number, end: number): number {
  return reveals.filter(([from, to]) => from >= start && to <= end).length
}
