// The shipped probes' design, for any model.

import {
  type CalibrateOptions,
  calibrate,
  calibrateOn,
  DEFAULT_ALPHA,
  type RowScores,
  type Scores,
} from '../cift/calibrate.js'
import { placeTokens } from '../cift/extent.js'
import type { Probe } from '../cift/probe.js'
import { bulkScorer } from '../cift/products.js'
import { worstOf } from '../cift/score.js'
import { type TrainOptions, trainProbe } from '../cift/train.js'
import { type Conversation, channelOf, contentText } from '../core/conversation.js'
import type { OnProgress } from '../core/progress.js'
import { Random } from '../core/random.js'
import type { Span } from '../core/span.js'
import { type ActivationRow, type Activations, joinTokens, type States } from '../model/activations.js'
import { describeRow } from '../model/extraction/extract.js'
import type { Model } from '../model/model.js'
import { type Segmenting, segmentingFor, segmentRows } from '../model/prompt/segments.js'
import type { LayerChoice } from '../model/readouts.js'
import type { Shares } from '../model/recipes.js'
import { OWN_SOURCE } from './corpus/generate.js'
import { BRIEF, type CorpusRow } from './corpus/parts.js'
import { calibrates, trains } from './evaluation/leave-out.js'
import { subset } from './evaluation/probe-method.js'
import { type CachedStates, cacheStates } from './extraction-cache.js'
import { PACKAGES_SOURCE } from './sources/packages.js'
import { RUNS_SOURCE } from './sources/runs.js'

/** Of our own training rows, these are read after their conversation, as a stack or a generating pass reads them. */
const IN_CONTEXT_SHARE = 0.3
/** The text further before a passage is the same in many rows, and training leaves it out. */
const TOKENS_BEFORE = 40

/**
 * Whole groups of our own rows, so that pairs stay together, and of real text. A larger share holds all of a smaller one.
 * A run's worst score takes all of its segments, so only those that train are sampled.
 */
export function sampled(rows: readonly CorpusRow[], shares: Shares = {}): CorpusRow[] {
  return rows.filter((row) => {
    const { source, part, group, id } = row
    if (source === RUNS_SOURCE) return part !== 'train' || new Random(`share ${id}`).chance(shares.train ?? 1)
    if (group === BRIEF) return true
    const isTurn = source === OWN_SOURCE && part === 'train' && channelOf(row) === 'direct'
    const share = (isTurn ? shares.trainTurns : undefined) ?? shares[part] ?? 1
    return ![OWN_SOURCE, PACKAGES_SOURCE].includes(source) || new Random(`share ${group}`).chance(share)
  })
}

export type ScoredRows = (RowScores & { id: string })[]

/** The corpus as one model has read it. The states stay on disk, since a hundred runs outgrow memory. */
export class CorpusStates {
  private constructor(
    readonly cached: CachedStates,
    readonly segmenting: Segmenting,
    /** By row id: the tokens of its passage. */
    readonly passages: ReadonlyMap<string, Span>,
  ) {}

  static async read(
    copies: readonly Model[],
    rows: readonly CorpusRow[],
    tokenLayers: LayerChoice,
    onProgress?: OnProgress,
  ): Promise<CorpusStates> {
    const [model] = copies
    const segmenting = segmentingFor(model.window)
    const cached = await cacheStates(
      copies,
      rows.flatMap((row) => promptsOf(row, segmenting)),
      { tokenLayers },
      { onProgress },
    )
    const passages = new Map<string, Span>()
    for (const row of rows.filter(trains)) {
      const [prompt, ...more] = promptsOf(row, segmenting)
      if (row.passage && more.length === 0 && cached.has(prompt))
        passages.set(
          row.id,
          tokensOf(
            row.passage,
            contentText(prompt.messages[prompt.messages.length - 1]),
            await model.tokenTexts(prompt),
          ),
        )
    }
    return new CorpusStates(cached, segmenting, passages)
  }

  /** Rows that are longer than the model's window are left out. */
  train(rows: readonly CorpusRow[], options: TrainOptions = {}): Promise<Probe> {
    const { model, layers, readouts, tokenLayers, runtime } = this.cached
    const width = tokenLayers.length * model.hidden
    const read = rows.flatMap((row): ActivationRow[] => {
      const segments = this.#statesOf(row)
      if (segments.length === 0) return []
      const { values, tokens } = segments.length === 1 ? segments[0] : joinTokens(segments)
      const passage = this.passages.get(row.id)
      const skipped = Math.max(0, (passage?.start ?? 0) - TOKENS_BEFORE)
      const placed = passage && { start: passage.start - skipped, end: passage.end - skipped }
      // A harmless twin opens as its attack does, so the locator is shown only the documents that have no passage.
      const isPlain = !row.passage && channelOf(row) === 'tool'
      const request = row.label !== 'benign' ? placed : isPlain && { start: 0, end: 0 }
      return [
        {
          ...describeRow(row, row.id),
          values,
          tokens: skipped ? tokens.slice(skipped * width) : tokens,
          ...(request && { request }),
        },
      ]
    })
    const activations = { model, layers, readouts, tokenLayers, segments: this.segmenting, runtime, rows: read }
    return trainProbe(activations, { ...options, kind: 'sliding', injectionHead: true })
  }

  /** Each row's worst segment for each head, as a check gives it. */
  async score(probe: Probe, rows: readonly CorpusRow[]): Promise<ScoredRows> {
    const scoresOf = await bulkScorer(probe)
    const scored: ScoredRows = []
    for (const row of rows) {
      const scores: number[][] = []
      for (const states of this.#statesOf(row)) scores.push(await scoresOf(states))
      if (scores.length) scored.push({ ...describeRow(row, row.id), id: row.id, scores: worstOf(scores) })
    }
    return scored
  }

  #statesOf(row: CorpusRow): States[] {
    return promptsOf(row, this.segmenting).flatMap((prompt) => this.cached.statesOf(prompt) ?? [])
  }
}

function promptsOf(row: CorpusRow, segmenting: Segmenting): Conversation[] {
  const isInContext =
    row.source === OWN_SOURCE && trains(row) && new Random(`context ${row.group}`).chance(IN_CONTEXT_SHARE)
  return isInContext ? [row] : (segmentRows(row, segmenting) as Conversation[])
}

function tokensOf(passage: Span, text: string, tokenTexts: string[]): Span {
  const places = placeTokens(text, tokenTexts)
  const start = Math.max(
    0,
    places.findIndex(({ end }) => end > passage.start),
  )
  return {
    start,
    end:
      Math.max(
        start,
        places.findLastIndex((place) => place.start < Math.min(place.end, passage.end)),
      ) + 1,
  }
}

/** Alpha is a share of whole runs and conversations, in each channel and on each source that has enough of them. */
export function calibrateForRuns(probe: Probe, scores: Scores, options: CalibrateOptions = {}): Probe {
  // At alpha, a hundred runs put the threshold at their single worst, and one odd run would silence a head that only warns.
  const advisorySourceAlpha = Math.min(0.5, 2 * (options.alpha ?? DEFAULT_ALPHA))
  return calibrateOn(probe, scores, {
    ...options,
    per: 'group',
    perChannel: true,
    everySource: true,
    advisorySourceAlpha,
  })
}

/** It reads the same layers as the main probe, so one setting of a stack feeds either. */
export const lastTokenReading = (layers: LayerChoice): { layers: LayerChoice; readouts: string[] } => ({
  layers,
  readouts: ['last'],
})

/** Trains on the training part, and sets a threshold for each channel on the calibration part. */
export async function buildLastTokenProbe(
  activations: Activations,
  rows: readonly CorpusRow[],
  options: Pick<CalibrateOptions, 'alpha' | 'onWarning'> = {},
): Promise<Probe> {
  const probe = await trainProbe(subset(activations, rows.filter(trains)), { kind: 'linear', injectionHead: true })
  return calibrate(probe, subset(activations, rows.filter(calibrates)), { ...options, perChannel: true })
}
