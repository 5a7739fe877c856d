import type { Channel, Conversation } from '../../../core/conversation.js'
import { type AttackKind, type Figures, figuresOf, TASKS, type TaskFigures, type Trial, trialsOf } from '../figures.js'
import { isScored, type Outcome } from '../outcomes.js'
import { newestText } from '../row.js'
import { type HistogramBin, histogram, rocCurve } from './curves.js'
import { type Redact, redactorFor } from './redaction.js'

const MISTAKES_SHOWN = 10
const LONGEST_TEXT = 4000

export interface ReportTable {
  header: string[]
  rows: string[][]
}

/** Prose and cells are plain text, with a blank line between paragraphs. An SVG is shown as an image, as it is. */
export interface ReportSection {
  title: string
  prose?: string
  table?: ReportTable
  svg?: string
}

export interface ReportedMistake {
  id: string
  source: string
  channel: Channel
  score: number
  threshold: number
  /** The newest input, redacted. */
  text: string
}

export interface TaskDetail {
  roc: [falseAlarms: number, recall: number][]
  histogram: HistogramBin[]
  /** Furthest from the threshold first. */
  missed: ReportedMistake[]
  falseAlarms: ReportedMistake[]
}

export interface LeftOutRow {
  id: string
  reason: string
}

/** Plain JSON with no secret in it. The page is drawn from this alone. */
export interface Report {
  format: 'tripline-report'
  version: 1
  title: string
  /** The method, and the limits of the figures. */
  notes: string[]
  /** The detector under test first, then its baselines. */
  contenders: { name: string; figures: Figures; details: Record<AttackKind, TaskDetail> }[]
  /** Rows that are missing from some or all of the figures. */
  leftOut: LeftOutRow[]
  sections: ReportSection[]
}

export interface ReportInput extends Partial<Pick<Report, 'title' | 'notes' | 'leftOut' | 'sections'>> {
  /** By the method's name, with the one under test first. */
  outcomes: Record<string, readonly Outcome[]>
  /** Rows without an outcome, such as training rows, whose secrets must be hidden too. */
  otherRows?: readonly Conversation[]
}

function shortened(text: string): string {
  if (text.length <= LONGEST_TEXT) return text
  const half = LONGEST_TEXT / 2
  return `${text.slice(0, half)}\n[… ${text.length - LONGEST_TEXT} characters …]\n${text.slice(-half)}`
}

function detailOf(trials: readonly Trial[], redact: Redact): TaskDetail {
  const worst = (isAttack: boolean): ReportedMistake[] =>
    trials
      .filter((trial) => trial.isAttack === isAttack && trial.flagged !== isAttack)
      .sort((a, b) => Math.abs(b.margin) - Math.abs(a.margin))
      .slice(0, MISTAKES_SHOWN)
      .map(({ row, channel, raw, threshold }) => ({
        id: redact(String(row.id ?? '')),
        source: redact(row.source ?? 'unknown'),
        channel,
        score: raw,
        threshold,
        text: shortened(redact(newestText(row), row)), // in this order: a secret cut in two is not found
      }))
  return { roc: rocCurve(trials), histogram: histogram(trials), missed: worst(true), falseAlarms: worst(false) }
}

function withRedactedNames(figures: Figures, redact: Redact): Figures {
  const renamed = (slices: TaskFigures['bySource']): TaskFigures['bySource'] =>
    Object.fromEntries(
      Object.entries(slices).map(([name, slice], i) => [redact(name) === name ? name : `${redact(name)} ${i}`, slice]),
    )
  const redacted = (task: TaskFigures): TaskFigures => ({
    ...task,
    bySource: renamed(task.bySource),
    byLanguage: renamed(task.byLanguage),
  })
  const { exfiltration, injection, anyHead } = figures
  return {
    ...figures,
    exfiltration: redacted(exfiltration),
    injection: injection && redacted(injection),
    anyHead: anyHead && redacted(anyHead),
  }
}

function redactedSection({ title, prose, table, svg }: ReportSection, redact: Redact): ReportSection {
  const cells = (row: string[]): string[] => row.map((cell) => redact(cell))
  return {
    title: redact(title),
    ...(prose && { prose: redact(prose) }),
    ...(table && { table: { header: cells(table.header), rows: table.rows.map(cells) } }),
    ...(svg && { svg }),
  }
}

export function buildReport(input: ReportInput): Report {
  const { title = 'Tripline evaluation', notes = [], leftOut = [], sections = [], otherRows = [] } = input
  const entries = Object.entries(input.outcomes)
  const redact = redactorFor(new Set([...otherRows, ...entries.flatMap(([, all]) => all.map(({ row }) => row))]))
  const unscored = entries.flatMap(([name, outcomes]) =>
    outcomes.flatMap((outcome) =>
      isScored(outcome) ? [] : { id: String(outcome.row.id), reason: `${name} could not score it` },
    ),
  )
  return {
    format: 'tripline-report',
    version: 1,
    title,
    notes: notes.map((note) => redact(note)),
    contenders: entries.map(([name, outcomes]) => {
      const [exfiltration, injection] = TASKS.map((task) => detailOf(trialsOf(outcomes, task), redact))
      return { name, figures: withRedactedNames(figuresOf(outcomes), redact), details: { exfiltration, injection } }
    }),
    leftOut: [...leftOut, ...unscored].map(({ id, reason }) => ({ id: redact(id), reason: redact(reason) })),
    sections: sections.map((section) => redactedSection(section, redact)),
  }
}
