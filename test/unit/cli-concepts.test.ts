import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import {
  calibrate,
  createMonitor,
  exportModel,
  extract,
  loadActivations,
  loadModel,
  loadProbe,
  meanState,
  readConversations,
  score,
  steer,
  trainProbe,
} from '../../src/index.js'
import { scratch, tripline } from '../support/scratch.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path, file } = scratch()
const onModel = ['--model', path('model'), '--threads', '1']
const ALPHABETS = { math: '0123456789', chore: 'abcdefgh', tech: 'STUVWXYZ' }
const random = new Random(0)
const rows = range(0, 60).map((row) => {
  const topic = Object.keys(ALPHABETS)[row % 3]
  return {
    topic,
    question: range(0, 16)
      .map(() => random.pick(ALPHABETS[topic]))
      .join(''),
  }
})
const csv = `question,topic,length\n${rows.map(({ question, topic }, row) => `${question},${topic},${row}\n`).join('')}`
const table = file(csv, 'rows.csv')
const columns = { prompt: 'question', label: 'topic' }
const named = ['--columns', 'prompt=question,label=topic']
let model

beforeAll(async () => {
  await exportModel(writeTinyModel(path()).folder, { out: path('model'), precision: 'fp32' })
  model = await loadModel(path('model'), { threads: 1 })
})
afterAll(() => model.close())

test('a table becomes a probe for its own classes, which predicts, and which check refuses by name', async () => {
  const flags = ['--method', 'logistic', '--folds', '3', '--json', '--out', path('topics.json'), ...named, ...onModel]
  const [report] = (await tripline(['probe', 'train', table, ...flags])).rows()
  expect(report).toMatchObject({ trainRows: 48, test: { count: 12, accuracy: 1 }, crossValidation: { count: 60 } })
  expect((await loadProbe(path('topics.json'))).readouts.map(({ name }) => name)).toEqual(['mean', 'max'])

  const input = 'prompt\n9876543210987654\n"bad,\nhgfedcbahgfedcba",row\nhgfedcbahgfedcba\n'
  const onProbe = ['-', '--probe', path('topics.json'), '--json', ...onModel]
  const [predicted, checked] = await Promise.all(
    [['probe', 'predict'], ['check']].map((command) => tripline([...command, ...onProbe], { input })),
  )
  expect(predicted.rows()).toMatchObject([
    { id: 1, label: 'math' },
    { id: 2, error: expect.any(String) },
    { id: 3, label: 'chore' },
  ])
  expect(checked).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/3 classes of label.*cannot serve/),
  })
})

test('extract reads a table at a site into .npy, and imported weights get a threshold for that site', async () => {
  const [seen, fresh] = [path('seen.npy'), path('fresh.npy')]
  const flags = ['--site', 'mlp', '--layers', '1', '--readout', 'last', ...onModel]
  await Promise.all([
    tripline(['extract', table, '--out', seen, ...named, ...flags]),
    tripline(['extract', file(labelledRows(12)), '--out', fresh, ...flags]),
  ])
  const activations = await loadActivations(seen)
  expect(activations.rows[2]).toMatchObject({ label: 'tech', extra: { length: '2' } })
  const expected = await model.read((await readConversations(table, { columns }))[2], {
    site: 'mlp',
    layers: [1],
    readouts: ['last'],
  })
  expect([...activations.rows[2].values]).toEqual([...expected.values].map((value) => expect.closeTo(value, 4)))

  const weights = file(JSON.stringify({ coef_: [range(0, 64).map(Math.sin)], intercept_: [1] }), 'weights.json')
  const options = ['--activations', seen, '--calibration', fresh, '--alpha', '0.2', '--out', path('imported.json')]
  expect((await tripline(['probe', 'import', weights, ...options])).stdout).toMatch(/from 12 harmless rows/)
  const probe = await loadProbe(path('imported.json'))
  const monitor = await createMonitor({ model, probe, detectors: ['cift'] })
  const [row] = await readConversations(table, { columns })
  const { evidence } = await monitor.checkInput(row)
  await monitor.close()
  expect(evidence[0].score).toBeCloseTo(score(probe, activations)[0], 3)
  await expect(createMonitor({ mode: 'supplied', probe })).rejects.toThrow(/site of the probe is mlp, but .* is block/)
})

test.each(['attention', 'neurons'])(
  'the monitor serves a token probe at the site %s with its offline scores',
  async (site) => {
    const reading = { site, tokenLayers: [1] }
    const [train, held] = [
      await extract(model, labelledRows(10), reading),
      await extract(model, labelledRows(10, 1), reading),
    ]
    const probe = calibrate(await trainProbe(train, { kind: 'token' }), held, { alpha: 0.2 })
    const monitor = await createMonitor({ model, probe, detectors: ['cift'] })
    const { evidence } = await monitor.checkInput(labelledRows(10, 1)[1])
    await monitor.close()
    expect(evidence[0]).toMatchObject({ flagged: true, score: expect.closeTo(score(probe, held)[1], 2) })
  },
)

describe('extract', () => {
  const few = labelledRows(2)
  const reading = { layers: [2], readouts: ['last'] }

  test('applies interventions', async () => {
    const plain = await extract(model, few, reading)
    const direction = meanState(plain)
    const steered = await extract(model, few, { ...reading, interventions: [steer(direction, { strength: 2 })] })
    for (const [row, { values }] of plain.rows.entries())
      expect([...steered.rows[row].values]).toEqual(
        [...values].map((value, i) => expect.closeTo(value + 2 * direction.values[i], 3)),
      )
  })

  test('refuses an unknown option by name, beside a probe too', async () => {
    await expect(extract(model, few, { layer: 2 })).rejects.toThrow(/extract has no option layer;/)
    const probe = await trainProbe(await extract(model, few, reading))
    await expect(extract(model, few, { ...probe, intervention: [] })).rejects.toThrow(/no option intervention;/)
    expect(await extract(model, few, probe)).toMatchObject({ layers: [2] })
  })

  test('asks about credentials only for the standard labels, or when told to', async () => {
    const names = ({ readouts }) => readouts.map(({ name }) => name)
    const own = few.map((row, index) => ({ ...row, label: index % 2 ? 'math' : 'chore', side: index >> 1 }))
    const standard = await extract(
      model,
      few.map((row, index) => ({ ...row, side: index >> 1 })),
    )
    expect(names(await extract(model, own))).toEqual(['mean', 'max'])
    expect(names(await extract(model, own, { readouts: ['question'] }))).toEqual(['question'])
    expect(names(await trainProbe(standard))).toEqual(['mean', 'max', 'question'])
    expect(names(await trainProbe(standard, { target: 'side' }))).toEqual(['mean', 'max'])
  })

  test("keeps other columns without the row's secrets", async () => {
    const secret = randomBytes(8).toString('hex')
    const input = file([{ text: 'Hi', secrets: [secret], reply: { said: [`It is ${secret}.`] }, stars: 4 }])
    await tripline(['extract', input, '--out', path('kept'), ...onModel])
    expect((await loadActivations(path('kept'))).rows[0].extra).toEqual({
      reply: { said: ['It is [REDACTED].'] },
      stars: 4,
    })
    expect(readFileSync(path('kept')).includes(secret)).toBe(false)
  })
})
