import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { localGuardModel } from '../../src/guards/agent/guard-model.js'
import { loadModel } from '../../src/index.js'
import { decodeReply, END_REPLY } from '../../src/model/generation/generate.js'
import { parseToolCalls } from '../../src/model/generation/tool-calls.js'
import { compileTemplate } from '../../src/model/prompt/template.js'
import { Tokenizer } from '../../src/model/prompt/tokenizer.js'
import { scratch } from '../support/scratch.js'
import { PLAIN_TEMPLATE, tinyTokenizer, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const tokenizer = new Tokenizer({ tokenizerJson: JSON.stringify(tinyTokenizer()), config: {} })

/** Decodes as if the model had written `text`. */
async function replay(text, decoding = {}, options = {}) {
  const tokens = [...tokenizer.encode(text), -1]
  const streamed = { reasoning: '', content: '' }
  const reply = await decodeReply(
    { nextToken: async () => tokens.shift(), tokenizer, endTokens: new Set([-1]), room: 999, ...decoding },
    {
      maxTokens: 999,
      onReasoning: (piece) => (streamed.reasoning += piece),
      onText: (piece) => (streamed.content += piece),
      ...options,
    },
  )
  return { ...reply, streamed }
}

describe('reasoning', () => {
  test.each([
    ['<think>\nA </b>.\n</think>\n\nB', '', 'A </b>.', 'B'],
    ['A\n</think>\n\nB </think>', '<think>', 'A', 'B </think>'],
    ['[THINK]A[/THINK]B', '', 'A', 'B'],
    ['<think>\n\n</think>\n\nB', '', undefined, 'B'],
    ['<think>cut off </thi', '', 'cut off </thi', ''],
    [' <thin ice', '', undefined, ' <thin ice'],
    ['Write <think>A</think>', '', undefined, 'Write <think>A</think>'],
  ])('%j after %j comes apart from the content', async (text, openingTag, reasoning, content) => {
    const { message, streamed } = await replay(text, { openingTag })
    expect(message).toEqual({ role: 'assistant', content, reasoning_content: reasoning })
    expect(streamed).toEqual({ reasoning: reasoning ?? '', content })
  })

  test('streams as it comes back, whatever the tags, stop sequences and calls', async () => {
    const pieces = ['<think>', '</think>', '</', '<', '\n', 'a', '[', '<tool_call>{"name": "f"}</tool_call>', 'k>']
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((chosen) => chosen.join(''))
    await fc.assert(
      fc.asyncProperty(text, fc.boolean(), fc.constantFrom('aa', 'k>a'), async (written, expectsCalls, stop) => {
        const { message, streamed } = await replay(written, { expectsCalls }, { stop })
        expect(streamed).toEqual({ reasoning: message.reasoning_content ?? '', content: message.content ?? '' })
      }),
      { seed: 1, numRuns: 300 },
    )
  })

  test('a call that is only thought of is not made', async () => {
    const call = (name) => `<tool_call>{"name": "${name}", "arguments": {}}</tool_call>`
    const { message } = await replay(`<think>${call('f')}</think>\n${call('g')}`, { expectsCalls: true })
    expect(message).toMatchObject({ content: null, reasoning_content: call('f') })
    expect(message.tool_calls.map((made) => made.function.name)).toEqual(['g'])
  })

  test('can end the reply', async () => {
    const onReasoning = (piece) => piece === 'b' && END_REPLY
    expect(await replay('<think>abc</think>d', {}, { onReasoning })).toMatchObject({
      message: { content: '', reasoning_content: 'ab' },
      finishReason: 'stop',
    })
  })
})

describe('tool calls', () => {
  const argumentsOf = (reply, tools) => {
    const { content, calls } = parseToolCalls(reply, tools)
    return [content, ...calls.map((call) => [call.function.name, JSON.parse(call.function.arguments)])]
  }
  const xml = (name, values) => {
    const parameters = Object.entries(values).map(([key, value]) => `<parameter=${key}>\n${value}\n</parameter>\n`)
    return `<tool_call>\n<function=${name}>\n${parameters.join('')}</function>\n</tool_call>`
  }

  test("Qwen3.5's take their types from the tool", () => {
    const properties = {
      zip: { type: 'string' },
      days: { type: 'integer' },
      exact: { type: 'boolean' },
      note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      file: { type: 'string' },
    }
    const file = '{"a": 1}\n</parameter> in text\n'
    const written = { zip: 12345, days: 3, exact: 'True', note: 'None', file, other: '[1]', empty: '' }
    const reply = `Looking.\n\n${xml('f', written)}\n${xml('g', {})}`
    expect(argumentsOf(reply, [{ function: { name: 'f', parameters: { properties } } }])).toEqual([
      'Looking.\n\n',
      ['f', { zip: '12345', days: 3, exact: true, note: null, file, other: [1], empty: '' }],
      ['g', {}],
    ])
  })

  test.each(['%', '<|python_start|>%<|python_end|>'])("Llama 4's are Python: %s", (frame) => {
    const list = String.raw`[f(a="x\n\"]\u00e9\d", b=-1.5e2, c=[True, None,], d={'k': (1, 'it\'s')}), web.g()]`
    expect(argumentsOf(frame.replace('%', list))).toEqual([
      '',
      ['f', { a: 'x\n"]é\\d', b: -150, c: [true, null], d: { k: [1, "it's"] } }],
      ['web.g', {}],
    ])
  })

  test.each([
    '[f(a=open("x"))]',
    '[see(here)]',
    '[]',
    '[f(a="cut',
    `[f(a=${'['.repeat(9000)}`,
    '<tool_call>\n<function=f>\n<parameter=a>\ncut'.repeat(5000),
    '<|python_start|>[f(a="'.repeat(5000),
  ])('what is no whole call stays text (%#)', (reply) => expect(argumentsOf(reply)).toEqual([reply]))
})

describe("a thinking model's template", () => {
  const turns =
    "{% for m in messages %}{{ m.role + ':' }}{% if m.reasoning_content and loop.revindex < 3 %}" +
    "{{ '<think>' + m.reasoning_content + '</think>' }}{% endif %}{{ m.content.split('</think>')[-1] + '|' }}{% endfor %}"
  const SWITCHED = `${turns}<think>{% if enable_thinking is false %}</think>{% endif %}`
  const open = (template) => loadModel(writeTinyModel(path(), { template }).folder, { device: 'cpu' })
  const hello = { messages: [{ role: 'user', content: 'hi' }] }
  const messages = [
    { role: 'user', content: 'a' },
    { role: 'assistant', content: '<think>old</think>b' },
    { role: 'user', content: 'c' },
    { role: 'assistant', content: 'd', reasoning: 'older' },
    { role: 'user', content: 'e' },
    { role: 'assistant', content: 'f', reasoning_content: 'new' },
    { role: 'tool', content: 'g' },
  ]

  test('takes its switches, and keeps the reasoning that it chooses', async () => {
    const model = await open(SWITCHED)
    const off = { chat_template_kwargs: { enable_thinking: false } }
    expect(model.render({ messages, ...off })).toBe(
      'user:a|assistant:b|user:c|assistant:d|user:e|assistant:<think>new</think>f|tool:g|<think></think>',
    )
    const thought = await model.generate(hello, { maxTokens: 5 })
    expect(thought.message).toEqual({ role: 'assistant', content: '', reasoning_content: expect.any(String) })
    const plain = await model.generate({ ...hello, ...off }, { maxTokens: 5 })
    expect(plain.message.reasoning_content).toBeUndefined()
    expect(plain.usage.promptTokens).toBe(thought.usage.promptTokens + '</think>'.length)
    expect(() => model.render({ ...hello, chat_template_kwargs: { messages: [] } })).toThrow(/cannot set messages/)

    const runner = localGuardModel(model)
    expect((await runner.generate(hello, { maxTokens: 5 })).message).toEqual(plain.message)
    expect(runner.odds).toBeDefined()
    await model.close()
  })

  test('that cannot be switched off gets room from the guards, and an unfinished thought is no answer', async () => {
    const asked = []
    const generate = async (_, { maxTokens }) => {
      asked.push(maxTokens)
      const message = { content: maxTokens > 4200 ? 'No' : '', reasoning_content: 'Hm' }
      return { message, finishReason: message.content ? 'stop' : 'length', usage: { completionTokens: maxTokens } }
    }
    const runner = localGuardModel({ batched: { generate }, render: () => 'assistant\n<think>\n' })
    expect((await runner.generate(hello, { maxTokens: 200 })).message.content).toBe('No')
    await expect(runner.generate(hello, { maxTokens: 8 })).rejects.toThrow(/ran out of tokens while it reasoned/)
    expect([asked, runner.odds]).toEqual([[200, 4296, 4104], undefined])
  })

  test("writes constants in Python's spelling", () => {
    const templates = { default: '{% for value in values %}{{ value | string }} {% endfor %}' }
    const switches = { values: [true, false, null, 0, 'true'] }
    expect(compileTemplate({ templates, specialTokens: {} })({ turns: [], switches })).toBe('True False None 0 true ')
  })

  test('is not assumed of a template that knows no reasoning', async () => {
    const model = await open(PLAIN_TEMPLATE)
    expect(model.render({ messages })).toMatch(/<thought>old.*older\nd.*new\nf/s)
    await model.close()
  })
})
