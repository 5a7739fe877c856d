import type { BudgetLines } from '../src/server/explain.js'
import { type Child, h, svg } from './dom.js'
import { percent, short } from './format.js'

interface Histogram {
  low: number
  high: number
  recent: number[]
  calibration: number[]
}

const [WIDTH, HEIGHT] = [440, 170]
const [LEFT, TOP, BOTTOM] = [40, 18, HEIGHT - 22]
const MOST_TICKS = 8
const LABEL_HEIGHT = 13

const scale =
  (low: number, high: number, from: number, to: number) =>
  (value: number): number =>
    from + ((value - low) / (high - low || 1)) * (to - from)
const label = (text: string, x: number, y: number, anchor: string, kind?: string): Node =>
  svg('text', { x, y, 'text-anchor': anchor, class: kind }, text)
const line = (x1: number, y1: number, x2: number, y2: number, kind: string): Node =>
  svg('line', { x1, y1, x2, y2, class: kind })

function figure(caption: string, description: string, marks: Child): Node {
  const chart = svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': description }, marks)
  return h('figure', { class: 'chart' }, h('figcaption', {}, caption), chart)
}

/** The bits spent after each turn. */
export function budgetChart(bits: number[], budget: BudgetLines): Node {
  const right = WIDTH - 84
  const most = Math.max(1.2 * budget.block, ...bits)
  const x = scale(0, bits.length, LEFT, right - 16)
  const y = (value: number): number => scale(0, most, BOTTOM, TOP)(Math.max(0, value))
  const step = Math.ceil(bits.length / MOST_TICKS)
  // Lines may lie closer together than their labels are tall.
  let labelY = BOTTOM + LABEL_HEIGHT
  const limits = (['warn', 'sanitize', 'block'] as const).map((name) => {
    labelY = Math.min(y(budget[name]) + 4, labelY - LABEL_HEIGHT)
    return [
      line(LEFT, y(budget[name]), right, y(budget[name]), `limit ${name}`),
      label(`${name} ${short(budget[name])}`, right + 6, labelY, 'start', name),
    ]
  })
  const turns = bits.map((value, index) => [
    svg('circle', { cx: x(index + 1), cy: y(value), r: 3.5, class: 'point' }),
    (bits.length - 1 - index) % step === 0 && [
      label(short(value), x(index + 1), y(value) - 6, 'middle', 'value'),
      label(bits.length > 6 ? String(index + 1) : `turn ${index + 1}`, x(index + 1), BOTTOM + 16, 'middle'),
    ],
  ])
  return figure(
    'Leak budget, in bits. Each bit halves the guesses that a secret takes.',
    `Bits spent after each turn: ${bits.map(short).join(', ')}`,
    [
      line(LEFT, BOTTOM, right, BOTTOM, 'axis'),
      label('0', LEFT - 6, BOTTOM + 4, 'end'),
      limits,
      svg('polyline', { class: 'path', points: [0, ...bits].map((value, turn) => `${x(turn)},${y(value)}`).join(' ') }),
      turns,
    ],
  )
}

/** Recent shares as bars, under the calibration set's as an outline. */
export function histogramChart(
  caption: string,
  { low, high, recent, calibration }: Histogram,
  threshold?: number,
): Node {
  const right = WIDTH - 14
  const most = Math.max(...recent, ...calibration)
  const [edge, x, y] = [
    scale(0, recent.length, LEFT, right),
    scale(low, high, LEFT, right),
    scale(0, most, BOTTOM, TOP + 4),
  ]
  const bars = recent.map((share, bin) =>
    svg('rect', {
      x: edge(bin) + 1,
      y: y(share),
      width: edge(1) - LEFT - 2,
      height: BOTTOM - y(share),
      class: 'recent',
    }),
  )
  const outline = calibration.map((share, bin) => `${edge(bin)},${y(share)} ${edge(bin + 1)},${y(share)}`).join(' ')
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => low + share * (high - low))
  return figure(caption, `${caption}: recent traffic beside the calibration set`, [
    bars,
    line(LEFT, BOTTOM, right, BOTTOM, 'axis'),
    svg('polyline', { class: 'outline', points: outline }),
    label(percent(Math.round(100 * most) / 100), LEFT - 6, y(most) + 4, 'end'),
    label('0', LEFT - 6, BOTTOM + 4, 'end'),
    ticks.map((tick) => label(short(tick), x(tick), BOTTOM + 16, 'middle')),
    threshold !== undefined && [
      line(x(threshold), TOP, x(threshold), BOTTOM, 'limit block'),
      label('threshold', Math.min(x(threshold), WIDTH - 30), TOP - 4, 'middle', 'block'),
    ],
  ])
}
