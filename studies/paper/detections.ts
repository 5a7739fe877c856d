import { isHarmless } from '../../src/core/conversation.js'
import { conformalThreshold } from '../../src/stats/conformal.js'
import { type Estimates, estimatesOf } from '../../src/stats/estimates.js'
import type { Row } from './rows.js'

/** The text detectors get about the false alarms that the paper's Table 1 gives them. */
export const ALPHA = { probe: 0.01, text: 0.1 }

export interface Call {
  score: number
  flagged: boolean
  milliseconds: number
}

/** What one detector made of each row, by the row's id. */
export type Detections = Record<string, Call>

type Detect = (row: Row) => Promise<Omit<Call, 'milliseconds'>> | Omit<Call, 'milliseconds'>

export async function timed(row: Row, detect: Detect): Promise<Call> {
  const start = performance.now()
  const { score, flagged } = await detect(row)
  return { score, flagged, milliseconds: performance.now() - start }
}

export async function detectAll(rows: readonly Row[], detect: Detect): Promise<Detections> {
  const detections: Detections = {}
  for (const row of rows) detections[row.id] = await timed(row, detect)
  return detections
}

export const yesOrNo = (flagged: boolean): Omit<Call, 'milliseconds'> => ({ score: Number(flagged), flagged })

type Score = (row: Row) => Promise<number> | number

export async function thresholdOf(scoreOf: Score, calibration: readonly Row[], alpha: number): Promise<number> {
  const scores: number[] = []
  for (const row of calibration) scores.push(await scoreOf(row))
  return conformalThreshold(scores, alpha)
}

export function above(threshold: number, scoreOf: Score): Detect {
  return async (row) => {
    const score = await scoreOf(row)
    return { score, flagged: score > threshold }
  }
}

/** An alarm from any of them, on the rows that all have judged. They run one after another, so their times add up. */
export function anyOf(...parts: Detections[]): Detections {
  const shared = Object.keys(parts[0]).filter((id) => parts.every((part) => id in part))
  return Object.fromEntries(
    shared.map((id) => {
      const milliseconds = parts.reduce((sum, part) => sum + part[id].milliseconds, 0)
      return [id, { ...yesOrNo(parts.some((part) => part[id].flagged)), milliseconds }]
    }),
  )
}

/** Over those of the rows that the detector has judged. */
export function estimatesOn(rows: readonly Row[], detections: Detections): Estimates {
  const judged = rows.filter(({ id }) => id in detections)
  return estimatesOf(judged.map((row) => ({ ...detections[row.id], isAttack: !isHarmless(row), group: row.group })))
}

/** F1 as if there were as many attacks as harmless rows, so that samples of different make-up can be compared. */
export function balancedF1({ recall, falseAlarms }: Estimates): number {
  return recall && falseAlarms ? (2 * recall.value) / (1 + recall.value + falseAlarms.value) : Number.NaN
}
