import { accessSync, constants, existsSync, statfsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { availableParallelism, cpus, totalmem } from 'node:os'
import { dirname } from 'node:path'
import { messageOf } from '../core/errors.js'
import { triplineCachePath } from '../core/files.js'
import { hubHome } from './hub/client.js'
import type { Provider } from './precision.js'
import { WorkerClient } from './runtime/client.js'

export interface Finding {
  name: string
  isUsable: boolean
  detail: string
  /** How to get what is missing. */
  advice?: string
}

const DRIVER_FILES = ['/proc/driver/nvidia/version', '/dev/nvidiactl', '/dev/dxg']
const gigabytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`

/** The first step toward a working CUDA, from ONNX Runtime's reason for refusing it. */
export function cudaAdvice(
  fault: string,
  hasDriver: boolean,
  system = `${process.platform} ${process.arch}`,
): string | undefined {
  if (system !== 'linux x64') return 'ONNX Runtime for Node has CUDA on Linux x64 only'
  if (!hasDriver) return 'No NVIDIA driver is loaded. Install one for CUDA 13; in a container, pass `--gpus all`'
  if (fault.includes('libcuda.so')) return "Put the folder of the driver's libcuda.so.1 in LD_LIBRARY_PATH"
  if (/\blibcu\w+\.so/.test(fault)) return 'Install CUDA 13, and put the folder of its libraries in LD_LIBRARY_PATH'
  return /driver version is insufficient/i.test(fault) ? "Upgrade NVIDIA's driver to one for CUDA 13" : undefined
}

/** Each in a process of its own, since a broken driver can take that process down. */
async function tried(provider: Provider): Promise<{ fault?: string; isSlow?: boolean }> {
  const worker = new WorkerClient()
  try {
    const fault = await worker.call('providerFault', [provider])
    return { fault, isSlow: provider === 'cpu' && !fault && (await worker.call('needsUnsignedWeights', [])) }
  } catch (error) {
    return { fault: messageOf(error) }
  } finally {
    await worker.close()
  }
}

async function deviceFinding(name: Provider): Promise<Finding> {
  const { fault, isSlow } = await tried(name)
  const kernels = isSlow ? 'int8 on the slower kernels, as the fast ones overflow here' : 'int8 on the fast kernels'
  const details = {
    cpu: `${cpus()[0]?.model.trim() ?? 'unknown'}, ${availableParallelism()} threads, ${gigabytes(totalmem())}; ${kernels}`,
    cuda: 'a small graph ran',
    webgpu: 'a small graph ran',
  }
  if (!fault) return { name, isUsable: true, detail: details[name] }
  const advice = {
    cpu: undefined,
    cuda: cudaAdvice(
      fault,
      DRIVER_FILES.some((path) => existsSync(path)),
    ),
    webgpu: "It needs a GPU's Vulkan, Metal or Direct3D 12 driver",
  }
  return {
    name,
    isUsable: false,
    detail: fault.split('\n')[0].replace(/^\/onnxruntime_src.* was false\. /, ''),
    advice: advice[name],
  }
}

function folderFinding(name: string, path: string, variable: string): Finding {
  let nearest = path
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest)
  try {
    // The dot fails on a file that stands in a folder's place.
    accessSync(`${nearest}/.`, constants.W_OK)
    const { bavail, bsize } = statfsSync(nearest)
    return { name, isUsable: true, detail: `${path}, ${gigabytes(bavail * bsize)} free` }
  } catch {
    return { name, isUsable: false, detail: `${path} cannot be written`, advice: `Name another folder in ${variable}` }
  }
}

/** What this machine can run models on. It contacts no host, and writes nothing. */
export async function diagnose(): Promise<Finding[]> {
  const { version } = createRequire(import.meta.url)('onnxruntime-node/package.json')
  const findings: Finding[] = [
    {
      name: 'runtime',
      isUsable: true,
      detail: `Node ${process.versions.node}, ONNX Runtime ${version}, ${process.platform} ${process.arch}`,
    },
  ]
  for (const provider of ['cuda', 'cpu', 'webgpu'] as const) findings.push(await deviceFinding(provider))
  return [
    ...findings,
    folderFinding('exports', triplineCachePath(), 'TRIPLINE_CACHE'),
    folderFinding('downloads', hubHome(), 'HF_HOME'),
  ]
}
