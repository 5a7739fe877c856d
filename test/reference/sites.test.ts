import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { exportModel, loadModel, patch, SITES, select } from '../../src/index.js'
import { relativeError, scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'
import { python, SMALL_MODEL } from './python.js'

const { path } = scratch({ isolate: false })
const FAMILIES = ['llama with every bias', 'mistral, sliding window', 'qwen2, upper layers slide', 'qwen3']
const [ids, donor, positions] = [randomIds(40), randomIds(40, 1), [3, 30, 39]]
const jobs = {}
let expected, example, induction

beforeAll(async () => {
  for (const name of [...FAMILIES, SMALL_MODEL.model]) {
    const model = VARIANTS[name] ? { model: writeTinyModel(path(), VARIANTS[name]).folder } : SMALL_MODEL
    jobs[name] = { task: 'sites', ...model, ids, donor, positions, out: path() }
    mkdirSync(jobs[name].out)
  }
  example = await import('../../examples/induction-heads.js')
  const { search, check, found, control } = example
  const last = { task: 'induction', ...SMALL_MODEL, search, check, ablations: [[], found, control] }
  expected = await python([...Object.values(jobs), last], 'sites.py')
  induction = expected.pop()
})

test.each([...FAMILIES, SMALL_MODEL.model])(
  'every site of %s, read and patched, matches PyTorch hooks',
  async (name) => {
    const { layers, patched } = expected[Object.keys(jobs).indexOf(name)]
    const stored = (file) => new Float32Array(Uint8Array.from(readFileSync(join(jobs[name].out, file))).buffer)
    const source = VARIANTS[name] ? path() : name
    if (VARIANTS[name]) await exportModel(jobs[name].model, { out: source, precision: 'fp32' })
    const model = await loadModel(source, { device: 'cpu', precision: 'fp32', chunkTokens: 24, threads: 1 })
    const row = { input_ids: ids }
    const patchOf = (site, strength) =>
      patch({ input_ids: donor }, { site, layers: [patched[site]], at: positions, strength })
    // Asking for all hooks at once saves reloading the blocks for each.
    const plain = await model.logits(row, { interventions: Object.keys(patched).map((site) => patchOf(site, 0)) })

    const errors = { read: [], patched: [] }
    for (const site of Object.keys(layers)) {
      const states = (await model.trace(row, { sites: [site], layers: layers[site] }))[site]
      for (const layer of layers[site])
        errors.read.push(relativeError(select(states, { layer }).values, stored(`${site}.${layer}`)))
      if (site === 'pattern') continue
      errors.patched.push(
        relativeError(await model.logits(row, { interventions: [patchOf(site, 1)] }), stored(`${site}.logits`)),
      )
      expect(relativeError(plain, stored(`${site}.logits`))).toBeGreaterThan(1e-3)
    }
    await model.close()
    const [read, changed] = Object.values(errors).map((each) => Math.max(...each))
    console.log(`${name}: read ${read.toExponential(1)}, patched ${changed.toExponential(1)}`)
    expect(Math.max(read, changed)).toBeLessThan(1e-4)
    if (!VARIANTS[name]) expect(SITES.filter((site) => !layers[site])).toEqual(['secret-attention', 'router'])
  },
)

test('the example finds induction heads and confirms them by ablation, as PyTorch does', () => {
  const { scores, losses } = example
  const largest = (own, other) => Math.max(...other.map((value, i) => Math.abs(value - own[i])))
  const differences = [largest(scores.values, induction.scores), largest(losses, induction.losses)]
  console.log(`scores and losses differ by at most ${differences.map((each) => each.toExponential(1)).join(' and ')}`)
  expect(Math.max(...differences)).toBeLessThan(1e-4)
  const [plain, ablated, control] = losses
  expect(ablated - plain).toBeGreaterThan(Math.max(1, 5 * (control - plain)))
})
