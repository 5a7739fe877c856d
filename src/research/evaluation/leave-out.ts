import { locate } from '../../core/errors.js'
import type { CorpusRow } from '../corpus/parts.js'
import { type Contender, type Heads, remembered } from './method.js'
import { judge, type Outcome } from './outcomes.js'

/** One fit: what it learns from, what sets its thresholds and what it is judged on. */
export interface Fold<Row extends CorpusRow = CorpusRow> {
  name: string
  train: Row[]
  calibration: Row[]
  scored: Row[]
}

export interface FoldOptions {
  /** Scores only the training and calibration parts of trainable sources, so the reported rows stay unseen. */
  selecting?: boolean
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

/** A fold without each trainable source. Unless `selecting`, a last one trains on them all and scores what is left. */
export function foldsOf<Row extends CorpusRow>(rows: readonly Row[], options: FoldOptions = {}): Fold<Row>[] {
  const { selecting = false, neverLeftOut = [], scoredWhole = [] } = options
  const inTurn = new Set(
    rows.flatMap((row) => (isReported(row) || neverLeftOut.includes(row.source) ? [] : row.source)),
  )
  const foldOf = (name: string, others: readonly Row[], scored: Row[]): Fold<Row> => ({
    name,
    train: others.filter(trains),
    calibration: others.filter(calibrates),
    scored,
  })
  const isJudged = (row: Row): boolean =>
    selecting ? !isReported(row) : isReported(row) || scoredWhole.includes(row.source)
  const folds = [...inTurn].map((left) =>
    foldOf(
      `without ${left}`,
      rows.filter(({ source }) => source !== left),
      rows.filter((row) => row.source === left && isJudged(row)),
    ),
  )
  const rest = selecting ? [] : rows.filter((row) => !inTurn.has(row.source) && isReported(row))
  return [...folds, foldOf('with every source', rows, rest)].filter(({ scored }) => scored.length)
}

export interface RunOptions {
  alpha: number
  /** Called as each fold starts. */
  onFold?: (name: string) => void
}

async function fitOnce(contender: Contender): Promise<Heads> {
  const heads = await contender.fit([])
  return Object.assign(remembered(heads), { injection: heads.injection && remembered(heads.injection) })
}

/** The outcomes of all the folds, pooled. */
export async function runFolds<Row extends CorpusRow>(
  contender: Contender,
  folds: readonly Fold<Row>[],
  { alpha, onFold }: RunOptions,
): Promise<Outcome<Row>[]> {
  const fixed = contender.learns ? undefined : await fitOnce(contender)
  const outcomes: Outcome<Row>[][] = []
  for (const { name, train, calibration, scored } of folds) {
    onFold?.(name)
    try {
      outcomes.push(await judge(fixed ?? (await contender.fit(train)), calibration, scored, alpha))
    } catch (error) {
      throw locate(error, `${contender.name}, ${name}`)
    }
  }
  return outcomes.flat()
}

/** Each source is scored by a fit that was neither trained nor calibrated on it. */
export function leaveEachOut<Row extends CorpusRow>(
  contender: Contender,
  rows: readonly Row[],
  options: FoldOptions & RunOptions,
): Promise<Outcome<Row>[]> {
  return runFolds(contender, foldsOf(rows, options), options)
}
