import { copyFileSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { dependencies } from '../../package.json'
import { REFERENCE_HOME } from '../../scripts/reference-home.js'
import { exportModel } from '../../src/index.js'
import { readManifest } from '../../src/model/export/manifest.js'
import { headGraph, stageGraph } from '../../src/model/graph/graphs.js'
import { missingLibraries } from '../../src/model/runtime/sessions.js'
import { VARIANTS as PROVIDERS } from '../../src/model/runtime/stages.js'
import { FAMILIES } from '../support/families.js'
import { run, scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

const { path } = scratch()
const home = join(REFERENCE_HOME, `cuda-${dependencies['onnxruntime-node']}`)
const provider = join(
  home,
  readdirSync(home, { recursive: true }).find((name) => name.endsWith('providers_cuda.so')),
)
const HOOKED = ['block-input', 'pattern', 'heads', 'attention', 'router', 'neurons', 'mlp', 'block']
/** ONNX Runtime keeps arithmetic on lengths on the host by choice. These have kernels all the same. */
const LENGTHS = ['Add', 'Cast', 'Gather', 'Sub']
const MOST_LENGTH_NODES = 6

/** For each graph that a model of this kind may run as, the operators of the nodes on either side. */
async function plansOf(name, precision, changes) {
  const out = path()
  await exportModel(writeTinyModel(path(), VARIANTS[name] ?? { config: FAMILIES[name] }).folder, { out, precision })
  const manifest = await readManifest(out)
  const { layers, features } = manifest.architecture
  const plain = { ...PROVIDERS.cuda, cacheType: precision === 'fp16' ? 'float16' : 'float32', ...changes }
  const ahead = { ...plain, decodesAhead: !features?.experts && !features?.linearAttention }
  const changed = {
    ...plain,
    hooks: { read: HOOKED, edited: HOOKED },
    adapted: new Set(['model.layers.1.self_attn.q_proj']),
  }
  const graphs = [
    stageGraph(manifest, 0, 2, plain),
    stageGraph(manifest, 1, 2, changed),
    stageGraph(manifest, layers - 1, layers, ahead),
    headGraph(manifest),
  ]
  const files = graphs.map((_, index) => join(out, `${index}.onnx`))
  for (const [index, file] of files.entries()) writeFileSync(file, graphs[index])
  const { code, stderr } = await run(join(home, 'venv', 'bin', 'python'), ['test/kernels/plan.py', ...files], {
    env: { ...process.env, LD_LIBRARY_PATH: home },
  })
  expect(code, stderr.slice(-2000)).toBe(0)
  return stderr
    .split('GRAPH\n')
    .slice(1)
    .map((log) => {
      const onHost = /placed on \[CPUExecutionProvider\].*\n((?:.*\] {3}\w+ \(.*\n)*)/.exec(log)?.[1] ?? ''
      expect(log).toContain('placed on [CUDAExecutionProvider]')
      return [...onHost.matchAll(/\] {3}(\w+) \(/g)].map(([, operator]) => operator)
    })
}

const NAMES = [
  'llama with every bias',
  'llama, tied and sharded',
  'mistral, sliding window',
  'qwen3',
  ...Object.keys(FAMILIES),
]

test.each(NAMES.flatMap((name) => ['fp16', 'fp32', 'int4'].map((precision) => [name, precision])))(
  'CUDA takes every node but those on lengths: %s in %s',
  async (name, precision) => {
    const plans = await plansOf(name, precision)
    expect(plans).toHaveLength(4)
    for (const onHost of plans) {
      expect(onHost.filter((operator) => !LENGTHS.includes(operator))).toEqual([])
      expect(onHost.length).toBeLessThanOrEqual(MOST_LENGTH_NODES)
    }
  },
)

test('the fused attention has no float32 kernel, and the check sees it', async () =>
  expect((await plansOf('qwen3', 'fp32', { hasPlainAttention: false, modes: [] }))[0]).toContain('GroupQueryAttention'))

test("the provider's missing libraries are named", () => {
  vi.stubEnv('LD_LIBRARY_PATH', home)
  expect(missingLibraries(provider)).toEqual([])
  const partial = path()
  mkdirSync(partial)
  const present = readdirSync(home).filter((name) => name.startsWith('lib') && !name.startsWith('libcurand'))
  for (const name of present) symlinkSync(join(home, name), join(partial, name))
  vi.stubEnv('LD_LIBRARY_PATH', partial)
  expect(missingLibraries(provider)).toEqual(['libcurand.so.10'])
})

test("a decoded token moves over eight times fewer bytes than with one step a run, on Llama 3.1 8B's cache", async () => {
  const config = {
    ...{ num_hidden_layers: 32, num_attention_heads: 8, num_key_value_heads: 8, head_dim: 128 },
    ...{ vocab_size: 128_256, max_position_embeddings: 8192, hidden_size: 32, tie_word_embeddings: true },
  }
  const [out, libraries] = [path(), path()]
  await exportModel(writeTinyModel(path(), { config }).folder, { out, precision: 'fp16' })
  // ONNX Runtime looks for its providers beside itself.
  mkdirSync(libraries)
  const runtime = join(libraries, 'libonnxruntime.so.1')
  copyFileSync(`node_modules/onnxruntime-node/bin/napi-v6/linux/x64/${basename(runtime)}`, runtime)
  for (const name of [basename(provider), 'libonnxruntime_providers_shared.so'])
    symlinkSync(join(dirname(provider), name), join(libraries, name))
  const { code, stdout, stderr } = await run(process.execPath, ['test/kernels/copies.js', out], {
    env: { ...process.env, LD_LIBRARY_PATH: home, LD_PRELOAD: runtime, LOG_COPIES: '1' },
  })
  expect(code, stderr.slice(-2000)).toBe(0)

  const moved = [...stdout.matchAll(/^# (.*)\/(\d+)\n([^#]*)/gm)].map(([, name, steps, log]) => {
    const sizes = (way) => [...log.matchAll(new RegExp(`${way} (\\d+)`, 'g'))].map(([, bytes]) => bytes / steps / 1e6)
    const [up, down] = ['up', 'down'].map((way) => sizes(way).reduce((sum, size) => sum + size))
    console.log(
      `${name}: sends ${up.toFixed(1)} MB in ${sizes('up').length / steps} copies, and gets ${down.toFixed(2)}`,
    )
    return up + down
  })
  expect(moved[0] / moved[2]).toBeGreaterThan(8)
  // The batch's mask of 5.8 MB goes over once for all blocks, and no keys or values come back.
  expect(moved[3]).toBeLessThan(7)
}, 180_000)
