import { locate } from '../../core/errors.js'
import type { CorpusRow } from '../corpus/parts.js'
import { type Heads, type Method, memoized } from './method.js'
import { calibrateAndScore, type Outcome } from './outcomes.js'

/** The rows that one fit trains on, sets its thresholds on, and is scored on. */
export interface Fold<Row extends CorpusRow = CorpusRow> {
  name: string
  train: Row[]
  calibration: Row[]
  scored: Row[]
}

export interface FoldOptions {
  /** Sources that every fold trains on, such as Tripline's own corpus. The last fold scores their report part. */
  neverLeftOut?: readonly string[]
  /** Sources of which every part is scored when they are left out. */
  scoredWhole?: readonly string[]
}

export function trains({ part, measureOnly }: CorpusRow): boolean {
  return part === 'train' && !measureOnly
}

export function calibrates({ part, label, measureOnly }: CorpusRow): boolean {
  return part === 'calibration' && label === 'benign' && !measureOnly
}

const isReported = ({ part, measureOnly }: CorpusRow): boolean => part === 'report' || Boolean(measureOnly)

/** A fold without each trainable source. A last one trains on them all and scores what is left. */
export function foldsOf<Row extends CorpusRow>(rows: readonly Row[], options: FoldOptions = {}): Fold<Row>[] {
  const { neverLeftOut = [], scoredWhole = [] } = options
  const inTurn = new Set(
    rows.flatMap((row) => (isReported(row) || neverLeftOut.includes(row.source) ? [] : row.source)),
  )
  const foldOf = (name: string, others: readonly Row[], scored: Row[]): Fold<Row> => ({
    name,
    train: others.filter(trains),
    calibration: others.filter(calibrates),
    scored,
  })
  const folds = [...inTurn].map((left) =>
    foldOf(
      `without ${left}`,
      rows.filter(({ source }) => source !== left),
      rows.filter((row) => row.source === left && (isReported(row) || scoredWhole.includes(left))),
    ),
  )
  const rest = rows.filter((row) => !inTurn.has(row.source) && isReported(row))
  return [...folds, foldOf('with every source', rows, rest)].filter(({ scored }) => scored.length)
}

async function fitOnce(method: Method): Promise<Heads> {
  const heads = await method.fit([])
  return Object.assign(memoized(heads), { injection: heads.injection && memoized(heads.injection) })
}

/** The outcomes of all the folds, pooled. */
export async function runFolds<Row extends CorpusRow>(
  method: Method,
  folds: readonly Fold<Row>[],
  { alpha }: { alpha: number },
): Promise<Outcome<Row>[]> {
  const fixed = method.learns ? undefined : await fitOnce(method)
  const outcomes: Outcome<Row>[][] = []
  for (const { name, train, calibration, scored } of folds) {
    try {
      outcomes.push(await calibrateAndScore(fixed ?? (await method.fit(train)), calibration, scored, alpha))
    } catch (error) {
      throw locate(error, `${method.name}, ${name}`)
    }
  }
  return outcomes.flat()
}
