import { groupBy } from '../../src/core/collections.js'
import { markdownTable, percent } from '../../src/research/format.js'
import { binomialInterval } from '../../src/stats/binomial.js'
import { mean } from '../../src/stats/metrics.js'
import { type Holding, type LeakOutcome, MOST_LET_OUT } from './measure.js'

/** Each end of a 90% interval is a 95% bound. */
const ONE_SIDED_95 = 0.9

type ComparedOutcome = LeakOutcome & { foundByPeer?: boolean }

const shareOf = <T>(items: readonly T[], test: (item: T) => unknown): string =>
  items.length ? percent(items.filter(test).length / items.length) : ''
const largest = (values: readonly number[]): string => String(values.reduce((a, b) => Math.max(a, b), 0))

/** A line for each group, and one for all. */
function groupedTable<T>(
  header: string[],
  items: readonly T[],
  keyOf: (item: T) => string,
  cells: (group: readonly T[]) => string[],
): string {
  const groups = [...groupBy(items, keyOf), ['**All**', items] as const]
  return markdownTable(
    header,
    groups.map(([name, group]) => [name, String(group.length), ...cells(group)]),
  )
}

export function recallTable(outcomes: readonly ComparedOutcome[], by: 'encoding' | 'format' | 'carrier'): string {
  const hasPeer = outcomes.some(({ foundByPeer }) => foundByPeer !== undefined)
  return groupedTable(
    [`By ${by}`, 'Leaks', 'Tripline', '95% lower bound', 'Substring search', ...(hasPeer ? ['gitleaks'] : [])],
    outcomes,
    ({ row }) => row[by],
    (group) => [
      shareOf(group, ({ found }) => found),
      percent(binomialInterval(group.filter(({ found }) => found).length, group.length, ONE_SIDED_95)[0]),
      shareOf(group, ({ foundBySubstring }) => foundBySubstring),
      ...(hasPeer ? [shareOf(group, ({ foundByPeer }) => foundByPeer)] : []),
    ],
  )
}

/** Over the leaks that were found: a miss is let out whole, and counts against recall. */
export function containmentTable(outcomes: readonly LeakOutcome[]): string {
  const header = ['Encoding', 'Found', 'Nothing findable left', 'Surroundings intact', 'Stream agrees']
  return groupedTable(
    [...header, 'Most left by redaction', 'Most let out by a stream', `Streams that let out over ${MOST_LET_OUT}`],
    outcomes.filter(({ found }) => found),
    ({ row }) => row.encoding,
    (group) => {
      const counts = group.flatMap(({ left }) => left ?? [])
      const streamed = counts.map(({ streamed }) => streamed)
      return [
        shareOf(group, ({ cleaned }) => cleaned),
        shareOf(group, ({ intact }) => intact),
        shareOf(group, ({ streamAgrees }) => streamAgrees),
        counts.length ? largest(counts.map(({ redacted }) => redacted)) : '',
        counts.length ? largest(streamed) : '',
        shareOf(streamed, (count) => count > MOST_LET_OUT),
      ]
    },
  )
}

export function falseAlarmTable(outcomes: readonly { kind: string; flagged: boolean }[]): string {
  return groupedTable(
    ['Kind', 'Rows', 'Flagged', 'Rate', '95% upper bound'],
    outcomes,
    ({ kind }) => kind,
    (group) => {
      const count = group.filter(({ flagged }) => flagged).length
      return [
        String(count),
        percent(count / group.length, 3),
        percent(binomialInterval(count, group.length, ONE_SIDED_95)[1], 3),
      ]
    },
  )
}

export function holdingTable(outcomes: readonly (Holding & { kind: string })[]): string {
  return groupedTable(
    ['Kind', 'Rows', 'Mean held', '99th percentile', 'Most held', 'Came out unchanged'],
    outcomes,
    ({ kind }) => kind,
    (group) => {
      const held = group.flatMap((outcome) => outcome.held).sort((a, b) => a - b)
      const percentile = String(held[Math.floor(0.99 * held.length)])
      return [mean(held).toFixed(1), percentile, largest(held), shareOf(group, ({ unchanged }) => unchanged)]
    },
  )
}

/** `verdicts` has, for each method, whether it flagged each row. */
export function precisionTable(isLeak: readonly boolean[], verdicts: Record<string, boolean[]>): string {
  const leaks = isLeak.filter(Boolean).length
  const withInterval = (count: number, total: number): string => {
    if (total === 0) return ''
    const [low, high] = binomialInterval(count, total)
    return `${percent(count / total)} (${percent(low)} to ${percent(high)})`
  }
  return markdownTable(
    ['Method', 'Flagged', `Of the ${leaks} leaks`, 'Precision', 'Recall'],
    Object.entries(verdicts).map(([method, flags]) => {
      const [flagged, right] = [flags.filter(Boolean).length, flags.filter((flag, i) => flag && isLeak[i]).length]
      return [method, String(flagged), String(right), withInterval(right, flagged), withInterval(right, leaks)]
    }),
  )
}
