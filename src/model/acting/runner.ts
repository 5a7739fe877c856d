import type { Conversation } from '../../core/conversation.js'
import { hashJson } from '../../core/hash.js'
import type { ChatModel } from '../generation/generate.js'
import type { Model } from '../model.js'

interface Abortable {
  signal?: AbortSignal
}

/** The model that a guard asks. Only a local one has the two white-box methods. */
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
    generate: model.batched.generate,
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
