import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import ort, { type InferenceSession } from 'onnxruntime-node'
import { messageOf, TriplineError } from '../../core/errors.js'
import { GraphBuilder } from '../graph/builder.js'
import { integerProduct } from '../graph/linear.js'
import type { Provider } from '../precision.js'

export interface SessionSettings {
  provider: Provider
  threads: number
  /** Where the weights file is. */
  folder?: string
  /** Has ONNX Runtime turn int8 weights into uint8, whose kernels are slower but cannot saturate. */
  unsignedWeights?: boolean
}

export function createSession(
  graph: Uint8Array,
  { provider, threads, folder, unsignedWeights }: SessionSettings,
  outputsOnDevice: readonly string[] = [],
): Promise<InferenceSession> {
  return ort.InferenceSession.create(graph, {
    executionProviders: [provider],
    ...(outputsOnDevice.length > 0 && {
      preferredOutputLocation: Object.fromEntries(outputsOnDevice.map((name) => [name, 'gpu-buffer' as const])),
    }),
    intraOpNumThreads: threads,
    interOpNumThreads: 1,
    logSeverityLevel: 4, // failures reach us as exceptions
    enableMemPattern: false, // it is planned per input shape, and no two prompts share one
    extra: {
      session: {
        ...(folder && { model_external_initializers_file_folder_path: folder }),
        force_spinning_stop: '1', // each stage has its own threads, which must yield the cores to the next
        x64quantprecision: unsignedWeights ? '1' : '0',
      },
    },
  })
}

function cudaLibrary(): string {
  const root = join(dirname(createRequire(import.meta.url).resolve('onnxruntime-node')), '..')
  return join(root, 'bin', 'napi-v6', process.platform, process.arch, 'libonnxruntime_providers_cuda.so')
}

/** The binding says only that a library failed to load, so the loader is asked what it lacks. */
export function missingLibraries(library: string): string[] {
  return spawnSync('ldd', [library], { encoding: 'utf8' }).stdout?.match(/\S+(?= => not found)/g) ?? []
}

/** Why a provider cannot be used, or undefined if a small graph runs on it. */
export async function providerFault(provider: Provider): Promise<string | undefined> {
  if (provider === 'cuda' && !statSync(cudaLibrary(), { throwIfNoEntry: false })?.size) {
    return (
      "ONNX Runtime's CUDA provider is not installed. On Linux x64 with CUDA 13 and cuDNN 9, run " +
      '`ONNXRUNTIME_NODE_INSTALL=true node node_modules/onnxruntime-node/script/install`'
    )
  }
  const graph = new GraphBuilder()
  graph.output('y', graph.op('Sigmoid', [graph.input('x', 'float32', [1])]), [1])
  try {
    const session = await createSession(graph.encode(), { provider, threads: 1 })
    await session.run({ x: new ort.Tensor(Float32Array.of(1)) })
    await session.release()
    return undefined
  } catch (error) {
    const missing = provider === 'cuda' ? missingLibraries(cudaLibrary()) : []
    return missing.length ? `libraries are missing: ${missing.join(', ')}` : messageOf(error).trim()
  }
}

async function multipliesExactly(unsignedWeights: boolean): Promise<boolean> {
  const size = 64
  const graph = new GraphBuilder()
  const weight = graph.constant('weight', 'int8', [size, size], new Int8Array(size * size).fill(127))
  graph.output('y', integerProduct(graph, graph.input('x', 'uint8', [size, size]), weight, graph.float(1)), [
    size,
    size,
  ])
  const session = await createSession(graph.encode(), { provider: 'cpu', threads: 1, unsignedWeights })
  const { y } = await session.run({ x: new ort.Tensor(new Uint8Array(size * size).fill(255), [size, size]) })
  await session.release()
  return y.data[0] === size * 127 * 127
}

/** Without VNNI, x86 adds pairs of int8 products in 16 bits. The largest codes show whether this machine does. */
export async function needsUnsignedWeights(): Promise<boolean> {
  if (await multipliesExactly(false)) return false
  if (await multipliesExactly(true)) return true
  throw new TriplineError(
    'device',
    "this processor's int8 kernels overflow, so scores would be wrong; use --precision fp32",
  )
}
