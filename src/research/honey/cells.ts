import type { Audit } from '../../honey/audit/audit.js'

export function withInterval(value: number, [low, high]: readonly [number, number]): string {
  return `${value.toFixed(3)} (${low.toFixed(2)}-${high.toFixed(2)})`
}

export const bestCell = ({ best }: Audit): string => `${withInterval(best.auroc, best.interval)} ${best.distinguisher}`
