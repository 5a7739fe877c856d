import { isRecord } from '../../core/collections.js'
import { channelOf, type Input, type RowId, type RowInfo } from '../../core/conversation.js'
import { locate } from '../../core/errors.js'
import { fingerprintOf } from '../../core/fingerprint.js'
import { checkedRow, parseInput, secretList } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import { isStandardLabel } from '../../core/labels.js'
import type { OnProgress } from '../../core/progress.js'
import { extraOf } from '../../core/row-fields.js'
import type { ActivationRow, ActivationShape, Activations, States } from '../activations.js'
import type { Intervention } from '../interventions/intervention.js'
import type { Model } from '../model.js'
import { type ReadOptions, refuseUnknownReadOptions } from '../readouts.js'
import { RUN_OPTIONS } from '../requests.js'
import { inPrefixOrder, readEach } from './read-each.js'

/** The linear probe's reading, less its question about credentials, which says nothing of any other concept. */
export const CONCEPT_READING = { layers: 'middle', readouts: ['mean', 'max'] } as const

/**
 * By default, what the linear probe trains on: `mean`, `max` and `question` at four middle layers, and no `question` for
 * rows with labels of your own. A probe can be passed here, to read what it reads.
 */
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

function withoutSecrets(value: unknown, secrets: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, secrets))
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutSecrets(item, secrets)]))
  const text = String(value)
  const redacted = secrets.reduce((rest, secret) => (secret ? rest.replaceAll(secret, '[REDACTED]') : rest), text)
  return redacted === text ? value : redacted
}

/** What an activation file keeps about a row: none of its prompt, and its other columns without its listed secrets. */
export function describeRow(row: Input, fallbackId: RowId): Omit<ActivationRow, keyof States> {
  const input = parseInput(row)
  const { id = fallbackId, label, group, source } = input
  const { extra } = extraOf(row)
  const listed = extra && validate(secretList.optional(), checkedRow(row).secrets, 'secrets')
  const secrets = listed?.toSorted((a, b) => b.length - a.length)
  return {
    id,
    label,
    group,
    source,
    channel: 'messages' in input ? channelOf(input) : undefined,
    fingerprint: fingerprintOf(input),
    ...(extra && { extra: secrets ? (withoutSecrets(extra, secrets) as typeof extra) : extra }),
  }
}

export const hasOwnLabels = (rows: readonly RowInfo[]): boolean =>
  rows.some(({ label }) => label !== undefined && !isStandardLabel(label))

/** Every row's activations, in memory and in the rows' order. Throws on a row that cannot be read, naming it. */
export async function extract(
  model: Model,
  rows: readonly Input[],
  options: ExtractOptions = {},
): Promise<Activations> {
  refuseUnknownReadOptions(options, [...RUN_OPTIONS, 'onProgress'], 'extract')
  const placeOf = (index: number): string => `row ${rows[index]?.id ?? index + 1}`
  const described = rows.map((row, index) => {
    try {
      return describeRow(row, index + 1)
    } catch (error) {
      throw locate(error, placeOf(index))
    }
  })
  const usual = model.shapeOf(options)
  const isDefault = !options.readouts && usual.readouts.length > 0
  const shape =
    isDefault && hasOwnLabels(described) ? model.shapeOf({ ...options, readouts: CONCEPT_READING.readouts }) : usual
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
