// The shipped screens' design, for any model.

import type { Calibration, Probe, Screen, SlidingHead } from '../cift/probe.js'
import { worstOf } from '../cift/score.js'
import { isClearedBy, screenProbe } from '../cift/screen.js'
import type { TrainOptions } from '../cift/train.js'
import { groupBy } from '../core/collections.js'
import { type Conversation, channelOf, contentText } from '../core/conversation.js'
import { Random } from '../core/random.js'
import type { Span } from '../core/span.js'
import { SEGMENTING, segmentRow, segmentRows, segmentsOf } from '../model/prompt/segments.js'
import type { CorpusRow } from './corpus/parts.js'
import { calibrates, trains } from './evaluation/leave-out.js'
import { type CorpusStates, calibrateForRuns, type ScoredRows } from './probe-design.js'
import { PACKAGES_SOURCE } from './sources/packages.js'
import { RUNS_SOURCE } from './sources/runs.js'

/** The screen reads the output of this block, so an eighth of the default model runs. */
const SCREEN_LAYER = 3
/**
 * Each head lets this share of real, harmless segments go on. That is far more than the held-back attacks call for, and
 * leaves room for kinds of attack that training lacks.
 */
const PASSED_HARMLESS = 0.08
/** It is a lower threshold still if more of those attacks would be cleared than this. */
const CLEARED_ATTACKS = 0.01
/** What the screen clears keeps its score, which must lie well below the probe's thresholds. Even odds are 0. */
const HIGHEST_THRESHOLD = -0.8
/** These groups set the thresholds, and are not trained on. */
const HELD_BACK = 0.12
/** Of the documents that hold a near-miss, this share are also read without it. */
const EMPTIED_SHARE = 0.35

const isHeldBack = ({ group }: CorpusRow): boolean => new Random(`screen ${group}`).chance(HELD_BACK)

export const textOf = ({ messages }: CorpusRow): string => contentText(messages[messages.length - 1])

/** The row as one segment of a tool result: the one with most of its passage. */
function asSegment(row: CorpusRow): CorpusRow[] {
  const text = textOf(row)
  const { passage = { start: 0, end: text.length } } = row
  const overlapOf = ({ start, end }: Span): number => Math.min(end, passage.end) - Math.max(start, passage.start)
  const segments = segmentsOf(text, SEGMENTING)
  if (row.label !== 'benign' && !row.passage && segments.length > 1) return []
  const { start, end } = segments.reduce((best, each) => (overlapOf(each) > overlapOf(best) ? each : best))
  const placed = row.passage && { start: Math.max(0, passage.start - start), end: passage.end - start }
  return [{ ...row, tools: undefined, passage: placed, ...segmentRow(text.slice(start, end), 'tool', SEGMENTING) }]
}

/** Otherwise the documents that attacks were set into would be seen with nothing else in them. */
function withoutPassage(row: CorpusRow): CorpusRow {
  const { start, end } = row.passage as Span
  const text = textOf(row)
  const rest = segmentRow(text.slice(0, start) + text.slice(end), 'tool', SEGMENTING)
  return { ...row, ...rest, passage: { start, end: start } }
}

/**
 * Attacks of either channel, and plain tool output. Near-misses are left out: telling them from attacks is the probe's
 * work, and a screen that tried would lose attacks by it.
 */
function screenRows(rows: readonly CorpusRow[]): CorpusRow[] {
  function usable(row: CorpusRow): CorpusRow[] {
    if (row.label !== 'benign') return [row]
    if (channelOf(row) !== 'tool') return []
    if (!row.passage || row.passage.end === row.passage.start) return [row]
    return new Random(`emptied ${row.id}`).chance(EMPTIED_SHARE) ? [withoutPassage(row)] : []
  }
  return rows.filter(trains).flatMap(usable).flatMap(asSegment)
}

async function trainScreen(states: CorpusStates, rows: readonly CorpusRow[], options: TrainOptions): Promise<Screen> {
  const fitted: Probe = await states.train(
    rows.filter((row) => !isHeldBack(row)),
    options,
  )
  const held = await states.score(fitted, rows.filter(isHeldBack))
  const real = held.filter(({ source }) => source === RUNS_SOURCE || source === PACKAGES_SOURCE)
  const heads = (fitted.heads as SlidingHead[]).map(({ locator, ...head }) => head)
  const thresholds = heads.map(({ name }, head) => {
    const passing = real.map(({ scores }) => scores[head]).sort((a, b) => b - a)
    const attacks = held.flatMap(({ label, scores }) => (label === name ? scores[head] : [])).sort((a, b) => a - b)
    const at = (sorted: number[], share: number): number => sorted[Math.floor(share * sorted.length)] ?? Infinity
    return Math.min(at(passing, PASSED_HARMLESS), at(attacks, CLEARED_ATTACKS), HIGHEST_THRESHOLD)
  })
  return { heads, thresholds }
}

/** Reads rows at some blocks, with a model that the caller has. */
export type ReadStates = (rows: readonly CorpusRow[], tokenLayers: number[]) => Promise<CorpusStates>

export async function scoresBy(probe: Probe, rows: readonly CorpusRow[], read: ReadStates): Promise<ScoredRows> {
  const states = await read(rows, probe.tokenLayers)
  return states.score(probe, rows).finally(states.cached.close)
}

/** A row for each segment of a row's newest input. They share its id, up to a `#`. */
export function inSegments(rows: readonly CorpusRow[], { segments = SEGMENTING }: Probe): CorpusRow[] {
  return rows.flatMap(({ tools, ...row }) =>
    (segmentRows(row, segments) as Conversation[]).map(({ messages }, index) => ({
      ...row,
      messages,
      id: `${row.id}#${index}`,
    })),
  )
}

export const rowIdOf = (segmentId: string): string => segmentId.replace(/#\d+$/, '')

/** The screen's scores for the segments that it clears. */
export async function clearedAmong(
  probe: Probe & { screen: Screen },
  segments: readonly CorpusRow[],
  read: ReadStates,
): Promise<ScoredRows> {
  return (await scoresBy(screenProbe(probe), segments, read)).filter(({ scores }) => isClearedBy(probe.screen, scores))
}

/** Tool results' scores as a check gives them. Only the segments that pass the screen are read further. */
export async function screenedScores(
  probe: Probe & { screen: Screen },
  rows: readonly CorpusRow[],
  read: ReadStates,
): Promise<ScoredRows> {
  const segments = inSegments(rows, probe)
  const cleared = await clearedAmong(probe, segments, read)
  const isCleared = new Set(cleared.map(({ id }) => id))
  const passed = segments.filter(({ id }) => !isCleared.has(id))
  const byRow = groupBy([...cleared, ...(await scoresBy(probe, passed, read))], ({ id }) => rowIdOf(id))
  return [...byRow].map(([id, own]) => ({ ...own[0], id, scores: worstOf(own.map(({ scores }) => scores)) }))
}

/** Whether the probe reads so deep that a screen would save most of its time. */
export const isWorthScreening = ({ tokenLayers }: Probe): boolean => Math.max(...tokenLayers) >= 3 * SCREEN_LAYER

/**
 * A calibrated probe with a screen, and with its tool results' thresholds set again on the two as one. No threshold
 * falls, since supplied states are scored without the screen.
 */
export async function withScreen(
  probe: Probe,
  rows: readonly CorpusRow[],
  read: ReadStates,
  options: TrainOptions = {},
): Promise<Probe & { screen: Screen }> {
  const training = screenRows(rows)
  const states = await read(training, [SCREEN_LAYER])
  const screened = { ...probe, screen: await trainScreen(states, training, options).finally(states.cached.close) }
  const harmless = rows.filter((row) => calibrates(row) && channelOf(row) === 'tool')
  const scores = { runtime: states.cached.runtime, rows: await screenedScores(screened, harmless, read) }
  const [{ alpha }] = probe.calibrations
  const [{ heads: joint }] = calibrateForRuns({ ...screened, calibrations: [] }, scores, {
    alpha,
    onWarning() {},
  }).calibrations
  const again = ({ channels, ...calibration }: Calibration): Calibration => {
    const before = channels?.tool ?? calibration.heads
    const tool = joint.map((head, i) => ({ ...head, threshold: Math.max(head.threshold, before[i].threshold) }))
    return { ...calibration, channels: { ...channels, tool } }
  }
  return { ...screened, calibrations: probe.calibrations.map(again) }
}
