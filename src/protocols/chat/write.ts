import { randomUUID } from 'node:crypto'
import { isRecord, range } from '../../core/collections.js'
import type { Json } from '../../core/json-path.js'
import type { Refusal, ShownVerdict, StreamWriter } from '../../monitor/relay/codec.js'

const NO_USAGE = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 }

export const envelopeOf = (model: unknown): Json => ({
  id: `chatcmpl-${randomUUID()}`,
  created: Math.floor(Date.now() / 1000),
  model: model ?? 'default',
})

const indicesOf = ({ n }: Json): number[] => range(0, typeof n === 'number' ? n : 1)

export const wantsUsage = ({ stream_options: options }: Json): boolean =>
  isRecord(options) && options.include_usage === true

export const chatRefusal = (request: Json, { reason, verdict, usage = NO_USAGE }: Refusal): Json => ({
  ...envelopeOf(request.model),
  object: 'chat.completion',
  choices: indicesOf(request).map((index) => ({
    index,
    message: { role: 'assistant', content: reason },
    logprobs: null,
    finish_reason: 'content_filter',
  })),
  usage,
  tripline: verdict,
})

/** Each choice opens with a role and closes with a reason, whatever the upstream sent. A further try goes on in the first one's message. */
export function writeChatStream(request: Json): StreamWriter {
  const choices = new Map<number, { hasText?: boolean; hasCalls?: boolean; isFinished?: boolean }>()
  let envelope: Json | undefined
  let isRetry = false

  function choiceOf(given: Json): Json {
    const index = given.index as number
    const { role, ...rest } = isRecord(given.delta) ? given.delta : ({} as Json)
    const state = choices.get(index) ?? {}
    const delta = !choices.has(index) ? { role: role ?? 'assistant', ...rest } : isRetry ? rest : (given.delta ?? {})
    choices.set(index, state)
    state.hasText ||= Boolean(rest.content)
    state.hasCalls ||= Array.isArray(rest.tool_calls) && rest.tool_calls.length > 0
    state.isFinished ||= Boolean(given.finish_reason)
    return { ...given, delta }
  }

  function write(chunk: Json, verdict?: ShownVerdict): Json[] {
    const own = (Array.isArray(chunk.choices) ? chunk.choices : []).map(choiceOf)
    if (own.length > 0) envelope ??= { id: chunk.id, created: chunk.created, model: chunk.model }
    const isFinal = own.some((choice) => choice.finish_reason)
    return [{ ...chunk, ...(isRetry && envelope), choices: own, ...(isFinal && { tripline: verdict }) }]
  }

  function chunkOf(own: Json[], verdict?: ShownVerdict, more?: Json): Json[] {
    envelope ??= envelopeOf(request.model)
    const choices = own.map((choice) => ({ delta: {}, finish_reason: null, ...choice }))
    return write({ ...envelope, object: 'chat.completion.chunk', choices, ...more }, verdict)
  }

  return {
    write,
    interrupt() {
      isRetry = true
      return []
    },
    finish: (verdict) =>
      [...choices].flatMap(([index, { isFinished, hasCalls }]) =>
        isFinished ? [] : chunkOf([{ index, finish_reason: hasCalls ? 'tool_calls' : 'stop' }], verdict),
      ),
    refuse: ({ reason, verdict, usage = NO_USAGE }) => [
      ...[...new Set([...indicesOf(request), ...choices.keys()])].flatMap((index) => [
        ...chunkOf([{ index, delta: { content: choices.get(index)?.hasText ? `\n\n${reason}` : reason } }]),
        ...chunkOf([{ index, finish_reason: 'content_filter' }], verdict),
      ]),
      ...(wantsUsage(request) ? chunkOf([], undefined, { usage }) : []),
    ],
  }
}
