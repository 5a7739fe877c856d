import { isHarmless } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import { requireEnoughRows } from '../../stats/conformal.js'
import { type SplitOptions, splitByGroup } from '../../stats/split.js'
import { generateOwnRows, OWN_SOURCE } from '../corpus/generate.js'
import type { GivenRow, Inputs } from './inputs/gather.js'
import { calibrates, type Fold, foldsOf, trains } from './leave-out.js'
import { findNearDuplicates, type NearDuplicates } from './near-duplicates.js'
import { refuseOverlap, withoutOverlap } from './overlap.js'
import type { EvaluationRow } from './row.js'

/** Which rows train, calibrate and are scored, and the same in words for the report. */
export interface Plan {
  folds: Fold[]
  notes: string[]
}

const CALIBRATION_SHARE = 0.3
const FEWEST_OF_A_CLASS = 2

function hasBothClasses(rows: readonly Pick<EvaluationRow, 'label'>[]): boolean {
  const harmless = rows.filter(isHarmless).length
  return Math.min(harmless, rows.length - harmless) >= FEWEST_OF_A_CLASS
}

/** Groups and families of near-duplicates stay whole. */
function splitIntoParts(
  rows: readonly GivenRow[],
  { familyOf }: NearDuplicates<GivenRow>,
  options: SplitOptions,
): EvaluationRow[] {
  const keyed = rows.map((row) => ({ row, label: row.label, group: row.group, fingerprint: `${familyOf(row)}` }))
  const { train, calibration, test } = splitByGroup(keyed, options)
  return Object.entries({ train, calibration, report: test }).flatMap(([part, members]) =>
    members.map(({ row }) => ({ ...row, part }) as EvaluationRow),
  )
}

/** The rows split as their `split` fields say, or undefined if none has one. */
function asDeclared(given: readonly GivenRow[], seed: number): EvaluationRow[] | undefined {
  if (!given.some(({ split }) => split)) return undefined
  const undeclared = given.find(({ split }) => !split)
  if (undeclared)
    throw new TriplineError('bad-input', `${undeclared.place}: split: missing, though other rows have one`)
  const duplicates = findNearDuplicates(given)
  refuseOverlap(given, duplicates, ({ split }) => String(split))
  const on = (side: string): GivenRow[] => given.filter(({ split }) => split === side)
  return [
    ...splitIntoParts(on('train'), duplicates, {
      seed,
      test: 0,
      calibration: on('calibration').length ? 0 : CALIBRATION_SHARE,
    }),
    ...on('calibration').map((row): EvaluationRow => ({ ...row, part: 'calibration' })),
    ...on('test').map((row): EvaluationRow => ({ ...row, part: 'report' })),
  ]
}

function withoutLeaks(drawn: Fold[], notes: string[]): Plan {
  if (!drawn.some(({ scored }) => scored.length))
    throw new TriplineError('too-few-rows', 'no row is left to score; mark some as test, or use finer groups')
  if (drawn.every(({ train, calibration }) => train.length + calibration.length === 0)) return { folds: drawn, notes }
  const { folds, dropped } = withoutOverlap(drawn)
  const overlap = `Rows kept out of a fit because they share a group or a near-duplicate with a scored row: ${dropped}.`
  return { folds, notes: dropped ? [...notes, overlap] : notes }
}

/** One fold, for a probe that is trained already. Its training and calibration rows serve the baselines alone. */
export async function planMeasuring({ given, builtIn }: Inputs, hasBaselines: boolean, seed: number): Promise<Plan> {
  const mine = asDeclared(given, seed) ?? given.map((row): EvaluationRow => ({ ...row, part: 'report' }))
  const rows = [...mine, ...builtIn]
  const scored = rows.filter(({ part }) => part === 'report')
  const notes =
    scored.length < rows.length
      ? [
          `Only test rows are scored: ${scored.length} of ${rows.length}. The probe may have trained on the others, which are like them.`,
        ]
      : []
  if (!hasBaselines) return withoutLeaks([{ name: 'of the baselines', train: [], calibration: [], scored }], notes)

  const isSelfContained = mine.some(trains)
  const others = isSelfContained
    ? rows
    : [...mine, ...builtIn.filter(({ source }) => source !== OWN_SOURCE), ...(await generateOwnRows({ seed }))]
  const from = isSelfContained
    ? 'the rows that are not scored'
    : "Tripline's own corpus and any rows that are not scored"
  return withoutLeaks(
    [{ name: 'of the baselines', train: others.filter(trains), calibration: others.filter(calibrates), scored }],
    [...notes, `The baselines learn and get their thresholds from ${from}.`],
  )
}

/** A fold without each source. A source that training needs, such as the only one, is split by group instead. */
export function planTraining({ given, builtIn }: Inputs, seed: number): Plan {
  const sources = [...new Set(given.map(({ source }) => source))]
  const declared = asDeclared(given, seed)
  if (declared) {
    const folds = foldsOf([...declared, ...builtIn], { neverLeftOut: [...sources, OWN_SOURCE] })
    return withoutLeaks(folds, [`Your rows are split as you marked them. ${describeFolds(folds)}`])
  }
  const trainable = [...given, ...builtIn.filter(trains)]
  const canSpare = (left: string): boolean => hasBothClasses(trainable.filter(({ source }) => source !== left))
  const [spared, needed] = [sources.filter(canSpare), sources.filter((source) => !canSpare(source))]
  const duplicates = findNearDuplicates(given)
  refuseOverlap(given, duplicates, ({ source }) => (spared.includes(source) ? source : needed.join(', ')))
  const from = (names: string[]): GivenRow[] => given.filter(({ source }) => names.includes(source))
  const rows = [
    ...spared.flatMap((source) =>
      splitIntoParts(from([source]), duplicates, { seed, calibration: CALIBRATION_SHARE, test: 0 }),
    ),
    ...splitIntoParts(from(needed), duplicates, { seed, calibration: 0.25, test: 0.25 }),
    ...builtIn,
  ]
  const neverLeftOut = [...needed, ...(spared.includes(OWN_SOURCE) ? [] : [OWN_SOURCE])]
  const folds = foldsOf(rows, { neverLeftOut, scoredWhole: spared })
  const within = `Training cannot do without ${needed.join(', ')}, so a quarter of those rows is scored, in whole groups. Expect less on other traffic.`
  return withoutLeaks(folds, [describeFolds(folds), ...(needed.length ? [within] : [])])
}

function describeFolds(folds: readonly Fold[]): string {
  const each = folds.map(({ name, train, calibration, scored }) => {
    return `${name} (${train.length}, ${calibration.length}, ${scored.length})`
  })
  return `Fits, with the rows that train, calibrate and are scored: ${each.join('; ')}.`
}

/** Checks that every fold has enough rows, so that a run fails before the slow extraction. */
export function requireFittable(folds: readonly Fold[], alpha: number, learns: boolean): void {
  for (const { name, train, calibration } of folds) {
    try {
      if (learns && !hasBothClasses(train))
        throw new TriplineError(
          'too-few-rows',
          'training takes at least 2 attacks and 2 harmless rows; add rows or --corpus',
        )
      requireEnoughRows(calibration.length, alpha)
    } catch (error) {
      throw locate(error, `the fit ${name}`)
    }
  }
}
