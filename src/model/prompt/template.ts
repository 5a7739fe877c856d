import type { Template } from '@huggingface/jinja'
import { isRecord } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { lazyPackage } from '../../core/lazy.js'
import type { Chat } from './chat.js'
import type { TemplateSource } from './tokenizer-files.js'

const jinja = lazyPackage<typeof import('@huggingface/jinja')>('@huggingface/jinja')

// Some templates print today's date, which would move every activation at midnight. This is Llama 3.1's own default.
const PINNED_DATE: Record<string, string> = {
  Y: '2024',
  m: '07',
  d: '26',
  b: 'Jul',
  B: 'July',
  H: '00',
  M: '00',
  S: '00',
  '%': '%',
}

const pinnedDate = (format: string): string =>
  format.replace(/%(.)/g, (code, letter: string) => PINNED_DATE[letter] ?? code)

/** By the name of the Jinja test that tells each. */
const PYTHON_SPELLINGS = { none: 'None', true: 'True', false: 'False' }

/** Qwen3.5 writes a call's arguments with the `string` filter, which in this library gives `true` and refuses null. */
function spellAsPython(node: unknown): void {
  if (typeof node !== 'object' || node === null) return
  for (const child of node instanceof Map ? node.values() : Object.values(node)) spellAsPython(child)
  if (!isRecord(node) || node.type !== 'FilterExpression' || Object(node.filter).value !== 'string') return
  const { operand } = node
  for (const [test, value] of Object.entries(PYTHON_SPELLINGS)) {
    const condition = { type: 'TestExpression', operand, test: { value: test } }
    node.operand = { type: 'Ternary', condition, trueExpr: { type: 'StringLiteral', value }, falseExpr: node.operand }
  }
}

function compile(source: string): Template {
  try {
    const template = new (jinja().Template)(source.replace(/\bstrftime_now\b/g, 'pinned_date'))
    spellAsPython(template.parsed)
    return template
  } catch (error) {
    throw new TriplineError('unsupported', `the model's chat template cannot be parsed: ${messageOf(error)}`)
  }
}

/** Whether this is a thinking model's template, which decides for itself what is kept of earlier reasoning. */
export const handlesReasoning = ({ templates }: TemplateSource): boolean =>
  /<\/?think>|\[THINK\]|reasoning_content/.test(templates.default)

/** Renders as Transformers' `apply_chat_template` does with `add_generation_prompt`. */
export type Render = (chat: Chat) => string

export function compileTemplate({ templates, specialTokens }: TemplateSource): Render {
  const plain = compile(templates.default)
  const withTools = templates.tool_use ? compile(templates.tool_use) : plain
  return ({ turns, tools, switches }) =>
    (tools ? withTools : plain).render({
      ...specialTokens,
      documents: null,
      add_generation_prompt: true,
      ...switches,
      // Templates know reasoning by either name, and vLLM passes both.
      messages: turns.map((turn) => (turn.reasoning_content ? { ...turn, reasoning: turn.reasoning_content } : turn)),
      tools: tools ?? null,
      pinned_date: pinnedDate,
    })
}
