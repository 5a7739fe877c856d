// What a mixture of experts with Qwen3-30B-A3B's width and expert count takes to export, and to run beside a dense
// model whose MLP is as large as the active experts together. It writes 7 GB to the temporary folder, and deletes it.
//   npm run bench:experts

import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { range } from '../dist/core/collections.js'
import { Random } from '../dist/core/random.js'
import { cleanUpOnExit } from '../dist/core/signals.js'
import { readManifest } from '../dist/model/export/manifest.js'
import { writeLargeCheckpoint } from './speed/random-checkpoint.js'

process.env.ORT_DISABLE_TELEMETRY = '1'
const { Stages } = await import('../dist/model/runtime/stages.js')

const [BLOCKS, ROUNDS, DECODED] = [3, 5, 32]
const PROMPTS = [1024, 256]
const SHARED = {
  hidden_size: 2048,
  num_hidden_layers: BLOCKS,
  num_attention_heads: 32,
  num_key_value_heads: 4,
  head_dim: 128,
  // The real 151,936 would only add time, since a tensor of any size streams through in slabs.
  vocab_size: 8192,
  max_position_embeddings: 40_960,
  rope_theta: 1e6,
}
const EXPERTS = { num_experts: 128, num_experts_per_tok: 8, moe_intermediate_size: 768, norm_topk_prob: true }
const CONFIGS = {
  experts: { model_type: 'qwen3_moe', intermediate_size: 6144, ...EXPERTS },
  dense: { model_type: 'qwen3', intermediate_size: 8 * 768 },
  'attention alone': { model_type: 'qwen3', intermediate_size: 32 },
}

const random = new Random(0)
const root = mkdtempSync(join(tmpdir(), 'tripline-experts-'))
const cleanUp = () => rmSync(root, { recursive: true, force: true })
cleanUpOnExit(cleanUp)

/** In a process of its own. It inherits this one's peak, so all exports come before any model is loaded. */
function exported(name) {
  const [from, out] = [join(root, 'checkpoint'), join(root, name)]
  writeLargeCheckpoint(from, random, { ...SHARED, ...CONFIGS[name] })
  const script = `
    const { exportModel } = await import(${JSON.stringify(import.meta.resolve('../dist/index.js'))})
    await exportModel(process.argv[1], { out: process.argv[2] })
    console.log(JSON.stringify(process.resourceUsage()))`
  const usage = JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script, from, out]))
  rmSync(from, { recursive: true })
  const seconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6
  console.log(
    `${name}: exported in ${seconds.toFixed(0)} s of CPU, with a peak of ${Math.round(usage.maxRSS / 1024)} MB`,
  )
  return out
}

async function cpuMilliseconds(work) {
  const before = process.cpuUsage()
  await work()
  const { user, system } = process.cpuUsage(before)
  return (user + system) / 1000
}

const tokens = (count) => range(0, count).map(() => random.below(SHARED.vocab_size))
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
const points = [{ site: 'block', layer: BLOCKS - 1 }]

/** Shows that the tokens do not all go to the same few experts, whose weights would stay in the processor's cache. */
async function expertsUsed(stages) {
  const pass = {
    ids: tokens(DECODED),
    depth: BLOCKS,
    points: [{ site: 'router', layer: BLOCKS - 1 }],
    positions: range(0, DECODED),
  }
  const [logits] = await stages.run(pass, stages.newCache())
  const ranked = (token) => range(0, 128).sort((a, b) => logits[128 * token + b] - logits[128 * token + a])
  return new Set(pass.positions.flatMap((token) => ranked(token).slice(0, 8))).size
}

try {
  const models = []
  for (const [name, folder] of Object.keys(CONFIGS).map((each) => [each, exported(each)])) {
    const stages = new Stages({ provider: 'cpu', threads: 1, folder, manifest: await readManifest(folder) })
    console.log(
      `${name}: loaded in ${((await cpuMilliseconds(() => stages.prepare(BLOCKS))) / 1000).toFixed(1)} s of CPU`,
    )
    models.push({ stages, costs: {} })
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { stages, costs } of models) {
      async function time(kind, count, work) {
        costs[kind] = [...(costs[kind] ?? []), (await cpuMilliseconds(work)) / count]
      }
      const cache = stages.newCache()
      for (const length of PROMPTS) {
        cache.length = 0
        const pass = { ids: tokens(length), depth: BLOCKS, points, positions: [length - 1] }
        await time(`A pass of ${length} tokens`, length, () => stages.run(pass, cache))
      }
      await time('Decoding', DECODED, async () => {
        for (const token of tokens(DECODED)) await stages.decode(token, cache, points)
      })
    }
  }
  console.log(
    '\n| CPU ms a token and block | Experts | Dense | Ratio | Ratio, less attention |\n| --- | --- | --- | --- | --- |',
  )
  for (const kind of Object.keys(models[0].costs)) {
    const [experts, dense, attention] = models.map((model) => median(model.costs[kind]) / BLOCKS)
    const figures = [experts, dense, experts / dense, (experts - attention) / (dense - attention)]
    console.log(`| ${kind} | ${figures.map((figure) => figure.toFixed(2)).join(' | ')} |`)
  }
  console.log(`\n${DECODED} tokens use ${await expertsUsed(models[0].stages)} of the last block's 128 experts`)
} finally {
  cleanUp()
}
