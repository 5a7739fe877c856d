import { type DestinationStream, destination, pino } from 'pino'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'
import { createUpstream } from '../model/upstream/client.js'
import { type MonitorOptions, openMonitor } from '../monitor/create.js'
import { ShadowChecks } from '../monitor/shadow/checks.js'
import { ResponseHistory } from '../protocols/responses/history.js'
import { defaultStorePath } from '../store/backends.js'
import { isLoopback } from './access.js'
import { Webhook } from './alerts/webhook.js'
import { failureOf } from './errors.js'
import { Keys } from './keys.js'
import { Metrics } from './metrics.js'
import { Queue } from './queue.js'
import { Reporter } from './reporter.js'
import { queuePrompt, queueReply, type Service } from './service.js'
import { DEFAULT_HOST, DEFAULT_LIMITS, type ServerSettings } from './settings.js'
import { serverSettingsSchema } from './settings-schema.js'

const CHECKS_AT_ONCE = 32
const MOST_UNWRITTEN_LOG = 8 * 2 ** 20

export interface ServiceOptions extends MonitorOptions {
  server?: ServerSettings
  /** Where API keys, the upstream's, the guards' and the webhook's are read from. By default the process's. */
  environment?: NodeJS.ProcessEnv
  /** Takes the log's lines, in the place of standard error. */
  logTo?: DestinationStream
}

/** Everything behind the routes, with a service's defaults. */
export async function openService(options: ServiceOptions = {}): Promise<Service> {
  const { server = {}, environment = process.env, logTo, ...given } = options
  const settings = validate(serverSettingsSchema, server, 'server')
  const limits = { ...DEFAULT_LIMITS, ...settings.limits }
  const keys = new Keys(settings.keys, environment)
  if (keys.isEmpty && !isLoopback(settings.host ?? DEFAULT_HOST)) {
    throw new TriplineError(
      'bad-input',
      'without an API key the service listens only on loopback; set TRIPLINE_API_KEY to use another address',
    )
  }
  for (const name of ['TRIPLINE_UPSTREAM_KEY', ...(given.guards?.url ? ['TRIPLINE_GUARD_KEY'] : [])]) {
    if (environment[name] && keys.identify(environment[name].trim()))
      throw new TriplineError('bad-input', `${name} is one of Tripline's own keys, which the upstream must not get`)
  }
  const upstream = settings.upstream
    ? createUpstream({
        url: settings.upstream,
        key: environment.TRIPLINE_UPSTREAM_KEY,
        timeoutMs: 1000 * limits.upstreamSeconds,
      })
    : undefined
  const webhook = Webhook.configured(settings.alerts, environment)
  const log = pino(
    {
      level: settings.logLevel ?? 'info',
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    // A reader that falls behind costs lines, and never holds up a check.
    logTo ?? destination({ dest: 2, sync: false, maxLength: MOST_UNWRITTEN_LOG }),
  )
  const queue = new Queue(limits)
  const checks = new Queue({ running: CHECKS_AT_ONCE, waiting: limits.connections })
  const judgings = new Queue({ running: CHECKS_AT_ONCE, waiting: limits.connections })
  const metrics = new Metrics(queue)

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
      reporter.report(decision)
      given.onDecision?.(decision)
    },
  })
  const telemetry = settings.telemetry && (await import('./telemetry.js')).openTelemetry(settings.telemetry.url, log)
  const reporter = new Reporter({ ...opened, settings, log, metrics, webhook, telemetry })
  const { monitor } = opened
  const queues = { ...opened, queue, checks, judgings }
  const shadow = monitor.isShadow
    ? new ShadowChecks({
        monitor,
        mostBytes: limits.shadowBytes,
        describe: (error) => failureOf(error).body.error,
        queuePrompt: (work, signal) => queuePrompt(queues, work, signal),
        queueReply: (work, signal) => queueReply(queues, work, signal),
        onFailure({ stage, code, message }) {
          metrics.countShadowFailure(stage, code)
          log.warn({ stage, code, cause: message }, 'shadow failure')
        },
      })
    : undefined
  if (shadow) metrics.watchBacklog(shadow.backlog)
  async function close(): Promise<void> {
    await reporter.close()
    await monitor.close()
  }
  return {
    ...queues,
    upstream,
    history: new ResponseHistory(opened.vault),
    settings,
    limits,
    keys,
    shadow,
    metrics,
    log,
    close,
  }
}
