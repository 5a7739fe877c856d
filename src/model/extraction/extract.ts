import { channelOf, type Input, type RowId } from '../../core/conversation.js'
import { locate } from '../../core/errors.js'
import { fingerprintOf } from '../../core/fingerprint.js'
import { parseInput } from '../../core/input-schema.js'
import type { OnProgress } from '../../core/progress.js'
import type { ActivationRow, ActivationShape, Activations, States } from '../activations.js'
import type { Intervention } from '../interventions/intervention.js'
import type { Model } from '../model.js'
import type { ReadOptions } from '../readouts.js'
import { inPrefixOrder, readEach } from './read-each.js'

/** By default, what the linear probe trains on. A probe can be passed here, to read what it reads. */
export interface ExtractOptions extends ReadOptions {
  /** Applied to every row. */
  interventions?: readonly Intervention[]
  /** The name of one of the model's LoRA adapters. */
  adapter?: string
  signal?: AbortSignal
  onProgress?: OnProgress
}

/** What each row is read with. */
export function readOptionsFor(
  { model, width, ...plan }: ActivationShape,
  { interventions, adapter, signal }: ExtractOptions,
): ExtractOptions {
  return { ...plan, interventions, adapter, signal }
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

/** Every row's activations, in memory and in the rows' order. Throws on a row that cannot be read, naming it. */
export async function extract(
  model: Model,
  rows: readonly Input[],
  options: ExtractOptions = {},
): Promise<Activations> {
  const shape = model.shapeOf(options)
  const placeOf = (index: number): string => `row ${rows[index]?.id ?? index + 1}`
  const described = rows.map((row, index) => {
    try {
      return describeRow(row, index + 1)
    } catch (error) {
      throw locate(error, placeOf(index))
    }
  })
  const extracted: ActivationRow[] = []
  await readEach(
    [model],
    inPrefixOrder([...rows.keys()], (index) => rows[index]),
    {
      options: readOptionsFor(shape, options),
      inputOf: (index) => rows[index],
      async onItem(index, states) {
        const { values, tokens } = await (states as Promise<States>).catch((error) => {
          options.signal?.throwIfAborted()
          throw locate(error, placeOf(index))
        })
        extracted[index] = { ...described[index], values, tokens }
      },
      onProgress: options.onProgress,
    },
  )
  return { ...shape, runtime: model.runtime, rows: extracted }
}
