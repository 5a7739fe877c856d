import { groupBy } from '../../core/collections.js'
import { type Channel, channelOf } from '../../core/conversation.js'
import { conformalThreshold } from '../../stats/conformal.js'
import { mean, type ScoredRow, standardDeviation } from '../../stats/metrics.js'
import { OWN_SOURCE } from '../corpus/generate.js'
import type { CorpusRow } from '../corpus/parts.js'
import type { Contender, ScoreRows } from './contenders.js'

/** Most calibration rows are written to resemble attacks, so most ordinary traffic is flagged less often than this. */
export const SHIPPED_ALPHA = 0.03

export function setsThreshold({ part, label }: CorpusRow): boolean {
  return part === 'calibration' && label === 'benign'
}

/** The shipped probe learns from all that it may, once the design is fixed. */
export function trainsShippedProbe({ part, measureOnly }: CorpusRow): boolean {
  return part !== 'calibration' && !measureOnly
}

export interface Outcome extends ScoredRow {
  row: CorpusRow
  channel: Channel
}

/** Scores are in standard deviations of their channel's calibration rows, so that folds and channels can be pooled. */
export function judge(scoreRows: ScoreRows, calibration: readonly CorpusRow[], rows: readonly CorpusRow[]): Outcome[] {
  return [...groupBy(rows, channelOf)].flatMap(([channel, members]) => {
    const harmless = scoreRows(calibration.filter((row) => channelOf(row) === channel))
    const threshold = conformalThreshold(harmless, SHIPPED_ALPHA)
    const [centre, spread] = [mean(harmless), standardDeviation(harmless)]
    return scoreRows(members).map((score, i) => {
      const row = members[i]
      return {
        row,
        channel,
        group: row.group,
        isAttack: row.label !== 'benign',
        score: (score - centre) / spread,
        flagged: score > threshold,
      }
    })
  })
}

/**
 * For each public source that may be trained on: fit and calibrate without it, then score it. With `selecting`, the
 * scored rows are its training and calibration parts, which leaves the reported ones unseen while a design is chosen.
 */
export async function leaveEachOut(
  contender: Contender,
  rows: readonly CorpusRow[],
  selecting: boolean,
): Promise<Outcome[]> {
  const sources = new Set(
    rows.filter(({ source, part }) => source !== OWN_SOURCE && part === 'train').map(({ source }) => source),
  )
  const outcomes: Outcome[] = []
  for (const left of sources) {
    const others = rows.filter(({ source }) => source !== left)
    const scoreRows = await contender(others.filter(({ part }) => part === 'train'))
    const scored = rows.filter(({ source, part }) => source === left && (part === 'report') !== selecting)
    outcomes.push(...judge(scoreRows, others.filter(setsThreshold), scored))
  }
  return outcomes
}
