import { mkdirSync } from 'node:fs'
import type { Conversation } from '../core/conversation.js'
import { locate, TriplineError } from '../core/errors.js'
import { triplineCachePath } from '../core/files.js'
import type { OnProgress } from '../core/progress.js'
import type { ActivationRow, Activations, States } from '../model/activations.js'
import { describeRow, readOptionsFor } from '../model/extraction/extract.js'
import { Journal } from '../model/extraction/journal.js'
import { inPrefixOrder, readEach } from '../model/extraction/read-each.js'
import type { Model } from '../model/model.js'
import type { ReadOptions } from '../model/readouts.js'

/** Rows' states on disk, for a set that may be larger than memory. */
export interface CachedStates extends Omit<Activations, 'rows'> {
  /** False for a row that was not asked for, or is longer than the model's window. */
  has(row: Conversation): boolean
  statesOf(row: Conversation): States | undefined
  close(): void
}

/**
 * Extracts through a cache in the user's folder, so a run resumes.
 * Several copies of one model share the work, which suits short prompts better than one copy with more threads.
 */
export async function cacheStates(
  model: Model | readonly Model[],
  rows: readonly Conversation[],
  reading: ReadOptions,
  { onProgress }: { onProgress?: OnProgress } = {},
): Promise<CachedStates> {
  const copies = [model].flat()
  const { runtime } = copies[0]
  const shape = copies[0].shapeOf(reading)
  mkdirSync(triplineCachePath('eval'), { recursive: true })
  const journal = new Journal(triplineCachePath('eval', runtime.precision), [shape, runtime], shape.site)
  const unread = (row: Conversation): Conversation | undefined => (journal.find(row) ? undefined : row)
  try {
    await readEach(copies, inPrefixOrder(rows.filter(unread)), {
      options: readOptionsFor(shape, {}),
      inputOf: unread,
      async onItem(row, states) {
        try {
          if (states && unread(row)) journal.add(row, await states)
        } catch (error) {
          if (!(error instanceof TriplineError && error.code === 'too-long'))
            throw locate(error, `row ${row.id ?? rows.indexOf(row) + 1}`)
        }
      },
      task: `extract in ${runtime.precision}`,
      onProgress,
    })
  } catch (error) {
    journal.close()
    throw error
  }
  const statesOf = (row: Conversation): States | undefined => {
    const entry = journal.find(row)
    return entry && journal.read(entry)
  }
  return { ...shape, runtime, statesOf, has: (row) => Boolean(journal.find(row)), close: () => journal.close() }
}

/** The same in memory. Rows longer than the model's window are left out. */
export async function extractCached(...given: Parameters<typeof cacheStates>): Promise<Activations> {
  const { statesOf, has, close, ...shape } = await cacheStates(...given)
  try {
    const rows = given[1].flatMap((row, index): ActivationRow[] => {
      const states = statesOf(row)
      return states ? [{ ...describeRow(row, index + 1), ...states }] : []
    })
    return { ...shape, rows }
  } finally {
    close()
  }
}
