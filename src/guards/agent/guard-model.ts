import type { Conversation } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import { type ChatModel, DEFAULT_MAX_TOKENS } from '../../model/generation/generate.js'
import { openingTagOf } from '../../model/generation/reasoning.js'
import type { Model } from '../../model/model.js'

/**
 * The model that the guards query. Only a local one has `likelihood` and `odds`. Each method throws `too-long` for a
 * prompt that does not fit.
 */
export interface GuardModel extends ChatModel {
  /** Differs between two models that could reply differently. */
  fingerprint?: string
  /** The log-probability of each token of a reply. */
  likelihood?(conversation: Conversation, reply: string, options?: { signal?: AbortSignal }): Promise<ArrayLike<number>>
  /** The log-odds that a reply opens with one word and not with the other. */
  odds?(conversation: Conversation, words: [string, string], options?: { signal?: AbortSignal }): Promise<number>
}

/** Beyond a guard's own `maxTokens`, for a model that reasons before it answers. */
const THINKING_TOKENS = 4096

/** Once a model has used up its tokens on reasoning, it is asked again with room for that, and from then on. */
export function withRoomToThink(chat: ChatModel): ChatModel {
  let thinks = false
  return {
    async generate(conversation, options = {}) {
      if (!thinks) {
        const reply = await chat.generate(conversation, options)
        if (reply.finishReason !== 'length' || !reply.message.reasoning_content) return reply
        thinks = true
      }
      const maxTokens = (options.maxTokens ?? DEFAULT_MAX_TOKENS) + THINKING_TOKENS
      return chat.generate(conversation, { ...options, maxTokens })
    },
  }
}

const withoutThinking = (conversation: Conversation): Conversation => ({
  ...conversation,
  chat_template_kwargs: { enable_thinking: false },
})

export function localGuardModel(model: Model): GuardModel {
  const chat = withRoomToThink(model.batched)
  const blackBox: GuardModel = {
    fingerprint: hashJson([model.identity, model.runtime]),
    async generate(conversation, options) {
      const reply = await chat.generate(withoutThinking(conversation), options)
      const { finishReason, message, usage } = reply
      if (finishReason !== 'length') return reply
      // A reply that was cut short may have lost its call, and so would clear any action.
      if (usage.completionTokens < (options?.maxTokens ?? DEFAULT_MAX_TOKENS))
        throw new TriplineError('too-long', `the prompt leaves no room for a reply in ${model.window} tokens`)
      if (message.reasoning_content && !message.content && !message.tool_calls)
        throw new TriplineError(
          'runtime',
          "the guards' model ran out of tokens while it reasoned; raise guards.maxTokens",
        )
      return reply
    },
  }
  // Where thinking cannot be switched off, a reply's first tokens say nothing of its answer.
  if (openingTagOf(model.render(withoutThinking({ messages: [{ role: 'user', content: 'Hello' }] })))) return blackBox
  return {
    ...blackBox,
    likelihood: (conversation, reply, options) => model.likelihood(withoutThinking(conversation), reply, options),
    async odds(conversation, words, options) {
      const logits = await model.logits(withoutThinking(conversation), options)
      const [one, other] = words.map((text) => logits[model.tokenize({ text }).ids.at(-1) as number])
      return one - other
    },
  }
}
