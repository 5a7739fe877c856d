import { randomUUID } from 'node:crypto'
import { range } from '../../core/collections.js'
import type { ToolCall } from '../../core/conversation.js'
import type { OutputVerdict, Verdict } from '../../core/verdict.js'
import type { ReducedVerdict } from '../disclosure.js'
import type { ChatRequest } from './request.js'

/** Fields of a message that have been through the monitor. */
export type Delta = Record<string, unknown> & { tool_calls?: ToolCall[] }

export interface Choice {
  index: number
  /** In a stream, what has not been sent yet. */
  message: Delta
  finishReason: string
}

export interface Outcome<Shown = Verdict & Pick<OutputVerdict, 'retry'>> {
  /** Left out after a block, which is for all of them. */
  choices?: Choice[]
  verdict: Shown
}

const CALL_FIELDS = ['tool_calls', 'function_call']
const NO_USAGE = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }

/** Writes one completion in OpenAI's format. Nothing reaches a client but through here. */
export class Completion {
  /** `id`, `model`, `usage` and the like. */
  readonly metadata: Record<string, unknown>
  /** Whether any of the reply has been streamed. */
  hasText = false
  /** Set for a further try after text has left, of which only the calls are sent. */
  isMuted = false
  readonly #request: ChatRequest
  readonly #send: ((event: object) => void) | undefined
  readonly #started = new Set<number>()

  constructor(request: ChatRequest, send?: (event: object) => void) {
    this.#request = request
    this.#send = send
    const created = Math.floor(Date.now() / 1000)
    this.metadata = { id: `chatcmpl-${randomUUID()}`, created, model: request.model ?? 'default', usage: NO_USAGE }
  }

  /** Streams a delta. A choice's first one is sent even if it is empty, and carries the role. */
  write(index: number, delta: Delta): void {
    const role = !this.#started.has(index) && { role: 'assistant', content: '' }
    const fields = Object.entries(delta).filter(
      ([name, value]) => value && (!this.isMuted || CALL_FIELDS.includes(name)),
    )
    this.#started.add(index)
    this.hasText ||= fields.length > 0
    if (role || fields.length > 0) this.#chunk([{ index, delta: { ...role, ...Object.fromEntries(fields) } }])
  }

  /** Streams the rest. */
  close(outcome: Outcome<ReducedVerdict>): void {
    const choices = this.#choicesOf(outcome)
    for (const { index, message } of choices) {
      this.write(index, { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ index, ...call })) })
    }
    const { usage, timings } = this.metadata
    for (const { index, finishReason } of choices) {
      this.#chunk([{ index, delta: {}, finish_reason: finishReason }], { timings, tripline: outcome.verdict })
    }
    if (this.#request.stream_options?.include_usage) this.#chunk([], { usage })
  }

  whole(outcome: Outcome<ReducedVerdict>): object {
    const choices = this.#choicesOf(outcome).map(({ index, message, finishReason }) => ({
      index,
      message: { role: 'assistant', content: null, ...message },
      logprobs: null,
      finish_reason: finishReason,
    }))
    return { ...this.metadata, object: 'chat.completion', choices, tripline: outcome.verdict }
  }

  #choicesOf({ choices }: Outcome<ReducedVerdict>): Choice[] {
    const indices = new Set([...range(0, this.#request.n ?? 1), ...this.#started])
    return choices ?? [...indices].map((index) => ({ index, message: {}, finishReason: 'content_filter' }))
  }

  #chunk(choices: object[], extras?: object): void {
    const { usage, timings, ...labels } = this.metadata
    this.#send?.({
      ...labels,
      object: 'chat.completion.chunk',
      choices: choices.map((choice) => ({ finish_reason: null, ...choice })),
      ...extras,
    })
  }
}
