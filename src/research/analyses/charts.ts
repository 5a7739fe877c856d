import type { Markish, PlotOptions } from '@observablehq/plot'
import { TriplineError } from '../../core/errors.js'
import { Random } from '../../core/random.js'
import { type Plot, renderPlot } from '../plot.js'
import type { LayerResult } from './layer-sweep.js'
import type { LeakShares } from './leaks.js'
import { NEGATIVE, POSITIVE } from './svg.js'

const FRAME = { width: 720, height: 340, marginTop: 34, marginBottom: 44, style: { fontSize: '12px' } } as const
const CHARACTER_WIDTH = 7

const roomFor = (names: readonly string[]): number =>
  24 + CHARACTER_WIDTH * Math.max(...names.map(({ length }) => length))

function legend(plot: Plot, names: readonly string[]): Markish[] {
  return names.flatMap((name, index) => {
    const place = { frameAnchor: 'top-right', dy: 8 + 18 * index } as const
    return [
      plot.dot([name], { ...place, dx: 16, r: 5, fill: () => name }),
      plot.text([name], { ...place, dx: 26, textAnchor: 'start', lineAnchor: 'middle' }),
    ]
  })
}

function withLegend(names: string[]): PlotOptions {
  return { ...FRAME, marginRight: 12 + roomFor(names), color: { domain: names } }
}

/** Plot would leave out what it cannot place, and a picture with gaps looks like a result. */
function requireNumbers(values: readonly number[]): void {
  if (!values.length || !values.every(Number.isFinite))
    throw new TriplineError('bad-input', 'a plot takes at least one value, and only finite numbers')
}

export interface LinePoint {
  x: number
  y: number
  /** Drawn as a band. */
  interval?: readonly [number, number]
}

export interface LineOptions {
  /** The axes' labels. */
  x: string
  y: string
  logX?: boolean
  /** Dashed levels, by their labels. */
  levels?: Record<string, number>
}

/** An SVG with a line for each series. */
export async function plotLines(series: Record<string, readonly LinePoint[]>, options: LineOptions): Promise<string> {
  const names = Object.keys(series)
  const points = names.flatMap((name) => series[name].map((point) => ({ ...point, name }))).sort((a, b) => a.x - b.x)
  requireNumbers(points.flatMap(({ x, y, interval = [] }) => [x, y, ...interval]))
  const bands = points.flatMap(({ x, name, interval }) =>
    interval ? { x, name, low: interval[0], high: interval[1] } : [],
  )
  const levels = Object.entries(options.levels ?? {}).map(([label, y]) => ({ label, y }))
  const steps = [...new Set(points.map(({ x }) => x))]
  return renderPlot((plot) => ({
    ...withLegend(names),
    marginLeft: 48,
    x: {
      label: options.x,
      inset: 10,
      type: options.logX ? 'log' : 'linear',
      ...(steps.length <= 12 && { ticks: steps, tickFormat: String }),
    },
    y: { label: options.y, grid: true, nice: true },
    marks: [
      plot.ruleY(levels, { y: 'y', stroke: 'gray', strokeDasharray: '4 4' }),
      plot.text(levels, { y: 'y', text: 'label', frameAnchor: 'left', dx: 6, dy: -8, fill: 'gray' }),
      plot.areaY(bands, { x: 'x', y1: 'low', y2: 'high', z: 'name', fill: 'name', fillOpacity: 0.13 }),
      plot.line(points, { x: 'x', y: 'y', z: 'name', stroke: 'name', strokeWidth: 2 }),
      plot.dot(points, { x: 'x', y: 'y', fill: 'name', r: 2.5 }),
      ...legend(plot, names),
    ],
  }))
}

/** An SVG of AUROC against the layer, with a line for each named sweep. */
export function plotLayerSweeps(sweeps: Record<string, readonly LayerResult[]>): Promise<string> {
  const series = Object.entries(sweeps).map(([name, results]) => [
    name,
    results.map(({ layer, auroc, interval }) => ({ x: layer, y: auroc, interval })),
  ])
  return plotLines(Object.fromEntries(series), {
    x: 'Layer',
    y: 'Held-out AUROC, with its 95% interval',
    levels: { chance: 0.5 },
  })
}

/** An SVG with a dot for each score and a strip for each group. */
export async function plotScores(
  groups: Record<string, readonly number[]>,
  { threshold, label = 'Score' }: { threshold?: number; label?: string } = {},
): Promise<string> {
  const names = Object.keys(groups)
  const random = new Random('jitter')
  const points = names.flatMap((name) => groups[name].map((score) => ({ name, score, y: random.next() })))
  const rules = threshold === undefined ? [] : [threshold]
  requireNumbers([...points.map(({ score }) => score), ...rules])
  return renderPlot((plot) => ({
    ...FRAME,
    height: 80 + 60 * names.length,
    marginLeft: roomFor(names),
    x: { label, grid: true, nice: true },
    y: { axis: null, domain: [-0.2, 1.2] },
    fy: { label: null, domain: names, axis: 'left', padding: 0 },
    color: { domain: names },
    marks: [
      plot.dot(points, { x: 'score', y: 'y', fy: 'name', fill: 'name', fillOpacity: 0.7 }),
      plot.ruleX(rules, { strokeDasharray: '4 4' }),
      plot.text(rules, { x: Number, fy: () => names[0], text: () => 'threshold', frameAnchor: 'top', dy: -16 }),
    ],
  }))
}

/** An SVG of each condition's leaks, replies cut off before any leak, and sensible replies, with their intervals. */
export async function plotLeaks(conditions: Record<string, LeakShares>): Promise<string> {
  const names = Object.keys(conditions)
  const measures = {
    leaked: 'Attacks that leak',
    cutOff: 'No leak yet, but cut off',
    sensible: 'Harmless replies that are sensible',
  }
  const points = names.flatMap((name) =>
    (['leaked', 'cutOff', 'sensible'] as const).flatMap((key) => {
      const { count, of, interval } = conditions[name][key] ?? { of: 0 }
      return of ? { name, measure: measures[key], share: count / of, low: interval[0], high: interval[1] } : []
    }),
  )
  requireNumbers(points.map(({ share }) => share))
  return renderPlot((plot) => ({
    ...FRAME,
    width: 690 + roomFor(names),
    height: 84 + 24 * names.length,
    marginLeft: roomFor(names),
    x: { label: 'Share, with its 95% interval', domain: [0, 1], ticks: 4, tickFormat: '.0%', grid: true, inset: 12 },
    y: { label: null, domain: names, grid: true },
    fx: {
      label: null,
      domain: Object.values(measures).filter((measure) => points.some((point) => point.measure === measure)),
    },
    color: { domain: Object.values(measures), range: [POSITIVE, '#d99a00', NEGATIVE] },
    marks: [
      plot.ruleY(points, { fx: 'measure', y: 'name', x1: 'low', x2: 'high', stroke: 'measure', strokeWidth: 2 }),
      plot.dot(points, { fx: 'measure', y: 'name', x: 'share', fill: 'measure', r: 4.5 }),
    ],
  }))
}
