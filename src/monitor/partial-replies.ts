// For callers that send all of a stream's text so far, each time. Only what is new in it is read.

import { LRUCache } from 'lru-cache'
import type { TurnContext } from '../core/detector.js'
import { hashJson } from '../core/hash.js'
import type { ReplyGuard } from './reply-guard.js'

/** One that has been dropped, or that another replica began, is read from its start. */
const KEPT = { max: 1024, ttl: 120_000, ttlAutopurge: true }

export interface PartialReply<Owner> {
  /** The turn that made the guard. */
  owner: Owner
  guard: ReplyGuard
  written: string
  released: string
}

export class PartialReplies<Owner> {
  readonly #kept = new LRUCache<string, PartialReply<Owner>>(KEPT)

  /** Gives `work` the reply that `text` continues, or else a new one. A reply serves one call at a time. */
  async continue<T>(
    { scope, turn, question, secrets, canaries, standIns, origins }: TurnContext,
    { text, kind, start }: { text: string; kind: string; start(): Pick<PartialReply<Owner>, 'owner' | 'guard'> },
    work: (reply: PartialReply<Owner>, added: string) => Promise<T>,
  ): Promise<T> {
    const key = hashJson([kind, scope, turn, question, secrets, canaries, standIns, origins])
    const kept = this.#kept.get(key)
    this.#kept.delete(key)
    const reply = kept && text.startsWith(kept.written) ? kept : { ...start(), written: '', released: '' }
    const result = await work(reply, text.slice(reply.written.length))
    if (!reply.guard.isBlocked) this.#kept.set(key, { ...reply, written: text })
    return result
  }
}
