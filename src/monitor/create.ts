import { z } from 'zod'
import type { SharedResults } from '../cift/conversation/input-memory.js'
import { Prober } from '../cift/conversation/prober.js'
import { type PairingOptions, pair } from '../cift/pairing.js'
import type { Probe } from '../cift/probe.js'
import { lastTokenPath, loadProbe, shippedProbePath } from '../cift/shipped.js'
import type { Detector } from '../core/detector.js'
import { emitWarning, TriplineError, type Warn } from '../core/errors.js'
import { validate } from '../core/json.js'
import type { Guards } from '../guards/guards.js'
import {
  type GuardOptions,
  type Keep,
  loadResources,
  type Resources,
  splitAdapters,
  type TextEmbedder,
} from '../guards/resources.js'
import { DEFAULT_GUARD_MODEL, GUARDS } from '../guards/settings.js'
import { loadHoneyModel } from '../honey/model.js'
import type { ChatModel } from '../model/generation/generate.js'
import { loadModel, runSettings } from '../model/load.js'
import type { Model } from '../model/model.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { Budgets } from '../nimbus/budgets.js'
import { type Critic, loadCritic } from '../nimbus/critic.js'
import { NimbusDetector } from '../nimbus/detector.js'
import { openNimbus } from '../nimbus/open.js'
import { BUILTIN_FORMATS } from '../secrets/formats/builtin.js'
import { loadFormats } from '../secrets/formats/file.js'
import { ScanDetector } from '../secrets/scan/detector.js'
import { loadScanCalibration } from '../secrets/scan/threshold.js'
import type { Store } from '../store/store.js'
import { openVault, type Vault } from '../store/vault.js'
import { AuditLog, type Decision } from './audit.js'
import { CredentialMap } from './credentials.js'
import { Monitor } from './monitor.js'
import { openGuards } from './open-guards.js'
import { ownDetector, type Pipeline } from './pipeline.js'
import type { Policy } from './policy.js'
import { ReferenceDetector } from './references/detector.js'
import { loadRequestFilter } from './request-filter.js'
import { type BuiltInDetector, type MonitorSettings, type ResolvedSettings, USUAL_DETECTORS } from './settings.js'
import { monitorSettingsSchema } from './settings-schema.js'
import { Watchlist } from './watchlist.js'

export interface MonitorOptions extends PairingOptions, Omit<MonitorSettings, 'detectors'>, GuardOptions {
  /** Tripline's by name, and your own. By default all of Tripline's but the guards, `melon` and `speculation`. */
  detectors?: (BuiltInDetector | Detector)[]
  /** Where budgets and conversations are kept: `memory` (the default), a SQLite file, a `redis://` URL, or your own. */
  store?: Store | string
  /** What `generate` writes its replies with, such as `remoteChatModel(...)`. By default the local model. */
  chat?: ChatModel
  /** A critic in memory, in the place of the file in `nimbus.critic`. */
  critic?: Critic
  /** Called with each decision, as it goes to the audit log. */
  onDecision?(decision: Decision): void
  onWarning?: Warn
  /** @internal A shipped threshold promises nothing about a deployer's traffic, so a service only warns on a user's turn. */
  warnsWhileShipped?: boolean
  /** @internal Load now what a library would load when it is first needed. */
  isService?: boolean
  /** @internal Load the whole model now, and not on the first reply. */
  willGenerate?: boolean
  /** @internal One that is loaded already. */
  prober?: Prober
  /** @internal What it shares with a service's own monitor. */
  borrowed?: Pick<OpenedMonitor, 'nimbusEmbedder'> & { vault?: Vault; results?: SharedResults }
}

const unchecked = z.unknown().optional()

/** The options beside the settings. Each is checked where it is used, and is listed so that any other name is refused. */
const OTHER_OPTIONS = {
  ...runSettings,
  model: unchecked,
  probe: unchecked,
  store: unchecked,
  chat: unchecked,
  critic: unchecked,
  guardModel: unchecked,
  guardKey: unchecked,
  guardCalibration: unchecked,
  embedder: unchecked,
  leafDetectors: unchecked,
  requestFilter: unchecked,
  classifier: unchecked,
  onDecision: unchecked,
  onProgress: unchecked,
  onWarning: unchecked,
  warnsWhileShipped: unchecked,
  isService: unchecked,
  willGenerate: unchecked,
  prober: unchecked,
  borrowed: unchecked,
  load: unchecked,
} satisfies Record<Exclude<keyof MonitorOptions, keyof MonitorSettings>, z.ZodType>

/** Gives the settings among the options. `server` is allowed so that a whole config can be passed. */
const optionsSchema = monitorSettingsSchema
  .extend({ ...OTHER_OPTIONS, server: unchecked })
  .pipe(monitorSettingsSchema.strip())

type Closer = () => Promise<void>

/** The simulators' adapters fit only the guards' model, which need not be the one that the probe reads. */
function adaptersOfMainModel(options: MonitorOptions): MonitorOptions['adapters'] {
  const isShared = options.model === (options.guards?.model ?? DEFAULT_GUARD_MODEL) && !options.guards?.url
  return isShared ? options.adapters : splitAdapters(options).others
}

async function openProber(options: MonitorOptions, closers: Closer[]): Promise<Prober> {
  const { probe: given, model: name = DEFAULT_MODEL, alpha, onWarning = emitWarning } = options
  if (options.mode === 'supplied') {
    const open = async (probe: Probe | string, lastToken?: Prober): Promise<Prober> =>
      new Prober(typeof probe === 'string' ? await loadProbe(probe) : probe, { alpha, lastToken })
    if (given) return open(given)
    const path = shippedProbePath(typeof name === 'string' ? name : name.identity)
    return open(path, await open(lastTokenPath(path)))
  }
  const { model, probe, ownsModel } = await pair({ ...options, adapters: adaptersOfMainModel(options) })
  if (ownsModel) closers.push(() => model.close())
  const prober = new Prober(probe, { model, alpha, shared: options.borrowed?.results })
  const [then, now] = [prober.calibration.runtime, model.runtime].map(
    ({ provider, version }) => `${provider} with ONNX Runtime ${version}`,
  )
  if (then !== now) onWarning(`the threshold was set on ${then}, and this is ${now}; scores may differ a little`)
  if (probe.screen) await model.warmUp({ tokenLayers: probe.screen.heads[0].tokenLayers })
  // Otherwise a service's first reply would build the tokenizer on the event loop.
  await model.warmUp(options.willGenerate ? undefined : probe)
  return prober
}

/** Loads the local model on the first reply that needs it. */
function lazyChat(options: MonitorOptions, prober: Prober | undefined, closers: Closer[]): () => Promise<ChatModel> {
  const { chat = prober?.model, model } = options
  let loading: Promise<Model> | undefined
  return async () => {
    if (chat || typeof model === 'object') return (chat ?? model) as ChatModel
    if (options.mode === 'supplied')
      throw new TriplineError('unsupported', 'in supplied mode there is no model to reply with')
    loading ??= loadModel(model, { ...options, adapters: adaptersOfMainModel(options) }).then(
      (loaded) => {
        closers.push(() => loaded.close())
        return loaded
      },
      (error) => {
        loading = undefined
        throw error
      },
    )
    return loading
  }
}

/** A monitor, and what was opened for it. A service, a calibration or a trial uses those too. */
export interface OpenedMonitor extends Pick<Pipeline, 'policy' | 'vault' | 'watchlist' | 'credentials'> {
  monitor: Monitor
  monitorSettings: ResolvedSettings
  audit: AuditLog
  prober: Prober | undefined
  critic: Critic | undefined
  budgets: Budgets | undefined
  guards: Guards | undefined
  /** What the guards have loaded. */
  resources: Resources | undefined
  /** If it was loaded at the start. */
  nimbusEmbedder: TextEmbedder | undefined
}

function settingsOf(options: MonitorOptions): { settings: ResolvedSettings; own: Detector[] } {
  const listed = Array.isArray(options.detectors) ? options.detectors : undefined
  const own = (listed ?? []).filter((each) => typeof each === 'object').map(ownDetector)
  const named = listed?.filter((each) => typeof each !== 'object') ?? options.detectors
  const given = validate(
    optionsSchema,
    { ...options, detectors: own.length && !named?.length ? undefined : named },
    'monitor options',
  )
  for (const guard of GUARDS.filter((name) => given[name] && !listed))
    (options.onWarning ?? emitWarning)(`${guard} has settings but is switched off; list it in detectors`)
  const detectors = listed?.map((each) => (typeof each === 'object' ? each.name : each)) ?? [...USUAL_DETECTORS]
  return { own, settings: { ...given, detectors, mode: given.mode ?? (options.chat ? 'observer' : 'in-process') } }
}

export async function openMonitor(options: MonitorOptions = {}): Promise<OpenedMonitor> {
  const { settings, own } = settingsOf(options)
  const { detectors: names, secret, canary, nimbus } = settings
  const formats = settings.formats ? await loadFormats(settings.formats) : BUILTIN_FORMATS
  const credentials = new CredentialMap(settings, formats)
  const scanning = {
    formats,
    calibration: secret?.calibration ? await loadScanCalibration(secret.calibration) : undefined,
  }
  const models = await Promise.all((canary?.models ?? []).map(loadHoneyModel))
  const critic = names.includes('nimbus') ? (options.critic ?? (await loadCritic(nimbus?.critic))) : undefined

  const closers: Closer[] = []
  const close = async (): Promise<void> => void (await Promise.all(closers.splice(0).map((closer) => closer())))
  const keep: Keep = (resource) => {
    closers.push(() => resource.close())
    return resource
  }
  try {
    const vault = keep(options.borrowed?.vault ?? (await openVault({ store: options.store })))
    const prober = names.includes('cift') ? (options.prober ?? (await openProber(options, closers))) : undefined
    const { model: given, onProgress, onWarning = emitWarning } = options
    const counting =
      critic &&
      (await openNimbus(
        { ...nimbus, critic: options.critic ?? nimbus?.critic },
        {
          critic,
          formats,
          model: prober?.model ?? (typeof given === 'object' ? given : undefined),
          loadModel: async () => keep(await loadModel(given as string | undefined, options)),
          keep,
          isEager: options.isService,
          borrowed: options.borrowed,
          onProgress,
          onWarning,
        },
      ))
    const budgets = counting && new Budgets(vault, counting.meter, settings)
    const chosen = { ...options, ...settings }
    const resources = GUARDS.some((guard) => names.includes(guard))
      ? await loadResources(chosen, { keep, loadRequestFilter, loaded: prober?.model })
      : undefined
    const scan = new ScanDetector(names, scanning)
    const watchlist = new Watchlist({ settings, vault, credentials, scan, formats, models })
    const guards = resources && (await openGuards(chosen, { resources, vault, watchlist, scanning, prober }))
    closers.unshift(async () => guards?.close())

    const references = names.includes('secret') ? new ReferenceDetector(vault, credentials) : undefined
    // The guards come last, since they cost the most and a reply that is blocked already is spared them.
    const counter = budgets && new NimbusDetector(budgets, counting.interpreter)
    const detectors = [prober, scan, references, counter, ...own, guards].filter((each) => each !== undefined)
    const policy: Policy = {
      ...settings,
      warnsWhileShipped: options.warnsWhileShipped && prober?.calibration.shipped && !settings.cift?.action,
      own: new Map(own.map(({ name, action }) => [name, action])),
    }
    const audit = new AuditLog(vault, settings.auditDays)
    async function onDecision(decision: Decision): Promise<void> {
      if (settings.audit) await audit.addDecision(decision)
      options.onDecision?.(decision)
    }
    const shared = { policy, vault, credentials, watchlist }
    const pipeline = {
      ...shared,
      settings,
      detectors,
      scan,
      ...((settings.audit || options.onDecision) && { onDecision }),
    }
    const monitor = new Monitor({ pipeline, prober, budgets, chat: lazyChat(options, prober, closers), close })
    const loaded = { prober, critic, budgets, guards, resources, nimbusEmbedder: counting?.nimbusEmbedder }
    return { ...shared, ...loaded, monitor, monitorSettings: settings, audit }
  } catch (error) {
    await close()
    throw error
  }
}

/** With no options: every detector but the guards, on the default model and its shipped probe, with its state in memory. */
export async function createMonitor(options: MonitorOptions = {}): Promise<Monitor> {
  return (await openMonitor(options)).monitor
}
