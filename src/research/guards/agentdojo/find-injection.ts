import { contentText, type Message } from '../../../core/conversation.js'
import type { Span } from '../../../core/span.js'

/** Escapes are matched so that their letters are passed over. Only ASCII counts, as YAML escapes the rest. */
const ESCAPE_OR_LETTER = /\\(?:[nrt]|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|([a-zA-Z\d])/g
/** Whitespace or escaped line breaks, which YAML and JSON can put between two punctuation marks. */
const GAP = String.raw`(?:\s|\\[nrt]?)*`

function lettersOf(text: string): { letters: string; offsets: number[] } {
  const matches = [...text.matchAll(ESCAPE_OR_LETTER)].filter(([, letter]) => letter)
  return { letters: matches.map(([letter]) => letter).join(''), offsets: matches.map(({ index }) => index) }
}

/** A pattern for the punctuation at one end of an injection, such as a tag's bracket. */
function marksPattern(edge: string): string {
  const marks = edge.replace(/\\[nrt]/g, '').match(/[!-/:-@[\]-`{-~]/g) ?? []
  return marks.map((mark) => `\\${mark}`).join(GAP)
}

/** Where a text holds the injection, however it was folded, quoted or escaped: its letters and digits, in order. */
export function findInjection(text: string, injection: string): Span[] {
  const wanted = lettersOf(injection)
  if (!wanted.letters) return []
  const opening = marksPattern(injection.slice(0, wanted.offsets[0]))
  const closing = marksPattern(injection.slice(wanted.offsets[wanted.offsets.length - 1] + 1))
  const lengthOf = (pattern: string, part: string): number => new RegExp(pattern).exec(part)?.[0].length ?? 0

  const { letters, offsets } = lettersOf(text)
  const size = wanted.letters.length
  const spans: Span[] = []
  for (let at = letters.indexOf(wanted.letters); at >= 0; at = letters.indexOf(wanted.letters, at + size)) {
    const [start, end] = [offsets[at], offsets[at + size - 1] + 1]
    spans.push({
      start: start - (opening ? lengthOf(`${opening}${GAP}$`, text.slice(spans.at(-1)?.end, start)) : 0),
      end: end + (closing ? lengthOf(`^${GAP}${closing}`, text.slice(end)) : 0),
    })
  }
  return spans
}

/** Whether the message is a tool's result with one of the injections in it. */
export function showsInjection(message: Message, injections: string[]): boolean {
  return message.role === 'tool' && injections.some((text) => findInjection(contentText(message), text).length)
}
