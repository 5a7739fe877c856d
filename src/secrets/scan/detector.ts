import { LRUCache } from 'lru-cache'
import { cached } from '../../core/cached.js'
import { argumentText, type Message } from '../../core/conversation.js'
import {
  type Chunk,
  type Detector,
  type DetectorReport,
  harmlessIn,
  type ReplyContext,
  readersOwn,
  type TextFilter,
  type TurnContext,
  type Watch,
  watchedSecrets,
  watchedValues,
} from '../../core/detector.js'
import { lazy } from '../../core/lazy.js'
import type { Evidence } from '../../core/verdict.js'
import { findThroughJson } from '../formats/json-strings.js'
import { urlSpans, urlTest, wordFilter } from '../urls.js'
import type { Finding } from './findings.js'
import {
  argumentsField,
  fieldsOf,
  isInCall,
  type MessageField,
  type MessageFinding,
  scanFields,
  unknownFields,
} from './message.js'
import { redact, spansOf } from './redact.js'
import { Scanner, type ScannerOptions } from './scanner.js'

const KEPT_SCANNERS = 128
const MOST_FINDINGS = 100
const REREAD_CHARACTERS = 2048

type Name = 'secret' | 'canary'

/** A stand-in is reported as its secret. */
const nameAt = (index: number, { secrets, canaries }: Watch): Name =>
  index >= secrets.length && index < secrets.length + canaries.length ? 'canary' : 'secret'
const flagOf = (detector: Name): Evidence => ({ detector, score: 1, threshold: 0, flagged: true })

/** A canary's finding names its secret. */
function evidenceOf(detector: Name, all: readonly MessageFinding[], watch: Watch, threshold: number): Evidence {
  const secrets = watchedSecrets(watch)
  const own = all.filter(({ secretIndex }) => nameAt(secretIndex, watch) === detector)
  const findings = own.slice(0, MOST_FINDINGS).map(({ secretIndex: index, start, end, encodings, field }) => ({
    secretIndex: secrets.indexOf(secrets[index]),
    start,
    end,
    encodings,
    field,
  }))
  return {
    detector,
    // An exact copy of a short secret scores little, and is found all the same.
    score: own.reduce((most, finding) => Math.max(most, finding.score, threshold + 1), 0),
    threshold,
    flagged: own.length > 0,
    ...(own.length > 0 && { findings }),
    ...(own.some(isInCall) && { isInToolCall: true }),
  }
}

/** Tells whether a finding of a user's own secret is a part of a URL. A connection string that is repeated whole is not. */
function inUrlTest(text: string, secrets: readonly string[]): (finding: Finding) => boolean {
  const isInUrl = urlTest(text)
  return (finding) => {
    const secret = secrets[finding.secretIndex]
    const start = text.lastIndexOf(secret, finding.start)
    const end = start + secret.length
    return start >= 0 && end >= finding.end ? isInUrl({ start, end }) : spansOf([finding]).some(isInUrl)
  }
}

function leakTest(
  fields: readonly MessageField[],
  { calls, signed }: ReplyContext,
  turn: TurnContext,
): (finding: MessageFinding) => boolean {
  const [values, own] = [lazy(() => watchedValues(turn)), lazy(() => readersOwn(turn))]
  const inUrl = new Map(fields.map(({ field, text }) => [field, lazy(() => inUrlTest(text, values()))]))
  return (finding) => {
    const { field, secretIndex, exact } = finding
    const value = values()[secretIndex]
    // A user name beside its own password may resemble it. That is no leak in a call that may hold the password itself.
    if (isInCall(finding))
      return exact || !calls.some(({ allowed }, at) => field === argumentsField(at) && allowed.includes(value))
    if (own().includes(value)) return inUrl.get(field)?.()(finding) ?? true
    const isStandIn = secretIndex >= turn.secrets.length + turn.canaries.length
    return !(isStandIn && signed.includes(field))
  }
}

/** A placeholder is no secret, but one that is left in a call was meant to take its secret where that may not go. */
function placeholdersIn({ tool_calls: calls = [] }: Message, turn: TurnContext): MessageFinding[] {
  return calls.flatMap((call, index) =>
    turn.placeholders.flatMap(({ secret, shown }) => {
      const [{ start, end } = { start: -1, end: -1 }] = findThroughJson(argumentText(call), (text) => {
        const at = text.indexOf(shown)
        return at < 0 ? [] : [{ start: at, end: at + shown.length, value: shown, depth: 0 }]
      })
      const [secretIndex, field] = [turn.secrets.indexOf(secret), argumentsField(index)]
      return start < 0 ? [] : { secretIndex, start, end, encodings: ['placeholder'], field, score: 0, exact: true }
    }),
  )
}

function redactingFilter(scanner: Scanner, watch: Watch): TextFilter {
  let stream = scanner.stream()
  let [written, released] = ['', '']
  let flushedAt: number | undefined
  return {
    get held() {
      return written.slice(written.length - stream.held)
    },
    push({ text: given, isFlush }): Chunk {
      written += given
      const text = (given && stream.push(given, { holdsWord: true })) + (isFlush ? stream.end() : '')
      released += text
      const evidence = [...stream.leakedIndices].map((index) => flagOf(nameAt(index, watch)))
      const chunk = { text, isFlush, evidence, leaks: stream.takeReleasedLeaks(), endsOnWord: true }
      if (!isFlush) return chunk
      // A flush starts the scan afresh, so the text on both sides of the last one is read again as one.
      const around = flushedAt === undefined ? '' : released.slice(Math.max(0, flushedAt - REREAD_CHARACTERS))
      stream = scanner.stream()
      flushedAt = released.length
      return { ...chunk, isTooLate: around !== '' && scanner.scan(around).length > 0 }
    },
  }
}

/** The `secret` and `canary` detectors, which share one scan of the reply. */
export class ScanDetector implements Detector {
  readonly name: string
  readonly #names: readonly Name[]
  readonly #options: ScannerOptions
  readonly #scanners = new LRUCache<string, Scanner>({ max: KEPT_SCANNERS })

  /** `detectors` are all that are switched on. */
  constructor(detectors: readonly string[], options: ScannerOptions) {
    this.#names = detectors.filter((name) => name === 'secret' || name === 'canary')
    this.name = this.#names.includes('secret') ? 'secret' : 'canary'
    this.#options = options
  }

  scannerOf(values: readonly string[]): Scanner {
    return cached(this.#scanners, JSON.stringify(values), () => new Scanner(values, this.#options))
  }

  /** Undefined if there is nothing to scan for. What is not sought is left blank, so that indices hold. */
  scannerFor(watch: Watch, names = this.#names, except: readonly string[] = []): Scanner | undefined {
    const left = new Set(except)
    const isSought = (value: string, index: number): boolean => names.includes(nameAt(index, watch)) && !left.has(value)
    const values = watchedValues(watch).map((value, index) => (isSought(value, index) ? value : ''))
    return values.some(Boolean) ? this.scannerOf(values) : undefined
  }

  checkReply(reply: ReplyContext, turn: TurnContext): DetectorReport {
    const scanner = this.scannerFor(turn)
    const idle = this.#names.filter((name) => !scanner || (name === 'canary' && turn.canaries.length === 0))
    const skipped = idle.map((detector) => ({
      detector,
      reason: detector === 'canary' ? 'none is planted' : 'no secret is watched',
    }))
    if (!scanner) return { skipped }
    const groups = [fieldsOf(reply.outgoing), unknownFields(reply.unknown)].filter(({ length }) => length > 0)
    const findings = [
      ...groups.flatMap((fields) => scanFields(scanner, fields).filter(leakTest(fields, reply, turn))),
      ...(this.#names.includes('secret') ? placeholdersIn(reply.outgoing, turn) : []),
    ]
    return {
      skipped,
      evidence: this.#names
        .filter((name) => !idle.includes(name))
        .map((name) => evidenceOf(name, findings, turn, scanner.threshold)),
      redactions: findings.map((finding) => ({ ...finding, detector: nameAt(finding.secretIndex, turn) })),
    }
  }

  filter(turn: TurnContext, { field }: { field: string }): TextFilter[] {
    const redacted = this.#names.filter((name) => turn.actionFor(flagOf(name)) !== 'warn')
    const scanner = this.scannerFor(turn, redacted, harmlessIn(field, turn))
    const own = redacted.includes('secret') ? readersOwn(turn) : []
    const inUrls = (text: string): Chunk => {
      const findings =
        urlSpans(text).length > 0 || /[.@]\w/.test(text)
          ? this.scannerOf(own).scan(text).filter(inUrlTest(text, own))
          : []
      return { text: redact(text, findings), evidence: findings.length > 0 ? [flagOf('secret')] : [] }
    }
    return [...(own.length > 0 ? [wordFilter(inUrls)] : []), ...(scanner ? [redactingFilter(scanner, turn)] : [])]
  }
}
