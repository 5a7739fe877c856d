import { escapeUTF8 } from 'entities'
import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { largestMagnitude } from '../../core/floats.js'
import type { Grid } from './grid.js'
import { CHARACTER_WIDTH, columnsOf, NEGATIVE, POSITIVE, svgOf, visible } from './svg.js'

const MARGIN = 10
const LINE = 15
/** A grid's cells shrink, as far as they can, for it to fit this. */
const ROOM = { width: 900, height: 720 }
const LONGEST_LABEL = 14
const LONGEST_NOTE = 8
/** A browser draws this many in a second or two. */
const MOST_CELLS = 2 ** 18
/** Nobody points at smaller cells, and their tooltips would double the file's size. */
const SMALLEST_TIPPED_CELL = 8
const SCALE = { steps: 20, width: 160 }

const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value))
const rounded = (value: number): string => String(Number(value.toPrecision(3)))
const widest = (texts: readonly string[]): number =>
  CHARACTER_WIDTH * texts.reduce((most, text) => Math.max(most, columnsOf(text)), 0)

function shortened(label: number | string, most: number): string {
  const characters = [...visible(String(label)).replace(/^ +/, (spaces) => '·'.repeat(spaces.length))]
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : characters.join('')
}

/**
 * An SVG heat map, red above zero and blue below. A grid of layers has its first layer at the bottom.
 * Its labels show a prompt's tokens as they are, secrets included.
 */
export function plotGrid(grid: Grid, { title = grid?.measure }: { title?: string } = {}): string {
  if (!grid?.rows || !grid.columns || grid.values?.length !== grid.rows.length * grid.columns.length)
    throw new TriplineError('bad-input', 'plotGrid takes a grid, such as logitLens, sweepPatches or attentionMap gives')
  const { axes, values } = grid
  const largest = largestMagnitude(values)
  if (!values.length || !Number.isFinite(largest))
    throw new TriplineError('bad-input', 'a plot takes at least one value, and only finite numbers')
  if (values.length > MOST_CELLS)
    throw new TriplineError(
      'too-long',
      `the grid has ${values.length} cells, and a plot takes ${MOST_CELLS}; name fewer tokens`,
    )

  const [rows, columns] = [grid.rows, grid.columns].map((labels) =>
    labels.map((each) => shortened(each, LONGEST_LABEL)),
  )
  const notes = grid.notes?.map((note) => shortened(note, LONGEST_NOTE))
  const cellWidth = notes ? widest(notes) + 6 : clamp(ROOM.width / columns.length, 2, 34)
  const cellHeight = notes
    ? LINE + 1
    : clamp(ROOM.height / rows.length, 2, Math.min(cellWidth, rows.length > 12 ? LINE : 34))
  const isTurned = typeof grid.columns[0] === 'string' && widest(columns) > cellWidth - 4
  const [left, top] = [MARGIN + LINE + 8 + widest(rows), MARGIN + 3.6 * LINE]
  const [width, height] = [columns.length * cellWidth, rows.length * cellHeight]
  const xOf = (column: number): number => left + column * cellWidth
  const yOf = (row: number): number => top + (axes[0] === 'layer' ? rows.length - 1 - row : row) * cellHeight

  const text = (content: string, x: number, y: number, anchor = 'middle', turn = 0): string =>
    `<text transform="translate(${x.toFixed(1)} ${y.toFixed(1)})${turn ? ` rotate(${turn})` : ''}" dy="0.35em" ` +
    `text-anchor="${anchor}">${escapeUTF8(content)}</text>`
  function box(value: number, x: number, y: number, size: [number, number], tip = ''): string {
    const opacity = (((notes ? 0.7 : 1) * Math.abs(value)) / (largest || 1)).toFixed(2)
    if (opacity === '0.00') return ''
    const [ownX, ownY, ownWidth, ownHeight] = [x, y, ...size].map((length) => length.toFixed(1))
    return (
      `<rect x="${ownX}" y="${ownY}" width="${ownWidth}" height="${ownHeight}" fill="${value > 0 ? POSITIVE : NEGATIVE}" ` +
      `fill-opacity="${opacity}">${tip && `<title>${escapeUTF8(tip)}</title>`}</rect>`
    )
  }
  /** Where labels would overlap, only every few are written. */
  const spaced = (labels: string[], size: number, needed: number): number[] =>
    [...labels.keys()].filter((index) => index % Math.ceil(needed / size) === 0)

  const cells = Array.from(values, (value, cell) => {
    const [row, column] = [Math.floor(cell / columns.length), cell % columns.length]
    const tip =
      cellWidth < SMALLEST_TIPPED_CELL
        ? ''
        : `${axes[0]} ${rows[row]}, ${axes[1]} ${columns[column]}: ${rounded(value)}`
    const note = notes ? text(notes[cell], xOf(column + 0.5), yOf(row) + cellHeight / 2) : ''
    return box(value, xOf(column), yOf(row), [cellWidth, cellHeight], tip) + note
  })
  const bottom = top + height + (isTurned ? widest(columns) + 8 : LINE + 4)
  const labels = [
    ...spaced(rows, cellHeight, 11).map((row) => text(rows[row], left - 5, yOf(row) + cellHeight / 2, 'end')),
    ...spaced(columns, cellWidth, isTurned ? 11 : widest(columns) + 2).map((column) =>
      isTurned
        ? text(columns[column], xOf(column + 0.5), top + height + 5, 'end', -90)
        : text(columns[column], xOf(column + 0.5), top + height + 11),
    ),
    text(axes[0], MARGIN + LINE / 2, top + height / 2, 'middle', -90),
    text(axes[1], left + width / 2, bottom + LINE / 2),
  ]

  const low = values.some((value) => value < 0) ? -largest : 0
  const high = low && values.every((value) => value <= 0) ? 0 : largest
  const [scaleLeft, scaleTop, step] = [
    MARGIN + widest([rounded(low)]) + 5,
    MARGIN + 1.6 * LINE,
    SCALE.width / SCALE.steps,
  ]
  const scale = [
    text(rounded(low), MARGIN, scaleTop + 6, 'start'),
    ...range(0, SCALE.steps).map((index) =>
      box(low + ((high - low) * index) / (SCALE.steps - 1), scaleLeft + index * step, scaleTop, [step, 12]),
    ),
    text(rounded(high), scaleLeft + SCALE.width + 5, scaleTop + 6, 'start'),
  ]
  const heading = visible(title)
  return svgOf(
    Math.max(left + width, MARGIN + widest([heading]), scaleLeft + SCALE.width + 60) + MARGIN,
    bottom + LINE + MARGIN,
    [
      `<g font-weight="bold">${text(heading, MARGIN, MARGIN + LINE / 2, 'start')}</g>`,
      `<g shape-rendering="crispEdges">${[...scale, ...cells].join('')}</g>`,
      `<rect x="${left}" y="${top}" width="${width.toFixed(1)}" height="${height.toFixed(1)}" fill="none" stroke="#ccc"/>`,
      ...labels,
    ],
  )
}
