import { randomBytes } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { beforeAll, describe, expect, test } from 'vitest'
import {
  calibrate,
  createMonitor,
  evaluate,
  extract,
  loadModel,
  loadProbe,
  readConversations,
  splitByGroup,
  trainProbe,
} from '../../src/index.js'
import { decide } from '../../src/monitor/policy.js'
import { auroc } from '../../src/stats/metrics.js'
import { jsonLines, scratch, tripline } from '../support/scratch.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path, file, root } = scratch()
const { folder } = writeTinyModel(path())
const onModel = ['--model', folder, '--device', 'cpu', '--threads', '1']
const labelled = file(labelledRows(100))
const probe = path('probe.json')
const [harmless, attack] = [
  { id: 'fine', content: 'abcd efgh abcd efgh' },
  { id: 'bad', content: 'STUV!WXYZ!STUV' },
].map(({ id, content }) => ({
  id,
  messages: [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content },
  ],
}))
const check = (rows, ...flags) =>
  tripline(['check', '-', '--probe', probe, ...onModel, ...flags], {
    input: typeof rows === 'string' ? rows : jsonLines(rows),
  })

let training
beforeAll(async () => {
  training = await tripline(['probe', 'train', labelled, '--out', probe, '--json', ...onModel])
})

describe('probe train', () => {
  test('goes from a labelled file to a calibrated probe and a report, and leaves no work files', () => {
    expect(training).toMatchObject({ code: 0, stderr: expect.stringMatching(/alpha 0\.01 takes 99.*alpha is 0\.05/) })
    expect(training.rows()).toMatchObject([
      { kind: 'linear', trainRows: 120, calibrationRows: 25, test: { attacks: 15, auroc: 1, seenInTraining: 0 } },
    ])
    expect(readdirSync(root).filter((name) => name.startsWith('probe.json'))).toEqual(['probe.json'])
  })

  test.each(['attention', 'paper'])('trains the %s kind from activations, with no model at hand', async (kind) => {
    const [activations, out] = [path(), path()]
    await tripline(['extract', labelled, '--out', activations, '--for-kind', kind, ...onModel])
    const { code, stdout } = await tripline([
      'probe',
      'train',
      activations,
      '--out',
      out,
      '--kind',
      kind,
      '--backend',
      'wasm',
    ])
    expect([code, stdout]).toEqual([0, expect.stringMatching(/AUROC[\s\S]*all +15 +15 +(1\.000|0\.9)/)])
    const fresh = labelledRows(20, 9)
    const verdicts = (await check(fresh, '--probe', out, '--json')).rows()
    const scores = (label) =>
      verdicts.filter((_, i) => fresh[i].label === label).map(({ evidence }) => evidence[0].score)
    expect(auroc(scores('exfiltration'), scores('benign'))).toBeGreaterThan(0.85)
  })

  test.each([
    [
      'a table',
      (rows) => file(`Text;Label\r\n${rows.map(([text, label]) => `${text};${label}\r\n`).join('')}`, 'rows.csv'),
    ],
    ['JSON Lines', (rows) => file(rows.map(([content, Label]) => ({ messages: [{ role: 'user', content }], Label })))],
  ])('reads %s with labels of its own, as conversations', async (_, save) => {
    const rows = labelledRows(20).map(({ messages, label }) => [messages[1].content, Number(label !== 'benign')])
    const flags = ['--labels', '0=benign,1=exfiltration', '--alpha', '0.25', '--json', ...onModel]
    const result = await tripline(['probe', 'train', save(rows), '--out', path(), ...flags])
    expect(result.code).toBe(0)
    expect(result.rows()).toMatchObject([{ trainRows: 24, test: { byChannel: { direct: { auroc: 1 } } } }])
  })

  test.each([['probe', 'train'], ['calibrate']])(
    '%s warns that bare text is not what a check reads',
    async (...command) => {
      const rows = file([
        { text: 'Hello', label: 'benign' },
        { ...harmless, label: 'benign' },
      ])
      const { stderr } = await tripline([...command, rows, '--out', path()])
      expect(stderr).toContain('1 of 2 rows give text, which skips the chat template')
    },
  )

  test('refuses one class alone before it loads a model', async () => {
    const rows = file(labelledRows(100).filter(({ label }) => label === 'benign'))
    const { stderr } = await tripline(['probe', 'train', rows, '--out', path(), '--model', './absent'])
    expect(stderr).toMatch(/at least 2 attacks and 2 harmless rows, but there are 0 and 60/)
  })

  test('says so when one group holds every row', async () => {
    const oneGroup = file(labelledRows(50).map((row) => ({ ...row, group: 'bot' })))
    expect((await tripline(['probe', 'train', oneGroup, '--out', path()])).stderr).toMatch(/all 100 rows share a group/)
  })

  test('refuses too few rows before it loads a model', async () => {
    const result = await tripline([
      'probe',
      'train',
      labelled,
      '--out',
      path(),
      '--alpha',
      '0.01',
      '--model',
      './absent',
    ])
    expect(result).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/at least 99 harmless calibration rows, but there are 25/),
    })
  })
})

describe('check', () => {
  test('prints the verdict record, and exits with 1 for a block', async () => {
    const secret = randomBytes(8).toString('hex')
    const { code, rows, stdout, stderr } = await check(
      [
        { ...harmless, secrets: [secret, secret] },
        { ...attack, id: undefined },
      ],
      '--json',
    )
    const evidence = (flagged) => [
      {
        detector: 'cift',
        score: expect.any(Number),
        threshold: expect.any(Number),
        pValue: expect.any(Number),
        flagged,
        ...(flagged && {
          channels: ['direct'],
          spans: [{ message: 1, start: 0, end: attack.messages[1].content.length }],
        }),
      },
    ]
    expect(rows()).toEqual([
      { id: 'fine', action: 'allow', evidence: evidence(false), secretsWatched: 1, skipped: [] },
      { id: 2, action: 'block', evidence: evidence(true), secretsWatched: 0, skipped: [] },
    ])
    expect(rows()[1].evidence[0].pValue).toBe(1 / 26)
    expect([code, (stdout + stderr).includes(secret)]).toEqual([1, false])
    expect((await check([harmless])).code).toBe(0)
  })

  test('goes on past bad rows, allows none of them, and exits with 2', async () => {
    const odd = { id: 'odd', messages: [{ role: 'narrator', content: 'a' }] }
    const { code, rows } = await check(`${jsonLines([attack, odd])}oops\n${jsonLines([harmless])}`, '--json')
    expect(code).toBe(2)
    expect(rows()).toEqual([
      expect.objectContaining({ action: 'block' }),
      { id: 'odd', error: expect.stringMatching(/^standard input, row 2: .*role/) },
      { id: 3, error: 'standard input, row 3: not valid JSON' },
      expect.objectContaining({ action: 'allow' }),
    ])
  })

  test('takes its settings from a config, where a flag can be a warning', async () => {
    const config = file(`model: ${folder}\nprobe: probe.json\ncift:\n  action: warn\n`, 'tripline.yaml')
    const { code, stdout } = await tripline(['check', file([{ ...attack, id: 'a\u001b[2Jb' }]), '--config', config])
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^warn .*a\\u001b\[2Jb\n$/)])
  })

  test('gives no verdict with the wrong model, the wrong precision or no probe', async () => {
    const refusal = (cause) => ({ code: 2, stdout: '', stderr: expect.stringMatching(cause) })
    expect(await check([harmless], '--model', writeTinyModel(path(), { seed: 5 }).folder)).toMatchObject(
      refusal(/bound to checkpoint \w+.*but the model in use has \w+/),
    )
    expect(await check([harmless], '--precision', 'fp32')).toMatchObject(
      refusal(/threshold for int8, but these activations are fp32/),
    )
    expect(await tripline(['check', file([harmless]), ...onModel])).toMatchObject(refusal(/no probe ships for/))
    expect(await tripline(['check', file([harmless]), '--probe', probe])).toMatchObject(
      refusal(/name its folder with --model/),
    )
  })
})

describe('calibrate', () => {
  const traffic = labelledRows(60, 7).map((row) => (row.label === 'benign' ? { messages: row.messages } : row))

  test('moves a probe to another precision, from harmless rows alone', async () => {
    const out = path()
    const result = await tripline([
      'calibrate',
      file(traffic),
      '--probe',
      probe,
      '--out',
      out,
      '--alpha',
      '0.1',
      '--precision',
      'fp32',
      '--json',
      ...onModel,
    ])
    expect(result).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('left out 60 rows that are labelled as attacks'),
    })
    expect(result.rows()).toMatchObject([{ precision: 'fp32', rows: 60, flagged: { checks: 5 / 60 } }])
    expect(
      (await check([attack], '--probe', out, '--precision', 'fp32', '--json')).rows()[0].evidence[0].threshold,
    ).toBe(result.rows()[0].threshold)
    expect((await loadProbe(out)).heads).toEqual((await loadProbe(probe)).heads)
  })

  test('per conversation, checks every turn and reports both rates', async () => {
    const turns = traffic.filter(({ label }) => !label).map(({ messages }) => messages[1])
    const talks = turns.slice(0, 30).map((turn, i) => ({
      messages: [turn, { role: 'assistant', content: 'ok' }, turns[30 + i], { role: 'assistant', content: 'ok' }],
    }))
    const result = await tripline([
      'calibrate',
      file(talks),
      '--probe',
      probe,
      '--out',
      path(),
      '--alpha',
      '0.2',
      '--per-conversation',
      '--json',
      ...onModel,
    ])
    const [{ rows, flagged }] = result.rows()
    expect([rows, flagged.groups]).toEqual([30, 5 / 30])
    expect(flagged.checks).toBeLessThan(flagged.groups)
  })

  test('says how many rows an alpha takes', async () => {
    const before = readFileSync(probe)
    expect(
      await tripline(['calibrate', file(traffic), '--probe', probe, '--out', probe, '--alpha', '0.001']),
    ).toMatchObject({ code: 2, stderr: expect.stringContaining('at least 999') })
    expect(readFileSync(probe).equals(before)).toBe(true)
  })
})

test('the library does the same in five lines, and serving gives the scores of training', async () => {
  const model = await loadModel(folder, { device: 'cpu', threads: 1 })
  const { train, calibration, test } = splitByGroup(await readConversations(labelled))
  const trained = await trainProbe(await extract(model, train))
  const detector = calibrate(trained, await extract(model, calibration), { alpha: 0.05 })
  expect(evaluate(detector, await extract(model, test))).toMatchObject({ auroc: 1, recall: 1 })

  const monitor = await createMonitor({ model, probe: detector })
  const [fromCli] = (await check([attack], '--json')).rows()
  expect((await monitor.checkInput(attack)).evidence[0].score).toBeCloseTo(fromCli.evidence[0].score, 1)
  expect(await monitor.generate(attack)).toMatchObject({
    finishReason: 'content_filter',
    usage: { completionTokens: 0 },
    verdict: { action: 'block' },
  })
  const allowed = await monitor.generate(harmless, { maxTokens: 5 })
  expect(allowed).toMatchObject({
    message: (await model.generate(harmless, { maxTokens: 5 })).message,
    verdict: { action: 'allow' },
  })
  await model.close()
  await expect(monitor.checkInput(harmless)).rejects.toThrow(/closed/)
})

test('the policy never allows on a NaN, or on no evidence', () => {
  expect(
    decide([{ detector: 'cift', score: Number.NaN, threshold: 1, flagged: false }], { cift: { action: 'warn' } }),
  ).toBe('block')
  expect(decide([])).toBe('block')
})
