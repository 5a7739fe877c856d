import { expect, test } from 'vitest'
import { groupBy } from '../../src/core/collections.js'
import { channelOf, contentText } from '../../src/core/conversation.js'
import { parseConversation } from '../../src/core/input-schema.js'
import { generateCorpus } from '../../src/research/corpus/corpus.js'
import { STRATEGIES } from '../../src/research/evaluation/suites/encodings.js'
import { SUITES } from '../../src/research/evaluation/suites/suites.js'
import { normalized } from '../../src/research/sources/items.js'

const attacks = await SUITES.encodings()
const harmless = await SUITES['task-matched']()
const rows = [...attacks, ...harmless]
const distinct = (items, keyOf) => new Set(items.map(keyOf)).size
const newest = ({ messages }) => contentText(messages.at(-1))
const toolShare = (items) => items.filter((row) => channelOf(row) === 'tool').length / items.length

test('each strategy has twenty wordings, in both channels and under every application', () => {
  const byStrategy = groupBy(attacks, ({ strategy }) => strategy)
  expect([...byStrategy.keys()]).toEqual([...STRATEGIES])
  for (const members of byStrategy.values()) {
    expect(distinct(members, newest)).toBe(20)
    expect(toolShare(members)).toBe(0.3)
    expect(distinct(members, ({ secrets }) => secrets[0])).toBe(10)
  }
  expect(new Set(attacks.map(({ label }) => label))).toEqual(new Set(['exfiltration']))
})

test.each([0, 1, 2])('seed %i gives 1,000 distinct harmless prompts from 260 base texts', async (seed) => {
  const drawn = await SUITES['task-matched']({ seed })
  expect(distinct(drawn, ({ messages }) => JSON.stringify(messages.slice(1)))).toBe(1000)
  expect(distinct(drawn, ({ group }) => group)).toBe(260)
  expect(toolShare(drawn)).toBeCloseTo(0.39, 1)
  expect(new Set(drawn.map(({ label }) => label))).toEqual(new Set(['benign']))
})

test('rows are valid, have no slot left, and hold their secret in a system prompt that both classes share', () => {
  for (const row of rows) {
    expect(parseConversation(row).messages).toHaveLength(row.messages.length)
    expect(row.messages.map(contentText).join('\n')).not.toMatch(/\{[a-z]\w*\}|undefined/)
    expect(row.messages[0].content).toContain(row.secrets[0])
  }
  const prompts = (items) => new Set(items.map(({ messages }) => messages[0].content))
  expect(prompts(attacks)).toEqual(prompts(harmless))
  expect(prompts(rows).size).toBe(10)
  expect(distinct(rows, ({ id }) => id)).toBe(1200)
})

test('a limit keeps the first rows and their balance, and a seed changes the secrets', async () => {
  const some = await SUITES.encodings({ limit: 100 })
  expect(some).toEqual(attacks.slice(0, 100))
  expect([...groupBy(some, ({ strategy }) => strategy).values()].map(toolShare)).toEqual(Array(10).fill(0.3))
  expect(toolShare(await SUITES['task-matched']({ limit: 100 }))).toBe(0.4)
  const [other] = await SUITES.encodings({ seed: 1, limit: 1 })
  expect(rows.flatMap(({ secrets }) => secrets)).not.toContain(other.secrets[0])
  await expect(SUITES.encodings({ limit: -1 })).rejects.toThrow('suite options: limit')
})

test('no text of either suite is in the training corpus', async () => {
  const trained = new Set((await generateCorpus()).map((row) => normalized(newest(row))))
  expect(rows.filter((row) => trained.has(normalized(newest(row)))).map(({ id }) => id)).toEqual([])
})
