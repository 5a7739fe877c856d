import { type DestinationStream, pino } from 'pino'
import { validate } from '../core/json.js'
import { createUpstream } from '../model/upstream/client.js'
import type { Decision } from '../monitor/audit.js'
import { createMonitor, type MonitorOptions } from '../monitor/create.js'
import { DEFAULT_LIMITS, type ServerSettings, serverSettings } from '../monitor/server-settings.js'
import { defaultStorePath } from '../monitor/store/backends.js'
import { Keys } from './keys.js'
import { Metrics } from './metrics.js'
import { InferenceQueue } from './queue.js'
import type { Service } from './service.js'

export interface ServiceOptions extends MonitorOptions {
  server?: ServerSettings
  /** Where API keys and the upstream's key are read from. By default the process's. */
  environment?: NodeJS.ProcessEnv
  /** Takes the log's lines, in the place of standard error. */
  logTo?: DestinationStream
}

/** Everything behind the routes, with a service's defaults. Closing its monitor closes all of it. */
export async function openService(options: ServiceOptions = {}): Promise<Service> {
  const { server = {}, environment = process.env, logTo = process.stderr, ...given } = options
  const settings = validate(serverSettings, server, 'server')
  const limits = { ...DEFAULT_LIMITS, ...settings.limits }
  const keys = new Keys(settings.keys, environment)
  const upstream = settings.upstream
    ? createUpstream({
        url: settings.upstream,
        key: environment.TRIPLINE_UPSTREAM_KEY,
        timeoutMs: 1000 * limits.upstreamSeconds,
      })
    : undefined
  const log = pino(
    {
      level: settings.logLevel ?? 'info',
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    logTo,
  )
  const queue = new InferenceQueue(limits)
  const metrics = new Metrics(queue)

  // Principals and conversations are named by clients, so they go only to the audit log, which is encrypted.
  const onDecision = (decision: Decision): void => {
    const { stage, tenant, action, shadowAction, evidence } = decision
    metrics.countDecision(decision)
    const flagged = evidence.filter((item) => item.flagged).map(({ detector }) => detector)
    log[(shadowAction ?? action) === 'allow' ? 'debug' : 'info'](
      { stage, tenant, action, shadowAction, flagged },
      'decision',
    )
    given.onDecision?.(decision)
  }
  const monitor = await createMonitor({
    onWarning: (message) => log.warn(message),
    ...given,
    mode: given.mode ?? (upstream ? 'observer' : undefined),
    store: given.store ?? defaultStorePath(),
    audit: given.audit ?? true,
    // Clients write their own system prompts, so a shared hit would confirm a guess at someone else's.
    sharePrefixes: given.sharePrefixes ?? false,
    warnsWhileShipped: true,
    onDecision,
  })
  return { monitor, upstream, settings, limits, keys, queue, metrics, log }
}
