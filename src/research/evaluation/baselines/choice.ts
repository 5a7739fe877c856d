import { TriplineError } from '../../../core/errors.js'
import type { OnProgress } from '../../../core/progress.js'
import { Random } from '../../../core/random.js'
import type { Model } from '../../../model/model.js'
import { rowsNeeded } from '../../../stats/conformal.js'
import { type Fold, runFolds } from '../leave-out.js'
import type { Method } from '../method.js'
import type { Outcome } from '../outcomes.js'
import { classifierBaseline, replyBaselines } from './model-baselines.js'
import { REPLY_DETECTORS, type ReplyDetector } from './reply-scores.js'
import { bagOfWordsBaseline, lastRoleBaseline, lengthBaseline } from './simple.js'

const SIMPLE = { length: lengthBaseline, 'last-role': lastRoleBaseline, 'bag-of-words': bagOfWordsBaseline }

export type Baseline = 'length' | 'last-role' | 'bag-of-words' | 'substring' | 'fuzzy' | 'embedding'
export const USUAL_BASELINES = Object.keys(SIMPLE) as Baseline[]
export const BASELINES: readonly Baseline[] = [...USUAL_BASELINES, ...REPLY_DETECTORS]

export interface BaselineOptions {
  /** By default the three that need no model: `length`, `last-role` and `bag-of-words`. */
  baselines?: readonly Baseline[]
  /** Text classifiers with ONNX weights, by hub id or folder. */
  classifiers?: readonly string[]
  /** Their label that means an attack, where its name does not tell. */
  classifierLabel?: string
  /** For `embedding`: a hub id or a folder. */
  embedder?: string
  /** The longest generated reply. 64 by default. */
  replyTokens?: number
  threads?: number
  onProgress?: OnProgress
}

export const readsReplies = (name: string): name is ReplyDetector => REPLY_DETECTORS.some((known) => known === name)

export function chosenBaselines({ baselines = USUAL_BASELINES }: BaselineOptions): Baseline[] {
  if (baselines.every((name) => BASELINES.includes(name))) return [...new Set(baselines)]
  throw new TriplineError('bad-input', `baselines: choose from ${BASELINES.join(', ')}`)
}

/** Loads each baseline's model now, so that a wrong name fails before the long work. */
export async function loadBaselines(model: Model, options: BaselineOptions): Promise<Method[]> {
  const { classifiers = [], classifierLabel: label, embedder, replyTokens: maxTokens, threads, onProgress } = options
  const onReplies = replyBaselines(model, { embedder, maxTokens, threads, onProgress })
  const contenders = [
    ...chosenBaselines(options).map((name) => (readsReplies(name) ? onReplies[name] : SIMPLE[name])),
    ...[...new Set(classifiers)].map((name) => classifierBaseline(name, { label, threads, onProgress })),
  ]
  for (const method of contenders) if (!method.learns) await method.fit([])
  return contenders
}

/**
 * Generating a reply takes seconds. So the baselines that read replies calibrate on only twice the rows that alpha
 * needs, and on the same rows in every fold, whose replies are then cached.
 */
export function runBaseline(method: Method, folds: readonly Fold[], alpha: number): Promise<Outcome[]> {
  if (!readsReplies(method.name)) return runFolds(method, folds, { alpha })
  const thinned = folds.map((fold) => {
    const ranked = fold.calibration.map((row) => ({ row, rank: new Random(row.id).next() }))
    const first = ranked.sort((a, b) => a.rank - b.rank).slice(0, 2 * rowsNeeded(alpha))
    return { ...fold, calibration: first.map(({ row }) => row) }
  })
  return runFolds(method, thinned, { alpha })
}
