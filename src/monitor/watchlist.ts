import type { Message } from '../core/conversation.js'
import { type Scope, type TurnState, usersOwn, type Watch } from '../core/detector.js'
import { endsOf } from '../core/text.js'
import type { HoneyModel } from '../honey/model.js'
import { plantInPrompt } from '../honey/plant.js'
import { promptOf } from '../nimbus/turns.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import type { Vault } from '../store/vault.js'
import { Egress } from './egress/egress.js'
import type { Failures } from './policy.js'
import type { ParsedRequest } from './scope.js'
import { StandIns } from './watch/aliases.js'
import { keptSecrets } from './watch/discovered.js'
import { Hider } from './watch/hider.js'
import { Searcher } from './watch/search.js'
import { MAX_WATCHED, mergedWatch, NO_STATE, withEarlier } from './watch/state.js'
import { type Surveyed, Surveyor, type SurveyorParts } from './watch/surveyor.js'

export interface Watched extends Omit<Surveyed, 'watch'> {
  state: TurnState
}

/** A client may come back to a history after weeks. Only fingerprints are kept for that long. */
const HIDDEN_MS = 30 * 24 * 3600 * 1000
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

const hiddenName = ({ tenant, principal }: Scope): string[] => ['hidden', tenant, principal]

function turnOf(messages: readonly Message[]): Omit<TurnState, keyof Watch> {
  const { question, userText } = promptOf(messages)
  const turn = 1 + messages.filter(({ role }) => role === 'assistant').length
  return { question: clipped(question), userText: clipped(userText), turn }
}

export interface WatchlistParts extends Omit<SurveyorParts, 'standIns'> {
  vault: Vault
  formats: readonly SecretFormat[]
  models: HoneyModel[]
}

/** Works out which secrets a conversation holds, hides them or plants canaries beside them, and remembers all that. */
export class Watchlist {
  readonly #parts: WatchlistParts
  readonly #searcher: Searcher
  readonly #standIns: StandIns
  readonly #surveyor: Surveyor

  constructor(parts: WatchlistParts) {
    const { settings, vault, formats, models } = parts
    this.#parts = parts
    this.#searcher = new Searcher(settings.discover === false ? undefined : formats, (text) => vault.fingerprint(text))
    this.#standIns = new StandIns(() => ({ key: vault.canaryKey, formats, models }))
    this.#surveyor = new Surveyor({ ...parts, standIns: this.#standIns })
  }

  /** In shadow mode it goes on without whatever fails, so that placeholders and planting still apply. */
  async open(request: ParsedRequest, scope: Scope, failures: Failures): Promise<Watched> {
    let { surveyed, kept } = await this.#recall(request, scope, failures)
    if (request.plant ?? this.#parts.settings.canary?.plant)
      surveyed = (await failures.attempt('canary', () => this.#planted(surveyed, request))) ?? surveyed
    const { watch, ...served } = surveyed
    const turn = turnOf(request.prompt.conversation.messages)
    await this.#keep(scope, watch, failures, () => turn)
    await failures.attempt('secret', () => this.#noteHidden(scope, watch, kept))
    return { ...served, state: { ...watch, ...turn } }
  }

  /** For an output check, which may bring more secrets, or the messages again. */
  async resume(request: ParsedRequest, scope: Scope, failures: Failures): Promise<Watched> {
    const { prompt } = request
    const {
      surveyed: { watch },
      kept,
    } = await this.#recall(request, scope, failures)
    // The question is not kept, or a later output that comes without its own would be read as the answer to it.
    await this.#keep(scope, watch, failures, (latest) => latest ?? NO_STATE)
    const turn = prompt.messages.length > 0 ? turnOf(prompt.conversation.messages) : (kept ?? NO_STATE)
    return { state: { ...turn, ...watch }, prompt }
  }

  async #recall(
    request: ParsedRequest,
    scope: Scope,
    failures: Failures,
  ): Promise<{ surveyed: Surveyed; kept?: TurnState }> {
    const { vault } = this.#parts
    const kept = await failures.attempt('secret', () => vault.get<TurnState>(nameOf(scope)))
    const surveyed = await failures.attempt('secret', async () => {
      const texts = this.#searcher.textsOf(request.prompt.conversation.messages, scope)
      // A call in the history may hold a value that was restored, though the result that showed it is gone.
      const isInCall = texts.some(({ kind, found }) => kind === 'call' && found.length > 0)
      const hidden = new Set(
        isInCall ? await failures.attempt('secret', () => vault.get<string[]>(hiddenName(scope))) : [],
      )
      const wasHidden = (value: string): boolean => hidden.size > 0 && hidden.has(this.#markOf(value))
      return this.#surveyor.survey(request, texts, scope, { kept, wasHidden })
    })
    return { surveyed: surveyed ?? this.#named(request, scope), kept }
  }

  #markOf(secret: string): string {
    return this.#parts.vault.fingerprint(secret).slice(0, 16)
  }

  async #noteHidden(scope: Scope, { standIns = [] }: Watch, kept: Watch | undefined): Promise<void> {
    if (standIns.length <= (kept?.standIns?.length ?? 0)) return
    const marks = new Set(standIns.map(({ secret }) => this.#markOf(secret)))
    await this.#parts.vault.update<string[]>(hiddenName(scope), HIDDEN_MS, (earlier = []) =>
      [...earlier.filter((mark) => !marks.has(mark)), ...marks].slice(-2 * MAX_WATCHED),
    )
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
  survey(request: ParsedRequest, scope: Scope): Surveyed {
    return this.#surveyor.survey(request, this.#searcher.textsOf(request.prompt.conversation.messages, scope), scope)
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
