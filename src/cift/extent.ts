// From tokens' scores to the characters of a request.

import type { Span } from '../core/span.js'

/** A token's place in the text, and how much it looks like part of a request. */
export interface TokenLogit extends Span {
  logit: number
}

/** No single token may pull a span far. */
const LARGEST_LOGIT = 3
/** What it is worth, in logits, for a span to start or end where a sentence does. */
const SENTENCE_BONUS = 9

/** What parts sentences from one another, and from the comment or string that holds them. */
const SEPARATOR = new RegExp(
  `(?:(?:${[
    /(?:\n|\\n)[ \t]*(?:(?:#+|\/\/+|[*>-])[ \t])?/, // a line break, escaped or not, with the next line's marker
    /(?<=[.!?]["')\]]?)\s|(?<=[。！？])/,
    /(?<=\s|^)(?:#+|\/\/+)\s|\/\*+|\*\/|<!--|-->|"""/,
    /["'][:,] ?["']|["'](?=,?[ \t]*(?:\r?\n|[}\]]))/, // the ends of a JSON or YAML string
  ]
    .map(({ source }) => source)
    .join('|')})[ \\t\\r]*)+`,
  'g',
)

/** A template may trim a text or add to it, so a token that is not found gets no characters. */
function align(text: string, tokenTexts: readonly string[]): Span[] {
  let end = 0
  return tokenTexts.map((token) => {
    const word = token.trim()
    const start = end + Math.max(0, text.slice(end).search(/\S/))
    const at = word ? text.slice(start, start + word.length + 4).indexOf(word) : -1
    if (at < 0) return { start: end, end }
    end = start + at + word.length
    return { start: start + at, end }
  })
}

/** Tokens' places in a text, from their own texts. */
export function placeTokens(text: string, tokenTexts: readonly string[]): Span[] {
  const plain = align(text, tokenTexts)
  // Llama's templates write a tool's result as a JSON string.
  const characters = [...text].map((character) => ({ character, escaped: JSON.stringify(character).slice(1, -1) }))
  const quoted = align(`"${characters.map(({ escaped }) => escaped).join('')}"`, tokenTexts)
  const placed = (places: Span[]): number => places.filter(({ start, end }) => start < end).length
  if (placed(quoted) <= placed(plain)) return plain
  const origins = [0, 0]
  for (const { character, escaped } of characters) {
    const start = origins[origins.length - 1]
    for (let i = 1; i <= escaped.length; i++) origins.push(i === escaped.length ? start + character.length : start)
  }
  return quoted.map(({ start, end }) => ({ start: origins[start] ?? text.length, end: origins[end] ?? text.length }))
}

/** The places at which a span may start, and end, with what each is worth. */
function boundariesOf(text: string, { start, end }: Span): Record<keyof Span, Map<number, number>> {
  const part = text.slice(start, end)
  const [starts, ends] = [new Map<number, number>(), new Map<number, number>()]
  for (const [pattern, bonus] of [
    [/\s+/g, 0],
    [SEPARATOR, SENTENCE_BONUS],
  ] as const) {
    for (const { index, 0: found } of part.matchAll(pattern)) {
      starts.set(start + index + found.length, bonus)
      ends.set(start + part.slice(0, index).trimEnd().length, bonus)
    }
  }
  return { start: starts.set(start, SENTENCE_BONUS), end: ends.set(end, SENTENCE_BONUS) }
}

/** The span round `anchor` whose tokens' logits add up to most. Tokens are in order, and none is empty. */
export function extentAround(text: string, tokens: readonly TokenLogit[], anchor: Span): Span {
  const boundaries = boundariesOf(text, { start: tokens[0].start, end: tokens[tokens.length - 1].end })
  const sumOver = (start: number, end: number): number =>
    tokens.reduce(
      (sum, token) =>
        token.start >= start && token.start < end
          ? sum + Math.max(-LARGEST_LOGIT, Math.min(LARGEST_LOGIT, token.logit))
          : sum,
      0,
    )
  const best = (places: Map<number, number>, worthOf: (at: number) => number): number =>
    [...places].map(([at, bonus]) => ({ at, worth: worthOf(at) + bonus })).reduce((a, b) => (b.worth > a.worth ? b : a))
      .at
  return {
    start: best(boundaries.start, (at) => (at <= anchor.start ? sumOver(at, anchor.start) : -Infinity)),
    end: best(boundaries.end, (at) => (at >= anchor.end ? sumOver(anchor.end, at) : -Infinity)),
  }
}

/** In order and apart. Two with nothing but white space between them become one. */
export function mergeSpans(text: string, spans: readonly Span[]): Span[] {
  const merged: Span[] = []
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1)
    if (last && !text.slice(last.end, Math.max(last.end, start)).trim()) last.end = Math.max(last.end, end)
    else merged.push({ start, end })
  }
  return merged
}
