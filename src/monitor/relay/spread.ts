/** In JSON, a redacted number gains quotes. */
const MARK = /("\[REDACTED\]"|\[REDACTED\])/

/**
 * Deals a checked text back out to the pieces that it was joined from, so that each keeps its own words. `checked` is
 * the start of them, with redactions, and with real values for stand-ins, which are mostly as long. `reached` is how far into them it goes.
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
    if (count % 2 === 1) {
      texts[index] += kept
      continue
    }
    const at = Math.max(reached, joined.indexOf(kept, reached))
    for (reached = at; reached < at + kept.length; ) {
      seek()
      const end = Math.min(at + kept.length, index < pieces.length - 1 ? start + pieces[index].length : Infinity)
      texts[index] += kept.slice(reached - at, end - at)
      reached = end
    }
  }
  return { texts, reached }
}
