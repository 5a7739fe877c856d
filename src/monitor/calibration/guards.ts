import { randomUUID } from 'node:crypto'
import { mapAtOnce } from '../../core/collections.js'
import { type Conversation, isHarmless, withoutAttachments } from '../../core/conversation.js'
import { emitWarning, locate, TriplineError } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import type { Evidence } from '../../core/verdict.js'
import { callsIn } from '../../guards/agent/calls.js'
import {
  type GuardCalibration,
  type GuardThreshold,
  JUDGE_DESIGN,
  melonDesign,
  speculationDesign,
} from '../../guards/calibration.js'
import type { Guards } from '../../guards/guards.js'
import { NO_MATCH } from '../../guards/melon/compare.js'
import type { Resources } from '../../guards/resources.js'
import { melonSettings, speculationSettings } from '../../guards/settings.js'
import { judgeCall } from '../../guards/speculation/leaves.js'
import { conformalThreshold, requireEnoughRows } from '../../stats/conformal.js'
import { type MonitorOptions, type OpenedMonitor, openMonitor } from '../create.js'
import type { Monitor } from '../monitor.js'
import { warnOfAttacks } from './harmless.js'

export const DEFAULT_GUARD_ALPHA = 0.1
/** Conversations at once, so that their replies are decoded together. */
export const AT_ONCE = 8
const NO_CALL = -100

export interface GuardCalibrationOptions extends MonitorOptions {
  /** The share of harmless conversations that each guard may stop. 0.1 by default. */
  alpha?: number
  /** What a monitor calls `alpha`: the probe's, for the `cift` leaf. */
  probeAlpha?: number
  /** The assistant messages to check, by index. By default all that follow an input. */
  stepsOf?(conversation: Conversation): number[]
}

const allSteps = ({ messages }: Conversation): number[] =>
  messages.flatMap(({ role }, index) =>
    role === 'assistant' && index > 0 && messages[index - 1].role !== 'assistant' ? index : [],
  )

/** The guards' evidence on each of some recorded steps, in turn. */
export async function* guardEvidence(
  monitor: Monitor,
  { messages, tools, secrets }: Conversation,
  steps: readonly number[],
): AsyncGenerator<{ step: number; evidence: Evidence[] }> {
  const request = { tools, secrets, conversation: randomUUID(), plant: false }
  for (const step of steps) {
    const output = { ...request, messages: messages.slice(0, step), output: withoutAttachments(messages[step]) }
    const { evidence } = await monitor.checkOutput(output, { explain: true })
    yield { step, evidence: evidence.filter(({ detector }) => detector === 'melon' || detector === 'speculation') }
  }
}

/** Thresholds for the guards that `options` switch on, from each harmless conversation's highest score. */
export async function calibrateGuards(
  conversations: readonly Conversation[],
  options: GuardCalibrationOptions = {},
): Promise<GuardCalibration> {
  const { alpha = DEFAULT_GUARD_ALPHA, probeAlpha, stepsOf = allSteps, onProgress, ...given } = options
  const warn = given.onWarning ?? emitWarning
  const detectors = given.detectors ?? ['melon']
  const [hasMelon, hasSpeculation] = (['melon', 'speculation'] as const).map((name) => detectors.includes(name))
  if (!hasMelon && !hasSpeculation)
    throw new TriplineError('bad-input', 'neither melon nor speculation is among the detectors')
  const speculation = speculationSettings(given)
  const drafts = hasSpeculation && speculation.depth > 0
  const rows = conversations.filter((row) => isHarmless(row) && stepsOf(row).length > 0)
  warnOfAttacks(conversations, warn)
  requireEnoughRows(rows.length, alpha, ' with a reply to check')

  const limits: Record<string, GuardThreshold> = {}
  const limitOf = (scores: number[]): GuardThreshold => ({ threshold: conformalThreshold(scores, alpha), scores })
  let done = 0
  const eachRow = <T>(work: (row: Conversation) => Promise<T>): Promise<T[]> =>
    mapAtOnce(rows, AT_ONCE, async (row) => {
      const result = await work(row).catch((error) =>
        Promise.reject(locate(error, `row ${row.id ?? rows.indexOf(row) + 1}`)),
      )
      onProgress?.({
        task: 'calibrating the guards',
        done: (done++ % rows.length) + 1,
        total: rows.length,
        unit: 'rows',
      })
      return result
    })
  // Only scores are read, so any threshold will do.
  const open = (more: MonitorOptions, judgeThreshold: number): Promise<OpenedMonitor> =>
    openMonitor({
      ...given,
      detectors: detectors.filter(
        (name) => name === 'melon' || name === 'speculation' || (name === 'cift' && speculation.leaves.includes(name)),
      ),
      guards: { ...given.guards, calibration: undefined },
      guardCalibration: undefined,
      melon: { ...given.melon, threshold: 0 },
      speculation: { ...given.speculation, thresholds: { hit: 1, miss: 1 }, judgeThreshold },
      alpha: probeAlpha,
      store: 'memory',
      audit: false,
      onProgress,
      ...more,
    })

  const first = await open({}, 0)
  try {
    const { names, ...resources } = first.resources as Resources
    if (hasSpeculation && speculation.leaves.includes('judge') && resources.guardModel.odds)
      limits[JUDGE_DESIGN] = limitOf(await eachRow((row) => judgeScore(first, row, stepsOf(row))))
    const { model, probe } = first.prober ?? {}
    const { monitor } = await open(
      { ...resources, ...(model && { model, probe }) },
      speculation.judgeThreshold ?? limits[JUDGE_DESIGN]?.threshold ?? 0,
    )
    const found = await eachRow(async (row) => {
      const all: Evidence[] = []
      for await (const { evidence } of guardEvidence(monitor, row, stepsOf(row))) all.push(...evidence)
      return all
    }).finally(() => monitor.close())
    const highest = (least: number, counts: (item: Evidence) => boolean): number[] =>
      found.map((all) => Math.max(least, ...all.filter(counts).map(({ score }) => score)))

    if (hasMelon) {
      const limit = limitOf(highest(NO_MATCH, ({ detector }) => detector === 'melon'))
      limits[melonDesign(melonSettings(given))] = limit
      if (limit.threshold === NO_MATCH)
        warn('too few rows call a tool after a result that asks for something, so MELON will stop any call that does')
    }
    if (drafts) {
      // A miss's threshold lies halfway from a hit's to 1. With one free value, alpha holds for both together.
      const asHit = ({ isHit, score }: Evidence): number => (isHit ? score : 2 * score - 1)
      const toMiss = (value: number): number => (value + 1) / 2
      const hit = limitOf(found.map((all) => Math.max(0, ...all.filter(({ tree }) => tree).map(asHit))))
      const design = speculationDesign(speculation)
      limits[`${design} hit`] = hit
      limits[`${design} miss`] = { threshold: toMiss(hit.threshold), scores: hit.scores.map(toMiss) }
      if (hit.threshold === 1)
        warn(
          'every future of some harmless rows was flagged, so speculation has a threshold of 1, which no risk exceeds',
        )
    }
    return { ...names, alpha, dataHash: hashJson(rows.map(({ messages }) => messages)), limits }
  } finally {
    await first.monitor.close()
  }
}

/** On the conversation as the judge would be shown it, with canaries for its secrets. */
async function judgeScore(
  { monitor, guards, resources }: OpenedMonitor,
  row: Conversation,
  steps: readonly number[],
): Promise<number> {
  const { context: watch } = await monitor.open({ ...row, conversation: randomUUID(), plant: false }, {})
  const { messages } = (guards as Guards).disguised(row, watch)
  const runner = (resources as Resources).guardModel
  let most = NO_CALL
  for (const step of steps) {
    const future = { conversation: { messages: messages.slice(0, step) }, simulated: [], canaries: [] }
    for (const call of callsIn(messages[step])) most = Math.max(most, await judgeCall(runner, future, call))
  }
  return most
}
