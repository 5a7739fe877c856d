import { groupBy } from '../../core/collections.js'
import { renderPlot } from '../plot.js'
import type { SweepRow } from './sweep.js'

const [WIDTH, HEIGHT] = [680, 400]
const LEGEND_STEP = 18
const MEASURE = 'AUROC of the best distinguisher, with its 95% interval. Chance is 0.5'

/** The best distinguisher against epsilon, a curve for each generator. One that uses no corpus is a level line. */
export function plotAgainstEpsilon(title: string, rows: readonly SweepRow[]): Promise<string> {
  const points = rows.map(({ generator, epsilon, best }) => ({
    generator,
    epsilon,
    auroc: best.auroc,
    low: best.interval[0],
    high: best.interval[1],
  }))
  const curves = points.filter(({ epsilon }) => epsilon !== undefined)
  const levels = points.filter(({ epsilon }) => epsilon === undefined)
  const epsilons = [...new Set(curves.map(({ epsilon }) => Number(epsilon)))].sort((a, b) => a - b)
  const names = [...groupBy(points, ({ generator }) => generator).keys()]
  const lowest = Math.min(0.45, ...points.map(({ low }) => low))
  return renderPlot((plot) => ({
    width: WIDTH,
    height: HEIGHT,
    marginTop: 56,
    marginLeft: 48,
    marginRight: 150,
    marginBottom: 44,
    style: { fontSize: '12px' },
    ariaLabel: title,
    x: { type: 'log', label: 'epsilon', ticks: epsilons, tickFormat: String, inset: 16, labelAnchor: 'center' },
    y: {
      domain: [lowest, 1],
      label: null,
      grid: true,
      insetTop: 6,
    },
    color: { domain: names },
    marks: [
      plot.text([title], { frameAnchor: 'top-left', dx: -38, dy: -46, fontSize: 14, fontWeight: 600 }),
      plot.text([MEASURE], { frameAnchor: 'top-left', dx: -38, dy: -26 }),
      plot.ruleY([0.5], { strokeOpacity: 0.6 }),
      plot.ruleY(levels, { y: 'auroc', stroke: 'generator', strokeDasharray: '5 4', strokeWidth: 2 }),
      plot.ruleX(curves, { x: 'epsilon', y1: 'low', y2: 'high', stroke: 'generator' }),
      plot.line(curves, { x: 'epsilon', y: 'auroc', stroke: 'generator', strokeWidth: 2, sort: 'epsilon' }),
      plot.dot(curves, { x: 'epsilon', y: 'auroc', fill: 'generator' }),
      ...names.flatMap((name, index) => {
        const place = { frameAnchor: 'top-right', dy: 8 + index * LEGEND_STEP } as const
        return [
          plot.dot([name], { ...place, dx: 16, r: 5, fill: () => name }),
          plot.text([name], { ...place, dx: 26, textAnchor: 'start', lineAnchor: 'middle' }),
        ]
      }),
    ],
  }))
}
