import type { Conversation } from '../../core/conversation.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { UpstreamError } from '../../model/upstream/error.js'
import type { Runner } from './runner.js'

// A prompt is tried whole, and shortened only once it has been refused: only the model can tell exactly what fits.

/** In characters: what a refused prompt is shortened to, in turn. The first is about 8,192 tokens. */
export const ROOMS: readonly number[] = [32_000, 16_000, 8000, 4000, 2000, 1000, 500, 250]

/** Roughly where tokenizers cut. Digits, signs and scripts other than Latin take far more tokens than prose. */
const TOKEN = / ?[A-Z]?[a-z]{1,7}| ?[A-Z]{1,2}| ?[!-/:-@[-`{-~]{1,2}| {1,16}|[\s\S]/g
/** On code and logs, SmolLM2's tokenizer makes up to this many tokens of each such cut. */
const TOKENS_A_CUT = 1.1
const TOKENS_A_MESSAGE = 8
const LENGTH_ERROR = /context|too_?long|too_?large/i

/** For a model whose tokenizer is unknown. It mostly errs on the high side, and stops counting above `most`. */
export function estimateTokens({ messages, tools }: Conversation, most = Infinity): number {
  let count = TOKENS_A_MESSAGE * messages.length
  const parts = [...messages.flatMap(({ content, tool_calls }) => [content, tool_calls]), tools]
  for (const part of parts) {
    for (const [token] of (typeof part === 'string' ? part : part ? JSON.stringify(part) : '').matchAll(TOKEN)) {
      count += TOKENS_A_CUT * (token >= '\u0800' ? 2 : 1)
      if (count > most) return count
    }
  }
  return count
}

/** Whether a model refused a prompt for its length. */
export function isTooLong(error: unknown): boolean {
  if (!(error instanceof UpstreamError)) return error instanceof TriplineError && error.code === 'too-long'
  const { code, type } = error.body.error
  return error.status === 413 || LENGTH_ERROR.test(`${code} ${type}`)
}

/** Not `too-long`, which would blame the caller's request for the guards' settings. */
export const nothingFits = (refusal: unknown): TriplineError =>
  new TriplineError('runtime', `the guards' model refused even the shortest form of a prompt: ${messageOf(refusal)}`)

/** Tries with no bound, and then with less room after each refusal. `onShortened` hears of it if that was needed. */
export async function withinWindow<T>(attempt: (room: number) => Promise<T>, onShortened?: () => void): Promise<T> {
  let refusal: unknown
  for (const room of [Infinity, ...ROOMS]) {
    try {
      const result = await attempt(room)
      if (room < Infinity) onShortened?.()
      return result
    } catch (error) {
      if (!isTooLong(error)) throw error
      refusal = error
    }
  }
  throw nothingFits(refusal)
}

/** Refuses what would not fit in `window` tokens with its reply. Some servers would cut it and say nothing. */
export function windowed(runner: Runner, window: number): Runner {
  function requireRoom(conversation: Conversation, replyTokens: number): void {
    if (estimateTokens(conversation, window) + replyTokens > window)
      throw new TriplineError('too-long', `the prompt and its reply take more than ${window} tokens (guards.window)`)
  }
  const [likelihood, odds] = [runner.likelihood?.bind(runner), runner.odds?.bind(runner)]
  return {
    fingerprint: runner.fingerprint,
    async generate(conversation, options) {
      requireRoom(conversation, options?.maxTokens ?? 0)
      return runner.generate(conversation, options)
    },
    ...(likelihood && {
      async likelihood(conversation, reply, options) {
        requireRoom(conversation, estimateTokens({ messages: [{ role: 'assistant', content: reply }] }))
        return likelihood(conversation, reply, options)
      },
    }),
    ...(odds && {
      async odds(conversation, words, options) {
        requireRoom(conversation, 1)
        return odds(conversation, words, options)
      },
    }),
  }
}
