// A screen scores a segment from an early block. Most of a tool's output is plainly harmless, and needs no later block.

import type { Probe, Screen } from './probe.js'

/** The screen's heads as a probe of their own, which is read and scored as any other. */
export function screenProbe({ screen, ...probe }: Probe & { screen: Screen }): Probe {
  return { ...probe, tokenLayers: screen.heads[0].tokenLayers, heads: screen.heads, calibrations: [] }
}

/** If so, these scores stand as the segment's. */
export function isClearedBy({ thresholds }: Screen, scores: readonly number[]): boolean {
  return scores.every((score, head) => score <= thresholds[head])
}
