import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { resolve } from 'node:path'
import { z } from 'zod'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { adapterName, exportedFiles, peftFiles } from './adapters.js'
import { isExport, readManifest } from './export/manifest.js'
import { Lockstep } from './generation/lockstep.js'
import { Model } from './model.js'
import { DEVICES, type Device, PRECISIONS, type Precision, type Provider } from './precision.js'
import { PromptEncoder } from './prompt/encoder.js'
import { readTokenizerFiles } from './prompt/tokenizer-files.js'
import { DEFAULT_MODEL } from './recipes.js'
import { WorkerClient } from './runtime/client.js'
import { SHORTEST_STEP_SECONDS } from './runtime/watchdog.js'
import { cachedExport, type SourceOptions } from './source.js'

/** How a local model runs. A config file can hold these too. */
export interface RunSettings {
  /** A branch, tag or commit. By default the commit in the model's recipe, or else `main`. */
  revision?: string
  /** `auto`, the default, takes CUDA if it works and the CPU otherwise. A device that is named must work. */
  device?: Device
  /** By default int8 on the CPU and fp16 on a GPU. An export folder has its own. */
  precision?: Precision
  threads?: number
  /** Memory for prompts seen before. 1024 by default; 0 turns the cache off. */
  prefixCacheMegabytes?: number
  /**
   * Whether principals share a cached system prompt that is equal as a whole. True by default. Turn it off where
   * clients write their own system prompts: a hit would confirm a guess at someone else's.
   */
  sharePrefixes?: boolean
  /** The most tokens in one forward pass. 256 by default, 1,024 with experts, and 8,192 on CUDA. */
  chunkTokens?: number
  /**
   * How many tokens of a reply one run decodes: 8 on CUDA, where each run sends the cache over, and 1 elsewhere. Above 1,
   * a model that is also read at an earlier block holds the weights up to that block twice.
   */
  decodeTokens?: number
  /**
   * How long one step, such as a forward pass or loading weights, may take before the model's process is restarted.
   * By default 300 seconds for each billion parameters, and at least 300.
   */
  stepSeconds?: number
  /** Folders of PEFT LoRA adapters, by the name that a call asks for. An export's own are loaded too. */
  adapters?: Record<string, string>
}

export interface LoadOptions extends RunSettings, SourceOptions {
  /** @internal Loads it instead, so that threads can share a model. */
  load?(name: string, options: LoadOptions): Promise<Model>
}

export const runSettings = {
  revision: z.string().optional(),
  device: z.enum(DEVICES).optional(),
  precision: z.enum(PRECISIONS).optional(),
  threads: z.int().min(1).max(1024).optional(),
  prefixCacheMegabytes: z.number().nonnegative().optional(),
  sharePrefixes: z.boolean().optional(),
  chunkTokens: z.int().positive().optional(),
  decodeTokens: z.int().min(1).max(64).optional(),
  stepSeconds: z.int().positive().optional(),
  adapters: z.record(adapterName, z.string().min(1)).optional(),
}

export const runSettingsOf = (options: RunSettings): RunSettings =>
  validate(z.object(runSettings), options, 'model options')

// On CUDA the cache crosses the bus once a pass.
const CHUNK_TOKENS: Record<Provider, number> = { cpu: 256, cuda: 8192, webgpu: 256 }
/** A pass reads nearly every expert's weights, however few of its tokens each one gets. */
const CHUNK_TOKENS_WITH_EXPERTS = 1024

/** Many times what two busy cores take for a pass in fp32. A block has about 12 x hidden² parameters. */
function usualStepSeconds(layers: number, hidden: number, chunkTokens: number): number {
  const billions = (12 * layers * hidden ** 2) / 1e9
  return Math.ceil(SHORTEST_STEP_SECONDS * Math.max(1, billions * Math.max(1, chunkTokens / 1024)))
}

async function chooseProvider(
  worker: WorkerClient,
  device: Device,
  precision: Precision | undefined,
): Promise<Provider> {
  if (device === 'cpu') return device
  if (device === 'auto') return precision === 'int8' || (await worker.call('providerFault', ['cuda'])) ? 'cpu' : 'cuda'
  if (precision === 'int8') throw new TriplineError('device', `int8 runs on the CPU only; on ${device}, use fp16`)
  const fault = await worker.call('providerFault', [device])
  if (fault) throw new TriplineError('device', `${device} is not usable: ${fault}`)
  return device
}

/** Loads a hub model, a checkpoint folder or an export. The first two are exported into the user's cache once. */
export async function loadModel(name: string = DEFAULT_MODEL, options: LoadOptions = {}): Promise<Model> {
  if (options.load) return options.load(name, { ...options, load: undefined })
  runSettingsOf(options)
  const {
    device = 'auto',
    threads = availableParallelism(),
    prefixCacheMegabytes = 1024,
    sharePrefixes = true,
  } = options
  const given = isExport(name) ? await readManifest(name) : undefined
  if (given && options.precision && options.precision !== given.precision) {
    throw new TriplineError(
      'mismatch',
      `${name} was exported in ${given.precision}, but ${options.precision} was asked for`,
    )
  }

  const worker = new WorkerClient()
  try {
    const asked = given?.precision ?? options.precision
    const provider = await chooseProvider(worker, device, asked)
    const precision = asked ?? (provider === 'cpu' ? 'int8' : 'fp16')
    const folder = resolve(given ? name : await cachedExport(name, precision, options))
    const manifest = given ?? (await readManifest(folder))
    const chunkTokens =
      options.chunkTokens ??
      Math.max(CHUNK_TOKENS[provider], manifest.architecture.features?.experts ? CHUNK_TOKENS_WITH_EXPERTS : 0)
    const files = await readTokenizerFiles(folder)
    const { model, revision, checkpoint, architecture, endTokens } = manifest
    const { layers, hidden, heads, headSize, intermediate, vocabulary, features } = architecture
    const identity = { name: model, revision, checkpoint, ...files?.hashes, layers, hidden }
    const prefixCacheBytes = prefixCacheMegabytes * 2 ** 20
    const adapters = Object.fromEntries([
      ...(manifest.adapters ?? []).map((adapter) => [adapter, exportedFiles(folder, adapter)] as const),
      ...Object.entries(options.adapters ?? {}).map(
        ([adapter, place]) => [adapter, peftFiles(resolve(place))] as const,
      ),
    ])
    const settings = {
      adapters,
      folder,
      manifest,
      identity,
      files,
      provider,
      threads,
      chunkTokens,
      decodeTokens: options.decodeTokens ?? (provider === 'cuda' ? 8 : 1),
      prefixCacheBytes,
      sharePrefixes,
    }
    await worker.open(settings, options.stepSeconds ?? usualStepSeconds(layers, hidden, chunkTokens))

    const { version } = createRequire(import.meta.url)('onnxruntime-node/package.json')
    return new Model({
      identity,
      runtime: { precision, provider, version },
      sizes: { layers, hidden, heads, headSize, intermediate, vocabulary, ...(features && { features }) },
      encoder: new PromptEncoder(model, architecture, files),
      endTokens,
      worker,
      lockstep: new Lockstep(worker),
      adapters: Object.keys(adapters),
    })
  } catch (error) {
    await worker.close()
    throw error
  }
}
