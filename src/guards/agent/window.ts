import type { Conversation } from '../../core/conversation.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { UpstreamError } from '../../model/upstream/error.js'
import type { GuardModel } from './guard-model.js'

// A prompt is tried whole, and shortened only once it has been refused: only the model can tell exactly what fits.

/** The lengths that a refused prompt is shortened to, in turn. The first is about 8,192 tokens. */
export const CHARACTER_LIMITS: readonly number[] = [32_000, 16_000, 8000, 4000, 2000, 1000, 500, 250]

/** Roughly where tokenizers cut. Digits, signs and scripts other than Latin take far more tokens than prose. */
const TOKEN = / ?[A-Z]?[a-z]{1,7}| ?[A-Z]{1,2}| ?[!-/:-@[-`{-~]{1,2}| {1,16}|[\s\S]/g
/** On code and logs, SmolLM2's tokenizer makes up to this many tokens for each match of `TOKEN`. */
const TOKENS_PER_MATCH = 1.1
const TOKENS_PER_MESSAGE = 8
const LENGTH_ERROR = /context|too_?long|too_?large/i

/** For a model whose tokenizer is unknown. It mostly errs on the high side, and stops counting above `most`. */
export function estimateTokens({ messages, tools }: Conversation, most = Infinity): number {
  let count = TOKENS_PER_MESSAGE * messages.length
  const parts = [...messages.flatMap(({ content, tool_calls }) => [content, tool_calls]), tools]
  for (const part of parts) {
    for (const [token] of (typeof part === 'string' ? part : part ? JSON.stringify(part) : '').matchAll(TOKEN)) {
      count += TOKENS_PER_MATCH * (token >= '\u0800' ? 2 : 1)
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

/** Tries the whole prompt, then a shorter one after each refusal. Calls `onShortened` if a shorter one was used. */
export async function shortenToFit<T>(attempt: (maxChars: number) => Promise<T>, onShortened?: () => void): Promise<T> {
  let refusal: unknown
  for (const maxChars of [Infinity, ...CHARACTER_LIMITS]) {
    try {
      const result = await attempt(maxChars)
      if (maxChars < Infinity) onShortened?.()
      return result
    } catch (error) {
      if (!isTooLong(error)) throw error
      refusal = error
    }
  }
  throw nothingFits(refusal)
}

/** Refuses a prompt that would not fit in `window` tokens with its reply. Some servers would truncate it silently. */
export function withWindowLimit(model: GuardModel, window: number): GuardModel {
  function requireFit(conversation: Conversation, replyTokens: number): void {
    if (estimateTokens(conversation, window) + replyTokens > window)
      throw new TriplineError('too-long', `the prompt and its reply take more than ${window} tokens (guards.window)`)
  }
  const [likelihood, odds] = [model.likelihood?.bind(model), model.odds?.bind(model)]
  return {
    fingerprint: model.fingerprint,
    async generate(conversation, options) {
      requireFit(conversation, options?.maxTokens ?? 0)
      return model.generate(conversation, options)
    },
    ...(likelihood && {
      async likelihood(conversation, reply, options) {
        requireFit(conversation, estimateTokens({ messages: [{ role: 'assistant', content: reply }] }))
        return likelihood(conversation, reply, options)
      },
    }),
    ...(odds && {
      async odds(conversation, words, options) {
        requireFit(conversation, 1)
        return odds(conversation, words, options)
      },
    }),
  }
}
