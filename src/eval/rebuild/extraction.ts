import { mkdirSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { triplineCachePath } from '../../core/files.js'
import type { OnProgress } from '../../core/progress.js'
import type { ActivationRow, Activations } from '../../model/activations.js'
import { describeRow, shapeFor } from '../../model/extraction/extract.js'
import { Journal } from '../../model/extraction/journal.js'
import { loadModel } from '../../model/load.js'
import type { Precision } from '../../model/precision.js'
import type { ReadOptions } from '../../model/readouts.js'
import type { CorpusRow } from '../corpus/parts.js'

/** Short prompts keep two copies of a model busier than one copy with twice the threads. */
const LANES = Math.min(2, availableParallelism())
/** Neighbouring rows share a prefix, so a lane takes several at a time. */
const BATCH = 16

export interface Job {
  model: string
  precision: Precision
  reading: ReadOptions
  onProgress?: OnProgress
}

/** Activations through a cache in the user's folder. Rows longer than the model's window are left out. */
export async function extractCached(
  rows: readonly CorpusRow[],
  { model: name, precision, reading, onProgress }: Job,
): Promise<Activations> {
  const options = {
    precision,
    device: 'cpu',
    threads: Math.floor(availableParallelism() / LANES),
    prefixCacheMegabytes: 256,
    onProgress,
  } as const
  const first = await loadModel(name, options)
  const models = [first, ...(await Promise.all(range(1, LANES).map(() => loadModel(name, options))))]
  const shape = shapeFor(first, reading)
  mkdirSync(triplineCachePath('rebuild'), { recursive: true })
  const journal = new Journal(triplineCachePath('rebuild', precision), [shape, first.runtime])

  const waiting = rows.filter((row) => !journal.find(row))
  const progress = { task: `extract in ${precision}`, done: 0, total: waiting.length, unit: 'rows' } as const
  let done = 0
  await Promise.all(
    models.map(async (model) => {
      while (waiting.length) {
        for (const row of waiting.splice(0, BATCH)) {
          try {
            journal.add(row, await model.read(row, shape))
          } catch (error) {
            if (!(error instanceof TriplineError && error.code === 'too-long')) throw error
          }
          onProgress?.({ ...progress, done: ++done })
        }
      }
      await model.close()
    }),
  )

  const extracted = rows.flatMap((row): ActivationRow[] => {
    const entry = journal.find(row)
    return entry ? [{ ...describeRow(row, row.id), ...journal.read(entry) }] : []
  })
  journal.close()
  return { ...shape, runtime: first.runtime, rows: extracted }
}
