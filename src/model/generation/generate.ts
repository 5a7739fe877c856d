import { z } from 'zod'
import type { Conversation, ToolCall } from '../../core/conversation.js'
import { validate } from '../../core/json.js'
import type { Tokenizer } from '../prompt/tokenizer.js'
import { ReplyText } from './reply-text.js'
import type { Sampling } from './sampler.js'
import { parseToolCalls } from './tool-calls.js'

export interface GenerateOptions extends Sampling {
  /** 256 by default. The model's window also ends a reply, with `length`. */
  maxTokens?: number
  stop?: string | string[]
  signal?: AbortSignal
  /** The reply's content as it comes. Stop sequences and tool calls never pass through it. */
  onText?: (text: string) => void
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

export async function decodeReply(
  { nextToken, tokenizer, endTokens, room, expectsCalls }: Decoding,
  { maxTokens = 256, stop = [], signal, onText }: GenerateOptions,
): Promise<Omit<Reply, 'usage'> & { completionTokens: number }> {
  const reply = new ReplyText(tokenizer, [stop].flat(), expectsCalls)
  const emit = (text: string): void => (text ? onText?.(text) : undefined)
  let completionTokens = 0
  let hasEnded = false
  while (!hasEnded && !reply.stopped && completionTokens < Math.min(maxTokens, room)) {
    signal?.throwIfAborted()
    const token = await nextToken()
    completionTokens++
    hasEnded = endTokens.has(token)
    if (!hasEnded) reply.add(token)
    emit(reply.release())
  }
  reply.finish()

  const { content, calls } = expectsCalls ? parseToolCalls(reply.text) : { content: reply.text, calls: [] }
  emit(content.slice(reply.released))
  const message: Reply['message'] = calls.length
    ? { role: 'assistant', content: content || null, tool_calls: calls }
    : { role: 'assistant', content }
  const finishReason = !hasEnded && !reply.stopped ? 'length' : calls.length ? 'tool_calls' : 'stop'
  return { message, finishReason, completionTokens }
}
