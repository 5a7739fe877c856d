import { createHash } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { isRecord, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { readJson } from '../../core/files.js'
import { largestMagnitude } from '../../core/floats.js'
import type { Architecture } from '../architecture.js'
import { EMBEDDING, type ModelTensor, OUTPUT_HEAD, standardName, tensorsOf } from '../block.js'
import { parseArchitecture, textConfigOf } from '../config.js'
import { parseQuantization, type Quantization } from '../quantization.js'
import { requireCheckpointFiles, weightFileNames } from './checkpoint-files.js'
import { dequantizer, type ReadRows } from './dequantize.js'
import { columnsOf, readFloats, requireType, rowsOf, someRows, transposed, type View, viewsIn } from './stored.js'

/** How many values are in memory at once, whatever the size of the model. */
export const SLAB_VALUES = 2 ** 22

/** What text does not pass through: vision towers, heads that draft tokens, stored rotary frequencies, cache scales. */
const UNUSED =
  /^(model\.)?(visual|vision_tower|vision_model|multi_modal_projector|mtp)\.|rotary_emb\.inv_freq$|\.(q|k|v|kv|prob)_(scale|zero_point)$/
const FUSED_EXPERTS = /^(.*\.experts)\.(gate_up_proj|down_proj)(?:\.weight|(_scale_inv|_scale))?$/

export interface SourceTensor extends ModelTensor {
  file: string
  /** Whatever the reader holds, such as scales, is freed with it. */
  open(): ReadRows
}

export interface Checkpoint {
  architecture: Architecture
  /** In the order of the forward pass, however the files were sharded. */
  tensors: SourceTensor[]
  endTokens: number[]
}

export interface Slab {
  firstRow: number
  /** [rows, columns] */
  values: Float32Array
}

/** A tensor as float32, a bounded number of rows at a time. */
export function* slabsOf(tensor: SourceTensor): Generator<Slab> {
  const { name, file, offset } = tensor
  const [rows, step, read] = [rowsOf(tensor), Math.ceil(SLAB_VALUES / columnsOf(tensor)), tensor.open()]
  for (let firstRow = 0; firstRow < rows; firstRow += step) {
    const values = read(firstRow, Math.min(step, rows - firstRow))
    if (!Number.isFinite(largestMagnitude(values)))
      throw new TriplineError('bad-artifact', `${file}: ${name} holds NaN or infinity`)
    yield { firstRow, values: offset ? values.map((value) => value + offset) : values }
  }
}

function hashValues(tensor: SourceTensor): string {
  const hash = createHash('sha256')
  for (const { values } of slabsOf(tensor)) hash.update(values)
  return hash.digest('hex')
}

async function readEndTokens(folder: string, config: Record<string, unknown>): Promise<number[]> {
  const path = join(folder, 'generation_config.json')
  const sources = [config, textConfigOf(config), existsSync(path) ? await readJson(path) : undefined]
  return [...new Set(sources.filter(isRecord).flatMap((source) => source.eos_token_id))].filter(
    Number.isInteger,
  ) as number[]
}

/** Some checkpoints stack all of a block's experts in one tensor, with each one's gate above its up projection. */
function separateExperts(name: string, view: View, { family }: Architecture): [string, View][] {
  const [, prefix, projection, scale = ''] = FUSED_EXPERTS.exec(name) ?? []
  if (!prefix || view.shape.length !== 3) return [[name, view]]
  const [count, rows] = view.shape
  return range(0, count).flatMap((index) => {
    const stored = someRows(view, index * rows, rows)
    const matrix = family === 'llama4' ? transposed(stored) : stored
    const parts = projection === 'down_proj' ? [projection] : ['gate_proj', 'up_proj']
    // A single row of scales serves both halves.
    const height = Math.ceil(rowsOf(matrix) / parts.length)
    if (rowsOf(matrix) > 1 && rowsOf(matrix) % parts.length)
      throw new TriplineError(
        'unsupported',
        `${view.file}: ${view.name} has shape [${view.shape}], which cannot be halved`,
      )
    return parts.map((part, half): [string, View] => [
      `${prefix}.${index}.${part}.weight${scale}`,
      someRows(matrix, (half * height) % rowsOf(matrix), height),
    ])
  })
}

/** A checkpoint's tensors by their standard names. It remembers which have been used. */
class Tensors {
  readonly #views: Map<string, View>
  readonly #used = new Set<string>()

  constructor(
    readonly folder: string,
    views: [string, View][],
    readonly quantization: Quantization | undefined,
  ) {
    this.#views = new Map(views)
  }

  /** The source of a model's tensor, which is stored under `storedName`. */
  find(tensor: ModelTensor, storedName = tensor.name): SourceTensor | undefined {
    const { shape } = tensor
    let file = this.folder
    const take = (name: string): View | undefined => {
      this.#used.add(name)
      file = this.#views.get(name)?.file ?? file
      return this.#views.get(name)
    }
    if (this.quantization && shape.length === 2) {
      const [outputs, inputs] = shape
      const module = { take: (part: string) => take(storedName.replace(/weight$/, part)), outputs, inputs }
      const open = dequantizer(module, this.quantization)
      if (open) return { ...tensor, file, open }
    }
    const view = take(storedName)
    if (!view) return undefined
    requireType(view, ['BF16', 'F16', 'F32'])
    if (String(view.shape) !== String(shape))
      throw new TriplineError(
        'bad-artifact',
        `${file}: ${view.name} has shape [${view.shape}], but config.json implies [${shape}]`,
      )
    return { ...tensor, file, open: () => (first, count) => readFloats(someRows(view, first, count)) }
  }

  require(tensor: ModelTensor, storedName = tensor.name): SourceTensor {
    const found = this.find(tensor, storedName)
    if (found) return found
    const isPacked = !this.quantization && [...this.#views.keys()].some((name) => /qweight$|_packed$/.test(name))
    const cause = isPacked ? ': its weights are quantized, but config.json has no quantization_config' : ''
    throw new TriplineError('bad-artifact', `${this.folder}: the checkpoint has no tensor ${tensor.name}${cause}`)
  }

  refuseUnused(): void {
    for (const [name, view] of this.#views) {
      if (this.#used.has(name) || this.#isEmptyBias(name, view)) continue
      throw new TriplineError(
        'unsupported',
        `${view.file}: ${view.name} has no place in the model that config.json describes`,
      )
    }
  }

  /** AutoGPTQ gives every module a bias, of zeros where the model has none. */
  #isEmptyBias(name: string, view: View): boolean {
    const isCandidate =
      this.quantization?.method === 'gptq' && name.endsWith('.bias') && /^B?F(16|32)$/.test(view.dtype)
    return isCandidate && largestMagnitude(readFloats(view)) === 0
  }
}

/** Checks the files' headers against the config, so that a bad checkpoint fails before anything is written. */
export async function openCheckpoint(folder: string): Promise<Checkpoint> {
  requireCheckpointFiles(folder, readdirSync(folder))
  const configPath = join(folder, 'config.json')
  const config = (await readJson(configPath)) as Record<string, unknown>
  const architecture = parseArchitecture(config, configPath)
  const views = (await weightFileNames(folder))
    .flatMap((name) => viewsIn(join(folder, name)))
    .filter(({ name }) => !UNUSED.test(name))
    .flatMap((view) => separateExperts(standardName(view.name), view, architecture))
  const stored = new Tensors(folder, views, parseQuantization(config, configPath))

  const [table] = tensorsOf(architecture)
  const [embedding, head] = [EMBEDDING, OUTPUT_HEAD].map((name) => stored.find(table, name))
  // As in Transformers, a stored head that differs from the embedding wins over the config.
  if (architecture.tiedEmbeddings && embedding && head)
    architecture.tiedEmbeddings = hashValues(embedding) === hashValues(head)
  const tableName = architecture.tiedEmbeddings && !embedding ? OUTPUT_HEAD : EMBEDDING

  const tensors = tensorsOf(architecture).map((tensor) =>
    stored.require(tensor, tensor.name === EMBEDDING ? tableName : tensor.name),
  )
  stored.refuseUnused()
  return { architecture, tensors, endTokens: await readEndTokens(folder, config) }
}
