// A client fetches or links a URL that it shows, so a secret in one goes to that URL's host and not only to the reader.

import type { Chunk, TextFilter } from '../core/detector.js'
import type { Span } from '../core/span.js'

const ADDRESS = String.raw`(?:[a-z][a-z\d+.-]{0,20}:)?[/\\]{2}|https?:|mailto:|www\.|[a-z\d-]{1,63}\.[a-z]{2,24}[/?]`
const ATTRIBUTE = String.raw`(?:src|srcset|href|action|poster|background|content|data)\s{0,4}=|url\(`
/** Between quotes or angle brackets, a URL goes on past white space. */
const URL_START = new RegExp(
  String.raw`(?:${ATTRIBUTE}|\]\(|\]:)\s{0,4}(["'<]?)(?!\s)|(?<![a-z\d])(["'<]?)(?=${ADDRESS})(?:${ADDRESS})`,
  'gi',
)
const CLOSERS: Record<string, RegExp> = { '"': /"/g, "'": /'/g, '<': />/g, '': /\s/g }
/** What makes the text before it a host's name or a mailbox. */
const GOES_ON_AS_HOST = /^[\w-]*[.@][\w-]/
/** What may open a URL that the next word goes on with. */
const OPENS_URL = new RegExp(String.raw`(?:${ATTRIBUTE}|\]\(|\]:|\b(?:src|srcset|href))\s{0,4}$`, 'i')

/** A span starts at its address, or at the markup that makes a link of it. One that is not closed runs to the end. */
export function urlSpans(text: string): Span[] {
  const [spans, starts] = [[] as Span[], new RegExp(URL_START)]
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const closer = CLOSERS[found[1] ?? found[2]]
    closer.lastIndex = starts.lastIndex
    const end = closer.exec(text)?.index ?? text.length
    spans.push({ start: found.index + (found[2]?.length ?? 0), end })
    starts.lastIndex = Math.max(end, found.index + 1)
  }
  return spans
}

/** Tells whether a span of the text is a part of a URL. One that opens a URL, as a connection string does, is not. */
export function urlTest(text: string): (span: Span) => boolean {
  let urls: Span[] | undefined
  return ({ start, end }) => {
    urls ??= urlSpans(text)
    return urls.some((url) => url.start < start && start < url.end) || GOES_ON_AS_HOST.test(text.slice(end, end + 64))
  }
}

function wordStart(text: string, end: number): number {
  let start = end
  while (text[start - 1] >= '!' && text[start - 1] <= '~') start--
  return start
}

/** How much of a growing text is whole words and whole URLs. Scripts without spaces end a word at each character. */
function settledLength(text: string): number {
  let length = wordStart(text, text.length)
  length -= OPENS_URL.exec(text.slice(Math.max(0, length - 24), length))?.[0].length ?? 0
  const open = urlSpans(text).find(({ start, end }) => start < length && end >= length)
  return wordStart(text, open?.start ?? length)
}

/** Passes a stream through `rewrite` in pieces that cut no word and no URL. */
export function wordFilter(rewrite: (text: string) => Chunk): TextFilter {
  let held = ''
  return {
    get held() {
      return held
    },
    push({ text, ...chunk }) {
      held += text
      // A word can end only at such a character.
      const length = chunk.isFlush ? held.length : /[^!-~]/.test(text) ? settledLength(held) : 0
      const rewritten = rewrite(held.slice(0, length))
      held = held.slice(length)
      return { ...chunk, ...rewritten }
    },
  }
}
