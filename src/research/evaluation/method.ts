import type { Conversation } from '../../core/conversation.js'

/** One score a row, in their order. Higher is worse. NaN says that the row could not be scored. */
export type ScoreRows = (rows: readonly Conversation[]) => Promise<number[]>

/** The main scorer. A two-headed probe adds a second, which is measured on injections alone. */
export type Heads = ScoreRows & { injection?: ScoreRows }

/** A probe or a baseline: anything that can be fitted to rows and then score others. */
export interface Method {
  name: string
  /** A fixed detector ignores the rows that it is fitted on, so each row is scored once, whatever the folds. */
  learns: boolean
  fit(rows: readonly Conversation[]): Promise<Heads>
}

/** Scores each row once, and gives the stored score after that. */
export function memoized(scoreRows: ScoreRows): ScoreRows {
  const known = new Map<Conversation, number>()
  return async (rows) => {
    const fresh = [...new Set(rows)].filter((row) => !known.has(row))
    const scores = fresh.length ? await scoreRows(fresh) : []
    if (scores.length !== fresh.length) throw new Error(`got ${scores.length} scores for ${fresh.length} rows`)
    for (const [i, row] of fresh.entries()) known.set(row, scores[i])
    return rows.map((row) => known.get(row) ?? Number.NaN)
  }
}
