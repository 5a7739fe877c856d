import type { Audit } from '../src/honey/audit/audit.js'
import { percent, withInterval } from '../src/research/format.js'
import { binomialInterval } from '../src/stats/binomial.js'

/** A count, with its share and that share's exact 95% interval. */
export function shareCell(count: number, total: number): string {
  if (total === 0) return '-'
  return `${count} of ${total}, ${percent(count / total)} (${binomialInterval(count, total).map(percent).join(' to ')})`
}

/** The AUROC of an audit's best distinguisher, and its name. */
export const bestCell = ({ best }: Audit): string => `${withInterval(best.auroc, best.interval)} ${best.distinguisher}`
