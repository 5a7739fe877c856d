import { type Logger, pino } from 'pino'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { createUpstream } from '../model/upstream/client.js'
import { type MonitorOptions, openMonitor } from '../monitor/create.js'
import { ShadowChecks } from '../monitor/shadow/checks.js'
import { ResponseHistory } from '../protocols/responses/history.js'
import { defaultStorePath } from '../store/backends.js'
import { isLoopback } from './access.js'
import { failureOf } from './errors.js'
import { Keys } from './keys.js'
import { Queue } from './queue.js'
import { type Checking, queuePrompt, queueReply, type Reporting } from './service.js'
import { DEFAULT_HOST, DEFAULT_LIMITS, type ServerSettings } from './settings.js'
import { serverSettingsSchema } from './settings-schema.js'

const CHECKS_AT_ONCE = 32

export interface CheckingOptions extends MonitorOptions {
  server?: ServerSettings
  /** Where API keys, the upstream's, the guards' and the webhook's are read from. By default the process's. */
  environment?: NodeJS.ProcessEnv
}

/** The server's settings with their defaults, and its keys. Throws if they are unsafe. */
export function serverSetup({
  server = {},
  environment = process.env,
  guards,
}: CheckingOptions): Pick<Checking, 'settings' | 'limits' | 'keys'> {
  const settings = validate(serverSettingsSchema, server, 'server')
  const keys = new Keys(settings.keys, environment)
  if (keys.isEmpty && !isLoopback(settings.host ?? DEFAULT_HOST)) {
    throw new TriplineError(
      'bad-input',
      'without an API key the service listens only on loopback; set TRIPLINE_API_KEY to use another address',
    )
  }
  for (const name of ['TRIPLINE_UPSTREAM_KEY', ...(guards?.url ? ['TRIPLINE_GUARD_KEY'] : [])]) {
    if (environment[name] && keys.identify(environment[name].trim()))
      throw new TriplineError('bad-input', `${name} is one of Tripline's own keys, which the upstream must not get`)
  }
  return { settings, keys, limits: { ...DEFAULT_LIMITS, ...settings.limits } }
}

function loggerTo(reporting: Reporting, level: ServerSettings['logLevel'] = 'info'): Logger {
  const formatters = { level: (name: string) => ({ level: name }) }
  return pino({ level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters }, reporting)
}

/** What the check routes and the gateway work with, with a service's defaults. `queue` is the local model's. */
export async function openChecking(
  options: CheckingOptions,
  queue: Checking['queue'],
  reporting: Reporting,
): Promise<Checking> {
  const { server, environment = process.env, ...given } = options
  const { settings, limits, keys } = serverSetup(options)
  const upstream = settings.upstream
    ? createUpstream({
        url: settings.upstream,
        key: environment.TRIPLINE_UPSTREAM_KEY,
        timeoutMs: 1000 * limits.upstreamSeconds,
      })
    : undefined
  const log = loggerTo(reporting, settings.logLevel)
  const opened = await openMonitor({
    onWarning: (message) => log.warn(message),
    onProgress: ({ task, done, total }) => (done === 0 || done >= total) && log.info({ task, done, total }, 'progress'),
    guardKey: environment.TRIPLINE_GUARD_KEY ?? '',
    ...given,
    mode: given.mode ?? (upstream ? 'observer' : undefined),
    store: given.store ?? defaultStorePath(),
    audit: given.audit ?? true,
    // Clients write their own system prompts, so a shared hit would confirm a guess at someone else's.
    sharePrefixes: given.sharePrefixes ?? false,
    warnsWhileShipped: true,
    isService: true,
    willGenerate: !upstream,
    onDecision(decision) {
      reporting.onDecision(decision)
      given.onDecision?.(decision)
    },
  })
  const inTurns = (): Queue => new Queue({ running: CHECKS_AT_ONCE, waiting: limits.connections })
  const queues = { ...opened, queue, checks: inTurns(), judgings: inTurns() }
  const shadow = opened.monitor.isShadow
    ? new ShadowChecks({
        monitor: opened.monitor,
        mostBytes: limits.shadowBytes,
        describe: (error) => failureOf(error).body.error,
        queuePrompt: (work, signal) => queuePrompt(queues, work, signal),
        queueReply: (work, signal) => queueReply(queues, work, signal),
        onFailure: reporting.onShadowFailure,
      })
    : undefined
  return { ...queues, upstream, history: new ResponseHistory(opened.vault), settings, limits, keys, shadow, log }
}
