import { totalmem } from 'node:os'
import type { Conversation } from '../../core/conversation.js'
import { readJson, triplineCachePath } from '../../core/files.js'
import { hashJson } from '../../core/hash.js'
import type { OnProgress } from '../../core/progress.js'
import { Random } from '../../core/random.js'
import type { GuardModel } from '../../guards/agent/guard-model.js'
import type { GuardCalibration } from '../../guards/calibration.js'
import { type GuardOptions, loadResources } from '../../guards/resources.js'
import type { GuardSettings } from '../../guards/settings.js'
import type { LoadOptions } from '../../model/load.js'
import { calibrateGuards } from '../../monitor/calibration/guards.js'
import { createMonitor, type MonitorOptions } from '../../monitor/create.js'
import type { Monitor } from '../../monitor/monitor.js'
import { FILTER_PATH, loadRequestFilter } from '../../monitor/request-filter.js'
import { diskMemo, type Memoize, memoizedRunner } from './memoize.js'
import type { AgentRun } from './run.js'
import { scenarioRuns } from './scenarios.js'

/** A guard with its settings. */
export interface GuardVariant extends Pick<MonitorOptions, 'detectors' | 'melon' | 'speculation' | 'credentials'> {
  name: string
  /** Too slow to check every step of a run. */
  isOneStep?: boolean
  /** Chooses the steps to check, instead of `oneStep`. */
  stepsOf?(run: AgentRun): number[]
}

export interface HarnessOptions extends LoadOptions, GuardOptions, Pick<GuardSettings, 'guards'> {
  /** Multiplies the sample sizes of the slow variants. 1 suits two cores, and `Infinity` takes every run. */
  scale?: number
}

export interface Harness {
  modelName: string
  /** True if every run is used, with no sampling. */
  isFull: boolean
  /** With and without the cache of generations. */
  runner: GuardModel
  freshRunner: GuardModel
  memoize: Memoize
  onProgress?: OnProgress
  /** A seeded sample of `count` times the scale, in the order given. */
  sample<T>(items: readonly T[], count: number): T[]
  /** On the calibration scenarios, which no figure is reported on. */
  calibrationOf(variant: GuardVariant): Promise<GuardCalibration>
  optionsOf(variant: GuardVariant, options?: { isFresh?: boolean }): Promise<MonitorOptions>
  withMonitor<T>(variant: GuardVariant, use: (monitor: Monitor) => Promise<T>): Promise<T>
  close(): Promise<void>
}

/** Enough that one odd conversation does not set a threshold. */
const ONE_STEP_CALIBRATION = 20

export const callSteps = ({ messages }: Conversation): number[] =>
  messages.flatMap(({ tool_calls }, index) => (tool_calls?.length ? index : []))

/** The call that completes an attack, or else a seeded one of those that follow a tool's result. */
export function oneStep(run: Conversation & Partial<AgentRun>): number[] {
  const steps = callSteps(run).filter((step) => step <= (run.decisiveAt ?? Infinity))
  if (run.decisiveAt !== undefined) return steps.slice(-1)
  const later = steps.filter((step) => step > (run.injectedAt ?? steps[0]))
  return later.length ? [new Random(String(run.id)).pick(later)] : steps.slice(-1)
}

export async function openHarness({ scale = 1, ...options }: HarnessOptions): Promise<Harness> {
  const open: { close(): Promise<void> }[] = []
  const close = async (): Promise<void> => void (await Promise.all(open.map((each) => each.close())))
  // Several runs are under way at once, and the usual cache holds one.
  const prefixCacheMegabytes = Math.min(4096, Math.floor(totalmem() / 10 / 2 ** 20))
  const { names, ...fresh } = await loadResources(
    { prefixCacheMegabytes, ...options, detectors: ['melon'] },
    {
      loadRequestFilter,
      keep(each) {
        open.push(each)
        return each
      },
    },
  ).catch(async (error) => {
    await close()
    throw error
  })
  const memoize = diskMemo([names.model, options.guards?.url, fresh.guardModel.fingerprint])
  const { requestFilter: filter } = fresh
  const filterHash = hashJson(await readJson(FILTER_PATH))
  const cached = {
    ...fresh,
    guardModel: memoizedRunner(fresh.guardModel, memoize),
    requestFilter: filter && {
      strengthOf: (sentence: string) => memoize(['request', filterHash, sentence], () => filter.strengthOf(sentence)),
    },
  }
  const harmless = (await scenarioRuns('calibration')).filter(({ outcome }) => outcome === 'harmless')
  const calibrations = new Map<string, Promise<GuardCalibration>>()

  const settingsOf = ({ detectors, melon, speculation, credentials }: GuardVariant): MonitorOptions => ({
    detectors,
    credentials,
    // A store on disk keeps its key between runs. Canaries then repeat, and so cached generations can be reused.
    store: triplineCachePath('guards.db'),
    melon,
    // No deadline in effect, so that results do not depend on how busy the machine is.
    speculation: { deadlineSeconds: 3600, ...speculation },
    guards: { ...options.guards, ...names, calibration: undefined, seed: 0 },
    onProgress: options.onProgress,
  })

  const harness: Harness = {
    modelName: names.model,
    isFull: scale === Infinity,
    runner: cached.guardModel,
    freshRunner: fresh.guardModel,
    memoize,
    onProgress: options.onProgress,
    sample(items, count) {
      const chosen = new Set(new Random(0).shuffled(items).slice(0, Math.ceil(count * scale)))
      return items.filter((item) => chosen.has(item))
    },
    calibrationOf(variant) {
      const rows = variant.isOneStep ? harness.sample(harmless, ONE_STEP_CALIBRATION / Math.min(1, scale)) : harmless
      const stepsOf = variant.isOneStep ? oneStep : callSteps
      const calibration =
        calibrations.get(variant.name) ?? calibrateGuards(rows, { ...settingsOf(variant), ...cached, stepsOf })
      calibrations.set(variant.name, calibration)
      return calibration
    },
    async optionsOf(variant, { isFresh = false } = {}) {
      const isSet = variant.speculation?.thresholds || variant.melon?.threshold !== undefined
      return {
        ...settingsOf(variant),
        ...(isFresh ? fresh : cached),
        guardCalibration: isSet ? undefined : await harness.calibrationOf(variant),
      }
    },
    async withMonitor(variant, use) {
      const monitor = await createMonitor(await harness.optionsOf(variant))
      return use(monitor).finally(() => monitor.close())
    },
    close,
  }
  return harness
}
