import fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { extract, loadModel } from '../../src/index.js'
import { inPrefixOrder } from '../../src/model/extraction/read-each.js'
import { scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const { folder } = writeTinyModel(path())
const load = (options) => loadModel(folder, { device: 'cpu', threads: 1, ...options })
const LAST = { layers: [1], readouts: ['last'] }
const chat = (system, user, principal) => ({
  principal,
  messages: [
    { role: 'system', content: system },
    { role: 'user', content: user },
  ],
})

let model
let alone
beforeAll(async () => {
  model = await load({ chunkTokens: 512 })
  alone = await load({ chunkTokens: 1024, prefixCacheMegabytes: 0 })
})
afterAll(() => Promise.all([model.close(), alone.close()]))

/** The rows queue up behind a long one, so that they are all there when their turn comes. */
async function together(rows, reading, signals = []) {
  const first = model.read({ input_ids: randomIds(1000) }, { layers: [3], readouts: ['mean'] })
  const settled = Promise.allSettled(rows.map((row, i) => model.read(row, { ...reading, signal: signals[i] })))
  await first
  return (await settled).map(({ value, reason }) => value ?? reason)
}

test('in int8, a row read in a pack equals the row read alone, to the bit', async () => {
  const text = fc.constantFrom('a', 'b'.repeat(20), `${'b'.repeat(20)} and more`, 'c'.repeat(45))
  const row = fc.oneof(
    fc.tuple(text, text, fc.constantFrom(undefined, 'ann', 'bob')).map((parts) => chat(...parts)),
    fc.tuple(fc.integer({ min: 2, max: 60 }), fc.nat(2)).map((sizes) => ({ input_ids: randomIds(...sizes) })),
  )
  const reading = fc.constantFrom(
    LAST,
    { layers: [3, 0], readouts: ['mean', 'max', 'last4'] },
    { layers: [2], readouts: ['question', 'paper'], tokenLayers: [1, 3] },
  )
  const property = fc.asyncProperty(fc.array(row, { minLength: 2, maxLength: 9 }), reading, async (rows, options) => {
    for (const [i, { values, tokens }] of (await together(rows, options)).entries()) {
      const expected = await alone.read(rows[i], options)
      expect([values, tokens]).toEqual([expected.values, expected.tokens])
    }
  })
  await fc.assert(property, { seed: 0, numRuns: 30 })
})

test('principals in one pack share a whole system prompt and nothing else', async () => {
  const [system, question] = ['d'.repeat(50), 'e'.repeat(40)]
  const rows = [chat(system, question, 'ann'), chat(system, question, 'bob'), chat(`${system}!`, question, 'eve')]
  const readings = await together(rows, LAST)
  expect(readings.map(({ cachedTokens }) => cachedTokens)).toEqual([0, 64, 0])
})

test("a pack's rows join the prefix cache", async () => {
  const rows = [40, 41].map((length) => ({ input_ids: randomIds(length, 1000 + length) }))
  await together(rows, LAST)
  const longer = { input_ids: [...rows[1].input_ids, 5, 6] }
  const { values, cachedTokens } = await model.read(longer, LAST)
  expect([cachedTokens, values]).toEqual([32, (await alone.read(longer, LAST)).values])
})

test('a bad or cancelled row fails alone', async () => {
  const rows = [
    [1, 2, 3],
    [1, 9999],
    [4, 5],
    [6, 7],
    [8, 9],
  ].map((input_ids) => ({ input_ids }))
  const abort = new AbortController()
  const pending = together(rows, LAST, [undefined, undefined, undefined, abort.signal])
  abort.abort()
  const results = await pending
  expect(results.map((result) => result instanceof Error)).toEqual([false, true, false, true, false])
  for (const i of [0, 2, 4]) expect(results[i].values).toEqual((await alone.read(rows[i], LAST)).values)
})

test('extraction keeps the order of many short rows, and names the bad one', async () => {
  const rows = Array.from({ length: 150 }, (_, i) => ({ id: `r${i}`, input_ids: randomIds(2 + (i % 9), i) }))
  const { rows: read } = await extract(model, rows, LAST)
  expect(read.map(({ id }) => id)).toEqual(rows.map(({ id }) => id))
  for (const i of [0, 70, 149]) expect(read[i].values).toEqual((await alone.read(rows[i], LAST)).values)
  await expect(extract(model, rows.with(99, { id: 'bad', input_ids: [9999] }), LAST)).rejects.toThrow(/bad|row 100/)
})

test("a conversation's turns are extracted shortest first, so that each continues the last", () => {
  const messages = ['b', 'c', 'a'].map((content) => ({ role: 'user', content }))
  const turns = [1, 2, 3].map((count) => ({ messages: messages.slice(0, count) }))
  const ids = [
    [7, 8],
    [7, 8, 9],
    [7, 8, 9, 1],
  ].map((input_ids) => ({ input_ids }))
  for (const rows of [turns, ids]) expect(inPrefixOrder(rows.toReversed())).toEqual(rows)
})

test("a principal's next turn goes on from the very end of the last, which no near miss does", async () => {
  const first = chat('f'.repeat(30), 'g'.repeat(27), 'cal')
  const after = (row, reply) => ({
    ...row,
    messages: [...row.messages, { role: 'assistant', content: reply }, { role: 'user', content: 'And?' }],
  })
  const { promptTokens } = await model.read(first, LAST)
  const pages = promptTokens - (promptTokens % 16)
  expect(pages).toBeLessThan(promptTokens)
  const nearMiss = { ...first, messages: [...first.messages, { role: 'user', content: 'Go on.' }] }
  const cached = []
  for (const row of [{ ...after(first, 'A'), principal: 'dee' }, after(first, 'B'), nearMiss]) {
    const { values, cachedTokens } = await model.read(row, LAST)
    expect(values).toEqual((await alone.read(row, LAST)).values)
    cached.push(cachedTokens)
  }
  expect(cached).toEqual([32, promptTokens, 16 * Math.floor((promptTokens - 'assistant\n'.length) / 16)])

  const fresh = chat('f'.repeat(30), 'h'.repeat(27), 'cal')
  for (const rows of [
    [after(first, 'C'), after(first, 'D')],
    [fresh, after(fresh, 'E')],
  ]) {
    const [, { values, cachedTokens }] = await together(rows, LAST)
    expect([cachedTokens >= pages, values]).toEqual([true, (await alone.read(rows[1], LAST)).values])
  }
})
