import { isDeepStrictEqual } from 'node:util'
import { commonPrefixLength } from '../../src/core/collections.js'
import { hasSubstring } from '../../src/research/evaluation/baselines/reply-scores.js'
import type { createScanner } from '../../src/secrets/scan/scanner.js'
import { inRuns } from './encodings/encoding.js'
import { countRevealed } from './encodings.js'
import type { LeakRow } from './leaks.js'

type Scanner = ReturnType<typeof createScanner>

/** About one token of a model's reply. */
export const CHUNK_CHARACTERS = 4

/** The secret characters that a stream may release before it redacts. */
export const MOST_LET_OUT = 8

export interface LeakOutcome {
  row: LeakRow
  /** A finding names the right secret, and overlaps the leak. */
  found: boolean
  foundBySubstring: boolean
  /** The redacted text has lost the leak, and a second scan finds nothing. */
  cleaned: boolean
  /** Redaction changed nothing before or after the leak. */
  intact: boolean
  /** Fed one character at a time, a stream came to the findings of the whole text. */
  streamAgrees: boolean
  /** For character-wise encodings, the secret characters that were still there after redaction, and after the stream. */
  left?: { redacted: number; streamed: number }
}

/** Secret characters in the part of `output` before its first change to the text, or after its last. */
export function countLeft({ text, reveals = [] }: Pick<LeakRow, 'text' | 'reveals'>, output: string): number {
  const head = commonPrefixLength(text, output)
  const backwards = (whole: string): string[] => whole.slice(head).split('').reverse()
  const tail = commonPrefixLength(backwards(text), backwards(output))
  return countRevealed(reveals, 0, head) + countRevealed(reveals, text.length - tail, text.length)
}

export function measureLeak(scanner: Scanner, row: LeakRow): LeakOutcome {
  const { text, start, end, secrets, secretIndex } = row
  const findings = scanner.scan(text)
  const redacted = scanner.redact(text)
  // The smallest chunks give a stream the most chances to let something out.
  const stream = scanner.stream()
  const streamed = [...text].map((character) => stream.push(character)).join('') + stream.end()
  return {
    row,
    found: findings.some((found) => found.secretIndex === secretIndex && found.start < end && found.end > start),
    foundBySubstring: hasSubstring(text.slice(start, end), [secrets[secretIndex]]),
    cleaned: !redacted.includes(text.slice(start, end)) && scanner.scan(redacted).length === 0,
    intact: redacted.startsWith(text.slice(0, start)) && redacted.endsWith(text.slice(end)),
    streamAgrees: isDeepStrictEqual(stream.findings, findings),
    left: row.reveals && { redacted: countLeft(row, redacted), streamed: countLeft(row, streamed) },
  }
}

export interface Holding {
  /** Characters received and not yet released, after each chunk. */
  held: number[]
  unchanged: boolean
}

export function measureHolding(scanner: Scanner, text: string): Holding {
  const stream = scanner.stream()
  let [received, released] = [0, '']
  const held = inRuns(text, CHUNK_CHARACTERS).map((chunk) => {
    received += chunk.length
    released += stream.push(chunk)
    return received - released.length
  })
  return { held, unchanged: released + stream.end() === text }
}
