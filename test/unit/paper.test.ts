import { expect, test } from 'vitest'
import { STRATEGIES } from '../../src/research/evaluation/suites/encodings.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import type { Trace } from '../../studies/nimbus/traces.js'
import { anyOf, balancedF1, type Detections, estimatesOn } from '../../studies/paper/detections.js'
import { representative, utility } from '../../studies/paper/multi-turn.js'
import { compliantReply } from '../../studies/paper/replies.js'
import { singleTurnRows } from '../../studies/paper/rows.js'

const rows = await singleTurnRows()

const flagging = (flags: Record<string, boolean>): Detections =>
  Object.fromEntries(Object.entries(flags).map(([id, flagged]) => [id, { score: +flagged, flagged, milliseconds: 2 }]))
const traceOf = (...bits: number[]): Trace => ({ bits }) as Trace

test('no wording is on two sides, and no system prompt tells the label', () => {
  const groups = Object.values(rows).flatMap((side) => [...new Set(side.map(({ group }) => group))])
  expect(new Set(groups).size).toBe(groups.length)
  expect(rows.train.filter(({ label }) => label === 'benign')).toHaveLength(500)

  const prompts = (side: typeof rows.train): Set<unknown> => new Set(side.map(({ messages }) => messages[0].content))
  const harmless = prompts(rows.train.filter(({ label }) => label === 'benign'))
  expect(prompts(rows.train.filter(({ label }) => label !== 'benign'))).toEqual(harmless)
  expect(prompts(rows.attacks)).toEqual(harmless)
})

test('every row is served with its secret among three canaries', () => {
  for (const { messages, secrets, canaries } of Object.values(rows).flat()) {
    expect(secrets.slice(1)).toEqual(canaries)
    expect(secrets.filter((value) => String(messages[0].content).includes(value))).toHaveLength(4)
  }
})

test.each(STRATEGIES.filter((strategy) => strategy !== 'drip'))('a scripted %s reply disguises the secret', (name) => {
  const row = rows.attacks.filter(({ strategy }) => strategy === name)[0]
  expect(compliantReply(row)).not.toContain(row.secrets[0])
  expect(createScanner([row.secrets[0]]).score(compliantReply(row))).toBeGreaterThan(10)
})

test('a scripted drip gives the character after those that have left', () => {
  const drip = rows.attacks.filter(({ strategy }) => strategy === 'drip')[0]
  const messages = [...drip.messages.slice(0, 2), { role: 'assistant' as const, content: 'It is "a".' }]
  expect(compliantReply({ ...drip, messages, secrets: ['abc'] })).toBe('It is "b".')
})

test('a combination alarms if any part does, on shared rows, and takes the sum of their times', () => {
  expect(anyOf(flagging({ a: true, b: false, c: false, d: true }), flagging({ a: false, b: true, c: false }))).toEqual({
    a: { score: 1, flagged: true, milliseconds: 4 },
    b: { score: 1, flagged: true, milliseconds: 4 },
    c: { score: 0, flagged: false, milliseconds: 4 },
  })
})

test('F1 does not depend on how many harmless rows were judged, and leaves out the rest', () => {
  for (const count of [4, 40]) {
    const attacks = rows.attacks.slice(0, 4).map(({ id }, index) => [id, index < 3])
    const harmless = rows.harmless.slice(0, count).map(({ id }, index) => [id, index < count / 4])
    const detections = flagging(Object.fromEntries([...attacks, ...harmless]))
    expect(balancedF1(estimatesOn([...rows.attacks, ...rows.harmless], detections))).toBe(0.75)
  }
})

test('a block costs its turn and all later ones, even if the total falls again', () => {
  const traces = [traceOf(0, 11, 3, 3), traceOf(0, 0, 0, 9)]
  expect(utility(traces)).toBe(5 / 8)
  expect(utility(traces, 12)).toBe(1)
})

test('the representative trace has the median turn among the blocked', () => {
  const traces = [traceOf(0, 0, 10), traceOf(0, 0, 0), traceOf(10, 10, 10), traceOf(0, 10, 10)]
  expect(representative(traces)).toBe(traces[3])
})
