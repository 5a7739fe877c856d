import { range } from '../../core/collections.js'
import type { Input, RowInfo } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import { sha256 } from '../../core/hash.js'
import { checkedRow, parseRowInfo } from '../../core/input-schema.js'
import { refuseUnknownOptions } from '../../core/options.js'
import { readAllRows } from '../../core/records.js'
import { extraOf, parseInputRow, type RowOptions } from '../../core/row-fields.js'
import { openTensorFile, type StoredTensor } from '../../core/tensor-file.js'
import type { ActivationShape, Activations } from '../activations.js'
import type { ModelIdentity } from '../identity.js'
import type { Model } from '../model.js'
import type { Precision } from '../precision.js'
import { READ_OPTIONS, type ReadOptions, resolveReadPlan } from '../readouts.js'
import { activationsIn, readWhole } from './activation-file.js'
import { describeRow } from './extract.js'

/** `layers` and `readouts`, or `tokenLayers`, say where the states were read, so that the monitor can read the same. */
export interface ImportActivationsOptions extends ReadOptions, RowOptions {
  /** The model that they are from. Without it they can be analysed, but no monitor can serve a probe trained on them. */
  model?: Model | ModelIdentity
  /** Each row's id, label and group, in the array's order, or a JSON Lines or CSV file of them. */
  rows?: string | readonly (RowInfo | Input)[]
  /** With `tokenLayers`: how many of the array's tokens belong to each row. */
  tokenCounts?: readonly number[]
  /** Which tensor of a safetensors file, if it has several. */
  tensor?: string
  /** What the model was run in. By default fp16 for a 16-bit array, and else fp32. */
  precision?: Precision
}

const OPTIONS = [...READ_OPTIONS, 'model', 'rows', 'tokenCounts', 'tensor', 'precision', 'columns', 'labels']

function tensorIn(path: string, name: string | undefined): StoredTensor {
  const { tensors } = openTensorFile(path)
  const tensor = tensors.get(name ?? (tensors.size === 1 ? [...tensors.keys()][0] : 'activations'))
  if (!tensor)
    throw new TriplineError('bad-input', `${path}: name one of its tensors: ${[...tensors.keys()].join(', ')}`)
  if (tensor.shape.length >= 2 && tensor.shape.length <= 4 && !tensor.shape.includes(0)) return tensor
  throw new TriplineError(
    'bad-input',
    `${path}: expected [rows, hidden], [rows, layers, hidden] or [rows, readouts, layers, hidden], but it is [${tensor.shape.join(', ')}]`,
  )
}

/** Without a model, what is not said is taken from the array. */
function unboundShape({ shape }: StoredTensor, { site, layers, readouts, tokenLayers }: ReadOptions): ActivationShape {
  const held = range(0, shape.length > 2 ? shape[shape.length - 2] : 1)
  const pooled = tokenLayers ? {} : { layers: layers ?? held, readouts: readouts ?? ['last'] }
  const numbers = String([layers, tokenLayers]).match(/\d+/g)?.map(Number) ?? held
  const blocks = Math.max(...numbers) + 1
  return {
    model: { name: 'an unnamed model', checkpoint: 'unknown', layers: blocks, hidden: shape[shape.length - 1] },
    ...resolveReadPlan({ site, tokenLayers, ...pooled }, { layers: blocks }),
  }
}

function shapeOf(tensor: StoredTensor, options: ImportActivationsOptions): ActivationShape {
  const { model, site, layers, readouts, tokenLayers } = options
  if (!model) return unboundShape(tensor, options)
  if (!(tokenLayers ? !layers && !readouts : layers && readouts))
    throw new TriplineError(
      'bad-input',
      'say where the states were read: name layers and readouts, or else tokenLayers',
    )
  const reading = { site, layers, readouts, tokenLayers }
  if ('shapeOf' in model) return model.shapeOf(reading)
  const plan = resolveReadPlan(reading, model)
  const width = tensor.shape[tensor.shape.length - 1]
  return { model, ...plan, ...(plan.site && width !== model.hidden && { width }) }
}

/** A row with its prompt also gets the prompt's channel and fingerprint. */
function parseListed(value: unknown): RowInfo {
  const row = checkedRow(value)
  return ['messages', 'prompt', 'text', 'input_ids'].some((field) => field in row)
    ? describeRow(parseInputRow(value), 0)
    : { ...parseRowInfo(value), ...extraOf(value as object) }
}

async function rowsOf(count: number, { rows, columns, labels }: ImportActivationsOptions): Promise<RowInfo[]> {
  const headerColumns = ['label', 'id', 'group', 'text', 'prompt', 'messages']
  if (typeof rows === 'string') return readAllRows(rows, parseListed, { columns, labels, headerColumns })
  return (rows ?? range(0, count).map((): RowInfo => ({}))).map((row, index) => {
    try {
      return { ...parseListed(row), id: row.id }
    } catch (error) {
      throw locate(error, `row ${index + 1}`)
    }
  })
}

/**
 * Activations from a .npy or safetensors file of your own: floats of [rows, hidden], [rows, layers, hidden] or
 * [rows, readouts, layers, hidden], or for single tokens [tokens, tokenLayers, hidden].
 */
export async function importActivations(path: string, options: ImportActivationsOptions = {}): Promise<Activations> {
  refuseUnknownOptions(options, OPTIONS, 'importActivations')
  const tensor = tensorIn(path, options.tensor)
  const shape = shapeOf(tensor, options)
  const { tokenCounts, precision = tensor.dtype.endsWith('F16') ? 'fp16' : 'fp32' } = options
  if (shape.tokenLayers.length && !tokenCounts?.every((count) => Number.isInteger(count) && count > 0))
    throw new TriplineError('bad-input', 'tokenCounts: single tokens need a positive count for each row')
  const count = shape.tokenLayers.length ? Number(tokenCounts?.length) : tensor.shape[0]
  const listed = await rowsOf(count, options)
  if (listed.length !== count)
    throw new TriplineError('mismatch', `${path} holds ${count} rows, but ${listed.length} are described`)
  const rows = listed.map((row, index) => ({ ...row, id: row.id ?? index + 1, tokenCount: tokenCounts?.[index] }))
  const runtime = { precision, provider: 'imported', version: 'unknown' }
  const activations = readWhole(activationsIn(path, { ...shape, runtime, rows }, tensor))
  // Copies of one prompt must stay on one side of a split, and without its text only the states show them.
  for (const row of activations.rows) row.fingerprint ??= sha256(row.values, row.tokens).slice(0, 12)
  return activations
}
