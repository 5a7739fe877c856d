import type { Input, RowId } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import { prepareOutput } from '../../core/files.js'
import { hashJson } from '../../core/hash.js'
import { isNpyName } from '../../core/npy.js'
import type { ReadRow } from '../../core/records.js'
import { MAX_HEADER_BYTES } from '../../core/safetensors.js'
import type { States } from '../activations.js'
import type { Model } from '../model.js'
import {
  type ActivationHeader,
  requireWritableAs,
  type SaveActivationsOptions,
  tokenCountOf,
  writeActivationFile,
} from './activation-file.js'
import { describeRow, type ExtractOptions, readOptionsFor } from './extract.js'
import { Journal, type JournalEntry, removeJournals } from './journal.js'
import { readEach } from './read-each.js'

/** About what a row's id, label, group and fingerprint take. */
const ROW_HEADER_BYTES = 128

export interface Shard {
  /** From 0 or from 1, as the scheduler likes: `count` means the same as 0. */
  index: number
  count: number
}

export interface ExtractFileOptions extends Omit<ExtractOptions, 'interventions' | 'adapter'>, SaveActivationsOptions {
  out: string
  shard?: Shard
  /** Keeps the journal afterwards, as a cache for the next run. */
  keepJournal?: boolean
  onRow?: (outcome: { id: RowId; error?: TriplineError }) => void
}

export interface ExtractSummary {
  written: number
  /** Of those, how many an earlier run had done. */
  resumed: number
  failed: number
}

/** Failures that are the row's own. Any other, such as a dead device, would fail every row and so ends the run. */
export function isRowFault(error: unknown): boolean {
  return (
    error instanceof TriplineError && ['bad-input', 'too-long', 'bad-activations', 'unsupported'].includes(error.code)
  )
}

/** A safetensors header holds 100 MB. That must not come to light only after the extraction. */
function requireRoomForColumns(rows: readonly ReadRow<Input>[], out: string): void {
  // The header is JSON inside a JSON string.
  const sizeOf = (extra: unknown): number => Buffer.byteLength(JSON.stringify(JSON.stringify(extra ?? '')))
  const bytes = rows.reduce((sum, { value }) => sum + sizeOf(value?.extra) + ROW_HEADER_BYTES, 0)
  if (bytes <= MAX_HEADER_BYTES || isNpyName(out)) return
  throw new TriplineError(
    'too-long',
    "the rows' ids, labels and other columns pass safetensors' 100 MB header limit; drop long columns, use shards, or write .npy",
  )
}

/** Extracts into a file, in bounded memory. Run again after a kill, it goes on where it was. Bad rows are left out. */
export async function extractToFile(
  model: Model,
  rows: readonly ReadRow<Input>[],
  options: ExtractFileOptions,
): Promise<ExtractSummary> {
  const { out, shard, onProgress, onRow } = options
  const shape = model.shapeOf(options)
  const mine = shard ? rows.filter(({ number }) => number % shard.count === shard.index % shard.count) : rows
  requireWritableAs(out, shape, options)
  requireRoomForColumns(mine, out)
  prepareOutput(out)
  const journal = new Journal(out, [shape, model.runtime], shape.site)
  const done: { entry: JournalEntry; number: number; info: ActivationHeader['rows'][number] }[] = []
  const summary = { written: 0, resumed: 0, failed: 0 }
  try {
    summary.resumed = mine.filter(({ value }) => value && journal.find(value)).length
    await readEach([model], mine, {
      options: readOptionsFor(shape, options),
      inputOf: ({ value }) => (value && !journal.find(value) ? value : undefined),
      async onItem({ id, number, place, value, error }, states) {
        if (!value) return onRow?.({ id, error })
        try {
          const entry = journal.find(value) ?? journal.add(value, await (states as Promise<States>))
          const info = { ...describeRow(value, id), tokenCount: tokenCountOf(entry.tokenValueCount, shape) }
          done.push({ entry, number, info })
        } catch (cause) {
          if (!isRowFault(cause)) throw cause
          return onRow?.({ id, error: locate(cause, place) })
        }
        onRow?.({ id })
      },
      onProgress,
    })
    summary.written = done.length
    summary.failed = mine.length - done.length

    const header: ActivationHeader = { ...shape, runtime: model.runtime, rows: done.map(({ info }) => info) }
    if (shard) {
      const input = hashJson(rows.map(({ id, value }) => (value ? describeRow(value, id) : null)))
      header.shard = {
        index: shard.index % shard.count,
        count: shard.count,
        input,
        numbers: done.map(({ number }) => number),
      }
    }
    // With nothing but failures, an earlier output is worth more than an empty one.
    if (done.length || !summary.failed)
      await writeActivationFile(out, header, (row) => journal.read(done[row].entry), options)
  } finally {
    journal.close()
  }
  // After failures it stays, so that the next run reads only the rows that were corrected.
  if (!options.keepJournal && !(summary.failed && summary.written)) removeJournals(out)
  return summary
}
