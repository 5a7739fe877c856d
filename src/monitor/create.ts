import { z } from 'zod'
import { atAlpha } from '../cift/at-alpha.js'
import { type PairingOptions, pair } from '../cift/pairing.js'
import type { Probe } from '../cift/probe.js'
import { lastTokenPath, loadProbe, shippedProbePath } from '../cift/shipped.js'
import { emitWarning, TriplineError, type Warn } from '../core/errors.js'
import { validate } from '../core/json.js'
import { openGuards } from '../guards/open.js'
import { type GuardOptions, type Keep, loadResources, splitAdapters } from '../guards/resources.js'
import { DEFAULT_GUARD_MODEL, GUARDS } from '../guards/settings.js'
import { loadHoneyModel } from '../honey/model.js'
import type { ChatModel } from '../model/generation/generate.js'
import { loadModel, runSettings } from '../model/load.js'
import type { Model } from '../model/model.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { Budgets } from '../nimbus/budgets.js'
import { type Critic, loadCritic } from '../nimbus/critic.js'
import { Meter } from '../nimbus/meter.js'
import { nimbusSettings } from '../nimbus/settings.js'
import { BUILTIN_FORMATS } from '../secrets/formats/builtin.js'
import { loadFormats } from '../secrets/formats/file.js'
import { loadScanCalibration } from '../secrets/scan/threshold.js'
import type { Store } from '../store/store.js'
import { openVault } from '../store/vault.js'
import { AuditLog, type Decision } from './audit.js'
import { CredentialMap } from './credentials.js'
import { Inspector } from './inspector.js'
import { Monitor } from './monitor.js'
import { Prober } from './prober.js'
import { loadRequestFilter } from './request-filter.js'
import { type MonitorSettings, USUAL_DETECTORS } from './settings.js'
import { monitorSettingsSchema } from './settings-schema.js'
import { SuppliedProber } from './supplied-prober.js'
import { Watching } from './watching.js'

export interface MonitorOptions extends PairingOptions, MonitorSettings, GuardOptions {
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
  /** @internal Load the whole model now, and not on the first reply. */
  willGenerate?: boolean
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
  willGenerate: unchecked,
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
    const open = async (probe: Probe | string, lastToken?: SuppliedProber): Promise<SuppliedProber> =>
      new SuppliedProber(typeof probe === 'string' ? await loadProbe(probe) : probe, alpha, lastToken)
    if (given) return open(given)
    const path = shippedProbePath(typeof name === 'string' ? name : name.identity)
    return open(path, await open(lastTokenPath(path)))
  }
  const { model, probe, ownsModel } = await pair({ ...options, adapters: adaptersOfMainModel(options) })
  if (ownsModel) closers.push(() => model.close())
  const prober = new Prober(atAlpha(probe, alpha, model.runtime.precision), model)
  const [then, now] = [prober.calibration.runtime, model.runtime].map(
    ({ provider, version }) => `${provider} with ONNX Runtime ${version}`,
  )
  if (then !== now) onWarning(`the threshold was set on ${then}, and this is ${now}; scores may differ a little`)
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

/** With no options: every detector but the guards, on the default model and its shipped probe, with its state in memory. */
export async function createMonitor(options: MonitorOptions = {}): Promise<Monitor> {
  const given = validate(optionsSchema, options, 'monitor options')
  const settings = {
    ...given,
    detectors: given.detectors ?? [...USUAL_DETECTORS],
    mode: given.mode ?? (options.chat ? 'observer' : 'in-process'),
  }
  const { detectors, secret, canary, nimbus } = settings
  for (const guard of GUARDS.filter((name) => given[name] && !given.detectors))
    (options.onWarning ?? emitWarning)(`${guard} has settings but is switched off; list it in detectors`)
  const formats = settings.formats ? await loadFormats(settings.formats) : BUILTIN_FORMATS
  const credentials = new CredentialMap(settings, formats)
  const scanning = {
    formats,
    calibration: secret?.calibration ? await loadScanCalibration(secret.calibration) : undefined,
  }
  const models = await Promise.all((canary?.models ?? []).map(loadHoneyModel))
  const critic = detectors.includes('nimbus') ? (options.critic ?? (await loadCritic(nimbus?.critic))) : undefined

  const closers: Closer[] = []
  const close = async (): Promise<void> => void (await Promise.all(closers.splice(0).map((closer) => closer())))
  try {
    const vault = await openVault({ store: options.store })
    closers.push(() => vault.close())
    const prober = detectors.includes('cift') ? await openProber(options, closers) : undefined
    const warnsWhileShipped = options.warnsWhileShipped && prober?.calibration.shipped && !settings.cift?.action
    const policy = { ...settings, warnsWhileShipped }
    const { variant, windowHours } = nimbusSettings(settings)
    const budgets =
      critic &&
      new Budgets(vault, new Meter(critic, { variant, windowMs: windowHours * 3600 * 1000, formats }), settings)
    const keep: Keep = (resource) => {
      closers.push(() => resource.close())
      return resource
    }
    const chosen = { ...options, ...settings }
    const resources = GUARDS.some((guard) => detectors.includes(guard))
      ? await loadResources(chosen, { keep, loadRequestFilter, loaded: prober?.model })
      : undefined
    const guards = resources && (await openGuards(chosen, { resources, vault, credentials, scanning, prober }))
    closers.unshift(async () => guards?.close())
    return new Monitor({
      guards,
      resources,
      settings,
      vault,
      credentials,
      prober,
      budgets,
      watching: new Watching({ settings, vault, credentials, formats, models }),
      inspector: new Inspector({ detectors, policy, credentials, budgets, scanning }),
      auditLog: new AuditLog(vault, settings.auditDays),
      chat: lazyChat(options, prober, closers),
      onDecision: options.onDecision,
      close,
    })
  } catch (error) {
    await close()
    throw error
  }
}
