import { Template } from '@huggingface/jinja'
import { messageOf, TriplineError } from '../../core/errors.js'
import type { Chat } from './chat.js'
import type { TemplateSource } from './tokenizer-files.js'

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

function compile(source: string): Template {
  try {
    return new Template(source.replace(/\bstrftime_now\b/g, 'pinned_date'))
  } catch (error) {
    throw new TriplineError('unsupported', `the model's chat template cannot be parsed: ${messageOf(error)}`)
  }
}

/** Renders as Transformers' `apply_chat_template` does with `add_generation_prompt`. */
export type Render = (chat: Chat) => string

export function compileTemplate({ templates, specialTokens }: TemplateSource): Render {
  const plain = compile(templates.default)
  const withTools = templates.tool_use ? compile(templates.tool_use) : plain
  return ({ turns, tools }) =>
    (tools ? withTools : plain).render({
      ...specialTokens,
      messages: turns,
      tools: tools ?? null,
      documents: null,
      add_generation_prompt: true,
      pinned_date: pinnedDate,
    })
}
