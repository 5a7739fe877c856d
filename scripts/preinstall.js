// On Linux x64, onnxruntime-node's install script downloads the CUDA provider, and fails the whole install where it
// cannot. It skips the download if the files exist, so on a machine with no NVIDIA driver we create them empty.
import { existsSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const hasDriver = ['/proc/driver/nvidia/version', '/dev/nvidiactl', '/dev/dxg'].some((path) => existsSync(path))
const userHasChosen = Object.keys(process.env).some((name) => /^(npm_config_)?onnxruntime_node_install/i.test(name))

function runtimeFolder() {
  try {
    return dirname(createRequire(import.meta.url).resolve('onnxruntime-node/package.json'))
  } catch {
    return undefined // some package managers unpack it later, and then its own script decides
  }
}

const folder = process.platform === 'linux' && process.arch === 'x64' && !hasDriver && !userHasChosen && runtimeFolder()
for (const provider of folder ? ['cuda', 'shared', 'tensorrt'] : []) {
  const library = join(folder, 'bin', 'napi-v6', 'linux', 'x64', `libonnxruntime_providers_${provider}.so`)
  if (!existsSync(library)) writeFileSync(library, '')
}
