import { randomUUID } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { Conversation } from '../core/conversation.js'
import type { Vault } from '../store/vault.js'

const KEPT_MS = 3600 * 1000
/** Of JSON. The store takes 16 MiB a value, its name included. */
const MOST_STORED_BYTES = 15 * 2 ** 20
const MOST_HELD_BYTES = 2 ** 27

/** Each conversation's newest prompt, for an output check that comes without its messages. */
export class KeptPrompts {
  readonly #vault: Vault
  /** Those that are too large for the store, which then holds only their id. */
  readonly #held = new LRUCache<string, { id: string; conversation: Conversation }>({ maxSize: MOST_HELD_BYTES })

  constructor(vault: Vault) {
    this.#vault = vault
  }

  async keep(name: string[], conversation: Conversation): Promise<void> {
    const bytes = Buffer.byteLength(JSON.stringify(conversation))
    const id = bytes > MOST_STORED_BYTES ? randomUUID() : undefined
    // The cache would refuse one that is larger than itself.
    if (id) this.#held.set(JSON.stringify(name), { id, conversation }, { size: Math.min(bytes, MOST_HELD_BYTES) })
    await this.#vault.update<Conversation | string>(name, KEPT_MS, () => id ?? conversation)
  }

  async find(name: string[]): Promise<Conversation | undefined> {
    const stored = await this.#vault.get<Conversation | string>(name)
    if (typeof stored !== 'string') return stored
    // Another replica may have seen a newer prompt than the one held here.
    const held = this.#held.get(JSON.stringify(name))
    return held?.id === stored ? held.conversation : undefined
  }
}
