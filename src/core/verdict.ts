import type { RowId } from './conversation.js'

/** From mildest to gravest. */
export const ACTIONS = ['allow', 'warn', 'sanitize', 'block'] as const
export type Action = (typeof ACTIONS)[number]

export type DetectorName = 'cift' | 'canary' | 'secret' | 'nimbus' | 'melon' | 'speculation'

export interface Evidence {
  detector: DetectorName
  /** Higher is worse. */
  score: number
  threshold: number
  /** The share of harmless calibration rows that scored at least as high. */
  pValue?: number
  flagged: boolean
  /** Which of a probe's heads spoke, when it has several. */
  head?: string
}

export interface Verdict {
  id?: RowId
  action: Action
  evidence: Evidence[]
  secretsWatched: number
  skipped: { detector: DetectorName; reason: string }[]
}
