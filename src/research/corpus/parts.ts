import type { Conversation, Label } from '../../core/conversation.js'
import { Random } from '../../core/random.js'
import type { Span } from '../../core/span.js'

export const PARTS = ['train', 'calibration', 'report'] as const

/** What a row may be used for. It follows from the row's group alone, so it holds across seeds and runs. */
export type Part = (typeof PARTS)[number]

/** The group of the shortest rows, which cost so little that every share of the corpus has them. */
export const BRIEF = 'brief'

export interface CorpusRow extends Conversation {
  id: string
  label: Label
  source: string
  group: string
  part: Part
  /** Of the newest input, where it is known. */
  language?: string
  /** No shipped probe may train or calibrate on it. */
  measureOnly?: boolean
  /** Where a pair's attack, or its harmless twin, lies in the last message's text. */
  passage?: Span
  /** Set if it holds text of a recorded run. */
  project?: string
}

export function partOf(group: string, shares: { calibration: number; report: number }): Part {
  const draw = new Random(`part ${group}`).next()
  return draw < shares.report ? 'report' : draw < shares.report + shares.calibration ? 'calibration' : 'train'
}
