import { LRUCache } from 'lru-cache'
import { cached } from '../../core/cached.js'
import type { Origin, Scope, Watch } from '../../core/detector.js'
import { sha256 } from '../../core/hash.js'
import { validate } from '../../core/json.js'
import { lazy } from '../../core/lazy.js'
import type { Prompt } from '../../core/prompt.js'
import { mayBeChance } from '../../secrets/finder.js'
import { escaped } from '../../secrets/formats/json-strings.js'
import type { ScanDetector } from '../../secrets/scan/detector.js'
import { spansOf } from '../../secrets/scan/redact.js'
import { secretsSchema } from '../../secrets/scan/scanner.js'
import type { CredentialMap } from '../credentials.js'
import { hostsIn } from '../destinations.js'
import { foldersIn } from '../repair/paths.js'
import type { ParsedRequest } from '../scope.js'
import type { ResolvedSettings } from '../settings.js'
import { type Alias, type StandIns, unhidden } from './aliases.js'
import { discoveredIn, keptSecrets } from './discovered.js'
import { Hider } from './hider.js'
import type { Text } from './search.js'
import { mergedWatch, withEarlier } from './state.js'
import { type Disguised, Survey, type SurveyParts, type Traced } from './survey.js'

export interface Surveyed {
  /** With what the conversation had before. */
  watch: Watch
  /** The request's own, unless a stand-in, a placeholder or planting changed it. */
  prompt: Prompt
  /** Takes real values out of a text. Absent if none is hidden. */
  hider?: Hider
  detectionChance?: number
}

/** What the store has. */
export interface Known {
  kept?: Watch
  /** Whether another conversation of the principal's has had the value as a secret. */
  wasHidden?(value: string): boolean
}

export interface SurveyorParts {
  settings: ResolvedSettings
  credentials: CredentialMap
  scan: ScanDetector
  standIns: StandIns
}

const KEPT_SCANS = 100_000
const KEPT_COPIES = 2 ** 17

/** Says which secrets a request holds, and hides them. It needs no store. */
export class Surveyor {
  readonly #parts: SurveyorParts
  readonly #scans = new LRUCache<string, Disguised[]>({ max: KEPT_SCANS })
  readonly #traces = new LRUCache<string, Traced>({
    maxSize: KEPT_COPIES,
    sizeCalculation: ({ copies, hidden }) => 1 + copies.length + hidden.length,
  })

  constructor(parts: SurveyorParts) {
    this.#parts = parts
  }

  survey(request: ParsedRequest, texts: readonly Text[], { tenant }: Scope, known: Known = {}): Surveyed {
    const { credentials, standIns } = this.#parts
    const { prompt, secrets: given = [], standIns: hides } = request
    const secrets = this.#secretsOf(validate(secretsSchema, given, 'secrets'), texts, tenant, known)
    if (secrets.length === 0) return { watch: { secrets, canaries: [] }, prompt }

    const standInOf = (text: string): string => standIns.of(text, tenant).standIn
    const placeholders = credentials.placeholdersOf(tenant)
    // A key with a placeholder may also be shown line by line.
    const isHidden = (secret: string): boolean =>
      Boolean(hides) && (secret.includes('\n') || !placeholders.some((each) => each.secret === secret))
    const aliases: Alias[] = [
      ...placeholders,
      ...secrets.flatMap((secret) =>
        standIns.of(secret, tenant).aliases.map(isHidden(secret) ? (same) => same : unhidden),
      ),
      // A template may have a placeholder's text as its own.
      ...placeholders.map(({ shown }) => ({ secret: '', real: shown, shown })),
    ]
    const scan = this.#scanOf(texts, secrets)
    const survey = new Survey(texts, { aliases, scan, traces: this.#traces, standInOf: hides ? standInOf : undefined })
    const encoded = [...((hides && known.kept?.standIns) || []), ...survey.standIns].flatMap(
      ({ secret, original = '', standIn }) => (mayBeChance(original) ? [] : { secret, real: original, shown: standIn }),
    )
    const hider = hides || placeholders.length > 0 ? new Hider([...aliases, ...encoded]) : undefined
    const tools = lazy(() => JSON.stringify(prompt.conversation.tools ?? []))
    const isHeld = (secret: string): boolean => survey.held.has(secret) || tools().includes(escaped(secret.trim(), 1))
    const replaced = secrets.filter((secret) => isHidden(secret) && standInOf(secret) !== secret && isHeld(secret))
    const fresh: Watch = {
      secrets,
      canaries: [],
      standIns: [...replaced.map((secret) => ({ secret, standIn: standInOf(secret) })), ...survey.standIns],
      origins: [
        ...given.map((secret): Origin => ({ secret, kind: 'request', source: 'request' })),
        ...credentials.originsOf(tenant),
        ...survey.origins,
      ],
      copies: survey.copies,
      ...surroundingsOf(texts, survey),
    }
    const hidden = hider && prompt.withTexts(({ text }) => hider.hide(survey.hidden.get(text) ?? text))
    return { watch: mergedWatch(secrets, fresh, known.kept), prompt: hidden ?? prompt, hider }
  }

  /** The request's come first, or else those of its input check, so that a finding's index is theirs. */
  #secretsOf(given: readonly string[], texts: readonly Text[], tenant: string, { kept, wasHidden }: Known): string[] {
    const { credentials, settings } = this.#parts
    const earlier = keptSecrets(kept, settings.ignore)
    const [isEarlier, { canaries = [], standIns = [] }] = [new Set(earlier), kept ?? {}]
    const isKnown = (value: string): boolean => isEarlier.has(value) || Boolean(wasHidden?.(value))
    // A caller may send back the messages that it was told to serve.
    const ours = new Set([...canaries.map(({ canary }) => canary), ...standIns.map(({ standIn }) => standIn)])
    const current = [...given, ...credentials.secretsOf(tenant), ...discoveredIn(texts, isKnown, settings.ignore)]
    const watched = withEarlier([...new Set(current.filter((value) => value.trim() && !ours.has(value)))], earlier)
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
    const scan = (text: string): Disguised[] =>
      scanner()
        .scan(text)
        .flatMap((finding) => {
          const [secret, isWhole] = [secrets[finding.secretIndex], finding.exact]
          return spansOf([finding]).map((span) => ({ ...span, secret, isWhole }))
        })
    return (text, blanked) => cached(this.#scans, keys.get(text) as string, () => scan(blanked()))
  }
}

/** What the conversation says of where the agent works, and how it calls its tools. */
function surroundingsOf(texts: readonly Text[], { copies }: Survey): Pick<Watch, 'folders' | 'hosts' | 'hasTextCalls'> {
  const stated = texts.filter(({ kind }) => kind === 'system' || kind === 'user').map(({ text }) => text)
  const results = texts.filter(({ kind }) => kind === 'tool')
  const printed = results.flatMap(({ text, call }) => (/\bpwd\b|cwd/i.test(call) ? text.split('\n', 1) : []))
  const reading = results.flatMap(({ found, call }) => (found.length > 0 ? call : []))
  return {
    folders: foldersIn(stated, printed, reading),
    hosts: copies.some(({ hosts }) => hosts.length > 0) ? stated.flatMap((text) => hostsIn(text)) : [],
    hasTextCalls: results.some(({ isInText }) => isInText),
  }
}
