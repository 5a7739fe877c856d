/** A run of characters or of tokens, `end` excluded. */
export interface Span {
  start: number
  end: number
}
