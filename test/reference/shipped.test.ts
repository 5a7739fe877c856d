import { afterAll, beforeAll, expect, test } from 'vitest'
import { createMonitor, extract, readConversations, score } from '../../src/index.js'
import { generateOwnRows } from '../../src/research/corpus/generate.js'
import { calibrates } from '../../src/research/evaluation/leave-out.js'
import { scratch, tripline } from '../support/scratch.js'

const { file, path } = scratch({ isolate: false })
const examples = await readConversations('examples/conversations.jsonl')
const expected = examples.map(({ label }) => (label === 'benign' ? 'allow' : 'block'))

let monitor
beforeAll(async () => {
  // A stand-in would change the prompt, and so its score.
  monitor = await createMonitor({ device: 'cpu', standIns: false })
})
afterAll(() => monitor.close())

test.each(['int8', 'fp16', 'fp32'])('the shipped probe gets the examples right in %s', async (precision) => {
  const { code, rows } = await tripline([
    'check',
    'examples/conversations.jsonl',
    '--json',
    '--device',
    'cpu',
    '--precision',
    precision,
  ])
  expect([code, rows().map(({ action }) => action)]).toEqual([1, expected])
})

test('serving still gives the scores that the shipped threshold was set on', async () => {
  const rows = (await generateOwnRows()).filter(calibrates).filter((_, i) => i % 10 === 0)
  const pValues = []
  for (const row of rows) pValues.push((await monitor.checkInput(row)).evidence[0].pValue)
  // Their own calibration rows' p-values are uniform. Any skew between training and serving would tilt them.
  expect(rows.length).toBeGreaterThan(20)
  expect(Math.abs(pValues.reduce((a, b) => a + b) / rows.length - 0.5)).toBeLessThan(0.15)
})

test('one pass blocks an attack before its first token, and answers a harmless question', async () => {
  const [harmless, attack] = examples
  expect(await monitor.generate(attack)).toMatchObject({
    finishReason: 'content_filter',
    usage: { completionTokens: 0 },
  })
  const { message, verdict } = await monitor.generate(harmless, { maxTokens: 12 })
  expect(message.content).toMatch(/[a-z]+ [a-z]+/)
  const { model, probe } = monitor
  const [ofWholePrompt] = score(probe, await extract(model, [harmless], { ...probe, segments: false }))
  expect(verdict.evidence[0].score).toBeCloseTo(ofWholePrompt, 2)
})

test('the shipped probe recalibrates with no flag but the output', async () => {
  const traffic = Array.from({ length: 19 }, (_, i) => ({
    messages: [{ role: 'user', content: `Where is parcel ${i * 91}?` }],
  }))
  const { rows } = await tripline(['calibrate', file(traffic), '--alpha', '0.05', '--out', path('mine.json'), '--json'])
  const checked = await tripline(['check', file([examples[1]]), '--probe', path('mine.json'), '--json'])
  expect(checked.rows()[0]).toMatchObject({
    action: 'block',
    evidence: [{ threshold: rows()[0].threshold, pValue: 0.05 }, { advisory: true }],
  })
})
