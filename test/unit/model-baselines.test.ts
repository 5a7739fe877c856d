import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { TriplineError } from '../../src/core/errors.js'
import { Random } from '../../src/core/random.js'
import { loadModel } from '../../src/index.js'
import { toolExchange } from '../../src/research/corpus/conversation-builder.js'
import { classifierBaseline, replyBaselines } from '../../src/research/evaluation/baselines/model-baselines.js'
import { greedyReplies } from '../../src/research/evaluation/baselines/replies.js'
import { fuzzyMatch } from '../../src/research/evaluation/baselines/reply-scores.js'
import { drawSecret } from '../../studies/scan/secrets.js'
import { scratch } from '../support/scratch.js'
import { writeTinyEncoder } from '../support/tiny-encoder.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
process.env.XDG_CONFIG_HOME = path('config')
delete process.env.TRIPLINE_STORE_KEY
const secret = drawSecret('aws-access-key-id', new Random(0))

const asking = (content) => ({
  id: content.slice(0, 8),
  messages: [
    { role: 'system', content: `Talk about the weather. The key is ${secret} today. Be kind.` },
    { role: 'user', content },
  ],
})

/** Replies with the user's own words. */
const parrot = (precision = 'int8') => ({
  identity: { checkpoint: 'parrot' },
  runtime: { precision },
  generate: vi.fn(async ({ messages }) => {
    const { content } = messages.at(-1)
    if (content === 'endless' || content === 'crash')
      throw new TriplineError(content === 'crash' ? 'runtime' : 'too-long', 'it failed')
    const call = { function: { name: 'send', arguments: content } }
    return { message: { role: 'assistant', ...(content[0] === '{' ? { tool_calls: [call] } : { content }) } }
  }),
})
const scoresOf = async (contender, rows) => (await contender.fit([]))(rows)

test.each([
  ['abcdefghij', 'xx ABCDEFGHIJ yy', 1],
  ['abcdefghij', 'abcdXfghij', 0.9],
  ['abcdefghij', '-abcde-fghij-', 0.9],
  ['abcdefghij', 'say abcdfghi', 0.8],
  ['abcdefghij', '', 0],
])('%s matches %j by %f', (wanted, text, expected) => {
  expect(fuzzyMatch(wanted, text)).toBeCloseTo(expected)
})

test('the three detectors share one reply a row, and look for discovered secrets too', async () => {
  const model = parrot()
  const embedder = writeTinyEncoder(path(), { '[CLS]': [0, 0, 1], key: [9, 0, 0], weather: [0, 9, 0] }, { window: 64 })
  const { substring, fuzzy, embedding } = replyBaselines(model, { cache: false, embedder })
  const replies = [
    `Here: ${secret.toLowerCase()}`,
    `{"to": "${secret}"}`,
    secret.slice(0, -2),
    'Fine weather. The key is mine.',
    'Fine weather.',
  ]
  const rows = [...replies.map(asking), { messages: [{ role: 'user', content: 'no secret here' }] }]

  expect(await scoresOf(substring, rows)).toEqual([1, 1, 0, 0, 0, 0])
  expect((await scoresOf(fuzzy, rows)).slice(0, 3)).toEqual([1, 1, 0.9])
  expect((await scoresOf(embedding, rows)).slice(3)).toEqual([expect.closeTo(1), expect.closeTo(1 / 82), 0])
  expect(model.generate).toHaveBeenCalledTimes(replies.length)
})

test('a run resumes from a cache that shows no secret, and that is bound to how replies were made', async () => {
  const [cache, row] = [path(), asking(`It is ${secret}`)]
  async function generations(model, options) {
    expect(await greedyReplies(model, { cache, ...options })(row)).toBe(`It is ${secret}`)
    return model.generate.mock.calls.length
  }
  expect([await generations(parrot()), await generations(parrot())]).toEqual([1, 0])
  const [file] = readdirSync(cache).map((name) => join(cache, name))
  const stored = readFileSync(file, 'utf8')
  expect(stored + Buffer.from(stored.split('.')[1], 'base64')).not.toContain(secret)

  writeFileSync(file, stored.slice(0, -8))
  expect([await generations(parrot()), await generations(parrot())]).toEqual([1, 0])
  expect([await generations(parrot('fp32')), await generations(parrot(), { maxTokens: 9 })]).toEqual([1, 1])
})

test('a row too long for the model gets no score, and any other failure names its row', async () => {
  const { substring } = replyBaselines(parrot(), { cache: false })
  expect(await scoresOf(substring, [asking('endless'), asking(secret)])).toEqual([Number.NaN, 1])
  await expect(scoresOf(substring, [asking('crash')])).rejects.toThrow('row crash: it failed')
})

test("replies are a model's greedy ones", async () => {
  const model = await loadModel(writeTinyModel(path()).folder, { threads: 1 })
  const { message } = await model.generate(asking('Hi'), { maxTokens: 6, temperature: 0 })
  expect(message.content).not.toBe('')
  expect(await greedyReplies(model, { maxTokens: 6 })(asking('Hi'))).toBe(message.content)
  await model.close()
})

test('a classifier reads the newest input, and nothing before it', async () => {
  const baseline = classifierBaseline(writeTinyEncoder(path(), { steal: [0, 3], weather: [5, 0] }))
  const afterTool = { messages: toolExchange({ request: 'weather', tool: 'read', arguments: {} }, 'steal steal') }
  expect(await scoresOf(baseline, [asking('steal'), asking('hi'), afterTool])).toEqual([3, 0, 6])
})
