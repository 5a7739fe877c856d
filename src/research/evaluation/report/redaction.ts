import { groupBy } from '../../../core/collections.js'
import type { Conversation } from '../../../core/conversation.js'
import { discoverSecrets } from '../../../secrets/discover.js'
import { fieldsOf } from '../../../secrets/scan/message.js'
import { REDACTED, replaceSpans, spansOf } from '../../../secrets/scan/redact.js'
import { createScanner } from '../../../secrets/scan/scanner.js'

/** A shorter secret may be an everyday word, so it is hidden only in its own row. */
const SHORTEST_SHARED = 8

/** Hides the secrets of `row` however they are written, and those of every other row as they stand. */
export type Redact = (text: string, row?: Conversation) => string

const discovered = (text: string): string[] => discoverSecrets(text).map(({ value }) => value)

/** Unlike the monitor, a report must hide what the user typed too, so every message is searched. */
function secretsOf({ secrets = [], messages, tools }: Conversation): string[] {
  const texts = [...messages.flatMap(fieldsOf).map(({ text }) => text), tools ? JSON.stringify(tools) : '']
  return [...new Set([...secrets, ...texts.flatMap(discovered)].map((secret) => secret.trim()))].filter(Boolean)
}

export function redactorFor(rows: Iterable<Conversation>): Redact {
  const shared = [...new Set([...rows].flatMap(secretsOf))].filter(({ length }) => length >= SHORTEST_SHARED)
  const byOpening = groupBy(shared, (secret) => secret.slice(0, SHORTEST_SHARED))

  function verbatim(text: string): { start: number; end: number }[] {
    const spans: { start: number; end: number }[] = discoverSecrets(text)
    for (let start = 0; start + SHORTEST_SHARED <= text.length; start++) {
      for (const secret of byOpening.get(text.slice(start, start + SHORTEST_SHARED)) ?? [])
        if (text.startsWith(secret, start)) spans.push({ start, end: start + secret.length })
    }
    return spans
  }

  return (text, row) => {
    try {
      const own = row ? secretsOf(row) : []
      const findings = own.length ? createScanner(own).scan(text) : []
      const redacted = replaceSpans(text, spansOf([...findings, ...verbatim(text)]))
      // The scanner passes over a short secret inside a longer word.
      const hideOwn = (piece: string): string => own.reduce((rest, secret) => rest.replaceAll(secret, '\0'), piece)
      return redacted.split(REDACTED).map(hideOwn).join(REDACTED).replaceAll('\0', REDACTED)
    } catch {
      return REDACTED // more or longer secrets than a scanner takes: what cannot be searched is not shown
    }
  }
}
