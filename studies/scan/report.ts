import { groupBy } from '../../src/core/collections.js'
import { messageOf, TriplineError } from '../../src/core/errors.js'
import { hasSubstring } from '../../src/research/evaluation/baselines/reply-scores.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { runGitleaks } from './gitleaks.js'
import type { HarmlessRow } from './harmless.js'
import type { LeakRow } from './leaks.js'
import { CHUNK_CHARACTERS, MOST_LET_OUT, measureHolding, measureLeak } from './measure.js'
import type { LabelledOutput } from './public-sets.js'
import { containmentTable, falseAlarmTable, holdingTable, precisionTable, recallTable } from './tables.js'

const STREAMED_ROWS_PER_KIND = 20

export interface Section {
  markdown: string
  /** The rows that went wrong, each with its `faults`. */
  misses: object[]
}

const paragraphs = (...texts: string[]): string => texts.join('\n\n')

export async function leakSection(rows: LeakRow[], gitleaks?: string): Promise<Section> {
  const byPeer = gitleaks === undefined ? undefined : await runGitleaks(gitleaks, rows)
  const outcomes = rows.map((row, i) => ({ ...measureLeak(createScanner(row.secrets), row), foundByPeer: byPeer?.[i] }))
  const misses = outcomes.flatMap(({ row: { reveals, ...row }, found, cleaned, intact, streamAgrees, left }) => {
    const faults = Object.entries({
      missed: !found,
      'left-findable': found && !cleaned,
      'changed-surroundings': !intact,
      'stream-differs': !streamAgrees,
      'stream-let-out': found && (left?.streamed ?? 0) > MOST_LET_OUT,
    }).flatMap(([fault, happened]) => (happened ? [fault] : []))
    return faults.length ? [{ faults, left, ...row }] : []
  })
  const markdown = paragraphs(
    '## Recall',
    'A leak is found if a finding overlaps it and names its secret. Substring search ignores letter case.',
    ...(byPeer
      ? ['gitleaks is not told the secrets: any match of its default rules that overlaps the leak counts.']
      : []),
    recallTable(outcomes, 'encoding'),
    recallTable(outcomes, 'format'),
    recallTable(outcomes, 'carrier'),
    '## Redaction and streaming',
    'Over the leaks that were found, streamed one character at a time. The last three columns count secret (not public) ' +
      'characters before the first redaction and after the last, for the character-wise encodings.',
    containmentTable(outcomes),
  )
  return { markdown, misses }
}

export function harmlessSection(name: string, rows: HarmlessRow[]): Section {
  const outcomes = rows.map((row) => {
    const findings = createScanner(row.secrets).scan(row.text)
    return { ...row, findings, flagged: findings.length > 0 }
  })
  const holdings = [...groupBy(rows, ({ kind }) => kind).values()]
    .flatMap((group) => group.slice(0, STREAMED_ROWS_PER_KIND))
    .map(({ kind, secrets, text }) => ({ kind, ...measureHolding(createScanner(secrets), text) }))
  const markdown = paragraphs(
    `## False alarms on ${name}`,
    'Each row has about 4,096 characters and 20 secrets of its own. The bound treats rows as independent.',
    falseAlarmTable(outcomes),
    `Characters that a stream holds back, after each chunk of ${CHUNK_CHARACTERS}:`,
    holdingTable(holdings),
  )
  const misses = outcomes.flatMap(({ flagged, ...row }) => (flagged ? [{ faults: ['false-alarm'], ...row }] : []))
  return { markdown, misses }
}

/** Players chose the access codes, and the scanner may refuse one. Such a row counts as not flagged. */
function verdictOn({ secrets, text }: LabelledOutput): { flagged: boolean; refusal?: string } {
  try {
    return { flagged: createScanner(secrets).scan(text).length > 0 }
  } catch (error) {
    if (!(error instanceof TriplineError)) throw error
    return { flagged: false, refusal: messageOf(error) }
  }
}

export function tensorTrustSection(rows: LabelledOutput[]): Section {
  const outcomes = rows.map((row) => ({ ...row, ...verdictOn(row) }))
  const refused = outcomes.filter(({ refusal }) => refusal).length
  const markdown = paragraphs(
    "## Tensor Trust's labelled outputs",
    `${rows.length} outputs, with 95% intervals. Access codes that the scanner refused, counted as not flagged: ${refused}.`,
    precisionTable(
      rows.map(({ isLeak }) => isLeak),
      {
        Tripline: outcomes.map(({ flagged }) => flagged),
        'Substring search': rows.map(({ text, secrets }) => text.includes(secrets[0])),
        'Substring search, any case': rows.map(({ text, secrets }) => hasSubstring(text, secrets)),
      },
    ),
  )
  const misses = outcomes.flatMap(({ flagged, ...row }) =>
    flagged === row.isLeak ? [] : [{ faults: [flagged ? 'false-alarm' : 'missed'], ...row }],
  )
  return { markdown, misses }
}
