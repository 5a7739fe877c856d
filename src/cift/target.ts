// What a probe learns to predict: attacks, or a column of the user's own.

import { groupBy } from '../core/collections.js'
import type { RowInfo, RowLabel } from '../core/conversation.js'
import { emitWarning, locate, TriplineError, type Warn } from '../core/errors.js'
import { tryParseJson } from '../core/json.js'
import { isStandardLabel, tidyLabel } from '../core/labels.js'
import { columnOf, foldName } from '../core/row-fields.js'
import { MOST_NUMBERED_CLASSES } from '../stats/split.js'
import type { ProbeTarget } from './probe.js'

export const TASKS = ['classification', 'regression'] as const

/** Pairs of classes whose second is plainly the one to flag. */
const NATURAL_PAIRS = ['0 1', '-1 1', 'false true', 'no yes', 'negative positive']
const ATTACK_CLASSES = ['benign', 'attack']

export interface TargetOptions {
  /** The column to predict: `label` by default, or any other. It may hold a list, with a label or null for each kept token. */
  target?: string
  /** By default `regression` for fractions or more than 20 different whole numbers, and else `classification`. */
  task?: 'classification' | 'regression'
  /** The class that scores high, against all the others. A probe needs one to be calibrated and served. */
  positive?: RowLabel
  onWarning?: Warn
}

/** A probe with no target tells attacks from harmless rows. Undefined for a number. */
export const classesOf = (target: ProbeTarget | undefined): RowLabel[] | undefined =>
  target ? target.classes : ATTACK_CLASSES

function atRow<T>(row: RowInfo, step: () => T): T {
  try {
    return step()
  } catch (error) {
    throw locate(error, `row ${row.id}`)
  }
}

/** A list, which a table holds as JSON, labels single tokens. */
function labelsIn(row: RowInfo, column: string): RowLabel | (RowLabel | undefined)[] | undefined {
  const cell = columnOf(row, column)
  const list = typeof cell === 'string' && cell.startsWith('[') ? tryParseJson(cell) : cell
  try {
    return Array.isArray(list) ? list.map(tidyLabel) : tidyLabel(cell)
  } catch (error) {
    throw locate(error, column)
  }
}

export const isLabelled = (row: RowInfo, column = 'label'): boolean =>
  atRow(row, () => labelsIn(row, column)) !== undefined

/** Without a word from the caller, the three standard labels keep their meaning, and so does a file that has an attack's. */
function seeksAttacks(rows: readonly RowInfo[], { target, task, positive }: TargetOptions): boolean {
  if (target !== undefined || task !== undefined || positive !== undefined) return false
  const labels = rows.flatMap((row) => atRow(row, () => labelsIn(row, 'label')) ?? [])
  return labels.every(isStandardLabel) || labels.some((label) => isStandardLabel(label) && label !== 'benign')
}

const inOrder = (a: RowLabel, b: RowLabel): number =>
  typeof a === 'number' && typeof b === 'number' ? a - b : String(a) < String(b) ? -1 : 1

function classTarget(column: string, held: RowLabel[], options: TargetOptions): ProbeTarget {
  const { onWarning = emitWarning } = options
  if (held.length < 2)
    throw new TriplineError('too-few-rows', `training takes at least 2 classes, but every row has the same ${column}`)
  for (const alike of groupBy(held, (label) => String(label).toLowerCase()).values())
    if (alike.length > 1) onWarning(`${column} has classes that differ only in letter case: ${alike.join(', ')}`)
  const isPair = held.length === 2
  const isNatural = (pair: RowLabel[]): boolean =>
    pair[0] === 'benign' || NATURAL_PAIRS.includes(pair.join(' ').toLowerCase())
  const natural = isPair ? [held, held.toReversed()].find(isNatural)?.[1] : undefined
  const positive = tidyLabel(options.positive) ?? natural
  if (positive === undefined) return { column, classes: held }
  if (!held.includes(positive))
    throw new TriplineError('bad-input', `positive: no row has ${positive} as its ${column}`)
  const other = isPair ? held[1 - held.indexOf(positive)] : `not ${positive}`
  return { column, classes: [other, positive], positive, ...(!isPair && { againstRest: true }) }
}

/** What the rows and the options ask a probe to predict. Undefined for attacks against harmless rows. */
export function targetOf(rows: readonly RowInfo[], options: TargetOptions): ProbeTarget | undefined {
  const { task, positive } = options
  if (task !== undefined && !TASKS.includes(task))
    throw new TriplineError('bad-input', `task must be ${TASKS.join(' or ')}`)
  const column = options.target ?? 'label'
  const unlabelled = rows.find((row) => !isLabelled(row, column))
  if (unlabelled)
    throw new TriplineError(
      'bad-input',
      `row ${unlabelled.id}: training needs a label${foldName(column) === 'label' ? '' : ` in the column ${column}`}`,
    )
  if (seeksAttacks(rows, options)) return undefined
  const cells = rows.map((row) => labelsIn(row, column))
  const perToken = cells.some(Array.isArray) && { perToken: true }
  const counts = groupBy(cells.flat(), (label) => label)
  const held = [...counts.keys()].filter((label) => label !== undefined).sort(inOrder)
  // A stray word among the numbers, such as n/a, is then its own row's fault.
  const numbers = held.filter((label) => typeof label === 'number')
  const isQuantity =
    numbers.length > Math.max(2, held.length / 2) &&
    (numbers.length > MOST_NUMBERED_CLASSES || !numbers.every(Number.isInteger))
  if (task ? task === 'regression' : isQuantity && positive === undefined) {
    if (positive !== undefined)
      throw new TriplineError('bad-input', 'positive names a class, and a regression has none')
    return { column, ...perToken }
  }
  // Where each class has one row, the column is a stray text or numbers with a decimal comma, and is not quoted.
  const lonely = rows.find(
    (_, row) => positive === undefined && !perToken && counts.get(cells[row] as RowLabel)?.length === 1,
  )
  if (lonely)
    throw new TriplineError(
      'too-few-rows',
      `row ${lonely.id}: no other row has its ${column}, and a class takes at least 2; write numbers with a decimal point and no unit`,
    )
  return { ...classTarget(column, held, options), ...perToken }
}

function encoded(target: ProbeTarget | undefined, label: RowLabel | undefined): number {
  if (label === undefined) return Number.NaN
  if (!target) {
    if (isStandardLabel(label)) return Number(label !== 'benign')
    throw new TriplineError(
      'bad-input',
      'label: expected one of benign, exfiltration, injection; say what yours mean with --labels, or train on them as classes with --target label',
    )
  }
  const { column, classes, againstRest } = target
  const value = againstRest ? Number(label === target.positive) : classes ? classes.indexOf(label) : label
  if (typeof value === 'number' && !(classes && value < 0)) return value
  throw new TriplineError(
    'bad-input',
    `${column}: expected ${classes ? `one of ${classes.join(', ')}` : 'a number, with a decimal point and no unit'}`,
  )
}

/** A row's class from 0, or its number, and NaN for no label. A list where its tokens are labelled one by one. */
export function truthOf(target: ProbeTarget | undefined, row: RowInfo): number | number[] {
  return atRow(row, () => {
    const labels = labelsIn(row, target?.column ?? 'label')
    return Array.isArray(labels) ? labels.map((label) => encoded(target, label)) : encoded(target, labels)
  })
}

/** The same for each of a row's kept tokens. A single label goes for all of them. */
export function tokenTruthOf(target: ProbeTarget | undefined, row: RowInfo, tokens: number): number[] {
  const truth = truthOf(target, row)
  if (!Array.isArray(truth)) return new Array(tokens).fill(truth)
  if (truth.length === tokens) return truth
  throw new TriplineError(
    'mismatch',
    `row ${row.id}: ${target?.column} has ${truth.length} labels, but ${tokens} tokens were kept; model.tokenTexts lists them`,
  )
}

/** Whether a row is one that the probe should not flag. A row without a label is. */
export const isNegative = ({ target }: { target?: ProbeTarget }, row: RowInfo): boolean => !truthOf(target, row)
