import { z } from 'zod'
import type { Conversation, ToolCall } from '../../core/conversation.js'
import { validate } from '../../core/json.js'
import type { Tokenizer } from '../prompt/tokenizer.js'
import { ReplyText } from './reply-text.js'
import type { Sampling } from './sampler.js'
import { parseToolCalls } from './tool-calls.js'

export const DEFAULT_MAX_TOKENS = 256

/** Returned from `onText`, ends the reply there: it finishes with `stop`, the text so far and no tool call. */
export const END_REPLY = Symbol('end the reply')

export interface GenerateOptions extends Sampling {
  /** 256 by default. The model's window also ends a reply, with `length`. */
  maxTokens?: number
  stop?: string | string[]
  signal?: AbortSignal
  /** A LoRA adapter's name. An upstream is asked for the model of that name, which is how vLLM serves adapters. */
  adapter?: string
  /**
   * The reply's content as it comes. Stop sequences and tool calls never pass through it. A promise is awaited before
   * generation goes on. Any result but `END_REPLY` is ignored.
   */
  onText?: (text: string) => unknown
}

export interface Reply {
  message: { role: 'assistant'; content: string | null; tool_calls?: ToolCall[] }
  /** `content_filter` means that the prompt was refused, and no token was decoded. */
  finishReason: 'stop' | 'length' | 'tool_calls' | 'content_filter'
  usage: { promptTokens: number; cachedTokens: number; completionTokens: number }
}

/** Anything that continues a conversation. */
export interface ChatModel {
  generate(conversation: Conversation, options?: GenerateOptions): Promise<Reply>
}

const stopSequence = z.string().min(1, 'a stop sequence cannot be empty')
const samplingSchema = z.object({
  temperature: z.number().nonnegative().optional(),
  topK: z.int().nonnegative().optional(),
  topP: z.number().positive().max(1).optional(),
  seed: z.number().optional(),
})
const limitsSchema = z.object({
  maxTokens: z.int().positive().optional(),
  stop: z.union([stopSequence, z.array(stopSequence)]).optional(),
})

/** Checks all of the options, and returns the part that the sampler takes. */
export function samplingOf(options: GenerateOptions): Sampling {
  validate(limitsSchema, options, 'generation options')
  return validate(samplingSchema, options, 'generation options')
}

interface Decoding {
  nextToken(): Promise<number>
  tokenizer: Pick<Tokenizer, 'decode'>
  endTokens: ReadonlySet<number>
  /** How many tokens the window still has room for. */
  room: number
  expectsCalls: boolean
}

type Decoded = Omit<Reply, 'usage'> & { completionTokens: number }

export async function decodeReply(
  { nextToken, tokenizer, endTokens, room, expectsCalls }: Decoding,
  { maxTokens = DEFAULT_MAX_TOKENS, stop = [], signal, onText }: GenerateOptions,
): Promise<Decoded> {
  const reply = new ReplyText(tokenizer, [stop].flat(), expectsCalls)
  const endsReply = async (text: string): Promise<boolean> => text !== '' && (await onText?.(text)) === END_REPLY
  let completionTokens = 0
  const endedAt = (content: string): Decoded => ({
    message: { role: 'assistant', content },
    finishReason: 'stop',
    completionTokens,
  })
  let hasEnded = false
  while (!hasEnded && !reply.stopped && completionTokens < Math.min(maxTokens, room)) {
    signal?.throwIfAborted()
    const token = await nextToken()
    completionTokens++
    hasEnded = endTokens.has(token)
    if (!hasEnded) reply.add(token)
    if (await endsReply(reply.release())) return endedAt(reply.text.slice(0, reply.released))
  }
  reply.finish()

  const { content, calls } = expectsCalls ? parseToolCalls(reply.text) : { content: reply.text, calls: [] }
  if (await endsReply(content.slice(reply.released))) return endedAt(content)
  const message: Reply['message'] = calls.length
    ? { role: 'assistant', content: content || null, tool_calls: calls }
    : { role: 'assistant', content }
  const finishReason = !hasEnded && !reply.stopped ? 'length' : calls.length ? 'tool_calls' : 'stop'
  return { message, finishReason, completionTokens }
}
