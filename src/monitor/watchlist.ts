import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { contentText, isInstruction, isToolResult, type Message } from '../core/conversation.js'
import type { Origin, Scope, TurnState, Watch } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import type { Prompt } from '../core/prompt.js'
import { endsOf } from '../core/text.js'
import type { HoneyModel } from '../honey/model.js'
import { plantInPrompt } from '../honey/plant.js'
import { promptOf } from '../nimbus/turns.js'
import { discoverSecrets } from '../secrets/discover.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { secretsSchema } from '../secrets/scan/scanner.js'
import type { Vault } from '../store/vault.js'
import type { CredentialMap } from './credentials.js'
import { hostsIn } from './destinations.js'
import type { Failures } from './policy.js'
import { readBehind } from './repair/tool-reads.js'
import type { ParsedRequest } from './scope.js'
import type { ResolvedSettings } from './settings.js'

export interface Watched {
  state: TurnState
  /** The request's own, unless planting or a placeholder changed it. */
  prompt: Prompt
  /** Takes real values out of a text. Absent if none is hidden. */
  hide?(text: string): string
  detectionChance?: number
}

/** What one request brings. */
type Fresh = Watch & { found: string[]; messages?: Message[] }

const distinctOrigins = (origins: Origin[]): Origin[] => [
  ...new Map(origins.map((each) => [JSON.stringify([each.secret, each.source, each.name]), each])).values(),
]

const NO_STATE: TurnState = { secrets: [], canaries: [], question: '', userText: '', turn: 0 }
const KEPT_SEARCHES = 100_000

/** Each secret is a pass over every reply. */
export const MAX_WATCHED = 256
const KEPT_MS = 24 * 3600 * 1000
/** Nimbus reads no more of a question than its two ends. */
const KEPT_CHARACTERS = 8192

const clipped = (text: string): string => endsOf(text, KEPT_CHARACTERS / 2, KEPT_CHARACTERS / 2)

export interface WatchlistParts {
  settings: ResolvedSettings
  vault: Vault
  credentials: CredentialMap
  formats: readonly SecretFormat[]
  models: HoneyModel[]
}

/** Works out which secrets a conversation holds, plants canaries beside them, and remembers both. */
export class Watchlist {
  readonly #parts: WatchlistParts
  readonly #found = new LRUCache<string, { value: string; name: string }[]>({ max: KEPT_SEARCHES })

  constructor(parts: WatchlistParts) {
    this.#parts = parts
  }

  /** In shadow mode it goes on without whatever fails, so that placeholders and planting still apply. */
  async open(request: ParsedRequest, scope: Scope, failures: Failures): Promise<Watched> {
    const { settings, vault, credentials, formats, models } = this.#parts
    const hide = credentials.hiderFor(scope.tenant)
    const masked = hide ? request.prompt.withTexts(({ text }) => hide(text)) : request.prompt
    const secrets = [...credentials.secretsOf(scope.tenant), ...(request.secrets ?? [])]
    const options = { k: settings.canary?.k, secrets, formats, models, key: vault.canaryKey }
    const plants = request.plant ?? settings.canary?.plant
    const planting = plants ? await failures.attempt('canary', () => plantInPrompt(masked, options)) : undefined
    const discover = (): string[] => this.#discovered(masked.conversation.messages, scope)
    const fresh = {
      secrets: request.secrets ?? [],
      found: planting?.secrets ?? (await failures.attempt('secret', discover)) ?? [],
      canaries: planting?.canaries ?? [],
      messages: request.prompt.conversation.messages,
    }
    const state = await this.#remember(scope, fresh, failures, (merged) => merged)
    return { state, prompt: planting?.prompt ?? masked, hide, detectionChance: planting?.detectionChance }
  }

  /** For an output check, which may bring more secrets, or the messages again. */
  async resume({ secrets = [], prompt }: ParsedRequest, scope: Scope, failures: Failures): Promise<Watched> {
    const messages = prompt.messages.length > 0 ? prompt.conversation.messages : undefined
    const found = (await failures.attempt('secret', () => this.#discovered(messages ?? [], scope))) ?? []
    // The question is not kept, or a later output that comes without its own would be read as the answer to it.
    const state = await this.#remember(scope, { secrets, found, canaries: [], messages }, failures, (merged, kept) => ({
      ...(kept ?? NO_STATE),
      secrets: merged.secrets,
      canaries: merged.canaries,
      origins: merged.origins,
    }))
    return { state, prompt }
  }

  async #remember(
    scope: Scope,
    fresh: Fresh,
    failures: Failures,
    toKeep: (merged: TurnState, kept: TurnState | undefined) => TurnState,
  ): Promise<TurnState> {
    let state: TurnState | undefined
    await failures.attempt('secret', () =>
      this.#parts.vault.update<TurnState>(nameOf(scope), KEPT_MS, (kept) => {
        state = this.#merged(scope, fresh, kept)
        return state.secrets.length ? toKeep(state, kept) : undefined
      }),
    )
    state ??= await failures.attempt('secret', () => this.#merged(scope, fresh, undefined))
    // With more secrets than can be watched, a canary in an allowed call must still become its secret.
    const { canaries } = fresh
    return state ?? { ...NO_STATE, canaries, secrets: [...new Set(canaries.map(({ secret }) => secret))] }
  }

  #discovered(messages: readonly Message[], scope: Scope): string[] {
    return this.#parts.settings.discover === false ? [] : this.secretsIn(messages, scope)
  }

  secretsIn(messages: readonly Message[], scope: Pick<Scope, 'tenant' | 'principal'>): string[] {
    return this.#originsIn(messages, scope).map(({ secret }) => secret)
  }

  /** A history comes again at every turn, so each message is searched once. */
  #originsIn(messages: readonly Message[], { tenant, principal }: Pick<Scope, 'tenant' | 'principal'>): Origin[] {
    const { formats, vault } = this.#parts
    // Kept apart by principal, or a check's speed would tell what others have read.
    const owner = JSON.stringify([tenant, principal])
    return messages.flatMap((message, index): Origin[] => {
      if (!isInstruction(message) && !isToolResult(message)) return []
      const text = contentText(message)
      // A slice would keep all of its message in memory, so the values are copied.
      const found = cached(this.#found, vault.fingerprint(owner + text), () =>
        structuredClone(discoverSecrets(text, formats).map(({ value, name }) => ({ value, name }))),
      )
      if (found.length === 0) return []
      const kind = isInstruction(message) ? 'system' : 'tool'
      const files = kind === 'tool' ? readBehind(messages, index).files : []
      const [source, hosts] = [files.length === 1 ? files[0] : kind, [...new Set(hostsIn(text))]]
      return found.map(({ value, name }) => ({ secret: value, name, kind, source, files, hosts }))
    })
  }

  #merged(scope: Scope, fresh: Fresh, kept: TurnState | undefined): TurnState {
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
      origins: distinctOrigins([
        ...(kept?.origins ?? []),
        ...fresh.secrets.map((secret): Origin => ({ secret, kind: 'request', source: 'request' })),
        ...this.#parts.credentials.originsOf(scope.tenant),
        ...this.#originsIn(messages ?? [], scope),
      ]).filter(({ secret }) => secrets.includes(secret)),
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
