import { channelOf, type Input, type RowId } from '../../core/conversation.js'
import { locate } from '../../core/errors.js'
import { fingerprintOf } from '../../core/fingerprint.js'
import { parseInput } from '../../core/input-schema.js'
import type { OnProgress } from '../../core/progress.js'
import type { ActivationRow, ActivationShape, Activations, States } from '../activations.js'
import type { Model, Reading } from '../model.js'
import type { ReadOptions } from '../readouts.js'
import { readAhead } from './read-ahead.js'

/** By default, what the linear probe trains on. A probe can be passed here, to read what it reads. */
export interface ExtractOptions extends ReadOptions {
  onProgress?: OnProgress
}

export function shapeFor(model: Model, options: ReadOptions): ActivationShape {
  return model.shapeOf(options)
}

/** What an activation file keeps about a row. None of its text is kept. */
export function describeRow(row: Input, fallbackId: RowId): Omit<ActivationRow, keyof States> {
  const input = parseInput(row)
  const { id = fallbackId, label, group, source } = input
  return {
    id,
    label,
    group,
    source,
    channel: 'messages' in input ? channelOf(input) : undefined,
    fingerprint: fingerprintOf(input),
  }
}

/** Rows that open alike come together, so that each is run only from where it parts from the one before. */
export function inPrefixOrder<T>(items: readonly T[], inputOf: (item: T) => unknown = (item) => item): T[] {
  const keyed = items.map((item) => {
    const { principal, tools, messages, text, input_ids } = Object(inputOf(item))
    // Without its closing brackets, a turn comes before the turns that continue it, and so is not run twice.
    return { item, key: JSON.stringify([principal, tools, messages ?? input_ids ?? [text]]).slice(0, -2) }
  })
  return keyed.sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key))).map(({ item }) => item)
}

/** Every row's activations, in memory and in the rows' order. Throws on a row that cannot be read, naming it. */
export async function extract(
  model: Model,
  rows: readonly Input[],
  options: ExtractOptions = {},
): Promise<Activations> {
  const shape = shapeFor(model, options)
  const atRow = async <T>(index: number, step: () => T | Promise<T>): Promise<T> => {
    try {
      return await step()
    } catch (error) {
      throw locate(error, `row ${rows[index]?.id ?? index + 1}`)
    }
  }
  const described: Omit<ActivationRow, keyof States>[] = []
  for (const [index, row] of rows.entries()) described.push(await atRow(index, () => describeRow(row, index + 1)))
  const extracted: ActivationRow[] = []
  const order = inPrefixOrder([...rows.keys()], (at) => rows[at])
  for (const [[done, index], reading] of readAhead(model, order.entries(), ([, at]) => rows[at], shape)) {
    const { values, tokens } = await atRow(index, () => reading as Promise<Reading>)
    extracted[index] = { ...described[index], values, tokens }
    options.onProgress?.({ task: 'extract', done: done + 1, total: rows.length, unit: 'rows' })
  }
  return { ...shape, runtime: model.runtime, rows: extracted }
}
