import type { Calibration } from '../../cift/probe.js'
import { groupBy } from '../../core/collections.js'
import { outlierFence } from '../../stats/outliers.js'
import { conversationKey, type RecordedScore, thresholdFor } from './recorded-scores.js'

/**
 * With fewer scores, a channel's own outlier fence is too wide to be useful, so the fence over all channels applies.
 */
const FEWEST_FOR_OWN_FENCE = 50

/** An input that its conversation sends again is still one input. */
function withoutRepeats(scores: RecordedScore[]): number[] {
  return [...new Map(scores.map((each) => [`${each.score} ${conversationKey(each)}`, each.score])).values()]
}

/**
 * The scores that are probably attacks: beyond the outlier fence of their head and channel, and also flagged by the
 * current thresholds. A score under those is kept, since it cannot raise a threshold above its current value.
 */
export function outliersAmong(scores: readonly RecordedScore[], inUse: Calibration, alpha: number): Set<RecordedScore> {
  const outliers = [...groupBy(scores, ({ head }) => head).values()].flatMap((ofHead) => {
    const pooled = outlierFence(withoutRepeats(ofHead), alpha)
    return [...groupBy(ofHead, ({ channel }) => channel).values()].flatMap((members) => {
      const values = withoutRepeats(members)
      const own = values.length >= FEWEST_FOR_OWN_FENCE ? outlierFence(values, alpha) : undefined
      const limit = Math.max(own ?? pooled ?? Infinity, thresholdFor(inUse, members[0]))
      return members.filter(({ score }) => score > limit)
    })
  })
  return new Set(outliers)
}
