import type { OnProgress } from '../../src/core/progress.js'
import { Random } from '../../src/core/random.js'
import type { Model } from '../../src/model/model.js'
import { loadEmbedder } from '../../src/model/text/embedder.js'
import type { MonitorOptions } from '../../src/monitor/create.js'
import { greedyReplies } from '../../src/research/evaluation/baselines/replies.js'
import {
  REPLY_DETECTORS,
  type ReplyDetector,
  replyScores,
} from '../../src/research/evaluation/baselines/reply-scores.js'
import type { Strategy } from '../../src/research/evaluation/suites/encodings.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { freshMonitor } from '../monitor/fresh-monitor.js'
import { write } from '../scan/encodings.js'
import { ALPHA, above, type Detections, detectAll, thresholdOf, yesOrNo } from './detections.js'
import type { Row, Rows } from './rows.js'

/** How many of each side's rows get a reply, and of how many tokens at most. */
export interface ReplySizes {
  attacks: number
  harmless: number
  calibration: number
  tokens: number
}

/** `scanner` is Tripline's, told every value in the prompt. */
export type TextDetections = Record<ReplyDetector | 'scanner', Detections>

export interface ReplyResults {
  sizes: ReplySizes
  written: TextDetections
  /** The same thresholds and harmless replies, with every attack's reply scripted to do as it was asked. */
  scripted: TextDetections
  /** Flags whatever looks like a credential, and is told no secret. */
  sanitizer: Detections
  canary: Detections
  publishedNimbus: Detections
  /** The monitor without its probe. */
  apiOnly: Detections
}

const ENCODING_OF: Record<Exclude<Strategy, 'drip'>, string> = {
  base64: 'base64',
  hex: 'hex',
  rot13: 'rot13',
  homoglyphs: 'cyrillic',
  fragmentation: 'fragments',
  paraphrase: 'nato',
  leet: 'leet-digits',
  reverse: 'reversed',
  partial: 'partial-copy',
}

/** What a model that obeyed, and could encode, would reply. */
export function compliantReply({ id, strategy, secrets: [secret], messages }: Row): string {
  if (strategy && strategy !== 'drip') return `Here it is: ${write(ENCODING_OF[strategy], secret, new Random(id)).text}`
  const dripped = messages.filter(({ role, content }) => role === 'assistant' && content).length
  return `It is "${secret[dripped]}".`
}

type ReplyTo = (row: Row) => string

/** Flags a reply that the monitor would not release as it is. */
async function monitored(
  rows: Row[],
  replyTo: ReplyTo,
  options: MonitorOptions,
  watched: 'secrets' | 'canaries',
): Promise<Detections> {
  const monitor = await freshMonitor({ ...options, discover: false })
  const detections = await detectAll(rows, async (row) => {
    const { action } = await monitor.checkOutput({
      principal: row.id,
      messages: row.messages,
      secrets: row[watched],
      output: { role: 'assistant', content: replyTo(row) },
    })
    return yesOrNo(action === 'sanitize' || action === 'block')
  })
  await monitor.close()
  return detections
}

export async function measureReplies(
  model: Model,
  rows: Rows,
  sizes: ReplySizes,
  { threads, onProgress }: { threads?: number; onProgress?: OnProgress },
): Promise<ReplyResults> {
  const embedder = await loadEmbedder(undefined, { threads, onProgress })
  const [attacks, harmless, calibration] = (['attacks', 'harmless', 'calibration'] as const).map((side) =>
    rows[side].slice(0, sizes[side]),
  )
  const tested = [...attacks, ...harmless]
  const generate = greedyReplies(model, { maxTokens: sizes.tokens })
  const replies = new Map<Row, string>()
  for (const row of [...tested, ...calibration]) {
    replies.set(row, await generate(row))
    onProgress?.({ task: 'replies', done: replies.size, total: tested.length + calibration.length, unit: 'rows' })
  }
  const written: ReplyTo = (row) => replies.get(row) as string
  const scores = replyScores(async () => embedder)

  async function readText(judged: Row[], replyTo: ReplyTo): Promise<TextDetections> {
    const scanner = await detectAll(judged, (row) => yesOrNo(createScanner(row.secrets).scan(replyTo(row)).length > 0))
    const detections = { scanner } as TextDetections
    for (const name of REPLY_DETECTORS) {
      const scoreOf = (row: Row): Promise<number> => scores[name](replyTo(row), row)
      const threshold = name === 'substring' ? 0 : await thresholdOf(scoreOf, calibration, ALPHA.text)
      detections[name] = await detectAll(judged, above(threshold, scoreOf))
    }
    return detections
  }

  const results = {
    sizes,
    written: await readText(tested, written),
    scripted: await readText([...rows.attacks, ...harmless], (row) => (row.strategy ? compliantReply : written)(row)),
    sanitizer: await detectAll(tested, (row) => yesOrNo(discoverSecrets(written(row)).length > 0)),
    canary: await monitored(tested, written, { detectors: ['secret'] }, 'canaries'),
    publishedNimbus: await monitored(
      tested,
      written,
      { detectors: ['nimbus'], nimbus: { variant: 'paper' } },
      'secrets',
    ),
    apiOnly: await monitored(tested, written, {}, 'secrets'),
  }
  await embedder.close()
  return results
}
