import type { ToolCall } from '../../core/conversation.js'
import { CallJoiner } from '../../model/upstream/call-joiner.js'
import { badAnswer } from '../../model/upstream/error.js'
import type { TextField } from '../../monitor/reply-guard.js'
import type { Part } from './answer.js'
import type { Choice, Delta } from './wire.js'

export type Texts = Partial<Record<TextField, string | null>>

const REASONING_NAMES = ['reasoning_content', 'reasoning'] as const
const FINISH_REASONS = ['length', 'content_filter', 'tool_calls', 'function_call']

/** One of an upstream's choices: turns its dialect into what the monitor reads, and the checked result back. */
export class Draft {
  readonly #calls = new CallJoiner()
  readonly #legacyCall = new CallJoiner()
  readonly #reasoningNames = new Set<string>()
  #reason = 'stop'

  constructor(readonly index: number) {}

  /** Keeps the calls, and gives the texts in the order that they are written in. */
  read(part: Part, reason?: string | null): Texts {
    // OpenRouter and vLLM end a choice this way when they fail in the middle of it.
    if (reason === 'error' || reason === 'abort') throw badAnswer('broke off a choice')
    if (reason && FINISH_REASONS.includes(reason)) this.#reason = reason
    for (const fragment of part.tool_calls ?? []) this.#calls.add(fragment)
    const { function_call: legacy, content, refusal } = part
    if (legacy?.name || legacy?.arguments) this.#legacyCall.add({ index: 0, function: legacy })
    const names = REASONING_NAMES.filter((name) => part[name])
    for (const name of names) this.#reasoningNames.add(name)
    // vLLM sends the same reasoning under both names.
    const reasoning_content = [...new Set(names.map((name) => part[name]))].join('')
    return { ...(reasoning_content && { reasoning_content }), content, refusal }
  }

  calls(): ToolCall[] {
    return [...this.#calls.calls(), ...this.#legacyCall.calls()]
  }

  /** Checked texts, under the upstream's names for them. */
  deltaOf({ reasoning_content: reasoning, content, refusal }: Texts): Delta {
    return {
      ...(reasoning && Object.fromEntries([...this.#reasoningNames].map((name) => [name, reasoning]))),
      ...(content !== undefined && { content }),
      ...(refusal !== undefined && { refusal }),
    }
  }

  /** From the checked texts, and `calls()` as checked. */
  choiceOf(texts: Texts, calls: readonly ToolCall[]): Choice {
    const tool_calls = [...calls]
    const function_call = this.#legacyCall.calls().length > 0 ? tool_calls.pop()?.function : undefined
    // Some servers end a call with `stop`.
    const implied = tool_calls.length > 0 ? 'tool_calls' : function_call ? 'function_call' : 'stop'
    return {
      index: this.index,
      message: { ...this.deltaOf(texts), ...(tool_calls.length > 0 && { tool_calls }), function_call },
      finishReason: this.#reason === 'stop' ? implied : this.#reason,
    }
  }
}
