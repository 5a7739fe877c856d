import type { CorpusRow } from '../../src/research/corpus/parts.js'
import { calibrates, type Fold, trains } from '../../src/research/evaluation/leave-out.js'
import { findNearDuplicates } from '../../src/research/evaluation/near-duplicates.js'
import { RUNS_SOURCE } from '../../src/research/sources/runs.js'

/**
 * Public sets, and projects of the recorded runs, that are left out together, which takes fewer fits. Similar sets are
 * left out together, so that training on one does not flatter the other.
 */
const LEFT_OUT = [
  ['gandalf', 'injecagent', 'bfcl', 'django'],
  ['llmail_inject', 'bipia', 'notinject', 'self_instruct', 'sympy', 'astropy', 'scikit-learn'],
]
/** No fit uses these projects, so that the shipped probe is itself measured on runs. */
const NEVER_USED = ['matplotlib', 'sphinx-doc']

export const isNeverUsed = (row: CorpusRow): boolean => isIn(NEVER_USED, row)

export const isRun = ({ source }: Pick<CorpusRow, 'source'>): boolean => source === RUNS_SOURCE

const isIn = (names: readonly string[], { source, project = '' }: CorpusRow): boolean =>
  names.includes(source) || names.includes(project)

/**
 * The last fold is the shipped probe's. A row that nearly repeats one which its fit has used is not scored, unless it is
 * part of a run, which is scored whole.
 */
export function rebuildFolds(rows: readonly CorpusRow[]): { folds: Fold[]; repeats: number } {
  const { familyOf } = findNearDuplicates(rows.filter((row) => !isRun(row)))
  const reported = rows.filter((row) => row.part === 'report' || isRun(row))
  let repeats = 0
  function foldOf(name: string, left: readonly string[], isScored: (row: CorpusRow) => boolean): Fold {
    const others = rows.filter((row) => !isIn([...left, ...NEVER_USED], row))
    const [train, calibration] = [others.filter(trains), others.filter(calibrates)]
    const used = new Set([...train, ...calibration].map(familyOf))
    const wanted = reported.filter(isScored)
    const scored = wanted.filter((row) => isRun(row) || !used.has(familyOf(row)))
    repeats += wanted.length - scored.length
    return { name, train, calibration, scored }
  }
  const inTurn = LEFT_OUT.filter((left) => rows.some((row) => trains(row) && isIn(left, row)))
  const folds = [
    ...inTurn.map((left) => foldOf(`without ${left.join(', ')}`, left, (row) => isIn(left, row))),
    foldOf('as shipped', [], (row) => !isIn(inTurn.flat(), row)),
  ]
  return { folds, repeats }
}
