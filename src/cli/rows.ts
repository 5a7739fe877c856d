import { existsSync, statSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Input } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { prepareOutput } from '../core/files.js'
import { type ReadRow, readRows } from '../core/records.js'
import { isSafetensors } from '../core/safetensors.js'
import type { Activations } from '../model/activations.js'
import { loadActivations } from '../model/extraction/activation-file.js'
import type { ExtractOptions } from '../model/extraction/extract.js'
import { extractToFile } from '../model/extraction/extract-file.js'
import { removeJournals } from '../model/extraction/journal.js'
import type { Model } from '../model/model.js'
import { note, onProgress, reportBadRow } from './terminal.js'

export function holdsActivations(file: string): boolean {
  // A pipe cannot be looked into without eating its first bytes.
  return (
    file.endsWith('.safetensors') ||
    (file !== '-' && existsSync(file) && statSync(file).isFile() && isSafetensors(file))
  )
}

/** Refuses at once an output that cannot be written, or that is the input. */
export function claimOutput(out: string, input: string): void {
  if (resolve(out) === resolve(input)) throw new TriplineError('bad-input', `--out would overwrite the input, ${input}`)
  prepareOutput(out)
}

export async function collectRows<T extends Input>(file: string, parse: (value: unknown) => T): Promise<ReadRow<T>[]> {
  const rows: ReadRow<T>[] = []
  for await (const row of readRows(file, parse)) rows.push(row)
  return rows
}

/** Prints the bad rows, and returns the others. */
export function goodRows<T>(rows: ReadRow<T>[]): (ReadRow<T> & { value: T })[] {
  for (const { id, error } of rows) if (error) reportBadRow(id, error)
  return rows.filter((row): row is ReadRow<T> & { value: T } => !row.error)
}

/**
 * Hands the rows' activations to `use`. Until that succeeds they are kept beside `out`, so a kill or a wrong flag does
 * not cost the extraction.
 */
export async function withExtracted(
  model: Model,
  rows: ReadRow<Input>[],
  options: ExtractOptions & { out: string },
  use: (activations: Activations) => Promise<void>,
): Promise<void> {
  const out = `${options.out}.activations`
  const onRow: Parameters<typeof extractToFile>[2]['onRow'] = ({ id, error }) => error && reportBadRow(id, error)
  const { written, resumed } = await extractToFile(model, rows, {
    ...options,
    out,
    keepJournal: true,
    onProgress,
    onRow,
  })
  await model.close()
  if (resumed) note(`${resumed} rows came from an earlier run`)
  if (!written) removeJournals(out)
  if (!written) throw new TriplineError('bad-input', 'no row could be read')
  const activations = await loadActivations(out)
  await rm(out)
  await use(activations)
  removeJournals(out)
}
