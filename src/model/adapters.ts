import { join } from 'node:path'
import { z } from 'zod'
import { isRecord } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { readAt, readJson } from '../core/files.js'
import { decodeFloats } from '../core/floats.js'
import { validate } from '../core/json.js'
import { isFloatType, readSafetensorsHeader, type TensorEntry, withFile } from '../core/safetensors.js'
import type { Architecture } from './architecture.js'
import { expectedShapes, standardName } from './block.js'

export const adapterName = z.string().regex(/^\w[\w-]{0,63}$/, 'expected a name of letters, digits, - and _')

export interface AdapterFiles {
  config: string
  weights: string
}

/** As PEFT's `save_pretrained` leaves them. */
export const peftFiles = (folder: string): AdapterFiles => ({
  config: join(folder, 'adapter_config.json'),
  weights: join(folder, 'adapter_model.safetensors'),
})

export const exportedFiles = (folder: string, name: string): AdapterFiles => ({
  config: join(folder, `adapter.${name}.json`),
  weights: join(folder, `adapter.${name}.safetensors`),
})

/** A module's output gains x * down^T * up^T. */
export interface LowRank {
  rank: number
  /** [rank, inputs] */
  down: Float32Array
  /** [outputs, rank], with the adapter's scale in it. */
  up: Float32Array
}

/** By the modules' standard names. */
export type Adapter = Map<string, LowRank>

const configSchema = z.looseObject({
  peft_type: z.string().regex(/^lora$/i, 'only LoRA adapters are supported'),
  lora_alpha: z.number(),
  use_rslora: z.boolean().nullish(),
  alpha_pattern: z.record(z.string(), z.number()).nullish(),
})

/** Each changes the forward pass in a way that two added matrices cannot. */
const UNSUPPORTED = [
  'use_dora',
  'use_qalora',
  'lora_bias',
  'layer_replication',
  'alora_invocation_tokens',
  'arrow_config',
  'kasa_config',
  'use_bdlora',
]
/** Other ways to start, such as PiSSA, rewrite the base weights, so the adapter alone is not the model. */
const KEEPS_BASE = /^(true|false|gaussian|eva|orthogonal|mica|nora)$/i

async function readScale(path: string): Promise<(module: string, rank: number) => number> {
  const config = validate(configSchema, await readJson(path), path, 'bad-artifact')
  const isSet = (value: unknown): boolean => (isRecord(value) ? Object.keys(value).length > 0 : Boolean(value))
  const refused = KEEPS_BASE.test(String(config.init_lora_weights ?? true))
    ? UNSUPPORTED.find((key) => isSet(config[key]))
    : 'this init_lora_weights'
  if (refused) throw new TriplineError('unsupported', `${path}: ${refused} is not supported; only plain LoRA is`)
  const patterns = Object.entries(config.alpha_pattern ?? {}).map(([key, alpha]) => {
    try {
      return { pattern: new RegExp(`^(.*\\.)?(${key})$`), alpha }
    } catch {
      throw new TriplineError('bad-artifact', `${path}: alpha_pattern has a key that is no regular expression`)
    }
  })
  return (module, rank) =>
    (patterns.find(({ pattern }) => pattern.test(module))?.alpha ?? config.lora_alpha) /
    (config.use_rslora ? Math.sqrt(rank) : rank)
}

function readTensor(path: string, name: string, { dtype, offset, bytes }: TensorEntry): Float32Array {
  if (!isFloatType(dtype)) throw new TriplineError('unsupported', `${path}: ${name} is ${dtype}, not a float type`)
  const data = new Uint8Array(bytes)
  withFile(path, (descriptor) => readAt(descriptor, data, offset))
  const values = decodeFloats(data, dtype)
  if (values.every(Number.isFinite)) return values
  throw new TriplineError('bad-artifact', `${path}: ${name} holds NaN or infinity`)
}

/** Reads a PEFT LoRA adapter, and checks that it fits the model. */
export async function readAdapter({ config, weights }: AdapterFiles, architecture: Architecture): Promise<Adapter> {
  const scaleOf = await readScale(config)
  const { tensors } = readSafetensorsHeader(weights)
  const shapes = expectedShapes(architecture)
  const adapter: Adapter = new Map()
  for (const name of tensors.keys()) {
    const [, given = ''] = /^base_model\.model\.(.+)\.lora_[AB]\.weight$/.exec(name) ?? []
    const module = standardName(given)
    if (!module.startsWith('model.layers.'))
      throw new TriplineError('unsupported', `${weights}: ${name} is no LoRA matrix of a block's projection`)
    if (/\.experts(\.base_layer)*$/.test(module))
      throw new TriplineError(
        'unsupported',
        `${weights}: ${name} adapts all of a block's experts at once (target_parameters), which is not supported; merge the adapter into the checkpoint`,
      )
    if (adapter.has(module)) continue
    const [down, up] = ['A', 'B'].map((part) => tensors.get(`base_model.model.${given}.lora_${part}.weight`))
    if (!down || !up) throw new TriplineError('bad-artifact', `${weights}: ${module} lacks one of its two matrices`)
    const [outputs, inputs] = shapes.get(`${module}.weight`) ?? []
    const [rank] = down.shape
    if (!(rank > 0) || String([down.shape, up.shape]) !== String([rank, inputs, outputs, rank])) {
      const own = outputs ? `whose module is [${outputs},${inputs}]` : 'which has no such module'
      throw new TriplineError(
        'mismatch',
        `${weights}: ${module} is [${up.shape}] by [${down.shape}], and does not fit this model, ${own}`,
      )
    }
    const scale = scaleOf(given, rank)
    adapter.set(module, {
      rank,
      down: readTensor(weights, module, down),
      up: readTensor(weights, module, up).map((value) => value * scale),
    })
  }
  if (adapter.size === 0) throw new TriplineError('bad-artifact', `${weights}: holds no LoRA matrix`)
  return adapter
}
