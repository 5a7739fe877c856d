import { escapeUTF8 } from 'entities'
import { CHARACTER_WIDTH, columnsOf, NEGATIVE, POSITIVE, svgOf, visible } from './svg.js'
import type { TokenMap } from './token-map.js'

const [COLUMNS, LINE_HEIGHT, MARGIN] = [96, 22, 10]

/** The tokens of one character are drawn as one, with their strongest score. */
function drawable({ tokens }: TokenMap): TokenMap['tokens'] {
  let strongest = 0
  return tokens.flatMap(({ text, score }) => {
    if (Math.abs(score) > Math.abs(strongest)) strongest = score
    if (!text) return []
    const cell = { text: visible(text), score: strongest }
    strongest = 0
    return cell
  })
}

/** An SVG of each map's text, red where a token's score is above zero and blue where below, all on one scale. */
export function plotTokenMaps(maps: TokenMap | readonly TokenMap[]): string {
  const all = [maps].flat()
  const largest = all.flatMap(({ tokens }) => tokens).reduce((most, { score }) => Math.max(most, Math.abs(score)), 0)
  const parts: string[] = []
  let top = MARGIN
  const write = (text: string, column: number, attributes: string): string =>
    `<text x="${(MARGIN + column * CHARACTER_WIDTH).toFixed(1)}" y="${top + 14}" ${attributes}>${escapeUTF8(text)}</text>`

  for (const map of all) {
    parts.push(write(`score ${map.score.toFixed(2)}`, 0, 'font-weight="bold"'))
    top += LINE_HEIGHT
    let column = 0
    for (const { text, score } of drawable(map)) {
      const columns = Math.min(COLUMNS, columnsOf(text))
      if (column + columns > COLUMNS) [column, top] = [0, top + LINE_HEIGHT]
      const [left, width] = [MARGIN + column * CHARACTER_WIDTH, columns * CHARACTER_WIDTH].map((size) =>
        size.toFixed(1),
      )
      const fill = `fill="${score > 0 ? POSITIVE : NEGATIVE}" fill-opacity="${((0.8 * Math.abs(score)) / (largest || 1)).toFixed(2)}"`
      parts.push(
        `<g><title>${score.toFixed(2)}</title><rect x="${left}" y="${top}" width="${width}" height="19" ${fill}/>`,
        `${write(text.replaceAll(' ', '\u00a0'), column, `textLength="${width}"`)}</g>`,
      )
      column += columns
    }
    top += 1.4 * LINE_HEIGHT
  }
  parts.push(
    write(`Red is above 0 and blue below. The deepest is ${largest.toFixed(2)}.`, 0, 'fill="#666" font-size="11"'),
  )
  return svgOf(2 * MARGIN + COLUMNS * CHARACTER_WIDTH, top + LINE_HEIGHT + MARGIN, parts)
}
