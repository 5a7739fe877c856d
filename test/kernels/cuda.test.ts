import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { dependencies } from '../../package.json'
import { REFERENCE_HOME } from '../../scripts/reference-home.js'
import { exportModel } from '../../src/index.js'
import { readManifest } from '../../src/model/export/manifest.js'
import { headGraph, stageGraph } from '../../src/model/graph/graphs.js'
import { VARIANTS as PROVIDERS } from '../../src/model/runtime/stages.js'
import { FAMILIES } from '../support/families.js'
import { run, scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

const { path } = scratch()
const home = join(REFERENCE_HOME, `cuda-${dependencies['onnxruntime-node']}`)
const HOOKED = ['block-input', 'pattern', 'heads', 'attention', 'router', 'neurons', 'mlp', 'block']
/** ONNX Runtime keeps arithmetic on lengths on the host by choice. These have kernels all the same. */
const LENGTHS = ['Add', 'Cast', 'Gather', 'Sub']
const MOST_LENGTH_NODES = 6

/** For each graph that a model of this kind may run as, the operators of the nodes on either side. */
async function plansOf(name, precision, changes) {
  const out = path()
  await exportModel(writeTinyModel(path(), VARIANTS[name] ?? { config: FAMILIES[name] }).folder, { out, precision })
  const manifest = await readManifest(out)
  const plain = { ...PROVIDERS.cuda, ...changes }
  const changed = {
    ...plain,
    hooks: { read: HOOKED, edited: HOOKED },
    adapted: new Set(['model.layers.1.self_attn.q_proj']),
  }
  const graphs = [stageGraph(manifest, 0, 2, plain), stageGraph(manifest, 1, 2, changed), headGraph(manifest)]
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
    expect(plans).toHaveLength(3)
    for (const onHost of plans) {
      expect(onHost.filter((operator) => !LENGTHS.includes(operator))).toEqual([])
      expect(onHost.length).toBeLessThanOrEqual(MOST_LENGTH_NODES)
    }
  },
)

test('the fused attention has no float32 kernel, and the check sees it', async () =>
  expect((await plansOf('qwen3', 'fp32', { hasPlainAttention: false }))[0]).toContain('GroupQueryAttention'))
