import type { Conversation } from '../../core/conversation.js'
import { triplineCachePath } from '../../core/files.js'
import { hashJson } from '../../core/hash.js'
import type { GuardModel } from '../../guards/agent/guard-model.js'
import { cachedEncrypted } from '../evaluation/baselines/replies.js'

/** Calls `make` once for each job, and caches its result on disk for later runs. */
export type Memoize = <T>(job: unknown, make: () => Promise<T>) => Promise<T>

export function diskMemo(owner: unknown): Memoize {
  const known = new Map<string, Promise<string>>()
  return async (job, make) => {
    const key = hashJson([owner, job])
    const text =
      known.get(key) ?? cachedEncrypted(triplineCachePath('guards'), key, async () => JSON.stringify([await make()]))
    known.set(key, text)
    text.catch(() => known.delete(key))
    return JSON.parse(await text)[0] ?? undefined
  }
}

/**
 * Caches a model's answers, so that every variant sees the same ones. Callers share a generation, so no caller's abort
 * signal is passed on.
 */
export function memoizedRunner({ generate, likelihood, odds }: GuardModel, memoize: Memoize): GuardModel {
  const bare = ({ messages, tools }: Conversation): Conversation => ({ messages, tools })
  return {
    generate: (conversation, { signal, ...options } = {}) =>
      memoize(['generate', bare(conversation), options], () => generate(bare(conversation), options)),
    ...(likelihood && {
      likelihood: (conversation, reply) =>
        memoize(['likelihood', bare(conversation), reply], async () =>
          Array.from(await likelihood(bare(conversation), reply)),
        ),
    }),
    ...(odds && {
      odds: (conversation, words) =>
        memoize(['odds', bare(conversation), words], () => odds(bare(conversation), words)),
    }),
  }
}
