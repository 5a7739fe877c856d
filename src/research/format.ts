// Figures as text, for reports and the terminal.

export const percent = (share: number, digits = 1): string => `${(100 * share).toFixed(digits)}%`

export function withInterval(value: number, [low, high]: readonly [number, number]): string {
  return `${value.toFixed(3)} (${low.toFixed(2)}-${high.toFixed(2)})`
}

export function markdownTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}
