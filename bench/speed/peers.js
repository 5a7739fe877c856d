import { execFileSync, spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { createInterface } from 'node:readline'
import { packagePath } from '../../dist/core/files.js'
import { REFERENCE_HOME } from '../../scripts/reference-home.js'

const referencePath = (...parts) => join(REFERENCE_HOME, ...parts)
const python = referencePath('venv', 'bin', 'python')
const env = {
  ...process.env,
  PYTHONPATH: referencePath('native'),
  HF_HUB_DISABLE_PROGRESS_BARS: '1',
  TQDM_DISABLE: '1',
}

function isInstalled(name, path, setup = 'setup:bench') {
  if (!existsSync(path)) console.log(`(${name} is left out; \`npm run ${setup}\` installs it)`)
  return existsSync(path)
}

async function start(script, settings, keep, interpreter = python) {
  const child = spawn(interpreter, [packagePath('bench', 'speed', script)], { env, stdio: ['pipe', 'pipe', 'inherit'] })
  keep({ close: () => child.stdin.end() })
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  async function ask(message) {
    child.stdin.write(`${JSON.stringify(message)}\n`)
    const { value, done } = await replies.next()
    if (done) throw new Error(`${script} stopped`)
    return JSON.parse(value)
  }
  await ask(settings)
  return ask
}

/** In fp32 and then bf16, each with a `name` and `ask`. */
export async function pytorchPeers({ device, threads, keep }, { name: model, revision }) {
  if (device === 'webgpu' || !isInstalled('PyTorch', python)) return []
  const peers = []
  for (const [name, dtype] of Object.entries({ 'PyTorch fp32': 'float32', 'PyTorch bf16': 'bfloat16' }))
    peers.push({ name, ask: await start('pytorch_peer.py', { model, revision, dtype, threads, device }, keep) })
  return peers
}

export async function classifierPeers({ device, threads, keep, path }) {
  if (device !== 'cpu' || !isInstalled('The classifier', referencePath('venv', 'bin', 'onnxruntime_test'))) return []
  const peers = []
  for (const settings of [{ threads }, { threads, file: path('classifier.onnx') }]) {
    const ask = await start('classifier_peer.py', settings, keep)
    peers.push({ name: `DeBERTa, ${(await ask({ texts: [] })).name}`, ask })
  }
  return peers
}

/** With and without its flash attention, since neither is the faster everywhere. */
export async function llamaPeers({ device, threads, keep }, { name: model, revision }, window) {
  if (device !== 'cpu' || !model.includes('SmolLM2') || !isInstalled('llama.cpp', referencePath('native'))) return []
  const file = referencePath(`${basename(model)}.gguf`)
  if (!existsSync(file)) execFileSync(python, [packagePath('scripts', 'write_gguf.py'), file, model, revision], { env })
  const peers = []
  for (const [name, isFlash] of Object.entries({ 'llama.cpp Q8_0': false, 'llama.cpp Q8_0, flash attention': true }))
    peers.push({ name, ask: await start('llama_peer.py', { file, threads, window, isFlash }, keep) })
  return peers
}

export async function interpretabilityPeers({ device, threads, keep }, { name: model, revision }) {
  const interpreter = referencePath('interpretability', 'bin', 'python')
  if (device !== 'cpu' || !isInstalled('TransformerLens, like nnsight,', interpreter, 'setup:bench:sites')) return []
  const ready = async (name) => ({
    name,
    ask: await start('interpretability_peer.py', { peer: name, model, revision, threads }, keep, interpreter),
  })
  return Promise.all(['TransformerLens', 'nnsight'].map(ready))
}

export async function sklearnPeer({ threads, keep }, file) {
  return isInstalled('scikit-learn', python, 'setup:reference') && start('sklearn_peer.py', { file, threads }, keep)
}
