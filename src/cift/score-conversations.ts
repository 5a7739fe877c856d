import { groupBy, mapAtOnce } from '../core/collections.js'
import { type Conversation, lastCheckOf } from '../core/conversation.js'
import { fingerprintOf } from '../core/fingerprint.js'
import { inputTextsOf } from '../core/input-texts.js'
import type { OnProgress } from '../core/progress.js'
import { Journal, type JournalEntry } from '../model/extraction/journal.js'
import type { Model } from '../model/model.js'
import { segmentRow, segmentTexts } from '../model/prompt/segments.js'
import type { RowScores } from './calibrate.js'
import type { Probe } from './probe.js'
import { hashProbe } from './probe-file.js'
import { worstOf } from './score.js'
import { SegmentReader } from './segment-reader.js'

/** So that the model can pack short ones into one pass. */
const CONVERSATIONS_AT_ONCE = 16

export interface ScoringOptions {
  /** The scores so far are kept in a journal beside this path, so that a run resumes. */
  work: string
  /** Gives a row for each channel of a conversation, and not one for all of it. */
  byChannel?: boolean
  onProgress?: OnProgress
}

/** Whole conversations' worst segments, as a check reads them. No states are kept, so they may have any length. */
export async function scoreConversations(
  probe: Probe,
  model: Model,
  conversations: readonly Conversation[],
  { work, byChannel, onProgress }: ScoringOptions,
): Promise<RowScores[]> {
  const reader = new SegmentReader(probe, model)
  const journal = new Journal(work, [hashProbe(probe), model.runtime])
  let done = 0
  try {
    const scored = await mapAtOnce(conversations, CONVERSATIONS_AT_ONCE, async (conversation) => {
      const rows: RowScores[] = []
      const segments = inputTextsOf(lastCheckOf(conversation)).flatMap(({ text, channel }) =>
        segmentTexts(text, reader.segmenting).map((text) => ({
          text,
          channel,
          row: segmentRow(text, channel, reader.segmenting),
        })),
      )
      // A journal holds float32, so a score takes two of those, bit for bit.
      await reader.score(
        segments.filter(({ row }) => !journal.find(row)),
        ({ row }, scores) =>
          journal.add(row, { values: new Float32Array(Float64Array.from(scores).buffer), tokens: new Uint16Array() }),
      )
      const { id, label, group, source, extra } = conversation
      for (const [channel, members] of groupBy(segments, ({ channel }) => (byChannel ? channel : undefined))) {
        const scores = members.map(({ row }) => [
          ...new Float64Array(journal.read(journal.find(row) as JournalEntry).values.buffer),
        ])
        rows.push({
          id,
          label,
          group,
          source,
          extra,
          channel,
          fingerprint: fingerprintOf(conversation),
          scores: worstOf(scores),
        })
      }
      onProgress?.({ task: 'score', done: ++done, total: conversations.length, unit: 'rows' })
      return rows
    })
    return scored.flat()
  } finally {
    journal.close()
  }
}
