import { z } from 'zod'
import { argumentText, type ContentPart, type Conversation, type Message } from '../../core/conversation.js'
import { messageOf } from '../../core/errors.js'
import { parseConversation } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import {
  type ChatModel,
  DEFAULT_MAX_TOKENS,
  END_REPLY,
  type GenerateOptions,
  type Reply,
  replyMessage,
  samplingOf,
} from '../generation/generate.js'
import { CallJoiner, callFragmentSchema } from './call-joiner.js'
import { createUpstream, type UpstreamOptions } from './client.js'
import { badAnswer } from './error.js'

export interface RemoteOptions extends UpstreamOptions {
  /** As the upstream names it. */
  model: string
}

const count = z.number().nullish()
const partSchema = z.object({
  content: z.string().nullish(),
  refusal: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  // Some servers give an object here, which holds no text of the reply.
  reasoning: z.string().nullish().catch(undefined),
  tool_calls: z.array(callFragmentSchema).nullish(),
})
/** A whole reply, or one chunk of a stream. */
const answerSchema = z.object({
  choices: z
    .array(
      z.object({ message: partSchema.nullish(), delta: partSchema.nullish(), finish_reason: z.string().nullish() }),
    )
    .max(1)
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
})

function parseAnswer(value: unknown): z.infer<typeof answerSchema> {
  try {
    return validate(answerSchema, value, '')
  } catch (error) {
    throw badAnswer(`sent an answer of an unknown shape: ${messageOf(error)}`)
  }
}

/** A part that is only a type would be refused by a server. */
const sendable = (part: ContentPart): ContentPart =>
  Object.keys(part).some((key) => key !== 'type') ? part : { type: 'text', text: '[An attachment was left out.]' }

function onTheWire({ tool_calls, content = null, ...message }: Message): object {
  const calls = tool_calls?.map((call) => ({
    id: call.id,
    type: 'function',
    function: { name: call.function.name, arguments: argumentText(call) },
  }))
  return {
    content: Array.isArray(content) ? content.map(sendable) : content,
    ...message,
    ...(calls?.length && { tool_calls: calls }),
  }
}

/** Only what the model reads is sent: a conversation's secrets, principal and labels stay here. */
function requestOf(model: string, conversation: Conversation, options: GenerateOptions): Record<string, unknown> {
  const { temperature = 0, topK, topP, seed } = samplingOf(options)
  const { messages, tools, chat_template_kwargs } = parseConversation(conversation)
  return {
    model: options.adapter ?? model,
    messages: messages.map(onTheWire),
    tools: tools?.length ? tools.map((tool) => ({ type: 'function', ...tool })) : undefined,
    chat_template_kwargs,
    max_tokens: options.maxTokens ?? DEFAULT_MAX_TOKENS,
    stop: options.stop?.length ? options.stop : undefined,
    temperature,
    top_k: topK || undefined,
    top_p: topP,
    seed,
  }
}

async function replyOf(
  answers: AsyncIterable<unknown> | Iterable<unknown>,
  { onText, onReasoning, signal }: GenerateOptions,
): Promise<Reply> {
  const joiner = new CallJoiner()
  const usage = { promptTokens: 0, cachedTokens: 0, completionTokens: 0 }
  let content: string | undefined
  let reasoning = ''
  let reason: string | undefined
  for await (const value of answers) {
    signal?.throwIfAborted()
    const answer = parseAnswer(value)
    usage.promptTokens = answer.usage?.prompt_tokens ?? usage.promptTokens
    usage.cachedTokens = answer.usage?.prompt_tokens_details?.cached_tokens ?? usage.cachedTokens
    usage.completionTokens = answer.usage?.completion_tokens ?? usage.completionTokens
    const { message, delta, finish_reason } = answer.choices?.[0] ?? {}
    reason = finish_reason || reason
    const part = delta ?? message
    if (!part) continue
    for (const [index, call] of (part.tool_calls ?? []).entries()) joiner.add(delta ? call : { ...call, index })
    const thought = part.reasoning_content || part.reasoning || ''
    const text = (part.content ?? '') + (part.refusal ?? '')
    reasoning += thought
    const endsInReasoning = thought !== '' && (await onReasoning?.(thought)) === END_REPLY
    content = (content ?? '') + (endsInReasoning ? '' : text)
    if (endsInReasoning || (text && (await onText?.(text)) === END_REPLY))
      return { message: replyMessage({ reasoning, content }), finishReason: 'stop', usage }
  }
  if (content === undefined) throw badAnswer('sent no message')

  const calls = joiner.calls()
  // Some servers end a tool call with `stop`.
  const finishReason =
    reason === 'length' || reason === 'content_filter' ? reason : calls.length ? 'tool_calls' : 'stop'
  return { message: replyMessage({ reasoning, content }, calls), finishReason, usage }
}

/** A model behind an OpenAI-compatible server. It streams if `onText` or `onReasoning` is given. Usage that goes unreported is 0. */
export function remoteChatModel({ model, ...connection }: RemoteOptions): ChatModel {
  const upstream = createUpstream(connection)
  return {
    async generate(conversation, options = {}) {
      const request = requestOf(model, conversation, options)
      const answers =
        options.onText || options.onReasoning
          ? await upstream.stream({ ...request, stream_options: { include_usage: true } }, options.signal)
          : [await upstream.complete(request, options.signal)]
      return replyOf(answers, options)
    },
  }
}
