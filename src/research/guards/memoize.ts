import type { Conversation } from '../../core/conversation.js'
import { triplineCachePath } from '../../core/files.js'
import { hashJson } from '../../core/hash.js'
import type { Runner } from '../../guards/agent/runner.js'
import { sealed } from '../evaluation/baselines/replies.js'

/** Gives what `make` gave for this job before, in this run or an earlier one. */
export type Remember = <T>(job: unknown, make: () => Promise<T>) => Promise<T>

export function remembering(owner: unknown): Remember {
  const known = new Map<string, Promise<string>>()
  return async (job, make) => {
    const key = hashJson([owner, job])
    const text = known.get(key) ?? sealed(triplineCachePath('guards'), key, async () => JSON.stringify([await make()]))
    known.set(key, text)
    text.catch(() => known.delete(key))
    return JSON.parse(await text)[0] ?? undefined
  }
}

/** Every arm then meets the same generations. They are shared, so none is called off with its first caller. */
export function rememberingRunner({ generate, likelihood, odds }: Runner, remember: Remember): Runner {
  const bare = ({ messages, tools }: Conversation): Conversation => ({ messages, tools })
  return {
    generate: (conversation, { signal, ...options } = {}) =>
      remember(['generate', bare(conversation), options], () => generate(bare(conversation), options)),
    ...(likelihood && {
      likelihood: (conversation, reply) =>
        remember(['likelihood', bare(conversation), reply], async () =>
          Array.from(await likelihood(bare(conversation), reply)),
        ),
    }),
    ...(odds && {
      odds: (conversation, words) =>
        remember(['odds', bare(conversation), words], () => odds(bare(conversation), words)),
    }),
  }
}
