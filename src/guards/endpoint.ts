import { setTimeout as sleep } from 'node:timers/promises'
import PQueue from 'p-queue'
import { type Conversation, contentText, isInstruction, type Message } from '../core/conversation.js'
import { type ErrorCode, TriplineError } from '../core/errors.js'
import type { ChatModel, Reply } from '../model/generation/generate.js'
import { type RemoteOptions, remoteChatModel } from '../model/upstream/chat.js'
import { UpstreamError } from '../model/upstream/error.js'
import { withRoomToThink } from './agent/guard-model.js'
import { estimateTokens, isTooLong } from './agent/window.js'

const CALLS_AT_ONCE = 8
const TIMEOUT_SECONDS = 120
const RETRIES = 3
const FIRST_PAUSE_SECONDS = 0.5
/** A prompt of up to this many tokens fits every server. */
const SHORT_PROMPT = 512

const failure = (cause: string, code: ErrorCode = 'runtime'): TriplineError =>
  new TriplineError(code, `the guards' endpoint ${cause}`)

/**
 * Many servers give no error code for a prompt that is too long, so any 400 or 422 on a long prompt is taken as that.
 * If the cause was another, the shortened prompt fails too and reports it.
 */
const mayBeTooLong = (error: UpstreamError, conversation: Conversation): boolean =>
  isTooLong(error) || ([400, 422].includes(error.status) && estimateTokens(conversation, SHORT_PROMPT) > SHORT_PROMPT)

/** Refuses a filtered or empty reply, which holds no call and so would let any action pass. */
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

/** Lets `concurrency` calls run at once, so that one long document cannot flood an endpoint. */
export function withConcurrencyLimit(chat: ChatModel, concurrency: number): ChatModel {
  const queue = new PQueue({ concurrency })
  return {
    generate: (conversation, options) =>
      queue.add(
        async () => {
          options?.signal?.throwIfAborted()
          return chat.generate(conversation, options)
        },
        { throwOnTimeout: true }, // there is no timeout; this only keeps `void` out of the result's type
      ),
  }
}

/** Tries again after a 429, unless it asks for a wait of `mostSeconds` or more. */
function withRetries(chat: ChatModel, mostSeconds: number): ChatModel {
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
export function remoteGuardModel(connection: Omit<RemoteOptions, 'timeoutMs'>, seconds = TIMEOUT_SECONDS): ChatModel {
  // A request keeps its slot while it waits to retry, so a rate limit slows the others too.
  const chat = withConcurrencyLimit(
    withRoomToThink(withRetries(remoteChatModel({ ...connection, timeoutMs: 1000 * seconds }), seconds)),
    CALLS_AT_ONCE,
  )
  return {
    async generate(conversation, { signal, ...options } = {}) {
      // The client times out only on silence, which covers neither a slow trickle nor the wait in the queue.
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
