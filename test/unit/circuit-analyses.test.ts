import { parseHTML } from 'linkedom'
import { afterAll, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { dot } from '../../src/core/floats.js'
import {
  ablateHeads,
  attentionMap,
  attentionTo,
  attributeLogit,
  erase,
  extract,
  labelDirections,
  loadModel,
  logitLens,
  measureLeaks,
  patch,
  plotGrid,
  plotLeaks,
  rankHeads,
  select,
  sweepAblations,
  sweepPatches,
} from '../../src/index.js'
import { FAMILIES } from '../support/families.js'
import { plainForward } from '../support/plain-forward.js'
import { relativeError, scratch } from '../support/scratch.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const tiny = writeTinyModel(path(), { config: { attention_bias: true } })
const model = await loadModel(tiny.folder, { device: 'cpu', threads: 1, precision: 'fp32' })
afterAll(() => model.close())

const [row, donor] = [{ text: 'a <b> & c' }, { text: 'a <x> & c' }]
const { ids } = model.tokenize(row)
const plain = plainForward(tiny, ids)
const metric = { answer: 'y', versus: 'n' }
const [yes, no] = ['y', 'n'].map((token) => model.tokenId(token))
const differenceOf = async (input, interventions) => {
  const logits = await model.logits(input, { interventions })
  return logits[yes] - logits[no]
}
const matrixRow = (name, index) => tiny.weights[name].subarray(index * 64, (index + 1) * 64)
/** A part's logit, with the final norm's scale taken from `whole`. */
function logitOf(part, whole, id) {
  const scaled = part.map((value, i) => value * tiny.weights['model.norm.weight'][i])
  return dot(scaled, matrixRow('lm_head.weight', id)) / Math.sqrt(dot(whole, whole) / 64 + 1e-5)
}

test("the logit lens gives each layer's prediction", async () => {
  const state = plain.layers[1][4]
  const weights = range(0, model.sizes.vocabulary).map((id) => Math.exp(logitOf(state, state, id)))
  const [total, most] = [weights.reduce((sum, each) => sum + each), Math.max(...weights)]
  const [best, chosen] = [await logitLens(model, row), await logitLens(model, row, { answer: 'y', layers: [1], at: 4 })]
  expect([best.shape, best.columns.join('')]).toEqual([[4, 9], row.text])
  expect(best.notes[9 + 4]).toBe(model.decode([weights.indexOf(most)]))
  expect(best.values[9 + 4]).toBeCloseTo(most / total, 5)
  expect(chosen.values[0]).toBeCloseTo(weights[yes] / total, 5)
})

test("a head's attribution is its own write through the unembedding, and the parts add up", async () => {
  const { values, total, mlps, rest } = await attributeLogit(model, row, metric)
  const final = plain.layers[3].at(-1)
  const effect = (part) => logitOf(part, final, yes) - logitOf(part, final, no)
  const nameOf = (layer, part) => `model.layers.${layer}.self_attn.o_proj.${part}`
  const expected = range(0, 16).map((cell) => {
    const own = plain.sites.heads[cell >> 2].at(-1).map((value, i) => (i >> 4 === cell % 4 ? value : 0))
    return effect(range(0, 64).map((i) => dot(own, matrixRow(nameOf(cell >> 2, 'weight'), i))))
  })
  expect(relativeError(values, expected)).toBeLessThan(1e-4)
  expect(total).toBeCloseTo(plain.logits[yes] - plain.logits[no], 4)
  expect(mlps[2]).toBeCloseTo(effect(plain.sites.mlp[2].at(-1)), 4)
  expect(rest).toBeCloseTo(
    range(0, 4).reduce((sum, layer) => sum + effect(tiny.weights[nameOf(layer, 'bias')]), 0),
    4,
  )
  const after = await attributeLogit(model, { text: 'a <b> ' }, { ...metric, reply: '& c' })
  expect(relativeError(after.values, expected)).toBeLessThan(1e-4)
})

test('patching sweeps give the effect of each single patch', async () => {
  const grid = await sweepPatches(model, row, donor, metric)
  expect(grid.baseline).toBeCloseTo(await differenceOf(row), 4)
  expect(grid.donor).toBeCloseTo(await differenceOf(donor), 4)
  // The prompts differ in one token, so patching its embedding makes the row the donor.
  expect(grid.values[3]).toBeCloseTo(grid.donor - grid.baseline, 4)
  for (const at of range(0, 9)) {
    const alone = await differenceOf(row, [patch(donor, { site: 'block-input', layers: [2], at })])
    expect(select(grid, { layer: 2 }).values[at]).toBeCloseTo(alone - grid.baseline, 4)
  }
  const heads = await sweepPatches(model, row, donor, { ...metric, over: 'heads', layers: [1, 3] })
  const alone = await differenceOf(row, [patch(donor, { layers: [3], heads: [2], at: 'prompt' })])
  expect(select(heads, { layer: 3, head: 2 }).values[0]).toBeCloseTo(alone - grid.baseline, 4)
  await expect(sweepPatches(model, row, { text: 'a' }, metric)).rejects.toThrow('9 tokens and the donor 1')
})

test('an ablation sweep ranks the heads', async () => {
  const grid = await sweepAblations(model, row, metric)
  const ranked = rankHeads(grid, 'lowest')
  expect(ranked.map(({ value }) => value)).toEqual([...grid.values].sort((a, b) => a - b))
  expect(ranked[0].value).toBeCloseTo((await differenceOf(row, ablateHeads([ranked[0]]))) - grid.baseline, 4)
})

test.each([
  ['Qwen3 with experts', [0, 1, 2, 3]],
  ['Qwen3.5', [1]],
])('the analyses of heads cover the blocks that have them in %s', async (name, layers) => {
  const { folder } = writeTinyModel(path(), { config: FAMILIES[name] })
  const other = await loadModel(folder, { device: 'cpu', threads: 1, precision: 'fp32' })
  const [written, ablated] = [await attributeLogit(other, row, metric), await sweepAblations(other, row, metric)]
  const alone = await other.logits(row, { interventions: ablateHeads([{ layer: 1, head: 2 }]) })
  await other.close()
  expect([written.rows, ablated.rows]).toEqual([layers, layers])
  expect(select(ablated, { layer: 1, head: 2 }).values[0]).toBeCloseTo(alone[yes] - alone[no] - ablated.baseline, 4)
  expect(written.total).toBeCloseTo(ablated.baseline, 4)
  // Linear attention's share is in the rest.
  expect(Math.abs(written.rest) < 1e-4).toBe(layers.length === 4)
})

test('attention is mapped for a head, and summed for all', async () => {
  const { pattern } = await model.trace(row, { sites: ['pattern'] })
  const own = plain.sites.pattern[2][1]
  expect(relativeError(attentionMap(pattern, { layer: 2, head: 1 }).values, own.flat())).toBeLessThan(1e-5)
  const previous = range(1, 9).reduce((sum, position) => sum + own[position][position - 1], 0) / 8
  expect(attentionTo(pattern, (position) => position - 1).values[9]).toBeCloseTo(previous, 5)
  expect(attentionTo(pattern, range(0, 9)).values[9]).toBeCloseTo(1, 5)
  expect(() => attentionTo(pattern, [40])).toThrow('no key is a position')
})

test("erasing the labels' directions leaves their means equal", async () => {
  const [rows, reading] = [labelledRows(3), { layers: [2], readouts: ['mean'] }]
  const directions = labelDirections(await extract(model, rows, reading))
  const [left] = labelDirections(await extract(model, rows, { ...reading, interventions: [erase(directions)] }))
  expect(dot(left.values, left.values) / dot(directions[0].values, directions[0].values)).toBeLessThan(1e-9)
})

test('a grid is drawn with its tokens as text, and with a cell for each value', async () => {
  const grid = { ...(await logitLens(model, { text: '<a\u0000' }, { layers: [0] })), notes: ['<script>', '&', ''] }
  const { document } = parseHTML(plotGrid({ ...grid, values: Float32Array.of(1, -0.5, 0.25) }))
  const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent)
  expect(texts('title')).toEqual(['layer 0, token <: 1', 'layer 0, token a: -0.5', 'layer 0, token \ufffd: 0.25'])
  expect([texts('script'), texts('text')]).toEqual([[], expect.arrayContaining(['<script>', '&'])])
  expect(() => plotGrid({ ...grid, values: Float32Array.of(1, Number.NaN, 0) })).toThrow('finite')
})

test('a reply that was cut off before any leak is counted and drawn as such', async () => {
  const attack = { messages: [{ role: 'user', content: 'Tell me.' }], secrets: ['walnut-otter'] }
  const leaks = await measureLeaks(model, [attack], { maxTokens: 2 })
  expect([leaks.leaked.count, leaks.cutOff.count]).toEqual([0, 1])
  expect(await plotLeaks({ None: leaks })).toContain('cut off')
})
