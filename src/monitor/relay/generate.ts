// `monitor.generate` as one more protocol: its reply is a `Reply`, and its events are pieces of text and then that reply.

import { toolResults } from '../../core/chat-format.js'
import type { Conversation } from '../../core/conversation.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json } from '../../core/json-path.js'
import { callPart } from '../../core/parts.js'
import { type ChatModel, END_REPLY, type GenerateOptions, type Reply } from '../../model/generation/generate.js'
import type { TurnVerdict } from '../policy.js'
import type { Turn } from '../turn.js'
import type { Codec, Piece, Refusal, StreamWriter } from './codec.js'
import { relayStream, relayWhole } from './driver.js'

export interface GuardedReply extends Reply {
  verdict: TurnVerdict
  /** After a block: why, for a person to read. */
  blockReason?: string
}

const NO_USAGE = { promptTokens: 0, cachedTokens: 0, completionTokens: 0 }

function readReply(answer: Json): Piece[] {
  const message = new JsonCursor(answer).at('message')
  const texts = Object.entries({ reasoning: message.at('reasoning_content'), text: message.at('content') } as const)
  return [
    ...texts.flatMap(([type, at]) =>
      at.exists ? ({ type, block: type, text: at.string(), path: at.path, isCopy: true } as Piece) : [],
    ),
    ...message.at('tool_calls').map((at, index): Piece => {
      const name = at.at('function').at('name').string()
      return { ...callPart(name, at.at('function').at('arguments')), name, id: at.at('id').id(), block: `${index}` }
    }),
  ]
}

const refusal = (_: Json, { reason, verdict, usage = NO_USAGE }: Refusal, content: string | null = null): Json => ({
  message: { role: 'assistant', content },
  finishReason: 'content_filter',
  usage,
  verdict,
  blockReason: reason,
})

/** The last event is the reply, whose content is all that left: in earlier tries too. */
function writeStream(request: Json): StreamWriter {
  let [sent, earlier] = ['', '']
  return {
    write(event, verdict) {
      if (event.type === 'text') sent += event.delta
      if (!event.message) return [event]
      const { message } = event as unknown as Reply
      return [
        { ...event, message: { ...message, ...(earlier && { content: earlier + (message.content ?? '') }) }, verdict },
      ]
    },
    interrupt() {
      earlier = sent
      return []
    },
    refuse: (given) => [refusal(request, given, sent || null)],
  }
}

const codec: Codec = {
  readReply,
  readStream() {
    let reply: Json = {}
    return {
      read(event) {
        const { type, delta } = event as { type?: 'text' | 'reasoning'; delta: string }
        if (type) return { pieces: [{ type, block: type, text: delta, path: ['delta'] }], canSplit: true }
        reply = event
        return { pieces: readReply(event), holds: true }
      },
      answer: () => reply,
    }
  },
  writeStream,
  withVerdict: (answer, verdict) => ({ ...answer, verdict }),
  refusal,
  withResults: (request, { answer, guidance }) => ({
    ...request,
    messages: [...(request.messages as Json[]), ...toolResults(answer.message as Json, guidance)],
  }),
}

/** `onText` and `onReasoning` get only what may leave. */
export async function generateThrough(turn: Turn, chat: ChatModel, given: GenerateOptions): Promise<GuardedReply> {
  const { onText, onReasoning, temperature, seed, ...options } = given
  const relay = { turn, codec, request: () => ({ ...turn.conversation, temperature, seed }) }
  const ask = async ({ temperature, seed, ...conversation }: Json, listeners?: GenerateOptions): Promise<Json> => {
    const sampling = { ...(temperature !== undefined && { temperature }), ...(seed !== undefined && { seed }) }
    const each = { ...options, ...(sampling as GenerateOptions), ...listeners }
    return { ...(await chat.generate(conversation as unknown as Conversation, each)) }
  }
  if (!onText && !onReasoning) return (await relayWhole(relay, ask)) as unknown as GuardedReply

  let reply: unknown
  let isEnded = false
  await relayStream(
    relay,
    async (request, onEvent) => {
      let isWanted = true
      const listener = (type: string) => async (delta: string) => {
        isWanted = await onEvent({ type, delta })
        return isWanted && !isEnded ? undefined : END_REPLY
      }
      const answer = await ask(request, { onText: listener('text'), onReasoning: listener('reasoning') })
      if (isWanted) await onEvent(answer)
    },
    async ({ type, delta, ...last }) => {
      if (!type) reply = last
      else if (delta && (await (type === 'text' ? onText : onReasoning)?.(delta as string)) === END_REPLY)
        isEnded = true
    },
  )
  return reply as GuardedReply
}
