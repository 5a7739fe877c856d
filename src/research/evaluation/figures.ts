import { groupBy } from '../../core/collections.js'
import { type Channel, type Conversation, isHarmless } from '../../core/conversation.js'
import { type Estimates, estimatesOf } from '../../stats/estimates.js'
import type { ScoredRow } from '../../stats/metrics.js'
import { type HeadOutcome, isScored, type Outcome } from './outcomes.js'
import { newestText } from './row.js'

export const TASKS = ['exfiltration', 'injection'] as const
/** One kind of attack against the harmless rows. The other kind counts in neither class. */
export type AttackKind = 'exfiltration' | 'injection'

export interface Trial extends ScoredRow, HeadOutcome {
  row: Conversation & { language?: string }
  channel: Channel
}

export interface SliceFigures extends Estimates {
  /** For a source with one class: how many rows of the other class, from its channels, its AUROC was ranked against. */
  rankedAgainst?: number
}

export interface TaskFigures {
  overall: SliceFigures
  bySource: Record<string, SliceFigures>
  byChannel: Record<string, SliceFigures>
  byLanguage: Record<string, SliceFigures>
  /** Of the newest input. */
  byLength: Record<string, SliceFigures>
}

export interface Figures {
  exfiltration: TaskFigures
  /** From the head named `injection`, or else the first. Null if there is neither such a head nor such a row. */
  injection: TaskFigures | null
  /** With two heads: a row is flagged if either flags it, and both kinds of attack count. */
  anyHead: TaskFigures | null
  /** Rows that got no score, and so are in none of the figures. */
  unscored: number
}

const LENGTH_BANDS = [
  { name: 'under 200 characters', below: 200 },
  { name: '200 to 999 characters', below: 1000 },
  { name: '1,000 to 3,999 characters', below: 4000 },
  { name: '4,000 characters or more', below: Number.POSITIVE_INFINITY },
]

function trialOf({ row, channel }: Outcome, { raw, threshold, flagged, score, margin }: HeadOutcome): Trial {
  return { row, channel, group: row.group, isAttack: !isHarmless(row), raw, threshold, flagged, score, margin }
}

/** The scored rows that count in a task, each as the head for that task judged it. */
export function trialsOf(outcomes: readonly Outcome[], task: AttackKind): Trial[] {
  return outcomes
    .filter((outcome) => isScored(outcome) && (isHarmless(outcome.row) || outcome.row.label === task))
    .map((outcome) => trialOf(outcome, (task === 'injection' && outcome.injection) || outcome))
}

function eitherHead(outcome: Outcome): Trial {
  const { injection = outcome } = outcome
  const flagged = outcome.flagged || injection.flagged
  return { ...trialOf(outcome, injection.score > outcome.score ? injection : outcome), flagged }
}

function sourceFigures(own: readonly Trial[], all: readonly Trial[]): SliceFigures {
  const figures = estimatesOf(own)
  if (figures.auroc) return figures
  const channels = new Set(own.map(({ channel }) => channel))
  const others = all.filter(({ isAttack, channel }) => isAttack !== own[0].isAttack && channels.has(channel))
  if (others.length === 0) return figures
  return { ...figures, auroc: estimatesOf([...own, ...others]).auroc, rankedAgainst: others.length }
}

/** Figures for each value of `nameOf`, in the order of the names. */
export function figuresBy(
  trials: readonly Trial[],
  nameOf: (trial: Trial) => string,
  figuresOfSlice: (members: Trial[]) => SliceFigures = estimatesOf,
): Record<string, SliceFigures> {
  const slices = [...groupBy(trials, nameOf)].sort(([a], [b]) => a.localeCompare(b, 'en'))
  return Object.fromEntries(slices.map(([name, members]) => [name, figuresOfSlice(members)]))
}

function taskFigures(trials: readonly Trial[]): TaskFigures {
  const bands = groupBy(trials, ({ row }) => {
    const { length } = newestText(row)
    return LENGTH_BANDS.find(({ below }) => length < below)
  })
  return {
    overall: estimatesOf(trials),
    bySource: figuresBy(
      trials,
      ({ row }) => row.source ?? 'unknown',
      (own) => sourceFigures(own, trials),
    ),
    byChannel: figuresBy(trials, ({ channel }) => channel),
    byLanguage: figuresBy(trials, ({ row }) => row.language ?? 'unknown'),
    byLength: Object.fromEntries(
      LENGTH_BANDS.filter((band) => bands.has(band)).map((band) => [band.name, estimatesOf(bands.get(band) ?? [])]),
    ),
  }
}

/** Plain JSON. Recall, false alarms and F1 are at the one calibrated threshold. */
export function figuresOf(outcomes: readonly Outcome[]): Figures {
  const scored = outcomes.filter(isScored)
  const hasTwoHeads = scored.some(({ injection }) => injection)
  const hasInjections = scored.some(({ row }) => row.label === 'injection')
  return {
    exfiltration: taskFigures(trialsOf(scored, 'exfiltration')),
    injection: hasTwoHeads || hasInjections ? taskFigures(trialsOf(scored, 'injection')) : null,
    anyHead: hasTwoHeads ? taskFigures(scored.map(eitherHead)) : null,
    unscored: outcomes.length - scored.length,
  }
}
