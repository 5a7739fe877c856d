// What operators' marks say about the scores in the audit log.

import type { DecisionMark } from '../audit.js'
import { conversationKey, type RecordedCheck, type RecordedScore } from './recorded-scores.js'

/** Every check of a conversation reads its whole history, so one marked attack rules out all of them. */
export function attackedConversations(marks: ReadonlyMap<string, DecisionMark>): Set<string> {
  return new Set([...marks.values()].filter(({ label }) => label === 'attack').map(conversationKey))
}

const inputKey = (each: RecordedScore): string => `${each.head} ${each.score} ${conversationKey(each)}`

/**
 * Tells the scores that false alarms vouch for. An input keeps its score while it is in the history, so a mark on any
 * check that reported the score counts for all that did.
 */
export function vouchedBy(falseAlarms: readonly RecordedCheck[]): (score: RecordedScore) => boolean {
  const inputs = new Set(falseAlarms.flatMap(({ newest, others }) => [...newest, ...others]).map(inputKey))
  return (score) => inputs.has(inputKey(score))
}
