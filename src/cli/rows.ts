import { existsSync, statSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import type { Conversation, Input } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { prepareOutput, writeAtomically } from '../core/files.js'
import { checkedRow } from '../core/input-schema.js'
import { isTableName, type ReadRow, readRows } from '../core/records.js'
import {
  parseConversationRow,
  parseInputRow,
  type RowOptions,
  withMappedLabel,
  withStandardLabel,
} from '../core/row-fields.js'
import { isTensorFile } from '../core/tensor-file.js'
import type { Activations } from '../model/activations.js'
import { loadActivations } from '../model/extraction/activation-file.js'
import { type ExtractFileOptions, extractToFile } from '../model/extraction/extract-file.js'
import { removeJournals } from '../model/extraction/journal.js'
import type { Model } from '../model/model.js'
import type { ReadOptions } from '../model/readouts.js'
import type { RunFlags } from './options.js'
import { note, onProgress, onWarning, print, reportBadRow } from './terminal.js'

export function holdsActivations(file: string): boolean {
  // A pipe cannot be looked into without eating its first bytes.
  return (
    /\.(?:safetensors|npy)$/i.test(file) ||
    (file !== '-' && existsSync(file) && statSync(file).isFile() && isTensorFile(file))
  )
}

/** Refuses at once an output that cannot be written, or that is one of the inputs under any name. */
export function claimOutput(out: string, ...inputs: (string | undefined)[]): void {
  prepareOutput(out)
  const identityOf = (path: string): string => {
    const stats = statSync(path, { bigint: true })
    return `${stats.dev} ${stats.ino}`
  }
  const victim =
    existsSync(out) && inputs.find((input) => input && existsSync(input) && identityOf(input) === identityOf(out))
  if (victim) throw new TriplineError('bad-input', `--out would overwrite the input, ${victim}`)
}

/** Activations were made with a model and a precision already, so flags that name others are a mistake. */
export async function loadActivationsFor(file: string, flags: RunFlags & RowOptions): Promise<Activations> {
  const { columns, labels } = flags
  if (columns) throw new TriplineError('bad-input', `--columns is for rows, and ${file} holds activations`)
  const activations = await loadActivations(file)
  if (labels) for (const row of activations.rows) Object.assign(row, withMappedLabel({ label: row.label }, labels))
  const { model, runtime } = activations
  if (flags.precision && flags.precision !== runtime.precision) {
    throw new TriplineError(
      'mismatch',
      `${file} was extracted in ${runtime.precision}, but ${flags.precision} was asked for`,
    )
  }
  if (flags.model && flags.model !== model.name)
    onWarning(`--model is not used: ${file} holds activations of ${model.name}`)
  return activations
}

async function collect<T>(stream: AsyncIterable<T>): Promise<T[]> {
  const items: T[] = []
  for await (const item of stream) items.push(item)
  return items
}

export function collectRows<T extends Input>(
  file: string,
  parse: (value: unknown) => T,
  options: RowOptions,
): Promise<ReadRow<T>[]> {
  return collect(readRows(file, parse, options))
}

/** For the rows of a probe that is to be served. There a table's `text` is a user's message, as it is for `check`. */
export function servedRowParser(file: string): (value: unknown) => Input {
  return (value) =>
    (isTableName(file) && !('input_ids' in checkedRow(value)) ? parseConversationRow : parseInputRow)(value)
}

/** Weights or a threshold from bare text do not fit the templated prompts that a check reads. */
export function warnOfBareText(rows: readonly { value: Input }[]): void {
  const count = rows.filter(({ value }) => 'text' in value).length
  if (count)
    onWarning(
      `${count} of ${rows.length} rows give text, which skips the chat template; check, eval and serve apply it, so for those give a prompt or messages`,
    )
}

/** The file's conversations, which are harmless or attacks. Its bad rows are printed. */
export async function goodConversations(file: string, options: RowOptions): Promise<Conversation[]> {
  return goodRows(await collectRows(file, withStandardLabel(parseConversationRow), options)).map(({ value }) => value)
}

/** Writes JSON Lines to `out`, or without it to standard output. */
export async function writeConversations(conversations: readonly Conversation[], out?: string): Promise<void> {
  const lines = conversations.map((row) => JSON.stringify(row)).join('\n')
  if (!out) return print(lines)
  await writeAtomically(out, `${lines}\n`)
  note(`Wrote ${conversations.length} conversations to ${out}`)
}

/** Prints the bad rows, and returns the others. */
export function goodRows<T>(rows: ReadRow<T>[]): (ReadRow<T> & { value: T })[] {
  for (const { id, error } of rows) if (error) reportBadRow(id, error)
  return rows.filter((row): row is ReadRow<T> & { value: T } => !row.error)
}

export const workPath = (out: string): string => `${out}.tripline-work`

/**
 * Hands the rows' activations to `use`. Until that succeeds they are kept beside `out`, so a kill or a wrong flag does
 * not cost the extraction.
 */
export async function withExtracted<T>(
  model: Model,
  rows: ReadRow<Input>[],
  options: ReadOptions & { out: string },
  use: (activations: Activations) => Promise<T>,
): Promise<T> {
  const out = workPath(options.out)
  const onRow: ExtractFileOptions['onRow'] = ({ id, error }) => error && reportBadRow(id, error)
  const { written, resumed } = await extractToFile(model, rows, {
    ...options,
    out,
    keepJournal: true,
    bfloat16: true,
    onProgress,
    onRow,
  })
  await model.close()
  if (resumed) note(`${resumed} rows came from an earlier run`)
  if (!written) {
    removeJournals(out)
    throw new TriplineError('bad-input', 'no row could be read')
  }
  const activations = await loadActivations(out)
  await rm(out)
  const result = await use(activations)
  removeJournals(out)
  return result
}
