import type { Conversation } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import { type ChatModel, DEFAULT_MAX_TOKENS } from '../../model/generation/generate.js'
import type { Model } from '../../model/model.js'

interface Abortable {
  signal?: AbortSignal
}

/** The model that a guard asks. Only a local one has the two white-box methods. Each refuses what is too long with `too-long`. */
export interface Runner extends ChatModel {
  /** Differs between two models that could reply differently. */
  fingerprint?: string
  /** The log-probability of each token of a reply. */
  likelihood?(conversation: Conversation, reply: string, options?: Abortable): Promise<ArrayLike<number>>
  /** The log-odds that a reply opens with one word and not with the other. */
  odds?(conversation: Conversation, words: [string, string], options?: Abortable): Promise<number>
}

export function localRunner(model: Model): Required<Runner> {
  return {
    fingerprint: hashJson([model.identity, model.runtime]),
    async generate(conversation, options) {
      const reply = await model.batched.generate(conversation, options)
      // A reply that the window cut short may have lost its call, and so would clear any action.
      if (reply.finishReason === 'length' && reply.usage.completionTokens < (options?.maxTokens ?? DEFAULT_MAX_TOKENS))
        throw new TriplineError('too-long', `the prompt leaves no room for a reply in ${model.window} tokens`)
      return reply
    },
    likelihood: (conversation, reply, options) => model.likelihood(conversation, reply, options),
    async odds(conversation, words, options) {
      const logits = await model.logits(conversation, options)
      const [one, other] = words.map((text) => logits[model.tokenize({ text }).ids.at(-1) as number])
      return one - other
    },
  }
}

/** Lets `most` calls run at once, so that one long document cannot flood an endpoint. */
export function limited(chat: ChatModel, most: number): ChatModel {
  const waiting: (() => void)[] = []
  let running = 0
  return {
    async generate(conversation, options) {
      if (running < most) running++
      else await new Promise<void>((resolve) => waiting.push(resolve))
      try {
        options?.signal?.throwIfAborted()
        return await chat.generate(conversation, options)
      } finally {
        const next = waiting.shift()
        if (next) next()
        else running--
      }
    },
  }
}
