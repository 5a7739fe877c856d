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

/**
 * The share of our training rows that are read with their whole conversation before them, as happens in supplied mode
 * and in `generate`. The rest are read as separate segments.
 */
const IN_CONTEXT_SHARE = 0.3
/** Training keeps only this many tokens before an inserted passage, since earlier text is repeated in many rows. */
const TOKENS_BEFORE = 40

/**
 * Samples the corpus by group, so that an attack and its harmless pair stay together. A larger share includes all of a
 * smaller one. Recorded runs are sampled only for training, since calibration needs the worst of all their segments.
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
      // A harmless passage often starts like its paired attack, so the locator's negatives are only the documents with
      // no inserted passage.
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
  // With a hundred runs, alpha 0.01 puts the threshold at the single worst score. The advisory head only warns, so it
  // gets a looser alpha, and one unusual run cannot raise its threshold out of reach.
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
