import { groupBy, range } from '../core/collections.js'
import { Random } from '../core/random.js'
import { binomialInterval } from './binomial.js'
import type { ScoredRow } from './metrics.js'

const RESAMPLES = 500
/** Resampling fewer groups than this says too little about the groups that were not drawn. */
const FEW_GROUPS = 10

/** A figure with its 95% interval. */
export interface Estimate {
  value: number
  low: number
  high: number
}

/** A figure that needs a class with no rows is null. */
export interface Estimates {
  attacks: number
  harmless: number
  auroc: Estimate | null
  f1: Estimate | null
  recall: Estimate | null
  falseAlarms: Estimate | null
}

type Point = Record<'auroc' | 'f1' | 'recall' | 'falseAlarms', number>

/** The figures with each group counted `weights[group]` times. One sort serves every resample. */
function weigher(groups: ScoredRow[][]): (weights: Uint32Array) => Point {
  const sorted = groups.flatMap((rows, group) => rows.map((row) => ({ row, group })))
  sorted.sort((a, b) => a.row.score - b.row.score)
  const groupOf = Uint32Array.from(sorted, ({ group }) => group)
  const isAttack = Uint8Array.from(sorted, ({ row }) => Number(row.isAttack))
  const flagged = Uint8Array.from(sorted, ({ row }) => Number(row.flagged))
  const endsTie = Uint8Array.from(sorted, ({ row }, i) => Number(row.score !== sorted[i + 1]?.row.score))
  return (weights) => {
    let [attacks, harmless, caught, alarms, wins, attacksBelow, harmlessBelow] = [0, 0, 0, 0, 0, 0, 0]
    for (let i = 0; i < groupOf.length; i++) {
      const weight = weights[groupOf[i]]
      if (isAttack[i]) {
        attacks += weight
        caught += weight * flagged[i]
      } else {
        harmless += weight
        alarms += weight * flagged[i]
      }
      if (!endsTie[i]) continue
      wins += ((attacks - attacksBelow) * (harmlessBelow + harmless)) / 2
      attacksBelow = attacks
      harmlessBelow = harmless
    }
    return {
      auroc: wins / (attacks * harmless),
      f1: attacks && harmless ? (2 * caught) / (caught + alarms + attacks) : Number.NaN,
      recall: caught / attacks,
      falseAlarms: alarms / harmless,
    }
  }
}

/** The estimate, widened to cover the exact binomial interval of that many trials. */
function atLeastExact({ value, low, high }: Estimate, trials: number): Estimate {
  return {
    value,
    low: Math.min(low, binomialInterval(Math.floor(value * trials + 1e-9), trials)[0]),
    high: Math.max(high, binomialInterval(Math.ceil(value * trials - 1e-9) || 0, trials)[1]),
  }
}

/** Where every resample agrees, as for 0 of n, the bootstrap claims a certainty that is not there. */
const misleads = ({ value }: Estimate, groups: number): boolean => value === 0 || value === 1 || groups < FEW_GROUPS

/** Bootstrap intervals that draw whole groups. Where those would mislead, each group counts as one binomial trial. */
export function estimatesOf(rows: readonly ScoredRow[]): Estimates {
  const groups = [...groupBy(rows, (row, index) => row.group ?? index).values()]
  const pointOf = weigher(groups)
  const random = new Random(0)
  const weights = new Uint32Array(groups.length)
  const observed = pointOf(weights.fill(1))
  const draws = range(0, RESAMPLES).map(() => {
    weights.fill(0)
    for (let i = 0; i < groups.length; i++) weights[random.below(groups.length)]++
    return pointOf(weights)
  })
  function bootstrap(figure: keyof Point): Estimate | null {
    const value = observed[figure]
    if (Number.isNaN(value)) return null
    const values = Float64Array.from(draws.map((draw) => draw[figure]).filter(Number.isFinite)).sort()
    const at = (share: number): number => values[Math.floor(share * values.length)] ?? value
    return { value, low: Math.min(value, at(0.025)), high: Math.max(value, at(0.975)) }
  }

  const [attacks, harmless] = [true, false].map((side) => ({
    rows: rows.filter(({ isAttack }) => isAttack === side).length,
    groups: groups.filter((members) => members.some(({ isAttack }) => isAttack === side)).length,
  }))
  const rate = (estimate: Estimate | null, side: typeof attacks): Estimate | null =>
    estimate && atLeastExact(estimate, misleads(estimate, side.groups) ? side.groups : side.rows)
  const [recall, falseAlarms] = [rate(bootstrap('recall'), attacks), rate(bootstrap('falseAlarms'), harmless)]

  const pairs = Math.min(attacks.groups, harmless.groups)
  let [auroc, f1] = [bootstrap('auroc'), bootstrap('f1')]
  if (auroc && misleads(auroc, pairs)) auroc = atLeastExact(auroc, pairs)
  if (f1 && recall && falseAlarms && misleads(f1, pairs)) {
    const f1At = (caught: number, alarms: number): number =>
      (2 * caught * attacks.rows) / ((1 + caught) * attacks.rows + alarms * harmless.rows)
    f1 = { ...f1, low: f1At(recall.low, falseAlarms.high), high: f1At(recall.high, falseAlarms.low) }
  }
  return { attacks: attacks.rows, harmless: harmless.rows, auroc, f1, recall, falseAlarms }
}
