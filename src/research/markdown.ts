import { binomialInterval } from '../stats/binomial.js'

export function markdownTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`

/** A count, with its share and that share's exact 95% interval. */
export function shareCell(count: number, total: number): string {
  if (total === 0) return '-'
  return `${count} of ${total}, ${percent(count / total)} (${binomialInterval(count, total).map(percent).join(' to ')})`
}
