export interface Paged<Row> {
  rows: Row[]
  /** The cursor to go on from, or null at the end. */
  next: string | null
}

/** A full page, unless the rows run out. It reads one row further, so that `next` never leads to an empty page. */
export async function pageOf<Row extends { cursor: string }>(
  batches: AsyncIterable<Row[]>,
  limit: number,
): Promise<Paged<Row>> {
  const rows: Row[] = []
  for await (const batch of batches) {
    rows.push(...batch)
    if (rows.length > limit) return { rows: rows.slice(0, limit), next: rows[limit - 1].cursor }
  }
  return { rows, next: null }
}

/** Whether some texts hold every word of `query`, in any letter case. */
export function searchFor(query = ''): (...texts: string[]) => boolean {
  const words = query
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu'))
  return (...texts) => words.every((word) => texts.some((text) => word.test(text)))
}
