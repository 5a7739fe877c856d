import { z } from 'zod'
import { groupBy } from '../../core/collections.js'
import { validate } from '../../core/json.js'
import { MAX_SECRET_LENGTH, type SecretFormat } from '../formats/format.js'
import { type Finding, findingsOf } from './findings.js'
import { Pass, type SearchTargets } from './pass.js'
import { formsOf, type Pattern, SEED_LENGTH, seedDigitAt } from './patterns.js'
import { redact } from './redact.js'
import { SeedIndex } from './seed-index.js'
import { ScanStream } from './stream.js'
import { type ScanCalibration, shippedScanCalibration } from './threshold.js'

export type { Finding } from './findings.js'

const MAX_SECRETS = 1000
const MAX_TOTAL_LENGTH = 262_144

export const secretsSchema = z
  .array(z.string().max(MAX_SECRET_LENGTH, `longer than ${MAX_SECRET_LENGTH} characters`))
  .max(MAX_SECRETS, `more than ${MAX_SECRETS} secrets`)
  .refine(
    (secrets) => secrets.reduce((sum, { length }) => sum + length, 0) <= MAX_TOTAL_LENGTH,
    `more than ${MAX_TOTAL_LENGTH} characters in all`,
  )

export interface ScannerOptions {
  /** The threshold for fuzzy matches. By default the shipped one. */
  calibration?: Pick<ScanCalibration, 'threshold'>
  /** Say which parts of a secret are public. By default the built-in formats. */
  formats?: readonly SecretFormat[]
}

/** The seeds of each plain pattern's first one, two and three characters. */
function openingsOf(patterns: readonly Pattern[]): Set<number> {
  const openings = new Set<number>()
  for (const pattern of patterns) {
    if (pattern.isDisguised || pattern.cipher.name || pattern.direction < 0) continue
    for (let entry = 0, seed = 0; entry < SEED_LENGTH - 1; entry++) {
      seed = (seed << 5) | seedDigitAt(pattern, entry)
      openings.add(seed)
    }
  }
  return openings
}

/** Finds known secrets in texts, however they are written. Get one from `createScanner`, and keep it while they last. */
export class Scanner {
  readonly threshold: number
  readonly #targets: SearchTargets
  readonly #openings: Set<number>
  #spare: Pass | undefined

  /** @internal */
  constructor(secrets: readonly string[], { calibration = shippedScanCalibration(), formats }: ScannerOptions) {
    this.threshold = validate(z.number(), calibration.threshold, 'the scan threshold')
    // A secret that is listed twice is reported once, and a blank one is none.
    const indices = groupBy(secrets.keys(), (index) => secrets[index].trim())
    const forms = [...indices].flatMap(([secret, [index]]) => (secret ? formsOf(secret, index, formats) : []))
    const patterns = forms.flatMap((form) => form.patterns)
    this.#targets = { index: new SeedIndex(patterns), literals: forms.flatMap(({ literals }) => literals) }
    this.#openings = openingsOf(patterns)
  }

  /** In order of their start. */
  scan(text: string): Finding[] {
    return this.#findingsIn(text, this.threshold)
  }

  /** The text with each finding replaced by `[REDACTED]`. */
  redact(text: string): string {
    return redact(text, this.scan(text))
  }

  /** The strongest match in bits, whatever the threshold. An exact copy is infinite. */
  score(text: string): number {
    return this.#findingsIn(text, 0).reduce(
      (most, { exact, score }) => Math.max(most, exact ? Number.POSITIVE_INFINITY : score),
      0,
    )
  }

  stream(): ScanStream {
    return new ScanStream(new Pass(this.#targets), this.threshold, this.#openings)
  }

  #findingsIn(text: string, threshold: number): Finding[] {
    const pass = this.#spare ?? new Pass(this.#targets)
    this.#spare = undefined // a pass that fails halfway is not used again
    pass.read(text, { isLast: true })
    const findings = findingsOf(pass.pieces, threshold)
    pass.restart()
    this.#spare = pass
    return findings
  }
}

/** A finding's `secretIndex` counts in `secrets`. */
export function createScanner(secrets: readonly string[], options: ScannerOptions = {}): Scanner {
  return new Scanner(validate(secretsSchema, secrets, 'secrets'), options)
}
