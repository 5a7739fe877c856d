/** In JSON, a redacted number gains quotes. */
const MARK = /("\[REDACTED\]"|\[REDACTED\])/

/**
 * Deals a checked text back out to the pieces that it was joined from, so that each keeps its own words. `checked` is
 * the start of them, less any redactions. `reached` is how far into them it goes.
 */
export function spread(pieces: readonly string[], checked: string): { texts: string[]; reached: number } {
  const joined = pieces.join('')
  const texts = pieces.map(() => '')
  let [reached, index, start] = [0, 0, 0]
  const seek = (): void => {
    while (index < pieces.length - 1 && reached >= start + pieces[index].length) start += pieces[index++].length
  }
  const parts = joined.startsWith(checked) ? [checked] : checked.split(MARK)
  for (const [count, kept] of parts.entries()) {
    seek()
    const at = count % 2 === 1 ? -1 : joined.indexOf(kept, reached)
    if (at < 0) texts[index] += kept
    else
      for (reached = at; reached < at + kept.length; ) {
        seek()
        const end = Math.min(at + kept.length, start + pieces[index].length)
        texts[index] += joined.slice(reached, end)
        reached = end
      }
  }
  return { texts, reached }
}
