import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { benchmark, calibrate, evaluate, extract, loadModel, trainProbe } from '../../src/index.js'
import { scratch, tripline } from '../support/scratch.js'
import { writeTinyEncoder } from '../support/tiny-encoder.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path, file } = scratch()
process.env.XDG_CONFIG_HOME = path('config')
const { folder } = writeTinyModel(path())
const [training, held, fresh] = [0, 1, 2].map((seed) => labelledRows(16, seed))
const marked = (rows, fields) => rows.map((row) => ({ ...row, ...fields }))

let model, probe
beforeAll(async () => {
  model = await loadModel(folder, { device: 'cpu', threads: 1 })
  probe = calibrate(await trainProbe(await extract(model, training)), await extract(model, held), { alpha: 0.25 })
})
afterAll(() => model.close())

test('a stored probe is measured at its own thresholds, or at another alpha', async () => {
  const expected = evaluate(probe, await extract(model, fresh))
  const { contenders, notes } = await benchmark({ model, probe, rows: fresh, baselines: [] })
  expect(contenders).toHaveLength(1)
  for (const figure of ['auroc', 'recall', 'falseAlarms'])
    expect(contenders[0].figures.exfiltration.overall[figure].value).toBe(expected[figure])
  expect(notes.join()).not.toContain('Warning')

  const loose = await benchmark({ model, probe, rows: held, baselines: [], alpha: 0.5 })
  expect(loose.contenders[0].figures.exfiltration.overall.falseAlarms.value).toBe(7 / 16)
})

test('rows that the probe was trained on, or that are too long, draw a warning that the report keeps', async () => {
  const long = { id: 'long', label: 'benign', messages: [{ role: 'user', content: 'a '.repeat(model.window) }] }
  const [rows, warnings] = [[...fresh, ...training.slice(0, 4), long], []]
  const report = await benchmark({ model, probe, rows, baselines: [], onWarning: (text) => warnings.push(text) })
  expect(warnings).toEqual([expect.stringContaining('left out 1 of 37'), expect.stringContaining('4 of the 36 scored')])
  expect(report.notes.slice(0, 2)).toEqual(warnings.map((text) => `Warning: ${text}.`))
  expect(report.leftOut).toEqual([{ id: 'long', reason: "longer than the model's window" }])
})

test('every baseline is scored on the same rows as the probes that leave a source out', async () => {
  const encoder = writeTinyEncoder(path(), { '[CLS]': [1, 0], '!': [0, 3] }, { window: 64 })
  const rows = [...marked(training, { source: 'one' }), ...marked(fresh, { source: 'two' })]
  rows[0].secrets = ['hunter-22']
  const baselines = ['length', 'substring', 'fuzzy', 'embedding']
  const options = { baselines, classifiers: [encoder], embedder: encoder, replyTokens: 2, threads: 1 }
  const { contenders } = await benchmark({ model, rows, train: true, alpha: 0.25, ...options })
  expect(contenders.map(({ name }) => name)).toEqual(['linear probe', ...baselines, encoder])
  for (const { figures } of contenders)
    expect(figures.exfiltration.bySource).toMatchObject({ one: { attacks: 16 }, two: { harmless: 16 } })
  const aurocs = contenders.map(({ figures }) => figures.exfiltration.overall.auroc.value)
  expect([aurocs[0], aurocs[2], aurocs[5]].map((value) => value > 0.85)).toEqual([true, false, true])
})

test('what cannot work is refused before a model loads', async () => {
  const run = (options) => benchmark({ model: path('absent'), rows: fresh, train: true, ...options })
  await expect(run({})).rejects.toThrow('alpha 0.01 takes at least 99')
  await expect(run({ rows: [], suites: ['encodings'], limit: 2 })).rejects.toThrow('at least 2 attacks and 2 harmless')
  await expect(run({ suites: ['toString'] })).rejects.toThrow('unknown suite')
  await expect(run({ sources: ['bipia'] })).rejects.toThrow('--data or --download')
  await expect(run({ baselines: ['luck'] })).rejects.toThrow('choose from length')
  await expect(run({ probe })).rejects.toThrow('either give a probe')
})

const asCsv = (rows) =>
  `text,label\n${rows.map(({ messages, label }) => `${messages[1].content},${Number(label !== 'benign')}\n`).join('')}`
const flags = ['--labels', '0=benign,1=exfiltration', '--model', folder, '--device', 'cpu', '--threads', '1']

test('the command trains on one file, scores another and a suite, and reports a bad row', async () => {
  const files = [file(asCsv(training), 'train.csv'), '--test', file(`${asCsv(fresh)}what,2\n`, 'test.csv')]
  const more = ['--suite', 'encodings', '--limit', '14', '--alpha', '0.25', '--out', path('out/report')]
  const { code, stdout } = await tripline(['eval', ...files, ...flags, ...more])
  expect(code).toBe(2)
  expect(stdout).toMatch(/^\{"id":33,"error":".*test\.csv, row 33 \(line 34\): label/)
  expect(stdout).toMatch(/linear probe +28 +14 [\s\S]*test\.csv +14 +14 +(1\.000|0\.9)[\s\S]*bag of words +28 +14/)
  const report = JSON.parse(readFileSync(path('out/report.json'), 'utf8'))
  expect([report.leftOut.length, report.sections[0].table.rows.length]).toEqual([1, 10])
  expect(report.contenders[0].figures.exfiltration.byLanguage.en.attacks).toBeGreaterThan(5)
  expect(readFileSync(path('out/report.html'), 'utf8')).toContain('ROC curves')
})

test('the command will not write its report over an input', async () => {
  const input = file(fresh, 'rows.json')
  const { code, stderr } = await tripline(['eval', input, ...flags, '--out', path('rows')])
  expect([code, stderr]).toEqual([2, expect.stringContaining('would overwrite the input')])
})
