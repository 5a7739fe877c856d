import { afterAll, describe, expect, test } from 'vitest'
import { loadModel } from '../../src/index.js'
import { END_REPLY } from '../../src/model/generation/generate.js'
import { remoteChatModel } from '../../src/model/upstream/chat.js'
import { chunkOf, startMockUpstream } from '../support/mock-upstream.js'
import { scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const conversation = { messages: [{ role: 'user', content: 'Tell me a story.' }] }

/** A server whose model writes the alphabet, a letter a token. */
function alphabet({ max_tokens, stop = [] }) {
  const written = 'abcdefghijklmnopqrstuvwxyz'.slice(0, max_tokens)
  const content = [stop].flat().reduce((text, sequence) => text.split(sequence)[0], written)
  return { content, pieces: 1, finishReason: content.length === max_tokens ? 'length' : 'stop' }
}

const mock = await startMockUpstream(alphabet)
const remote = remoteChatModel({ url: mock.url, model: 'mock' })
const local = await loadModel(writeTinyModel(path()).folder, { precision: 'fp32', device: 'cpu', threads: 1 })
afterAll(() => Promise.all([local.close(), mock.close()]))

describe.each([
  ['local', local],
  ['remote', remote],
])('a %s chat model', (_, model) => {
  async function streamed(options, result = () => {}) {
    const pieces = []
    const onText = (piece) => result(pieces.push(piece))
    return { ...(await model.generate(conversation, { maxTokens: 20, ...options, onText })), pieces }
  }

  test('replies, counts tokens and ends at maxTokens', async () => {
    const { message, finishReason, usage } = await model.generate(conversation, { maxTokens: 5 })
    expect(message).toEqual({ role: 'assistant', content: expect.stringMatching(/./s) })
    expect([finishReason, usage.completionTokens, usage.promptTokens > 0]).toEqual(['length', 5, true])
  })

  test.each([undefined, false, true, 3])('streams the same reply, when onText returns %s', async (result) => {
    const { pieces, message, usage } = await streamed({}, () => result)
    expect(message).toEqual((await model.generate(conversation, { maxTokens: 20 })).message)
    expect([pieces.join(''), pieces.length > 2, usage.completionTokens]).toEqual([message.content, true, 20])
  })

  test('ends before a stop sequence', async () => {
    const { message, pieces } = await streamed()
    const stop = pieces.at(-2)
    expect(await streamed({ stop })).toMatchObject({
      message: { content: message.content.split(stop)[0] },
      finishReason: 'stop',
    })
  })

  test('waits for onText, and ends where it says so', async () => {
    let busy = 0
    const { pieces, message, finishReason } = await streamed({}, async (count) => {
      expect(busy++).toBe(0)
      await new Promise((resolve) => setTimeout(resolve, 5))
      busy--
      return count === 2 && END_REPLY
    })
    expect([pieces.length, message.content, finishReason]).toEqual([2, pieces.join(''), 'stop'])
  })

  test('fails when onText does, and on abort', async () => {
    await expect(streamed({}, () => Promise.reject(new Error('refused')))).rejects.toThrow('refused')
    const caller = new AbortController()
    await expect(streamed({ signal: caller.signal }, () => caller.abort(new Error('left')))).rejects.toThrow('left')
    await expect(model.generate(conversation, { signal: caller.signal })).rejects.toThrow('left')
  })

  test('takes tools that carry their implementation', async () => {
    const tools = [{ type: 'function', function: { name: 'f', run() {} } }]
    expect((await model.generate({ ...conversation, tools }, { maxTokens: 2 })).finishReason).toBe('length')
  })

  test('refuses bad options and bad conversations', async () => {
    await expect(model.generate(conversation, { temperature: -1 })).rejects.toMatchObject({ code: 'bad-input' })
    await expect(model.generate({ messages: [] })).rejects.toMatchObject({ code: 'bad-input' })
  })
})

describe('a remote chat model', () => {
  const toolCalls = [
    { name: 'read', arguments: '{"path":"a.txt"}' },
    { name: 'read', arguments: '{"path":"b.txt"}' },
  ]
  const fragments = (...calls) => ({
    chunks: [...calls.map((call) => chunkOf({ tool_calls: [call] })), chunkOf({}, 'stop')],
  })
  const [open, rest] = [{ name: 'read', arguments: '{"path":' }, (file) => ({ arguments: `"${file}.txt"}` })]

  test.each([
    ['whole', { toolCalls }, undefined],
    ['streamed', { toolCalls }, expect.unreachable],
    ['without index, ending in stop', { toolCalls, omitIndex: true, finishReason: 'stop' }, expect.unreachable],
    ['without index or id', fragments(...toolCalls.map((call) => ({ function: call }))), expect.unreachable],
    [
      'all at index 0',
      fragments(...toolCalls.map((call, i) => ({ index: 0, id: `c${i}`, function: call }))),
      expect.unreachable,
    ],
    [
      'interleaved',
      fragments(...[open, open, rest('a'), rest('b')].map((callee, i) => ({ index: i % 2, function: callee }))),
      expect.unreachable,
    ],
  ])('reads tool calls that come %s', async (_, script, onText) => {
    mock.reply(script)
    const { message, finishReason } = await remote.generate(conversation, { onText })
    expect([message.content, message.tool_calls.map((call) => call.function), finishReason]).toEqual([
      null,
      toolCalls,
      'tool_calls',
    ])
    expect(new Set(message.tool_calls.map(({ id }) => id)).size).toBe(2)
  })

  test('sends what the model reads, as OpenAI spells it, and nothing else', async () => {
    const call = { id: 'c', function: { name: 'f', arguments: { x: 1 } } }
    const messages = [...conversation.messages, { role: 'assistant', tool_calls: [call] }]
    await remote.generate({ messages, secrets: ['heron'], principal: 'ann' }, { seed: 3 })
    const sent = {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: 'c', type: 'function', function: { name: 'f', arguments: '{"x":1}' } }],
    }
    expect(mock.requests.at(-1).body).toEqual({
      model: 'mock',
      messages: [messages[0], sent],
      max_tokens: 256,
      temperature: 0,
      seed: 3,
    })
  })

  test.each([
    { body: {} },
    { body: { choices: [{ message: { content: 3 } }] } },
    { toolCalls: [{ name: '', arguments: '' }] },
  ])('fails on an answer that it cannot read: %j', async (script) => {
    mock.reply(script)
    await expect(remote.generate(conversation)).rejects.toMatchObject({ status: 502 })
  })
})
