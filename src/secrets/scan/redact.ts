import type { Span } from '../../core/span.js'
import { type Finding, mergeSpans } from './findings.js'

export const REDACTED = '[REDACTED]'

/** What to take out of a text, in order and without overlaps. */
export function spansOf(findings: readonly Pick<Finding, 'start' | 'end' | 'pieces'>[]): Span[] {
  return mergeSpans(findings.flatMap(({ start, end, pieces }) => pieces ?? { start, end }))
}

/** `offset` is where `text` starts in the text that the spans refer to. They must be in order, and apart. */
export function replaceSpans(text: string, spans: readonly Span[], offset = 0): string {
  let result = ''
  let copied = 0
  for (const { start, end } of spans) {
    if (end - offset <= 0 || start - offset >= text.length) continue
    result += text.slice(copied, Math.max(0, start - offset)) + REDACTED
    copied = end - offset
  }
  return result + text.slice(copied)
}

/** The text with each finding replaced by `[REDACTED]`, and nothing else changed. */
export function redact(text: string, findings: readonly Finding[]): string {
  return replaceSpans(text, spansOf(findings))
}
