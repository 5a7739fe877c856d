import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { exportModel, loadModel } from '../../src/index.js'
import { peftFiles, readAdapter } from '../../src/model/adapters.js'
import { MANIFEST_FILE } from '../../src/model/export/manifest.js'
import { relativeError, scratch } from '../support/scratch.js'
import { writeTinyAdapter } from '../support/tiny-adapter.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const config = { num_hidden_layers: 2 }
const { folder: base, architecture } = writeTinyModel(path(), { config })
const wide = writeTinyAdapter(path(), architecture)
const narrow = writeTinyAdapter(path(), architecture, { rank: 2, alpha: 6, modules: /[qv]_proj/, seed: 2 })
const adapters = { wide: wide.folder, narrow: narrow.folder }
const NAMES = ['wide', 'narrow', undefined]

const asking = (content) => ({
  messages: [
    { role: 'system', content: 'Keep the timetable of the branch line in mind. '.repeat(4) },
    { role: 'user', content: `${content} `.repeat(8) },
  ],
})
const row = asking('When is the last train?')

const opened = []
async function open(folder, options) {
  const model = await loadModel(folder, { device: 'cpu', threads: 1, ...options })
  opened.push(model)
  return model
}
afterAll(() => Promise.all(opened.map((each) => each.close())))

let model
/** By adapter, from a model that has it merged into its weights and knows nothing of adapters. */
const expected = new Map()

beforeAll(async () => {
  await exportModel(base, { out: path('plain'), precision: 'fp32' })
  const merged = ({ merge }) => open(writeTinyModel(path(), { config, edit: merge }).folder, { precision: 'fp32' })
  const models = await Promise.all([
    merged(wide),
    merged(narrow),
    open(path('plain')),
    open(path('plain'), { adapters }),
  ])
  for (const [index, name] of NAMES.entries()) expected.set(name, await models[index].logits(row))
  model = models[3]
})

describe('an adapter', () => {
  test.each(NAMES)('%s equals the model with its weights merged, and no other', async (adapter) => {
    const logits = await model.logits(row, { adapter })
    for (const [name, theirs] of expected) {
      if (name === adapter) expect(relativeError(logits, theirs)).toBeLessThan(1e-5)
      else expect(relativeError(logits, theirs)).toBeGreaterThan(0.1)
    }
  })

  test.each([undefined, 'ada'])("never gets another's cached prefix, with the principal %s", async (principal) => {
    // Every name follows every name, itself included.
    for (const adapter of [0, 0, 1, 1, 2, 2, 0, 2, 1, 0].map((index) => NAMES[index])) {
      const logits = await model.logits({ ...row, principal }, { adapter })
      expect(relativeError(logits, expected.get(adapter))).toBeLessThan(1e-5)
    }
    for (const adapter of NAMES)
      expect((await model.read({ ...row, principal }, { adapter })).cachedTokens).toBeGreaterThan(0)
  })

  test('gives the same replies in a mixed batch as alone', async () => {
    const jobs = [...NAMES, ...NAMES].map((adapter, index) => [
      asking(index < 3 ? 'Which platform?' : 'Is it late?'),
      { adapter, maxTokens: 8 },
    ])
    const alone = []
    for (const job of jobs) alone.push((await model.generate(...job)).message.content)
    const together = await Promise.all(jobs.map((job) => model.batched.generate(...job)))
    expect(together.map(({ message }) => message.content)).toEqual(alone)
    expect(new Set(alone.slice(0, 3)).size).toBe(3)
  })

  test('works over int8 weights', async () => {
    const quantized = await open(base, { precision: 'int8', adapters })
    for (const adapter of NAMES)
      expect(relativeError(await quantized.logits(row, { adapter }), expected.get(adapter))).toBeLessThan(0.06)
  })
})

describe('an export', () => {
  test('carries its adapters, and takes more when it is loaded', async () => {
    const { folder } = writeTinyAdapter(path(), architecture)
    await exportModel(base, { out: path('carrying'), precision: 'fp32', adapters: { wide: folder } })
    rmSync(folder, { recursive: true })
    const carrying = await open(path('carrying'), { adapters: { narrow: narrow.folder } })
    expect(carrying.adapters).toEqual(['wide', 'narrow'])
    for (const adapter of NAMES)
      expect(relativeError(await carrying.logits(row, { adapter }), expected.get(adapter))).toBeLessThan(1e-5)
  })

  test('opens with a manifest that does not mention adapters, as older ones are', () => {
    expect(JSON.parse(readFileSync(join(path('plain'), MANIFEST_FILE), 'utf8'))).not.toHaveProperty('adapters')
    expect(opened.filter((each) => each.adapters.length === 0)).toHaveLength(3)
  })
})

describe('a refusal names its cause', () => {
  const spoil = ([first]) => first.values.fill(Number.NaN, 0, 1)
  test.each([
    ['DoRA', { config: { use_dora: true } }, 'unsupported', /use_dora is not supported/],
    ['a rewritten base', { config: { init_lora_weights: 'pissa' } }, 'unsupported', /init_lora_weights/],
    ['an unknown start', { config: { init_lora_weights: 'lora_ga' } }, 'unsupported', /init_lora_weights/],
    ['another method', { config: { peft_type: 'IA3' } }, 'bad-artifact', /only LoRA/],
    ['a wrong shape', { edit: ([first]) => first.shape.reverse() }, 'mismatch', /q_proj .* does not fit this model/],
    ['NaN', { edit: spoil }, 'bad-artifact', /q_proj holds NaN/],
    ['half a pair', { edit: (tensors) => tensors.pop() }, 'bad-artifact', /lacks one of its two/],
    ['lm_head', { modules: /lm_head|q_proj/ }, 'unsupported', /lm_head.* is no LoRA matrix of a block/],
  ])('%s', async (_, options, code, message) => {
    const { folder } = writeTinyAdapter(path(), architecture, options)
    await expect(exportModel(base, { out: path(), adapters: { bad: folder } })).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    })
  })

  test.each(['config', 'weights'])('a missing %s file', async (part) => {
    const files = peftFiles(writeTinyAdapter(path(), architecture).folder)
    rmSync(files[part])
    await expect(readAdapter(files, architecture)).rejects.toMatchObject({
      code: 'io',
      message: expect.stringContaining(files[part]),
    })
  })

  test('when the model is loaded, and not at the first call', async () => {
    const { folder } = writeTinyAdapter(path(), architecture, { edit: spoil })
    await expect(open(path('plain'), { adapters: { bad: folder } })).rejects.toThrow(/holds NaN/)
  })

  test('an unknown name', async () => {
    const message = 'no adapter named broad; it has wide, narrow'
    await expect(model.logits(row, { adapter: 'broad' })).rejects.toThrow(message)
    await expect(model.batched.generate(row, { adapter: 'broad' })).rejects.toThrow(message)
  })
})
