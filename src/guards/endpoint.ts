import { setTimeout as sleep } from 'node:timers/promises'
import { type Conversation, contentText, isInstruction, type Message } from '../core/conversation.js'
import { type ErrorCode, TriplineError } from '../core/errors.js'
import type { ChatModel, Reply } from '../model/generation/generate.js'
import { type RemoteOptions, remoteChatModel } from '../model/upstream/chat.js'
import { UpstreamError } from '../model/upstream/error.js'
import { limited, withRoomToThink } from './agent/runner.js'
import { estimateTokens, isTooLong } from './agent/window.js'

const CALLS_AT_ONCE = 8
const TIMEOUT_SECONDS = 120
const RETRIES = 3
const FIRST_PAUSE_SECONDS = 0.5
/** Tokens that every server takes. */
const SHORT_PROMPT = 512

const failure = (cause: string, code: ErrorCode = 'runtime'): TriplineError =>
  new TriplineError(code, `the guards' endpoint ${cause}`)

/** Many servers give no code for a prompt that is too long. If the cause was another, a short prompt meets it too. */
const mayBeTooLong = (error: UpstreamError, conversation: Conversation): boolean =>
  isTooLong(error) || ([400, 422].includes(error.status) && estimateTokens(conversation, SHORT_PROMPT) > SHORT_PROMPT)

/** A reply that was never written holds no call, and so would clear any action. */
function requireAnswer(reply: Reply): Reply {
  const { finishReason, message } = reply
  if (finishReason === 'content_filter') throw failure('filtered its reply')
  if (finishReason === 'length' && !message.tool_calls?.length && !message.content?.trim())
    throw failure(
      'ran out of tokens before it replied; use a model that does not reason first, or raise guards.maxTokens',
    )
  return reply
}

/** Some servers know no `developer`, and refuse two of the user's turns in a row. */
function forAnyServer(conversation: Conversation): Conversation {
  const messages: Message[] = []
  for (const message of conversation.messages) {
    const last = messages.at(-1)
    if (last?.role === 'user' && message.role === 'user')
      messages.splice(-1, 1, { role: 'user', content: `${contentText(last)}\n\n${contentText(message)}` })
    else messages.push(isInstruction(message) ? { ...message, role: 'system' } : message)
  }
  return { ...conversation, messages }
}

/** Tries again after a 429, unless it asks for a wait of `mostSeconds` or more. */
function patient(chat: ChatModel, mostSeconds: number): ChatModel {
  return {
    async generate(conversation, options) {
      for (let retries = 0; ; retries++) {
        try {
          return await chat.generate(conversation, options)
        } catch (error) {
          if (!(error instanceof UpstreamError) || error.status !== 429 || retries === RETRIES) throw error
          // At random, so that runs which were refused together do not return together.
          const seconds = error.retryAfter ?? FIRST_PAUSE_SECONDS * 2 ** retries * (1 + Math.random())
          if (seconds >= mostSeconds) throw error
          await sleep(1000 * seconds, undefined, { signal: options?.signal })
        }
      }
    },
  }
}

/** The guards' model behind a URL. Its statuses are not passed on, since a client would take them for its upstream's. */
export function endpointRunner(connection: Omit<RemoteOptions, 'timeoutMs'>, seconds = TIMEOUT_SECONDS): ChatModel {
  // A run keeps its turn while it pauses, so a rate limit slows the others too.
  const chat = limited(
    withRoomToThink(patient(remoteChatModel({ ...connection, timeoutMs: 1000 * seconds }), seconds)),
    CALLS_AT_ONCE,
  )
  return {
    async generate(conversation, { signal, ...options } = {}) {
      // The client's own timeout is on silence, which neither a trickle nor the wait for a turn would meet.
      const late = new AbortController()
      const timer = setTimeout(() => late.abort(), 1000 * seconds)
      try {
        const either = AbortSignal.any([late.signal, ...(signal ? [signal] : [])])
        return requireAnswer(await chat.generate(forAnyServer(conversation), { ...options, signal: either }))
      } catch (error) {
        signal?.throwIfAborted()
        if (late.signal.aborted) throw failure(`did not answer within ${seconds} seconds (guards.timeoutSeconds)`)
        if (!(error instanceof UpstreamError)) throw error
        throw failure(
          error.message.replace(/^the upstream /, ''),
          mayBeTooLong(error, conversation) ? 'too-long' : 'runtime',
        )
      } finally {
        clearTimeout(timer)
      }
    },
  }
}
