import type { Message } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { endsOf } from '../core/text.js'
import type { HoneyModel } from '../honey/model.js'
import { plantCanaries } from '../honey/plant.js'
import { type Prompt, promptOf } from '../nimbus/turns.js'
import { discoverSecrets } from '../secrets/discover.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { secretsSchema } from '../secrets/scan/scanner.js'
import type { CredentialMap, Watch } from './credentials.js'
import type { InputRequest, Scope } from './scope.js'
import type { Settings } from './settings.js'
import type { Vault } from './store/vault.js'

/** What a reply is judged by. It is kept between a conversation's input check and its output check. */
export interface Context extends Watch, Prompt {
  turn: number
}

/** Each secret is a pass over every reply. */
export const MAX_WATCHED = 256
const KEPT_MS = 24 * 3600 * 1000
/** Nimbus reads no more of a question than its two ends. */
const KEPT_CHARACTERS = 8192

const clipped = (text: string): string => endsOf(text, KEPT_CHARACTERS / 2, KEPT_CHARACTERS / 2)

export interface WatchingParts {
  settings: Settings
  vault: Vault
  credentials: CredentialMap
  formats: readonly SecretFormat[]
  models: HoneyModel[]
}

/** Works out which secrets a conversation holds, plants canaries beside them, and remembers both. */
export class Watching {
  readonly #parts: WatchingParts

  constructor(parts: WatchingParts) {
    this.#parts = parts
  }

  /** `messages` are the request's own, unless planting or a placeholder changed them. */
  async open(
    request: InputRequest,
    scope: Scope,
  ): Promise<{ context: Context; messages: Message[]; detectionChance?: number }> {
    const { settings, vault, credentials, formats, models } = this.#parts
    const masked = credentials.masked(request.messages, scope.tenant)
    const planting =
      (request.plant ?? settings.canary?.plant)
        ? plantCanaries(
            { ...request, messages: masked },
            {
              key: vault.canaryKey,
              k: settings.canary?.k,
              secrets: credentials.secretsOf(scope.tenant),
              formats,
              models,
            },
          )
        : undefined
    const found = planting?.secrets ?? this.#discovered(masked)
    const fresh = {
      secrets: request.secrets ?? [],
      found,
      canaries: planting?.canaries ?? [],
      messages: request.messages,
    }
    let context!: Context
    await vault.update<Context>(nameOf(scope), KEPT_MS, (kept) => {
      context = this.#merged(scope, fresh, kept)
      return context.secrets.length ? context : undefined
    })
    return { context, messages: planting?.messages ?? masked, detectionChance: planting?.detectionChance }
  }

  /** For an output check, which may bring more secrets, or the messages again. */
  async resume(request: Partial<Pick<InputRequest, 'secrets' | 'messages'>>, scope: Scope): Promise<Context> {
    const { secrets = [], messages } = request
    const fresh = { secrets, found: messages ? this.#discovered(messages) : [], canaries: [], messages }
    let context!: Context
    await this.#parts.vault.update<Context>(nameOf(scope), KEPT_MS, (kept) => {
      context = this.#merged(scope, fresh, kept)
      // The question is not kept, or a later output that comes without its own would be read as the answer to it.
      return context.secrets.length
        ? { question: '', userText: '', turn: 0, ...kept, secrets: context.secrets, canaries: context.canaries }
        : undefined
    })
    return context
  }

  #discovered(messages: Message[]): string[] {
    const { settings, formats } = this.#parts
    return settings.discover === false ? [] : discoverSecrets({ messages }, formats).map(({ value }) => value)
  }

  #merged(scope: Scope, fresh: Watch & { found: string[]; messages?: Message[] }, kept: Context | undefined): Context {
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
