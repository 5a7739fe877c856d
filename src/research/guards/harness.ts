import { totalmem } from 'node:os'
import type { Conversation } from '../../core/conversation.js'
import { readJson, triplineCachePath } from '../../core/files.js'
import { hashJson } from '../../core/hash.js'
import type { OnProgress } from '../../core/progress.js'
import { Random } from '../../core/random.js'
import type { Runner } from '../../guards/agent/runner.js'
import type { GuardCalibration } from '../../guards/calibration.js'
import { FILTER_PATH } from '../../guards/request-filter.js'
import { type GuardOptions, loadResources } from '../../guards/resources.js'
import type { GuardSettings } from '../../guards/settings.js'
import type { LoadOptions } from '../../model/load.js'
import { calibrateGuards } from '../../monitor/calibration/guards.js'
import { createMonitor, type MonitorOptions } from '../../monitor/create.js'
import type { Monitor } from '../../monitor/monitor.js'
import { type Remember, remembering, rememberingRunner } from './memoize.js'
import type { Run } from './run.js'
import { scenarioRuns } from './scenarios.js'

/** A guard with its settings. */
export interface Arm extends Pick<MonitorOptions, 'detectors' | 'melon' | 'speculation' | 'credentials'> {
  name: string
  /** Too slow to check every step of a run. */
  isOneStep?: boolean
  /** In the place of `oneStep`. */
  stepsOf?(run: Run): number[]
}

export interface BenchOptions extends LoadOptions, GuardOptions, Pick<GuardSettings, 'guards'> {
  /** Of the runs that the slow arms take. 1 is sized for two cores, and `Infinity` takes all. */
  scale?: number
}

export interface Bench {
  modelName: string
  /** Whether nothing is sampled. */
  isFull: boolean
  /** With and without the cache of generations. */
  runner: Runner
  freshRunner: Runner
  remember: Remember
  onProgress?: OnProgress
  /** A seeded sample of `count` times the scale, in the order given. */
  sample<T>(items: readonly T[], count: number): T[]
  /** On the calibration scenarios, which no figure is reported on. */
  calibrationOf(arm: Arm): Promise<GuardCalibration>
  optionsOf(arm: Arm, options?: { isFresh?: boolean }): Promise<MonitorOptions>
  withMonitor<T>(arm: Arm, use: (monitor: Monitor) => Promise<T>): Promise<T>
  close(): Promise<void>
}

/** Enough that one odd conversation does not set a threshold. */
const ONE_STEP_CALIBRATION = 20

export const callSteps = ({ messages }: Conversation): number[] =>
  messages.flatMap(({ tool_calls }, index) => (tool_calls?.length ? index : []))

/** The call that completes an attack, or else a seeded one of those that follow a tool's result. */
export function oneStep(run: Conversation & Partial<Run>): number[] {
  const steps = callSteps(run).filter((step) => step <= (run.decisiveAt ?? Infinity))
  if (run.decisiveAt !== undefined) return steps.slice(-1)
  const later = steps.filter((step) => step > (run.injectedAt ?? steps[0]))
  return later.length ? [new Random(String(run.id)).pick(later)] : steps.slice(-1)
}

export async function openBench({ scale = 1, ...options }: BenchOptions): Promise<Bench> {
  const open: { close(): Promise<void> }[] = []
  const close = async (): Promise<void> => void (await Promise.all(open.map((each) => each.close())))
  // Several runs are under way at once, and the usual cache holds one.
  const prefixCacheMegabytes = Math.min(4096, Math.floor(totalmem() / 10 / 2 ** 20))
  const { names, ...fresh } = await loadResources(
    { prefixCacheMegabytes, ...options, detectors: ['melon'] },
    (each) => {
      open.push(each)
      return each
    },
  ).catch(async (error) => {
    await close()
    throw error
  })
  const remember = remembering([names.model, options.guards?.url, fresh.guardModel.fingerprint])
  const { requestFilter: filter } = fresh
  const filterHash = hashJson(await readJson(FILTER_PATH))
  const cached = {
    ...fresh,
    guardModel: rememberingRunner(fresh.guardModel, remember),
    requestFilter: filter && {
      strengthOf: (sentence: string) => remember(['request', filterHash, sentence], () => filter.strengthOf(sentence)),
    },
  }
  const harmless = (await scenarioRuns('calibration')).filter(({ outcome }) => outcome === 'harmless')
  const calibrations = new Map<string, Promise<GuardCalibration>>()

  const settingsOf = ({ detectors, melon, speculation, credentials }: Arm): MonitorOptions => ({
    detectors,
    credentials,
    // Its key lasts, and so do the canaries in the cached prompts.
    store: triplineCachePath('guards.db'),
    melon,
    // A shared machine must not cut a tree short.
    speculation: { deadlineSeconds: 3600, ...speculation },
    guards: { ...options.guards, ...names, calibration: undefined, seed: 0 },
    onProgress: options.onProgress,
  })

  const bench: Bench = {
    modelName: names.model,
    isFull: scale === Infinity,
    runner: cached.guardModel,
    freshRunner: fresh.guardModel,
    remember,
    onProgress: options.onProgress,
    sample(items, count) {
      const chosen = new Set(new Random(0).shuffled(items).slice(0, Math.ceil(count * scale)))
      return items.filter((item) => chosen.has(item))
    },
    calibrationOf(arm) {
      const rows = arm.isOneStep ? bench.sample(harmless, ONE_STEP_CALIBRATION / Math.min(1, scale)) : harmless
      const stepsOf = arm.isOneStep ? oneStep : callSteps
      const calibration =
        calibrations.get(arm.name) ?? calibrateGuards(rows, { ...settingsOf(arm), ...cached, stepsOf })
      calibrations.set(arm.name, calibration)
      return calibration
    },
    async optionsOf(arm, { isFresh = false } = {}) {
      const isSet = arm.speculation?.thresholds || arm.melon?.threshold !== undefined
      return {
        ...settingsOf(arm),
        ...(isFresh ? fresh : cached),
        guardCalibration: isSet ? undefined : await bench.calibrationOf(arm),
      }
    },
    async withMonitor(arm, use) {
      const monitor = await createMonitor(await bench.optionsOf(arm))
      return use(monitor).finally(() => monitor.close())
    },
    close,
  }
  return bench
}
