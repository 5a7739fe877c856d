/** A run of characters or of tokens, `end` excluded. */
export interface Span {
  start: number
  end: number
}

export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end

/** The text with what `replace` gives in the place of each span, unless that is undefined. They are in order, and apart. */
export function spliced<T extends Span>(
  text: string,
  spans: readonly T[],
  replace: (span: T) => string | undefined,
): string {
  let [result, copied] = ['', 0]
  for (const span of spans) {
    const replacement = replace(span)
    if (replacement === undefined) continue
    result += text.slice(copied, span.start) + replacement
    copied = span.end
  }
  return result + text.slice(copied)
}
