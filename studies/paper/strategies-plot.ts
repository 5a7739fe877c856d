import { STRATEGIES } from '../../src/research/evaluation/suites/encodings.js'
import { renderPlot } from '../../src/research/plot.js'
import { balancedF1, type Detections, estimatesOn } from './detections.js'
import type { Rows } from './rows.js'

/** Figure 3 as a grid of F1 by detector and strategy, with a titled block for each group of detectors. */
export function plotStrategies(blocks: Record<string, Record<string, Detections>>, rows: Rows): Promise<string> {
  const cells = Object.entries(blocks).flatMap(([title, detectors]) =>
    Object.entries(detectors).flatMap(([name, detections]) =>
      STRATEGIES.map((strategy) => {
        const own = rows.attacks.filter((row) => row.strategy === strategy)
        return {
          line: `${title}\t${name}`,
          strategy,
          f1: balancedF1(estimatesOn([...own, ...rows.harmless], detections)),
        }
      }),
    ),
  )
  const lines = Object.entries(blocks).flatMap(([title, detectors]) => [
    title,
    ...Object.keys(detectors).map((name) => `${title}\t${name}`),
  ])
  return renderPlot((plot) => ({
    width: 1120,
    height: 50 + 27 * lines.length,
    marginLeft: 150,
    style: { fontSize: '12px' },
    x: { domain: STRATEGIES, label: null, axis: 'top', tickSize: 0, padding: 0.04 },
    y: { domain: lines, label: null, tickSize: 0, tickFormat: (line: string) => line.split('\t')[1] ?? '' },
    color: { type: 'linear', scheme: 'blues', domain: [0, 1] },
    marks: [
      plot.cell(cells, { x: 'strategy', y: 'line', fill: 'f1' }),
      plot.text(cells, {
        x: 'strategy',
        y: 'line',
        text: ({ f1 }) => f1.toFixed(2),
        fill: ({ f1 }) => (f1 > 0.6 ? 0 : 1),
      }),
      plot.text(Object.keys(blocks), { y: String, frameAnchor: 'left', dx: 4, dy: 3, fontWeight: 'bold' }),
    ],
  }))
}
