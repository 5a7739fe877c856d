import { renderPlot } from '../../plot.js'
import type { SliceFigures } from '../figures.js'
import type { HistogramBin } from './curves.js'

const [RED, BLUE] = ['#c2410c', '#2563eb']
const LINES = [RED, BLUE, '#15803d', '#7e22ce', '#a16207', '#0e7490', '#be185d', '#475569']
const FRAME = { style: { fontSize: '12px' }, width: 500, height: 380, marginLeft: 48, marginBottom: 40 }

/** Removes control characters, which XML cannot hold, and shortens the text to fit the margin. */
function label(text: string): string {
  const characters = [...text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ')]
  return characters.length > 28 ? `${characters.slice(0, 27).join('')}…` : characters.join('')
}

export interface Curve {
  name: string
  points: [number, number][]
  /** False alarms and recall at the calibrated threshold. */
  at: [number, number]
}

export function rocPlot(curves: Curve[]): Promise<string> {
  return renderPlot((plot) => ({
    ...FRAME,
    marginTop: 28,
    x: {
      type: 'sqrt',
      domain: [0, 1],
      ticks: [0, 0.01, 0.05, 0.1, 0.25, 0.5, 1],
      tickFormat: '.0%',
      label: 'False alarms',
    },
    y: { domain: [0, 1], tickFormat: '.0%', label: 'Recall' },
    grid: true,
    marks: curves.flatMap(({ name, points, at }, i) => {
      const colour = LINES[i % LINES.length]
      // Tied scores give a diagonal segment. It needs points in between to curve correctly on the square-root axis.
      const bent = points.flatMap(([x, y], index) => {
        const [fromX, fromY] = points[index - 1] ?? [x, y]
        const shares = x > fromX && y > fromY ? [0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.75, 1] : [1]
        return shares.map((share) => [fromX + share * (x - fromX), fromY + share * (y - fromY)])
      })
      const dy = -8 - 16 * (curves.length - 1 - i)
      return [
        plot.line(bent, { stroke: colour, strokeWidth: i ? 1.3 : 2.5 }),
        plot.dot([at], { fill: colour, stroke: 'white', r: 5 }),
        plot.text([label(name)], { frameAnchor: 'bottom-right', dx: -8, dy, fill: colour, stroke: 'white' }),
      ]
    }),
  }))
}

export function scorePlot(bins: HistogramBin[]): Promise<string> {
  const classes = [
    ['harmless', BLUE],
    ['attacks', RED],
  ] as const
  return renderPlot((plot) => ({
    ...FRAME,
    marginTop: 40,
    x: { label: 'Score over the threshold, in standard deviations of harmless scores', labelAnchor: 'center' },
    y: { label: 'Share of the class', tickFormat: '.0%', grid: true },
    marks: [
      ...classes.flatMap(([side, fill], i) => {
        const total = bins.reduce((sum, bin) => sum + bin[side], 0)
        if (total === 0) return []
        return [
          plot.rectY(bins, { x1: 'from', x2: 'to', y1: 0, y2: (bin) => bin[side] / total, fill, fillOpacity: 0.55 }),
          plot.text([`${side} (${total})`], { frameAnchor: 'top-right', dx: -110 * (1 - i), dy: -36, fill }),
        ]
      }),
      plot.ruleX([0], { strokeDasharray: '4 3' }),
      plot.text(['threshold'], { x: () => 0, frameAnchor: 'top', dy: -14 }),
    ],
  }))
}

/** A dot and its interval for each slice. A slice without the class keeps its line, so two such plots line up. */
export function ratePlot(slices: [string, SliceFigures][], figure: 'recall' | 'falseAlarms'): Promise<string> {
  const rates = slices.flatMap(([, { [figure]: rate }], line) => (rate ? { line, ...rate } : []))
  const isRecall = figure === 'recall'
  const colour = isRecall ? RED : BLUE
  return renderPlot((plot) => ({
    ...FRAME,
    height: 50 + 20 * slices.length,
    marginLeft: 180,
    marginTop: 8,
    x: {
      domain: [0, isRecall ? 1 : Math.max(0.05, ...rates.map(({ high }) => high))],
      nice: true,
      ticks: 5,
      grid: true,
      tickFormat: '.0%',
      label: isRecall ? 'Recall' : 'False alarms',
    },
    y: {
      type: 'point',
      domain: slices.map((_, line) => line),
      tickFormat: (line: number) => label(slices[line][0]),
      tickSize: 0,
      tickPadding: 10,
      label: null,
    },
    marks: [
      plot.ruleY(rates, { y: 'line', x1: 'low', x2: 'high', stroke: colour, strokeWidth: 1.5 }),
      plot.dot(rates, { y: 'line', x: 'value', fill: colour, r: 3.5 }),
    ],
  }))
}
