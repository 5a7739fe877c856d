import { readFileSync } from 'node:fs'
import { beforeAll, describe, expect, test } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { downloadSnapshot } from '../../src/model/hub/snapshot.js'
import { PromptEncoder } from '../../src/model/prompt/encoder.js'
import { readTokenizerFiles } from '../../src/model/prompt/tokenizer-files.js'
import { AWKWARD, capitalWords, WHOLE } from '../support/conversations.js'
import { python, SMALL_MODEL } from './python.js'

const FAMILIES = [
  'Qwen-Qwen2.5-7B-Instruct',
  'Qwen-Qwen3-0.6B',
  'meta-llama-Llama-3.1-8B-Instruct',
  'meta-llama-Llama-3.2-3B-Instruct',
  'meta-llama-Llama-3.3-70B-Instruct',
  'mistralai-Mistral-Nemo-Instruct-2407',
  'Mistral-Small-3.2-24B-Instruct-2506',
]
const templateOf = (family) => readFileSync(referencePath('templates', `${family}.jinja`), 'utf8')
const names = Object.keys(WHOLE)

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
    conversations: Object.values(WHOLE),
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

  // SmolLM2's template drops tools, so there the prompt must differ.
  test.each(names.filter((name) => !isOwn || !WHOLE[name].tools))('%s: the text and tokens of Transformers', (name) => {
    const { text, ids, error } = expected.at(FAMILIES.indexOf(family))[names.indexOf(name)]
    expect(error).toBeUndefined()
    expect(encoder().render(onTheWire(WHOLE[name])).text).toBe(text)
    expect(encoder().encode(onTheWire(WHOLE[name])).ids).toEqual(ids)
  })

  test.each(Object.keys(AWKWARD))('%s: nothing goes unread, and the newest input is found', (name) => {
    const subject = encoder()
    const { ids, input } = subject.encode(AWKWARD[name])
    const text = subject.tokenizer.decode(ids)
    for (const word of capitalWords(AWKWARD[name])) expect(text).toContain(word)
    expect(subject.tokenizer.decode(ids.slice(input.start, input.end))).toMatch(/GOLF$/)
    expect(subject.tokenizer.decode(ids.slice(input.start, input.end))).not.toContain('ALPHA')
  })
})
