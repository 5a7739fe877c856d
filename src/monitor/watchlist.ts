import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import type { Message } from '../core/conversation.js'
import { type Origin, type Scope, type TurnState, usersOwn, type Watch } from '../core/detector.js'
import { sha256 } from '../core/hash.js'
import { validate } from '../core/json.js'
import { lazy } from '../core/lazy.js'
import type { Prompt } from '../core/prompt.js'
import { endsOf } from '../core/text.js'
import type { HoneyModel } from '../honey/model.js'
import { plantInPrompt } from '../honey/plant.js'
import { promptOf } from '../nimbus/turns.js'
import { mayBeChance } from '../secrets/finder.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { escaped } from '../secrets/formats/json-strings.js'
import type { ScanDetector } from '../secrets/scan/detector.js'
import { spansOf } from '../secrets/scan/redact.js'
import { secretsSchema } from '../secrets/scan/scanner.js'
import type { Vault } from '../store/vault.js'
import type { CredentialMap } from './credentials.js'
import { hostsIn } from './destinations.js'
import { Egress } from './egress/egress.js'
import type { Failures } from './policy.js'
import { foldersIn } from './repair/paths.js'
import type { ParsedRequest } from './scope.js'
import type { ResolvedSettings } from './settings.js'
import { type Alias, StandIns, unhidden } from './watch/aliases.js'
import { discoveredIn, keptSecrets } from './watch/discovered.js'
import { Searcher, type Text } from './watch/search.js'
import { mergedWatch, NO_STATE, withEarlier } from './watch/state.js'
import { type Disguised, Hider, Survey, type SurveyParts } from './watch/survey.js'

export interface Watched {
  state: TurnState
  /** The request's own, unless a stand-in, a placeholder or planting changed it. */
  prompt: Prompt
  /** Takes real values out of a text. Absent if none is hidden. */
  hider?: Hider
  detectionChance?: number
}

/** What one request brings, beside what its conversation had. */
interface Surveyed extends Omit<Watched, 'state'> {
  watch: Watch
}

const KEPT_SCANS = 100_000
const KEPT_MS = 24 * 3600 * 1000
/** Nimbus reads no more of a question than its two ends. */
const KEPT_CHARACTERS = 8192

const clipped = (text: string): string => endsOf(text, KEPT_CHARACTERS / 2, KEPT_CHARACTERS / 2)

const nameOf = ({ tenant, principal, conversation }: Scope): string[] => [
  'conversation',
  tenant,
  principal,
  conversation,
]

function turnOf(messages: readonly Message[]): Omit<TurnState, keyof Watch> {
  const { question, userText } = promptOf(messages)
  const turn = 1 + messages.filter(({ role }) => role === 'assistant').length
  return { question: clipped(question), userText: clipped(userText), turn }
}

export interface WatchlistParts {
  settings: ResolvedSettings
  vault: Vault
  credentials: CredentialMap
  scan: ScanDetector
  formats: readonly SecretFormat[]
  models: HoneyModel[]
}

/** Works out which secrets a conversation holds, hides them or plants canaries beside them, and remembers all that. */
export class Watchlist {
  readonly #parts: WatchlistParts
  readonly #searcher: Searcher
  readonly #standIns: StandIns
  readonly #scans = new LRUCache<string, Disguised[]>({ max: KEPT_SCANS })

  constructor(parts: WatchlistParts) {
    const { settings, vault, formats, models } = parts
    this.#parts = parts
    this.#searcher = new Searcher(settings.discover === false ? undefined : formats, (text) => vault.fingerprint(text))
    this.#standIns = new StandIns(() => ({ key: vault.canaryKey, formats, models }))
  }

  /** In shadow mode it goes on without whatever fails, so that placeholders and planting still apply. */
  async open(request: ParsedRequest, scope: Scope, failures: Failures): Promise<Watched> {
    const kept = await failures.attempt('secret', () => this.#parts.vault.get<TurnState>(nameOf(scope)))
    let surveyed =
      (await failures.attempt('secret', () => this.survey(request, scope, kept))) ?? this.#named(request, scope)
    if (request.plant ?? this.#parts.settings.canary?.plant)
      surveyed = (await failures.attempt('canary', () => this.#planted(surveyed, request))) ?? surveyed
    const { watch, ...served } = surveyed
    const turn = turnOf(request.prompt.conversation.messages)
    await this.#keep(scope, watch, failures, () => turn)
    return { ...served, state: { ...watch, ...turn } }
  }

  /** For an output check, which may bring more secrets, or the messages again. */
  async resume(request: ParsedRequest, scope: Scope, failures: Failures): Promise<Watched> {
    const { prompt } = request
    const kept = await failures.attempt('secret', () => this.#parts.vault.get<TurnState>(nameOf(scope)))
    const { watch } =
      (await failures.attempt('secret', () => this.survey(request, scope, kept))) ?? this.#named(request, scope)
    // The question is not kept, or a later output that comes without its own would be read as the answer to it.
    await this.#keep(scope, watch, failures, (latest) => latest ?? NO_STATE)
    const turn = prompt.messages.length > 0 ? turnOf(prompt.conversation.messages) : (kept ?? NO_STATE)
    return { state: { ...turn, ...watch }, prompt }
  }

  async #keep(
    scope: Scope,
    watch: Watch,
    failures: Failures,
    turnAfter: (latest: TurnState | undefined) => Omit<TurnState, keyof Watch>,
  ): Promise<void> {
    const { vault, settings } = this.#parts
    if (watch.secrets.length === 0) return
    await failures.attempt('secret', () =>
      // Another check of the same conversation may have come between.
      vault.update<TurnState>(nameOf(scope), KEPT_MS, (latest) => {
        const secrets = [...withEarlier(watch.secrets, keptSecrets(latest, settings.ignore))]
        return { ...turnAfter(latest), ...mergedWatch(secrets, watch, latest) }
      }),
    )
  }

  /** Where each of a conversation's secrets may go. */
  egressOf(watch: Watch, scope: Pick<Scope, 'tenant' | 'isTrusted'>): Egress {
    return new Egress({ credentials: this.#parts.credentials, standIns: this.#standIns }, watch, scope)
  }

  secretsIn(messages: readonly Message[], scope: Pick<Scope, 'tenant' | 'principal'>): string[] {
    return this.#searcher.textsOf(messages, scope).flatMap(({ found }) => found.map(({ value }) => value))
  }

  /** It needs no store, and plants nothing. */
  survey(request: ParsedRequest, scope: Scope, kept?: Watch): Surveyed {
    const { credentials } = this.#parts
    const { prompt, secrets: given = [], standIns: hides } = request
    const texts = this.#searcher.textsOf(prompt.conversation.messages, scope)
    const secrets = this.#secretsOf(validate(secretsSchema, given, 'secrets'), texts, scope, kept)
    if (secrets.length === 0) return { watch: { secrets, canaries: [] }, prompt }

    const standInOf = (text: string): string => this.#standIns.of(text, scope.tenant).standIn
    const placeholders = credentials.placeholdersOf(scope.tenant)
    // A key with a placeholder may also be shown line by line.
    const isHidden = (secret: string): boolean =>
      Boolean(hides) && (secret.includes('\n') || !placeholders.some((each) => each.secret === secret))
    const earlier = (hides && kept?.standIns) || []
    const aliases: Alias[] = [
      ...placeholders,
      ...secrets.flatMap((secret) => {
        const own = this.#standIns.of(secret, scope.tenant).aliases
        return isHidden(secret) ? own : own.map(unhidden)
      }),
      // A template may have a placeholder's text as its own.
      ...placeholders.map(({ shown }) => ({ secret: '', real: shown, shown })),
    ]
    const scan = this.#scanOf(texts, secrets)
    const survey = new Survey(texts, { aliases, scan, standInOf: hides ? standInOf : undefined })
    const encoded = [...earlier, ...survey.standIns].flatMap(({ secret, original = '', standIn }) =>
      mayBeChance(original) ? [] : { secret, real: original, shown: standIn },
    )
    const hider = hides || placeholders.length > 0 ? new Hider([...aliases, ...encoded]) : undefined
    const tools = lazy(() => JSON.stringify(prompt.conversation.tools ?? []))
    const standIns = secrets
      .filter((secret) => isHidden(secret) && standInOf(secret) !== secret)
      .filter((secret) => survey.held.has(secret) || tools().includes(escaped(secret.trim(), 1)))
      .map((secret) => ({ secret, standIn: standInOf(secret) }))
    const stated = texts.filter(({ kind }) => kind === 'system' || kind === 'user').map(({ text }) => text)
    const fresh = {
      secrets,
      canaries: [],
      standIns: [...standIns, ...survey.standIns],
      origins: [
        ...given.map((secret): Origin => ({ secret, kind: 'request', source: 'request' })),
        ...credentials.originsOf(scope.tenant),
        ...survey.origins,
      ],
      copies: survey.copies,
      folders: foldersIn(
        stated,
        texts.flatMap(({ kind, text, call }) => (kind === 'tool' && /\bpwd\b|cwd/i.test(call) ? text : [])),
        texts.flatMap(({ found, call }) => (found.length > 0 ? call : [])),
      ),
      hosts: survey.copies.some(({ hosts }) => hosts.length > 0) ? stated.flatMap((text) => hostsIn(text)) : [],
    }
    const hidden = hider && prompt.withTexts(({ text }) => hider.hide(survey.hidden.get(text) ?? text))
    return { watch: mergedWatch(secrets, fresh, kept), prompt: hidden ?? prompt, hider }
  }

  /** The request's come first, or else those of its input check, so that a finding's index is theirs. */
  #secretsOf(given: readonly string[], texts: readonly Text[], { tenant }: Scope, kept: Watch | undefined): string[] {
    const { credentials, settings } = this.#parts
    const earlier = keptSecrets(kept, settings.ignore)
    // A caller may send back the messages that it was told to serve.
    const ours = new Set([
      ...(kept?.canaries ?? []).map(({ canary }) => canary),
      ...(kept?.standIns ?? []).map(({ standIn }) => standIn),
    ])
    const isSecret = (value: string): boolean => value.trim() !== '' && !ours.has(value)
    const current = [...given, ...credentials.secretsOf(tenant), ...discoveredIn(texts, earlier, settings.ignore)]
    const watched = withEarlier([...new Set(current.filter(isSecret))], earlier)
    return [...new Set([...given, ...earlier, ...current])].filter((secret) => watched.has(secret))
  }

  /** A result is scanned again only if other secrets came before it. */
  #scanOf(texts: readonly Text[], secrets: string[]): SurveyParts['scan'] {
    const found = new Set(texts.flatMap((text) => text.found.map(({ value }) => value)))
    let known = sha256(JSON.stringify(secrets.filter((secret) => !found.has(secret))))
    const keys = new Map<Text, string>()
    for (const text of texts) {
      if (text.found.length > 0) known = sha256(known, text.key)
      keys.set(text, known + text.key)
    }
    const scanner = lazy(() => this.#parts.scan.scannerOf(secrets))
    return (text, blanked) =>
      cached(this.#scans, keys.get(text) as string, () =>
        scanner()
          .scan(blanked())
          .flatMap((finding) =>
            spansOf([finding]).map((span) => ({
              ...span,
              secret: secrets[finding.secretIndex],
              isWhole: finding.exact,
            })),
          ),
      )
  }

  /** For shadow mode, where there are too many secrets to watch. */
  #named({ prompt }: ParsedRequest, { tenant }: Scope): Surveyed {
    const hider = new Hider(this.#parts.credentials.placeholdersOf(tenant))
    return { watch: NO_STATE, prompt: prompt.withTexts(({ text }) => hider.hide(text)), hider }
  }

  /** Canaries are drawn from what the model sees, so that they tell it no more of a secret than its stand-in does. */
  #planted({ watch, prompt, hider }: Surveyed, request: ParsedRequest): Surveyed {
    const { settings, vault, formats, models } = this.#parts
    const own = new Set(usersOwn(watch))
    const standIns = new Map(
      watch.standIns?.flatMap(({ secret, standIn, original }) =>
        original || !request.standIns ? [] : [[secret, standIn]],
      ),
    )
    const real = new Map(
      watch.secrets.filter((secret) => !own.has(secret)).map((secret) => [standIns.get(secret) ?? secret, secret]),
    )
    const planting = plantInPrompt(prompt, [...real.keys()], {
      k: settings.canary?.k,
      formats,
      models,
      key: vault.canaryKey,
    })
    const canaries = planting.canaries.map(({ canary, secret }) => ({ canary, secret: real.get(secret) as string }))
    // A conversation that was planted before has canaries among its apparent secrets.
    const isCanary = new Set(canaries.map(({ canary }) => canary))
    const secrets = watch.secrets.filter((secret) => !isCanary.has(secret))
    const planted = mergedWatch(secrets, { secrets, canaries }, watch)
    return { watch: planted, prompt: planting.prompt, hider, detectionChance: planting.detectionChance }
  }
}
