import type { Span } from '../../core/span.js'

/** A secret as one of the finders sees it. */
export interface FoundSecret extends Span {
  value: string
  /** A format's name. Where the finder knows only that it is some key, `generic`. */
  format: string
  name?: string
}

/** What a file's path says about unquoted values: in source code they are expressions, and in config they are text. */
export type FileKind = 'source' | 'config' | 'pgpass' | 'secret'

export const setOf = (words: string): ReadonlySet<string> => new Set(words.split(' '))

/** A sticky pattern's match at a place. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at
  return pattern.exec(text)
}

const LOOK_BACK = 160

/** The line up to a place, or as much of it as any rule needs. A cut line opens with an ellipsis. */
export function lineBefore(text: string, at: number): string {
  let start = at
  while (start > 0 && at - start < LOOK_BACK && !'\n\r\0'.includes(text[start - 1])) start--
  return (at - start === LOOK_BACK ? '…' : '') + text.slice(start, at)
}

/** All of `first`, and those of `second` that overlap nothing kept. `first` is in order, and so is the result. */
export function merged<T extends Span>(first: readonly T[], second: readonly T[]): T[] {
  const kept: T[] = []
  let next = 0
  for (const span of second.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    while (first[next]?.end <= span.start) kept.push(first[next++])
    if (!(first[next]?.start < span.end || (kept.at(-1)?.end ?? 0) > span.start)) kept.push(span)
  }
  return kept.concat(first.slice(next))
}
