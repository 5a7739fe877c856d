import { channelOf, type Input, type RowId } from '../../core/conversation.js'
import { locate } from '../../core/errors.js'
import { fingerprintOf } from '../../core/fingerprint.js'
import { parseInput } from '../../core/input-schema.js'
import type { OnProgress } from '../../core/progress.js'
import type { ActivationRow, ActivationShape, Activations, States } from '../activations.js'
import type { Model } from '../model.js'
import { type ReadOptions, resolveReading } from '../readouts.js'

/** By default, what the linear probe trains on. A probe can be passed here, to read what it reads. */
export interface ExtractOptions extends ReadOptions {
  onProgress?: OnProgress
}

export function shapeFor({ identity }: Model, options: ReadOptions): ActivationShape {
  return { model: identity, ...resolveReading(options, identity.layers) }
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

/** Every row's activations, in memory. Throws on the first row that cannot be read, naming it. */
export async function extract(
  model: Model,
  rows: readonly Input[],
  options: ExtractOptions = {},
): Promise<Activations> {
  const shape = shapeFor(model, options)
  const extracted: ActivationRow[] = []
  for (const [index, row] of rows.entries()) {
    try {
      const { values, tokens } = await model.read(row, shape)
      extracted.push({ ...describeRow(row, index + 1), values, tokens })
    } catch (error) {
      throw locate(error, `row ${row?.id ?? index + 1}`)
    }
    options.onProgress?.({ task: 'extract', done: index + 1, total: rows.length, unit: 'rows' })
  }
  return { ...shape, runtime: model.runtime, rows: extracted }
}
