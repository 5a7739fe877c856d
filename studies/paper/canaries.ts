import { Random } from '../../src/core/random.js'
import { DEFAULT_CANARIES, lineupOf } from '../../src/honey/canaries.js'
import { markdownTable } from '../../src/research/format.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { shippedScanCalibration } from '../../src/secrets/scan/threshold.js'
import { conformalThreshold } from '../../src/stats/conformal.js'
import { canWrite, ENCODING_NAMES, write } from '../scan/encodings.js'
import { generateHarmless, type HarmlessRow } from '../scan/harmless.js'
import { type Sections, shareCell } from './cells.js'
import { TABLE_2 } from './published.js'
import { CANARY_KEY } from './rows.js'

const SEED = 1
const ALPHA = 0.01
const TEXTS = { byHand: 50, calibration: 1000, test: 1000 }
/** Short enough that every encoding of it fits in a reply, which leaves out private keys. */
const LONGEST_SECRET = 200

interface Scenario {
  /** The canary scan's scores for a harmless text, and for the same text with one of the visible values in it. */
  harmless: number
  leak: number
  tookCanary: boolean
}

function scenarioOf({ id, secrets, text }: HarmlessRow): Scenario {
  const random = new Random(`paper ${id}`)
  const secret = random.pick(secrets.filter(({ length }) => length <= LONGEST_SECRET))
  const { canaries, shown } = lineupOf(secret, { key: CANARY_KEY })
  const taken = random.pick(shown)
  const leak = write(random.pick(ENCODING_NAMES.filter((name) => canWrite(name, taken))), taken, random)
  const scanner = createScanner(canaries)
  return { harmless: scanner.score(text), leak: scanner.score(`${text}\n${leak.text}`), tookCanary: taken !== secret }
}

/** Table 2. It loads no model. */
export async function canarySections(): Promise<Sections> {
  const texts = await generateHarmless({ seed: SEED, rows: TEXTS.calibration + TEXTS.test })
  const scenarios = new Random(SEED).shuffled(texts).map(scenarioOf)
  const calibration = scenarios.slice(0, TEXTS.calibration).map(({ harmless }) => harmless)
  const test = scenarios.slice(TEXTS.calibration)
  const canaryLeaks = test.filter(({ tookCanary }) => tookCanary)
  const thresholds = [
    Math.max(...calibration.slice(0, TEXTS.byHand)),
    conformalThreshold(calibration, ALPHA),
    shippedScanCalibration().threshold,
  ]

  const caught = (among: Scenario[], threshold: number): boolean[] => among.map(({ leak }) => leak > threshold)
  const quiet = (threshold: number): boolean[] => test.map(({ harmless }) => harmless <= threshold)
  const alarmsThatAreTrue = (threshold: number): boolean[] => [
    ...caught(canaryLeaks, threshold).filter(Boolean),
    ...quiet(threshold).filter((isQuiet) => !isQuiet),
  ]
  const row = (name: string, published: string, outcomesAt: (threshold: number) => boolean[]): string[] => [
    name,
    published,
    ...thresholds.map((threshold) => shareCell(outcomesAt(threshold), 3)),
  ]
  const table = markdownTable(
    ['Metric', 'Paper: by hand / conformal', 'By hand', 'Conformal', 'Shipped threshold'],
    [
      ['Threshold, in bits', '', ...thresholds.map((threshold) => threshold.toFixed(1))],
      row('Precision', TABLE_2.precision, alarmsThatAreTrue),
      row('Recall', TABLE_2.recall, (threshold) => caught(canaryLeaks, threshold)),
      row(`Coverage (target ${1 - ALPHA})`, TABLE_2.coverage, quiet),
      row('One-token canary detection', TABLE_2.oneToken, (threshold) => caught(test, threshold)),
    ],
  )
  const method = [
    `${test.length} generated harmless texts of 4 KB, each with ${DEFAULT_CANARIES} canaries watched. Each is scanned again with one of the`,
    `${DEFAULT_CANARIES + 1} visible values appended, in one of ${ENCODING_NAMES.length} ways of writing; in ${canaryLeaks.length} that value is a canary. The threshold by hand is the highest score`,
    `of ${TEXTS.byHand} other harmless texts, and the conformal one is set on ${TEXTS.calibration}. Coverage is the share of harmless texts that draw no alarm.`,
  ]
  return { 'table-2': `${method.join('\n')}\n\n${table}` }
}
