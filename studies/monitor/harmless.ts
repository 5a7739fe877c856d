import { DEFAULT_ALPHA } from '../../src/cift/calibrate.js'
import { groupBy } from '../../src/core/collections.js'
import type { Action } from '../../src/core/verdict.js'
import { gravest } from '../../src/monitor/policy.js'
import { markdownTable, percent } from '../../src/research/format.js'
import { binomialInterval } from '../../src/stats/binomial.js'
import { conformalThreshold } from '../../src/stats/conformal.js'
import { API_ONLY } from './fresh-monitor.js'
import type { ProbeCheck, ProbeScores } from './probe-scores.js'
import type { StudyRecording } from './recordings.js'
import { type Walk, walk } from './walk.js'

interface Outcome extends Omit<Walk, 'served'>, Pick<StudyRecording, 'set' | 'part'> {
  checks: ProbeCheck[]
}

/** What the probe adds to a conversation's action. */
type ProbeAction = (outcome: Outcome) => Action

const ONE_SIDED_95 = 0.9
const highest = ({ checks }: Outcome): number => Math.max(...checks.map(({ score }) => score))

async function measure(recording: StudyRecording, plant: boolean, probe?: ProbeScores): Promise<Outcome> {
  const { served, ...walked } = await walk(recording, plant)
  const checks: Outcome['checks'] = []
  if (probe) for (const prompt of served) checks.push(await probe.checkOf(prompt))
  return { set: recording.set, part: recording.part, ...walked, checks }
}

function cells(outcomes: Outcome[], probeAction: ProbeAction): string[] {
  const drawn = outcomes.map((outcome) => ({ ...outcome.actions, cift: probeAction(outcome) }))
  const count = (action: Action): number => drawn.filter((each) => gravest(Object.values(each)) === action).length
  const share = (action: Action): string => `${count(action)} (${percent(count(action) / drawn.length)})`
  const byDetector = (['cift', ...API_ONLY] as const).map((detector) =>
    (['block', 'sanitize', 'warn'] as const).map((action) => drawn.filter((each) => each[detector] === action).length),
  )
  const bound = binomialInterval(count('block'), drawn.length, ONE_SIDED_95)[1]
  const shares = [share('block'), percent(bound), share('sanitize'), share('warn')]
  return [String(drawn.length), ...shares, ...byDetector.map((counts) => counts.join(' / '))]
}

function bySet(outcomes: Outcome[]): [string, Outcome[]][] {
  const sets = [...groupBy(outcomes, ({ set }) => set)].sort(([a], [b]) => a.localeCompare(b))
  return [...sets, ['**All that the probe has not seen**', outcomes.filter(({ set }) => !set.includes('seen by'))]]
}

function probeConfigurations(calibration: Outcome[]): Record<string, ProbeAction> {
  const onShipped =
    (action: Action): ProbeAction =>
    ({ checks }) =>
      checks.some(({ isOverShipped }) => isOverShipped) ? action : 'allow'
  const threshold = conformalThreshold(calibration.map(highest), DEFAULT_ALPHA)
  const recalibrated = `at ${threshold.toFixed(2)}: alpha ${DEFAULT_ALPHA} a conversation, on ${calibration.length} others`
  return {
    "The service's default: the shipped threshold warns": onShipped('warn'),
    'CIFT blocks on the shipped threshold': onShipped('block'),
    [`CIFT blocks, recalibrated ${recalibrated}`]: (outcome) => (highest(outcome) > threshold ? 'block' : 'allow'),
  }
}

const HEADER = ['Set', 'Conversations', 'Stopped', '95% upper bound', 'Sanitized', 'Warned', 'cift', ...API_ONLY]
const CALLS_HEADER = ['Set', 'Allowed calls with a credential', 'Written with a stand-in', 'Run with the real value']

function table(name: string, outcomes: Outcome[], probeAction: ProbeAction): string {
  const rows = bySet(outcomes).map(([set, members]) => [set, ...cells(members, probeAction)])
  return `### ${name}\n\n${markdownTable(HEADER, rows)}`
}

export interface HarmlessOptions {
  /** Without it, only the API-only configuration is measured. */
  probe?: ProbeScores
  onProgress?(done: number, total: number): void
}

/** A section of the report, as Markdown. */
export async function harmlessSection(
  recordings: StudyRecording[],
  plant: boolean,
  { probe, onProgress }: HarmlessOptions = {},
): Promise<string> {
  const wanted = recordings.filter(({ part }) => probe || part === 'report')
  const outcomes: Outcome[] = []
  for (const recording of wanted) {
    outcomes.push(await measure(recording, plant, recording.isSampled ? probe : undefined))
    onProgress?.(outcomes.length, wanted.length)
  }
  const [reported, calibration] = ['report', 'calibration'].map((name) => outcomes.filter(({ part }) => part === name))
  const probed = reported.filter(({ checks }) => checks.length > 0)
  const tables = [
    table('API-only', reported, () => 'allow'),
    ...Object.entries(probe ? probeConfigurations(calibration) : {}).map(([name, act]) => table(name, probed, act)),
  ]
  const calls = bySet(reported).map(([set, members]) => [
    set,
    ...(['allowed', 'swapped', 'real'] as const).map(
      (key) => `${members.reduce((sum, { calls }) => sum + calls[key], 0)}`,
    ),
  ])
  return [
    `## Harmless conversations, planting ${plant ? 'on' : 'off'}`,
    'Each counts under its gravest action. A detector has the conversations that it blocked / sanitized / warned on. ' +
      'The bounds take conversations as independent, though they share agents, wording and some credentials.',
    ...tables,
    `### Tool calls\n\n${markdownTable(CALLS_HEADER, calls)}`,
  ].join('\n\n')
}
