import { z } from 'zod'
import type { Conversation, Tool, ToolCall } from '../../core/conversation.js'
import { validate } from '../../core/json.js'
import type { Tokenizer } from '../prompt/tokenizer.js'
import type { ReplyParts } from './reasoning.js'
import { ReplyText } from './reply-text.js'
import type { Sampling } from './sampler.js'
import { parseToolCalls } from './tool-calls.js'

export const DEFAULT_MAX_TOKENS = 256

/** Returned from `onText` or `onReasoning`, ends the reply there: it finishes with `stop`, the text so far and no tool call. */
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
  /** Likewise a thinking model's reasoning, all of which comes before the content. It counts toward `maxTokens`. */
  onReasoning?: (text: string) => unknown
}

export interface Reply {
  message: { role: 'assistant'; content: string | null; reasoning_content?: string; tool_calls?: ToolCall[] }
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

interface TokenSource {
  nextToken(): Promise<number>
  tokenizer: Pick<Tokenizer, 'decode'>
  endTokens: ReadonlySet<number>
  /** How many tokens the window still has room for. */
  room: number
  expectsCalls: boolean
  tools?: Tool[]
  /** The tag that opens reasoning, where the prompt ends with it. */
  openingTag?: string
}

export function replyMessage({ reasoning, content }: ReplyParts, calls: ToolCall[] = []): Reply['message'] {
  return {
    role: 'assistant',
    content: calls.length ? content || null : content,
    ...(reasoning && { reasoning_content: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  }
}

type Decoded = Omit<Reply, 'usage'> & { completionTokens: number }

export async function decodeReply(
  { nextToken, tokenizer, endTokens, room, expectsCalls, tools, openingTag }: TokenSource,
  { maxTokens = DEFAULT_MAX_TOKENS, stop = [], signal, onText, onReasoning }: GenerateOptions,
): Promise<Decoded> {
  const reply = new ReplyText(tokenizer, [stop].flat(), expectsCalls, openingTag)
  const heard: ReplyParts = { reasoning: '', content: '' }
  /** Passes new text on, and says whether a listener has ended the reply. */
  async function endsReply({ reasoning, content }: ReplyParts): Promise<boolean> {
    heard.reasoning += reasoning
    if (reasoning && (await onReasoning?.(reasoning)) === END_REPLY) return true
    heard.content += content
    return content !== '' && (await onText?.(content)) === END_REPLY
  }
  let completionTokens = 0
  const ended = (): Decoded => ({ message: replyMessage(heard), finishReason: 'stop', completionTokens })
  let hasEnded = false
  while (!hasEnded && !reply.stopped && completionTokens < Math.min(maxTokens, room)) {
    signal?.throwIfAborted()
    const token = await nextToken()
    completionTokens++
    hasEnded = endTokens.has(token)
    if (!hasEnded) reply.add(token)
    if (await endsReply(reply.release())) return ended()
  }

  const { reasoning, content: written } = reply.finish()
  const { content, calls } = expectsCalls ? parseToolCalls(written, tools) : { content: written, calls: [] }
  const rest = { reasoning: reasoning.slice(heard.reasoning.length), content: content.slice(heard.content.length) }
  if (await endsReply(rest)) return ended()
  const message = replyMessage({ reasoning, content }, calls)
  const finishReason = !hasEnded && !reply.stopped ? 'length' : calls.length ? 'tool_calls' : 'stop'
  return { message, finishReason, completionTokens }
}
