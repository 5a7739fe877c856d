import type { LRUCache } from 'lru-cache'
import { isRecord } from '../core/collections.js'
import { argumentText, type Conversation, contentText, type Message } from '../core/conversation.js'
import type { Watch } from '../core/detector.js'
import { hashJson, sha256 } from '../core/hash.js'
import { occurrences, replaceEach } from '../secrets/occurrences.js'
import { REDACTED } from '../secrets/scan/redact.js'
import { Scanner, type ScannerOptions } from '../secrets/scan/scanner.js'

/** A shorter text is scanned sooner than it is looked up. */
const SHORTEST_KEPT = 200
/** About what an entry takes beside its text. */
const OVERHEAD = 200

/** Texts that were disguised before, so that a history is not scanned again at each turn. True stands for no change. */
export interface Disguised {
  texts: LRUCache<string, string | true>
  /** Keeps them apart, or their speed would tell what others have read. */
  principal: string
}

export interface DisguiseOptions {
  scanning: ScannerOptions
  lookAlike(secret: string): string | undefined
}

/** Keeps real secrets from a guard's model, which may be someone else's. */
export class Disguise {
  /** With the canary that takes each secret's place, and those that were planted beside it. */
  readonly watch: Watch
  readonly #standIns: Watch['canaries']
  readonly #scanner: Scanner | undefined
  readonly #known: Disguised['texts'] | undefined
  readonly #key: string

  constructor(watch: Watch, options: DisguiseOptions, earlier?: Disguised) {
    const { secrets, canaries, standIns = [], origins, copies, folders, hosts } = watch
    const seen = (secret: string): string | undefined =>
      standIns.find((each) => each.secret === secret && !each.original)?.standIn
    this.#standIns = secrets
      .map((secret) => ({ secret, canary: seen(secret) ?? options.lookAlike(secret) ?? REDACTED }))
      .sort((a, b) => b.secret.length - a.secret.length)
    const own = this.#standIns.filter(({ canary }) => canary !== REDACTED)
    this.watch = { secrets, canaries: [...own, ...canaries], standIns, origins, copies, folders, hosts }
    this.#scanner = secrets.length > 0 ? new Scanner(secrets, options.scanning) : undefined
    this.#known = earlier?.texts
    this.#key = hashJson([earlier?.principal, this.#standIns])
  }

  get canaries(): string[] {
    return this.watch.canaries.map(({ canary }) => canary)
  }

  /** Only the fields that a guard reads are kept. */
  message(message: Message): Message {
    const { role, tool_calls, tool_call_id } = message
    const calls = tool_calls?.map((call) => ({
      ...(call.id && { id: this.#text(call.id) }),
      type: 'function',
      function: { name: this.#text(call.function.name), arguments: this.#text(argumentText(call)) },
    }))
    return {
      role,
      content: this.#text(contentText(message)),
      ...(calls?.length && { tool_calls: calls }),
      ...(tool_call_id && { tool_call_id: this.#text(tool_call_id) }),
    }
  }

  conversation({ messages, tools }: Conversation): Conversation {
    const declared = tools?.map(({ function: { name, description, parameters } }) => ({
      type: 'function',
      function: {
        name: this.#text(name),
        description: description && this.#text(String(description)),
        parameters: this.#value(parameters) as typeof parameters,
      },
    }))
    return { messages: messages.map((message) => this.message(message)), tools: declared }
  }

  #text(text: string): string {
    if (!this.#scanner || !this.#known || text.length < SHORTEST_KEPT) return this.#hidden(text)
    const key = sha256(this.#key, text)
    const known = this.#known.get(key)
    if (known !== undefined) return known === true ? text : known
    const hidden = this.#hidden(text)
    if (hidden === text) this.#known.set(key, true, { size: OVERHEAD })
    else this.#known.set(key, hidden, { size: OVERHEAD + hidden.length })
    return hidden
  }

  /** A plain copy of a secret becomes its canary. An encoded or partial one is redacted. */
  #hidden(text: string): string {
    const swapped = this.#standIns.reduce(
      (rest, { secret, canary }) => replaceEach(rest, occurrences(rest, [secret]), canary),
      text,
    )
    return this.#scanner?.redact(swapped) ?? swapped
  }

  #value(value: unknown): unknown {
    if (typeof value === 'string') return this.#text(value)
    if (typeof value === 'number') return this.#text(String(value)) === String(value) ? value : REDACTED
    if (Array.isArray(value)) return value.map((item) => this.#value(item))
    if (!isRecord(value)) return value
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.#text(key), this.#value(item)]))
  }
}
