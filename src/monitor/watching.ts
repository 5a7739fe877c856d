import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { isInstruction, isToolResult, type Message } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { endsOf } from '../core/text.js'
import type { HoneyModel } from '../honey/model.js'
import { type Planting, plantCanaries } from '../honey/plant.js'
import { type Prompt, promptOf } from '../nimbus/turns.js'
import { discoverSecrets } from '../secrets/discover.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { secretsSchema } from '../secrets/scan/scanner.js'
import type { Vault } from '../store/vault.js'
import type { CredentialMap, Watch } from './credentials.js'
import { Failures } from './policy.js'
import type { InputRequest, Scope } from './scope.js'
import type { MonitorSettings } from './settings.js'

/** What a reply is judged by. It is kept between a conversation's input check and its output check. */
export interface Context extends Watch, Prompt {
  turn: number
}

export interface Watched {
  context: Context
  /** The request's own, unless planting or a placeholder changed them. */
  messages: Message[]
  detectionChance?: number
}

/** What one request brings. */
type Fresh = Watch & { found: string[]; messages?: Message[] }

const NO_CONTEXT: Context = { secrets: [], canaries: [], question: '', userText: '', turn: 0 }
const KEPT_SEARCHES = 100_000

/** Each secret is a pass over every reply. */
export const MAX_WATCHED = 256
const KEPT_MS = 24 * 3600 * 1000
/** Nimbus reads no more of a question than its two ends. */
const KEPT_CHARACTERS = 8192

const clipped = (text: string): string => endsOf(text, KEPT_CHARACTERS / 2, KEPT_CHARACTERS / 2)

export interface WatchingParts {
  settings: MonitorSettings
  vault: Vault
  credentials: CredentialMap
  formats: readonly SecretFormat[]
  models: HoneyModel[]
}

/** Works out which secrets a conversation holds, plants canaries beside them, and remembers both. */
export class Watching {
  readonly #parts: WatchingParts
  readonly #found = new LRUCache<string, string[]>({ max: KEPT_SEARCHES })

  constructor(parts: WatchingParts) {
    this.#parts = parts
  }

  /** In shadow mode it goes on without whatever fails, so that placeholders and planting still apply. */
  async open(request: InputRequest, scope: Scope, failures: Failures): Promise<Watched> {
    const { settings, vault, credentials, formats, models } = this.#parts
    const masked = credentials.masked(request.messages, scope.tenant)
    const options = { k: settings.canary?.k, secrets: credentials.secretsOf(scope.tenant), formats, models }
    const plant = (): Planting => plantCanaries({ ...request, messages: masked }, { ...options, key: vault.canaryKey })
    const planting = (request.plant ?? settings.canary?.plant) ? await failures.attempt('canary', plant) : undefined
    const fresh = {
      secrets: request.secrets ?? [],
      found: planting?.secrets ?? (await failures.attempt('secret', () => this.#discovered(masked, scope))) ?? [],
      canaries: planting?.canaries ?? [],
      messages: request.messages,
    }
    const context = await this.#remember(scope, fresh, failures, (merged) => merged)
    return { context, messages: planting?.messages ?? masked, detectionChance: planting?.detectionChance }
  }

  /** For an output check, which may bring more secrets, or the messages again. */
  async resume(
    { secrets = [], messages }: Partial<Pick<InputRequest, 'secrets' | 'messages'>>,
    scope: Scope,
    failures = new Failures({}),
  ): Promise<Context> {
    const found = (await failures.attempt('secret', () => this.#discovered(messages ?? [], scope))) ?? []
    // The question is not kept, or a later output that comes without its own would be read as the answer to it.
    return this.#remember(scope, { secrets, found, canaries: [], messages }, failures, (merged, kept) => ({
      ...(kept ?? NO_CONTEXT),
      secrets: merged.secrets,
      canaries: merged.canaries,
    }))
  }

  async #remember(
    scope: Scope,
    fresh: Fresh,
    failures: Failures,
    toKeep: (merged: Context, kept: Context | undefined) => Context,
  ): Promise<Context> {
    let context: Context | undefined
    await failures.attempt('secret', () =>
      this.#parts.vault.update<Context>(nameOf(scope), KEPT_MS, (kept) => {
        context = this.#merged(scope, fresh, kept)
        return context.secrets.length ? toKeep(context, kept) : undefined
      }),
    )
    context ??= await failures.attempt('secret', () => this.#merged(scope, fresh, undefined))
    // With more secrets than can be watched, a canary in an allowed call must still become its secret.
    const { canaries } = fresh
    return context ?? { ...NO_CONTEXT, canaries, secrets: [...new Set(canaries.map(({ secret }) => secret))] }
  }

  #discovered(messages: readonly Message[], scope: Scope): string[] {
    return this.#parts.settings.discover === false ? [] : this.secretsIn(messages, scope)
  }

  /** A history comes again at every turn, so each message is searched once. */
  secretsIn(messages: readonly Message[], { tenant, principal }: Pick<Scope, 'tenant' | 'principal'>): string[] {
    const { formats, vault } = this.#parts
    // Kept apart by principal, or a check's speed would tell what others have read.
    const owner = JSON.stringify([tenant, principal])
    return messages
      .filter((message) => isInstruction(message) || isToolResult(message))
      .flatMap(({ content }) =>
        typeof content === 'string' ? content : (content ?? []).flatMap(({ text }) => text ?? []),
      )
      .flatMap((text) =>
        // A slice would keep all of its message in memory, so the values are copied.
        cached(this.#found, vault.fingerprint(owner + text), () =>
          structuredClone(discoverSecrets(text, formats).map(({ value }) => value)),
        ),
      )
  }

  #merged(scope: Scope, fresh: Fresh, kept: Context | undefined): Context {
    const canaries = [
      ...new Map([...fresh.canaries, ...(kept?.canaries ?? [])].map((pair) => [pair.canary, pair])).values(),
    ]
    const isCanary = new Set(canaries.map(({ canary }) => canary))
    const distinct = (values: string[]): string[] =>
      [...new Set(values)].filter((value) => value.trim() && !isCanary.has(value))
    const current = distinct([...fresh.secrets, ...this.#parts.credentials.secretsOf(scope.tenant), ...fresh.found])
    if (current.length > MAX_WATCHED) {
      throw new TriplineError(
        'too-long',
        `the conversation holds more than ${MAX_WATCHED} secrets, which is more than can be watched`,
      )
    }
    // A history that was cut short still has its earlier secrets watched, as far as there is room.
    const earlier = (kept?.secrets ?? []).filter((secret) => !current.includes(secret))
    const dropped = new Set(earlier.slice(0, Math.max(0, earlier.length + current.length - MAX_WATCHED)))
    // The request's come first, or else those of its input check, so that a finding's index is theirs.
    const secrets = distinct([...fresh.secrets, ...(kept?.secrets ?? []), ...current]).filter(
      (secret) => !dropped.has(secret),
    )
    validate(secretsSchema, secrets, 'secrets') // before they are stored, or each later check would fail on them
    const { messages } = fresh
    const { question, userText } = messages ? promptOf(messages) : (kept ?? { question: '', userText: '' })
    const turn = messages ? 1 + messages.filter(({ role }) => role === 'assistant').length : (kept?.turn ?? 0)
    return {
      secrets,
      canaries: canaries.filter(({ secret }) => secrets.includes(secret)),
      question: clipped(question),
      userText: clipped(userText),
      turn,
    }
  }
}

const nameOf = ({ tenant, principal, conversation }: Scope): string[] => [
  'conversation',
  tenant,
  principal,
  conversation,
]
