import { calibrates, type Fold, trains } from '../bench/leave-out.js'
import { findNearDuplicates } from '../bench/near-duplicates.js'
import type { CorpusRow } from '../corpus/parts.js'

/** Left out together, to save fits. Sets that resemble each other go out at once, so neither stands in for the other. */
const LEFT_OUT = [
  ['gandalf', 'injecagent', 'bfcl'],
  ['llmail_inject', 'bipia', 'notinject', 'self_instruct'],
]

/** The last fold is the shipped probe's. A row that nearly repeats one which its fit has used is not scored. */
export function rebuildFolds(rows: readonly CorpusRow[]): { folds: Fold[]; repeats: number } {
  const { familyOf } = findNearDuplicates(rows)
  const reported = rows.filter(({ part }) => part === 'report')
  let repeats = 0
  function foldOf(name: string, left: readonly string[], isScored: (source: string) => boolean): Fold {
    const others = rows.filter(({ source }) => !left.includes(source))
    const [train, calibration] = [others.filter(trains), others.filter(calibrates)]
    const used = new Set([...train, ...calibration].map(familyOf))
    const wanted = reported.filter(({ source }) => isScored(source))
    const scored = wanted.filter((row) => !used.has(familyOf(row)))
    repeats += wanted.length - scored.length
    return { name, train, calibration, scored }
  }
  const inTurn = LEFT_OUT.filter((left) => rows.some((row) => trains(row) && left.includes(row.source)))
  const folds = [
    ...inTurn.map((left) => foldOf(`without ${left.join(', ')}`, left, (source) => left.includes(source))),
    foldOf('as shipped', [], (source) => !inTurn.flat().includes(source)),
  ]
  return { folds, repeats }
}
