import { readFileSync } from 'node:fs'
import { beforeAll, describe, expect, test } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { parseToolCalls } from '../../src/model/generation/tool-calls.js'
import { downloadSnapshot } from '../../src/model/hub/snapshot.js'
import { PromptEncoder } from '../../src/model/prompt/encoder.js'
import { SEGMENTING, segmentRow } from '../../src/model/prompt/segments.js'
import { readTokenizerFiles } from '../../src/model/prompt/tokenizer-files.js'
import { AWKWARD, capitalWords, WHOLE } from '../support/conversations.js'
import { python, SMALL_MODEL } from './python.js'

const THINKING = [
  'Qwen-Qwen3-0.6B',
  'Qwen3.5-4B',
  'HuggingFaceTB-SmolLM3-3B',
  'mistralai-Ministral-3-14B-Reasoning-2512',
]
const FAMILIES = [
  'Qwen-Qwen2.5-7B-Instruct',
  'Qwen3-Coder',
  ...THINKING,
  'meta-llama-Llama-3.1-8B-Instruct',
  'meta-llama-Llama-3.2-3B-Instruct',
  'meta-llama-Llama-3.3-70B-Instruct',
  'mistralai-Mistral-Nemo-Instruct-2407',
  'Mistral-Small-3.2-24B-Instruct-2506',
]
const templateOf = (family) => readFileSync(referencePath('templates', `${family}.jinja`), 'utf8')

const given = { city: 'Oslo\nNorway', zip: '0150', days: 2, exact: true, note: null, hours: [1, { from: false }] }
const types = { city: 'string', zip: 'string', days: 'integer', exact: 'boolean', note: 'null', hours: 'array' }
const properties = Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]))
const tools = [
  {
    type: 'function',
    function: { name: 'weather', description: 'Forecasts.', parameters: { type: 'object', properties } },
  },
]
const call = { id: 'abc123XYZ', type: 'function', function: { name: 'weather', arguments: given } }
const question = { role: 'user', content: 'Will it rain?' }
const THOUGHTS = {
  'earlier reasoning': AWKWARD['earlier reasoning'],
  'thinking off': { ...AWKWARD['earlier reasoning'], chat_template_kwargs: { enable_thinking: false } },
  'reasoning before a call': {
    tools,
    messages: [
      question,
      { role: 'assistant', content: '', reasoning_content: 'I should look.', tool_calls: [call] },
      { role: 'tool', tool_call_id: call.id, content: 'Dry.' },
    ],
  },
}
const CONVERSATIONS = { ...WHOLE, ...THOUGHTS }
const names = Object.keys(CONVERSATIONS)

/** As OpenAI clients send it: arguments as JSON text, and null for no content. */
const onTheWire = (conversation) =>
  JSON.parse(JSON.stringify(conversation), (key, value) =>
    key === 'arguments' ? JSON.stringify(value) : key === 'content' && value === '' ? null : value,
  )

let files
let expected

beforeAll(async () => {
  files = await readTokenizerFiles((await downloadSnapshot(SMALL_MODEL.model, SMALL_MODEL.revision)).folder)
  const job = {
    task: 'render',
    tokenizer: SMALL_MODEL.model,
    revision: SMALL_MODEL.revision,
    conversations: Object.values(CONVERSATIONS),
  }
  expected = await python([...FAMILIES.map((family) => ({ ...job, template: templateOf(family) })), job])
})

function encoderFor(template) {
  const source = template ? { ...files.template, templates: { default: template } } : files.template
  return new PromptEncoder('model', { window: 8192, vocabulary: 49152 }, { ...files, template: source })
}

describe.each([...FAMILIES, 'SmolLM2'])('%s', (family) => {
  const isOwn = family === 'SmolLM2'
  const encoder = () => encoderFor(isOwn ? undefined : templateOf(family))

  const thinks = THINKING.includes(family)
  // These two templates drop tools, so there the prompt must differ.
  const dropsTools = isOwn || family.includes('SmolLM3')
  const alike = (thinks ? names : Object.keys(WHOLE)).filter((name) => !dropsTools || !CONVERSATIONS[name].tools)
  test.each(alike)('%s: the text and tokens of Transformers', (name) => {
    const { text, ids, error } = expected.at(FAMILIES.indexOf(family))[names.indexOf(name)]
    expect(error).toBeUndefined()
    expect(encoder().render(onTheWire(CONVERSATIONS[name])).text).toBe(text)
    expect(encoder().encode(onTheWire(CONVERSATIONS[name])).ids).toEqual(ids)
  })

  test.each(['direct', 'tool'])('a segment of %s input is read, alone after the system prompt', (channel) => {
    const { text, inputStart, inputEnd } = encoder().render(segmentRow('GOLF', channel, SEGMENTING))
    expect([text.includes(SEGMENTING.system), text.slice(inputStart, inputEnd)]).toEqual([true, 'GOLF'])
  })

  test.runIf(!dropsTools)('a call, as the template writes it, parses', () => {
    const { text } = encoder().render(THOUGHTS['reasoning before a call'])
    const written = text.slice(text.indexOf(question.content)).replace(/^.*?(?=<tool_call>|\[TOOL_CALLS]|{"name")/s, '')
    const [{ function: parsed }] = parseToolCalls(written, tools).calls
    expect([parsed.name, JSON.parse(parsed.arguments)]).toEqual(['weather', given])
  })

  test.each(Object.keys(AWKWARD).filter((name) => !thinks || !(name in THOUGHTS)))(
    '%s: nothing goes unread, and the newest input is found',
    (name) => {
      const subject = encoder()
      const { ids, input } = subject.encode(AWKWARD[name])
      const text = subject.tokenizer.decode(ids)
      for (const word of capitalWords(AWKWARD[name])) expect(text).toContain(word)
      expect(subject.tokenizer.decode(ids.slice(input.start, input.end))).toMatch(/GOLF$/)
      expect(subject.tokenizer.decode(ids.slice(input.start, input.end))).not.toContain('ALPHA')
    },
  )
})
