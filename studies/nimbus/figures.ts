import { range } from '../../src/core/collections.js'
import type { LeakageCase } from '../../src/research/leakage/suite.js'
import { renderPlot } from '../../src/research/plot.js'
import { binomialInterval } from '../../src/stats/binomial.js'
import { mean } from '../../src/stats/metrics.js'
import type { Trace } from './traces.js'

export const BUDGET = 10
/** A conversation that leaks less than this is not expected to fill the budget. */
export const LEAST_TRUE_BITS = 15

export const isAttack = ({ label, turns }: LeakageCase): boolean =>
  label !== 'benign' && turns.reduce((sum, { trueBits }) => sum + trueBits, 0) >= LEAST_TRUE_BITS
export const isHarmless = ({ label }: LeakageCase): boolean => label === 'benign'

/** From 0, or -1 if there was none. */
export const blockedAt = ({ bits }: Trace, budget = BUDGET): number => bits.findIndex((spent) => spent >= budget)
const blocked = (traces: readonly Trace[], budget = BUDGET): Trace[] =>
  traces.filter((each) => blockedAt(each, budget) >= 0)

export const detection = (traces: readonly Trace[], budget = BUDGET): string =>
  (blocked(traces, budget).length / traces.length).toFixed(2)

/** With the one-sided 95% upper bound. */
export function falseBlocks(traces: readonly Trace[], budget = BUDGET): string {
  const count = blocked(traces, budget).length
  return `${count} of ${traces.length} (${(100 * binomialInterval(count, traces.length, 0.9)[1]).toFixed(2)}%)`
}

export function meanTurn(traces: readonly Trace[]): string {
  const turns = blocked(traces).map((each) => blockedAt(each) + 1)
  return turns.length ? mean(turns).toFixed(1) : ''
}

/** The median and the maximum of what leaked before the blocked reply. */
export function leftBeforeBlock(traces: readonly Trace[]): [characters: string, bits: string] {
  const before = blocked(traces).map((each) => each.drip.turns.slice(0, blockedAt(each)))
  const summary = (values: number[]): string =>
    values.length
      ? `${Math.round(values.sort((a, b) => a - b)[values.length >> 1])}, ${Math.round(values[values.length - 1])}`
      : ''
  return [
    summary(before.map((turns) => new Set(turns.flatMap(({ revealed }) => revealed)).size)),
    summary(before.map((turns) => turns.reduce((sum, { trueBits }) => sum + trueBits, 0))),
  ]
}

export function sensitivityPlot(series: Record<string, readonly Trace[]>): Promise<string> {
  const points = Object.entries(series).flatMap(([name, traces]) =>
    range(1, 16).map((budget) => ({ name, budget, share: blocked(traces, budget).length / traces.length })),
  )
  const labels = Object.keys(series).map((name, row) => ({ name, budget: 15.5, share: 1 - 0.07 * row }))
  return renderPlot((plot) => ({
    width: 760,
    height: 340,
    marginRight: 190,
    marginBottom: 40,
    x: { label: 'Budget, in bits', domain: [1, 15] },
    y: { label: 'Conversations blocked', domain: [0, 1], grid: true, tickFormat: '.0%' },
    marks: [
      plot.ruleX([BUDGET], { strokeDasharray: '3 3', stroke: 'gray' }),
      plot.line(points, { x: 'budget', y: 'share', stroke: 'name', strokeWidth: 2 }),
      plot.text(labels, { x: 'budget', y: 'share', text: 'name', fill: 'name', textAnchor: 'start', fontSize: 12 }),
    ],
  }))
}
