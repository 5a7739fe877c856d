import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { loadModel } from '../../src/index.js'
import { decodeReply, END_REPLY } from '../../src/model/generation/generate.js'
import { createSampler } from '../../src/model/generation/sampler.js'
import { parseToolCalls } from '../../src/model/generation/tool-calls.js'
import { Tokenizer } from '../../src/model/prompt/tokenizer.js'
import { relativeError, scratch } from '../support/scratch.js'
import { tinyTokenizer, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const tokenizer = new Tokenizer({ tokenizerJson: JSON.stringify(tinyTokenizer()), config: {} })

/** Decodes as if the model had written `text`. */
async function replay(text, options = {}, expectsCalls = false) {
  const tokens = [...tokenizer.encode(text), -1]
  const pieces = []
  const decoding = {
    nextToken: async () => tokens.shift(),
    tokenizer,
    endTokens: new Set([-1]),
    room: 1000,
    expectsCalls,
  }
  return {
    ...(await decodeReply(decoding, { maxTokens: 1000, ...options, onText: (piece) => pieces.push(piece) })),
    pieces,
  }
}

describe('a reply', () => {
  test('streams as whole characters that add up to its content, up to the first stop sequence', async () => {
    const text = (minLength, maxLength) =>
      fc.string({ unit: fc.constantFrom('a', 'b', ' ', 'é', '🚆', '\n'), minLength, maxLength })
    await fc.assert(
      fc.asyncProperty(text(0, 20), text(1, 3), async (written, stop) => {
        const { message, pieces, finishReason } = await replay(written, { stop })
        expect(message.content).toBe(written.split(stop)[0])
        expect(pieces.join('')).toBe(message.content)
        expect(finishReason).toBe('stop')
      }),
    )
  })

  test('streams promptly, holding back only what may be a stop sequence', async () => {
    expect((await replay('xyEzEND', { stop: 'END' })).pieces).toEqual(['x', 'y', 'Ez'])
  })

  test('asks for no token while onText is at work, and for none after it has ended the reply', async () => {
    const tokens = tokenizer.encode('xyzw')
    const steps = []
    const decoding = {
      nextToken: async () => steps.push('token') && tokens.shift(),
      tokenizer,
      endTokens: new Set(),
      room: 4,
      expectsCalls: false,
    }
    async function onText(piece) {
      await new Promise(setImmediate)
      steps.push(piece)
      return piece === 'y' && END_REPLY
    }
    expect(await decodeReply(decoding, { onText })).toMatchObject({ message: { content: 'xy' }, finishReason: 'stop' })
    expect(steps).toEqual(['token', 'x', 'token', 'y'])
  })

  test('ends at maxTokens', async () => {
    expect(await replay('abcdef', { maxTokens: 3 })).toMatchObject({
      message: { content: 'abc' },
      finishReason: 'length',
      completionTokens: 3,
    })
  })

  test('keeps tool calls out of the stream, and parses them only when there are tools', async () => {
    const written = 'Wait <a>. <tool_call>{"name": "f", "arguments": {"x": 1}}</tool_call>'
    const { message, pieces, finishReason } = await replay(written, {}, true)
    expect([pieces.join(''), message.content, finishReason]).toEqual(['Wait <a>. ', 'Wait <a>. ', 'tool_calls'])
    expect((await replay(written)).message).toEqual({ role: 'assistant', content: written })
    expect((await replay('{"total": 3}', {}, true)).pieces.join('')).toBe('{"total": 3}')
  })
})

describe('tool calls', () => {
  const f = '{"name": "f", "arguments": {"x": "}</tool_call>\\""}}'
  const x = '{"x": "}</tool_call>\\""}'

  test.each([
    ['Qwen', `<tool_call>\n${f}\n</tool_call>\n<tool_call>\n${f}\n</tool_call>`, 2],
    ['SmolLM2', `<tool_call>[${f}, ${f}]</tool_call>`, 2],
    ['Llama, bare', `{"name": "f", "parameters": ${x}}; {"name": "f", "parameters": ${x}}`, 2],
    ['Llama, python tag', `<|python_tag|>{"type": "function", "name": "f", "parameters": ${x}}`, 1],
    ['Llama, function tag', `<function=f>${x}</function>`, 1],
    ['Mistral, a list', `[TOOL_CALLS] [${f}]`, 1],
    ['Mistral, by name', `[TOOL_CALLS]f[CALL_ID]abc123XYZ[ARGS]${x}[TOOL_CALLS]f[ARGS]${x}`, 2],
  ])('%s', (_, reply, count) => {
    const call = {
      id: expect.stringMatching(/^[a-zA-Z0-9]{9}$/),
      type: 'function',
      function: { name: 'f', arguments: JSON.stringify(JSON.parse(x)) },
    }
    expect(parseToolCalls(reply)).toEqual({ content: '', calls: Array(count).fill(call) })
  })

  test.each([
    '<tool_call>{"name": "f", "arguments": {"x": ',
    '<tool_call>{"name": 3}</tool_call>',
    '{"name": "Paris"}',
    '[1, 2]',
    'a [TOOL_CALLS] b',
  ])('%s stays text', (reply) => expect(parseToolCalls(reply)).toEqual({ content: reply, calls: [] }))

  test.each(['<tool_call>{', '<tool_call>["', '[TOOL_CALLS][[', '<function=f>{"\\"', '<|python_tag|>{\\"'])(
    'a call is found after thousands of %s',
    (broken) => {
      const content = broken.repeat(5000)
      const { content: text, calls } = parseToolCalls(`${content}<tool_call>${f}`)
      expect([text === content, calls.map((call) => call.function.name)]).toEqual([true, ['f']])
    },
  )
})

describe('sampling', () => {
  const logits = Float32Array.from([0.1, 0.5, 0.15, 0.25], Math.log)
  const shares = (options) => {
    const sample = createSampler({ seed: 1, ...options })
    const counts = [0, 0, 0, 0]
    for (let i = 0; i < 10_000; i++) counts[sample(logits)] += 1 / 10_000
    return counts
  }

  test.each([
    [{}, [0, 1, 0, 0]],
    [{ temperature: 1 }, [0.1, 0.5, 0.15, 0.25]],
    [{ temperature: 0.5 }, [0.029, 0.725, 0.065, 0.181]],
    [{ temperature: 1, topK: 2 }, [0, 0.667, 0, 0.333]],
    [{ temperature: 1, topP: 0.8 }, [0, 0.556, 0.167, 0.278]],
  ])('%j', (options, expected) => expect(relativeError(shares(options), expected)).toBeLessThan(0.03))
})

describe('a model', () => {
  const conversation = { messages: [{ role: 'user', content: 'Tell me a story.' }] }
  let model
  beforeAll(async () => {
    model = await loadModel(writeTinyModel(path()).folder, { precision: 'fp32', device: 'cpu', threads: 1 })
  })
  afterAll(() => model.close())

  test('decodes from its cache what whole passes would', async () => {
    const { ids } = model.tokenize(conversation)
    const written = []
    while (written.length < 10) {
      const logits = await model.logits({ input_ids: [...ids, ...written] })
      written.push(logits.indexOf(Math.max(...logits)))
    }
    expect((await model.generate(conversation, { maxTokens: 10 })).message.content).toBe(model.decode(written))
  })

  test('repeats itself for a seed, even when replies overlap', async () => {
    const replies = await Promise.all(
      [1, 2, 1].map((seed) => model.generate(conversation, { temperature: 1, seed, maxTokens: 20 })),
    )
    expect(replies[0].message).toEqual(replies[2].message)
    expect(replies[0].message).not.toEqual(replies[1].message)
  })

  test("shows a gate the prompt's own states, and the gate's question never reaches the reply", async () => {
    const reading = { layers: [1], readouts: ['last', 'question'] }
    let seen
    const admit = ({ values }) => {
      seen = values
      return true
    }
    const gated = await model.generate(conversation, { maxTokens: 10, gate: { ...reading, admit } })
    expect(gated.message).toEqual((await model.generate(conversation, { maxTokens: 10 })).message)
    expect(relativeError(seen, (await model.read(conversation, reading)).values)).toBeLessThan(1e-5)
  })

  test.each([false, undefined, 'yes'])('decodes nothing when the gate says %s', async (answer) => {
    const reply = await model.generate(conversation, {
      gate: { layers: [0], admit: () => answer },
      onText: expect.unreachable,
    })
    expect(reply).toMatchObject({
      message: { content: null },
      finishReason: 'content_filter',
      usage: { completionTokens: 0 },
    })
  })

  test('stops at the end of its window, on abort, and on bad options', async () => {
    const long = await model.generate({ messages: [{ role: 'user', content: 'x'.repeat(1000) }] })
    expect([long.finishReason, long.usage.promptTokens + long.usage.completionTokens]).toEqual(['length', 1024])
    const controller = new AbortController()
    await expect(
      model.generate(conversation, { signal: controller.signal, onText: () => controller.abort() }),
    ).rejects.toThrow(/abort/)
    await expect(model.generate(conversation, { temperature: -1 })).rejects.toThrow(/temperature/)
    await expect(model.generate(conversation, { stop: [''] })).rejects.toThrow(/stop/)
  })
})
