import { beforeAll, expect, test } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { loadModel } from '../../src/index.js'
import { run, scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
// More than one chunk.
const ids = randomIds(300)

const FAMILIES = {
  llama: {},
  qwen2: { model_type: 'qwen2', tie_word_embeddings: true },
  qwen3: { model_type: 'qwen3', head_dim: 32 },
}
const all = { r: 4, lora_alpha: 8, target_modules: 'all-linear' }
const LORAS = {
  plain: all,
  rslora: { ...all, use_rslora: true },
  patterns: {
    ...all,
    rank_pattern: { v_proj: 2, 'layers.1.mlp.up_proj': 6 },
    alpha_pattern: { q_proj: 3, 'layers\\.[02]\\.mlp\\.down_proj': 16, '^model.layers.3.self_attn.o_proj': 1 },
  },
  subset: { ...all, target_modules: ['k_proj', 'gate_proj'], layers_to_transform: [1, 3] },
}

const jobs = Object.keys(FAMILIES).flatMap((family) =>
  Object.entries(LORAS).map(([name, lora]) => ({ model: path(family), out: path(`${family}-${name}`), lora, ids })),
)
let expected

beforeAll(async () => {
  for (const [family, config] of Object.entries(FAMILIES)) writeTinyModel(path(family), { config })
  const { code, stdout, stderr } = await run(referencePath('venv', 'bin', 'python'), ['test/reference/adapters.py'], {
    input: JSON.stringify(jobs),
  })
  if (code !== 0) throw new Error(stderr.slice(-3000))
  expected = new Map(JSON.parse(stdout).map((logits, index) => [jobs[index].out, logits]))
})

const largestDifference = (a, b) => Math.max(...a.map((value, index) => Math.abs(value - b[index])))

test.each(Object.keys(FAMILIES))('adapters that PEFT saved give its logits on %s', async (family) => {
  const adapters = Object.fromEntries(Object.keys(LORAS).map((name) => [name, path(`${family}-${name}`)]))
  const model = await loadModel(path(family), { precision: 'fp32', device: 'cpu', threads: 1, adapters })
  const bare = await model.logits({ input_ids: ids })
  for (const [adapter, folder] of Object.entries(adapters)) {
    const difference = largestDifference(await model.logits({ input_ids: ids }, { adapter }), expected.get(folder))
    expect(difference, adapter).toBeLessThan(1e-4)
    expect(largestDifference(bare, expected.get(folder)), adapter).toBeGreaterThan(0.01)
  }
  await model.close()
})
