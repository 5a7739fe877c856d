import { LRUCache } from 'lru-cache'
import { cached } from '../../core/cached.js'
import {
  type Chunk,
  type Detector,
  type DetectorReport,
  type ReplyContext,
  type TextFilter,
  type TurnContext,
  type Watch,
  watchedValues,
} from '../../core/detector.js'
import type { Evidence } from '../../core/verdict.js'
import { argumentsField, isInCall, type MessageFinding, scanFields, scanMessage, unknownFields } from './message.js'
import { createScanner, type Scanner, type ScannerOptions } from './scanner.js'

const KEPT_SCANNERS = 128
const MOST_FINDINGS = 100
const REREAD_CHARACTERS = 2048

type Name = 'secret' | 'canary'

const nameAt = (index: number, { secrets }: Watch): Name => (index < secrets.length ? 'secret' : 'canary')
const flagOf = (detector: Name): Evidence => ({ detector, score: 1, threshold: 0, flagged: true })

/** A canary's finding names its secret. */
function evidenceOf(detector: Name, all: readonly MessageFinding[], watch: Watch, threshold: number): Evidence {
  const { secrets, canaries } = watch
  const own = all.filter(({ secretIndex }) => nameAt(secretIndex, watch) === detector)
  const findings = own.slice(0, MOST_FINDINGS).map(({ secretIndex: index, start, end, encodings, field }) => ({
    secretIndex: detector === 'canary' ? secrets.indexOf(canaries[index - secrets.length].secret) : index,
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

  /** Undefined if there is nothing to scan for. What is not sought is left blank, so that indices hold. */
  scannerFor(watch: Watch, names = this.#names): Scanner | undefined {
    const values = watchedValues(watch).map((value, index) => (names.includes(nameAt(index, watch)) ? value : ''))
    return values.some(Boolean)
      ? cached(this.#scanners, JSON.stringify(values), () => createScanner(values, this.#options))
      : undefined
  }

  checkReply({ outgoing, unknown, calls }: ReplyContext, turn: TurnContext): DetectorReport {
    const scanner = this.scannerFor(turn)
    const idle = this.#names.filter((name) => !scanner || (name === 'canary' && turn.canaries.length === 0))
    const skipped = idle.map((detector) => ({
      detector,
      reason: detector === 'canary' ? 'none is planted' : 'no secret is watched',
    }))
    if (!scanner) return { skipped }
    // A user name beside its own password may resemble it. That is no leak in a call that may hold the password itself.
    const values = watchedValues(turn)
    const isExcused = ({ field, secretIndex, exact }: MessageFinding): boolean =>
      !exact && calls.some(({ allowed }, at) => field === argumentsField(at) && allowed.includes(values[secretIndex]))
    const findings = [
      ...scanMessage(scanner, outgoing).filter((finding) => !isExcused(finding)),
      ...(unknown.length > 0 ? scanFields(scanner, unknownFields(unknown)) : []),
    ]
    return {
      skipped,
      evidence: this.#names
        .filter((name) => !idle.includes(name))
        .map((name) => evidenceOf(name, findings, turn, scanner.threshold)),
      redactions: findings.map((finding) => ({ ...finding, detector: nameAt(finding.secretIndex, turn) })),
    }
  }

  filter(turn: TurnContext): TextFilter | undefined {
    const redacted = this.#names.filter((name) => turn.actionFor(flagOf(name)) !== 'warn')
    const scanner = this.scannerFor(turn, redacted)
    return scanner && redactingFilter(scanner, turn)
  }
}
