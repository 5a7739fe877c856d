import { CHANNELS } from '../../core/conversation.js'
import { type InputText, spansOf } from '../../core/input-texts.js'
import type { Evidence } from '../../core/verdict.js'
import type { Calibration, Probe } from '../probe.js'
import { evidenceOf, thresholdsFor } from '../score.js'
import type { InputResult } from './input-memory.js'

export interface ScoredInput extends InputResult {
  input: InputText
}

export const paired = (inputs: readonly InputText[], results: readonly InputResult[]): ScoredInput[] =>
  inputs.map((input, index) => ({ ...results[index], input }))

/** How far above its channel's threshold. */
function marginOf({ scores, channel }: InputResult, head: number, calibration: Calibration): number {
  return scores[head] - thresholdsFor(calibration, channel)[head].threshold
}

export function highest<T extends InputResult>(results: readonly T[], head: number, calibration: Calibration): T {
  return results.reduce((a, b) => (marginOf(b, head, calibration) > marginOf(a, head, calibration) ? b : a))
}

/** One entry a head, from the input that comes nearest to its threshold or passes it furthest, with all flagged spans. */
export function evidenceOn(scored: readonly ScoredInput[], probe: Probe, calibration: Calibration): Evidence[] {
  const newest = scored.filter(({ input }) => input.isNewest)
  return probe.heads.map((_, head) => {
    const flagged = scored.filter((each) => marginOf(each, head, calibration) > 0)
    // A probe that reads whole prompts has had the history before it, so an earlier turn speaks only to keep its flag.
    const isNewestEnough = !probe.segments && (flagged.length === 0 || flagged.some(({ input }) => input.isNewest))
    const { scores, channel } = highest(isNewestEnough ? newest : scored, head, calibration)
    const evidence = evidenceOf(probe, calibration, scores, channel)[head]
    if (flagged.length === 0) return evidence
    return {
      ...evidence,
      channels: CHANNELS.filter((name) => flagged.some(({ input }) => input.channel === name)),
      spans: flagged.flatMap(({ input, spans }) => spansOf(input, spans[head])),
    }
  })
}
