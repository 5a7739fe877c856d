import { type DestinationStream, destination } from 'pino'
import { Webhook } from './alerts/webhook.js'
import { Metrics } from './metrics.js'
import { type CheckingOptions, openChecking, serverSetup } from './open-checking.js'
import { Queue } from './queue.js'
import { Reporter } from './reporter.js'
import type { Reporting, Service } from './service.js'
import { RequestThreads } from './threads/threads.js'

const MOST_UNWRITTEN_LOG = 8 * 2 ** 20

export interface ServiceOptions extends CheckingOptions {
  /** Takes the log's lines, in the place of standard error. */
  logTo?: DestinationStream
  /** Runs checks on request threads. That takes a socket, and options that are plain data but for `onProgress`. */
  usesThreads?: boolean
}

async function openWith(
  { logTo, ...options }: ServiceOptions,
  queue: Queue,
  threads: RequestThreads | undefined,
): Promise<Service> {
  const webhook = Webhook.configured(options.server?.alerts, options.environment ?? process.env)
  const metrics = new Metrics(queue)
  // A reader that falls behind costs lines, and never holds up a check.
  const lines = logTo ?? destination({ dest: 2, sync: false, maxLength: MOST_UNWRITTEN_LOG })
  const reporting: Reporting = {
    write: (line) => void lines.write(line),
    onDecision: (decision) => reporter.report(decision),
    onShadowFailure({ stage, code, message }) {
      metrics.countShadowFailure(stage, code)
      log.warn({ stage, code, cause: message }, 'shadow failure')
    },
  }
  const checking = await openChecking({ ...options, load: threads?.commons.load }, queue, reporting)
  const { settings, log, shadow, monitor } = checking
  const telemetry = settings.telemetry && (await import('./telemetry.js')).openTelemetry(settings.telemetry.url, log)
  const reporter = new Reporter({ ...checking, metrics, webhook, telemetry })
  if (shadow) metrics.watchBacklog(() => threads?.backlog() ?? shadow.backlog.size)
  async function close(drainMs = 0): Promise<void> {
    await Promise.all([shadow?.backlog.drain(drainMs), threads?.close(drainMs)])
    await reporter.close()
    await monitor.close()
  }
  return { ...checking, queue, metrics, reporting, threads, close }
}

/** Everything behind the routes. */
export async function openService({ usesThreads, ...options }: ServiceOptions = {}): Promise<Service> {
  const { limits, keys } = serverSetup(options)
  const threads =
    usesThreads && limits.requestThreads > 0 ? new RequestThreads(keys.tenants, limits.requestThreads) : undefined
  let service: Service | undefined
  try {
    service = await openWith(options, new Queue(limits), threads)
    const { logTo, onProgress, ...plain } = options
    await threads?.open(service, plain)
    return service
  } catch (error) {
    await (service ?? threads)?.close()
    throw error
  }
}
