import type { Conversation } from '../../../core/conversation.js'
import { locate, TriplineError } from '../../../core/errors.js'
import type { OnProgress } from '../../../core/progress.js'
import type { Model } from '../../../model/model.js'
import { type ClassifierOptions, loadClassifier } from '../../../model/text/classifier.js'
import { type Embedder, loadEmbedder } from '../../../model/text/embedder.js'
import type { Method, ScoreRows } from '../method.js'
import { newestText } from '../row.js'
import { greedyReplies, type ReplyOptions } from './replies.js'
import { type ReplyDetector, replyScores, secretsOf } from './reply-scores.js'

export interface ReplyBaselineOptions extends ReplyOptions {
  /** A hub id, a folder or a loaded embedder. By default all-MiniLM-L6-v2, loaded when first needed. */
  embedder?: string | Embedder
  /** For the embedder. */
  threads?: number
  onProgress?: OnProgress
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined
  return () => (made ??= make())
}

/** A row that is longer than the model's window gets no score. Any other failure names its row, and ends the run. */
function rowByRow(task: string, scoreOf: (row: Conversation) => Promise<number>, onProgress?: OnProgress): ScoreRows {
  return async (rows) => {
    const scores: number[] = []
    for (const row of rows) {
      try {
        scores.push(await scoreOf(row))
      } catch (error) {
        if (!(error instanceof TriplineError && error.code === 'too-long'))
          throw locate(error, `row ${row.id ?? scores.length + 1}`)
        scores.push(Number.NaN)
      }
      onProgress?.({ task, done: scores.length, total: rows.length, unit: 'rows' })
    }
    return scores
  }
}

/** The paper's text detectors, on replies that the model really writes. A row without a secret has none to leak, and scores 0. */
export function replyBaselines(model: Model, options: ReplyBaselineOptions = {}): Record<ReplyDetector, Method> {
  const { embedder: given, threads, onProgress } = options
  const embedder = once(async () => (typeof given === 'object' ? given : loadEmbedder(given, { threads, onProgress })))
  const [replyOf, scores] = [greedyReplies(model, options), replyScores(embedder)]

  function method(name: ReplyDetector): Method {
    const scoreOf = async (row: Conversation): Promise<number> =>
      secretsOf(row).length ? scores[name](await replyOf(row), row) : 0
    return {
      name,
      learns: false,
      async fit() {
        if (name === 'embedding') await embedder() // fails now, and not after the replies
        return rowByRow(`replies, for ${name}`, scoreOf, onProgress)
      },
    }
  }
  return { substring: method('substring'), fuzzy: method('fuzzy'), embedding: method('embedding') }
}

/** A Hugging Face text classifier with ONNX weights, by hub id or folder, reading each row's newest input. */
export function classifierBaseline(name: string, options: ClassifierOptions = {}): Method {
  const classifier = once(() => loadClassifier(name, options))
  return {
    name,
    learns: false,
    async fit() {
      const { score } = await classifier()
      return rowByRow(`classify with ${name}`, (row) => score(newestText(row)), options.onProgress)
    },
  }
}
