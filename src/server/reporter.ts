import type { Logger } from 'pino'
import type { Decision } from '../monitor/audit.js'
import { REDACTED } from '../secrets/scan/redact.js'
import { type AlertType, alertOf, alertTypeOf } from './alerts/alert.js'
import { AlertSender } from './alerts/sender.js'
import type { Webhook } from './alerts/webhook.js'
import { withoutSecretNames } from './echoes.js'
import { actionOf, raisedBy } from './explain.js'
import type { Metrics } from './metrics.js'
import type { Service } from './service.js'
import { stateOf } from './state.js'
import type { Telemetry } from './telemetry.js'

export interface ReporterOptions
  extends Pick<Service, 'monitorSettings' | 'audit' | 'vault' | 'budgets' | 'prober' | 'credentials' | 'settings'> {
  log: Logger
  metrics: Metrics
  webhook?: Webhook
  telemetry?: Telemetry
}

/** Tells operators of each decision: in the metrics, the log, a span and, for the gravest, an alert. No verdict waits for it. */
export class Reporter {
  readonly #alerts?: AlertSender
  readonly #state: ReturnType<typeof stateOf>
  readonly #alerting = new Set<Promise<void>>()

  constructor(private readonly options: ReporterOptions) {
    const { webhook, metrics, log, settings } = options
    this.#state = stateOf(options)
    const { vault } = this.#state
    this.#alerts = webhook && new AlertSender({ webhook, vault, metrics, log, perMinute: settings.alerts?.perMinute })
  }

  report(decision: Decision): void {
    const { metrics, log, telemetry } = this.options
    metrics.countDecision(decision)
    telemetry?.record(decision, raisedBy(decision, this.#state.lines))
    const type = alertTypeOf(decision)
    if (type) {
      const alerting = this.#alert(type, decision).finally(() => this.#alerting.delete(alerting))
      this.#alerting.add(alerting)
    } else log[actionOf(decision) === 'allow' ? 'debug' : 'info'](logLine(decision), 'decision')
  }

  async close(): Promise<void> {
    await Promise.all(this.#alerting)
    await Promise.all([this.#alerts?.close(), this.options.telemetry?.close()])
  }

  async #alert(type: AlertType, decision: Decision): Promise<void> {
    const { log, settings } = this.options
    // Without the store there is no telling whether a name holds a secret.
    const [shown] = await withoutSecretNames(this.options, decision.tenant, [decision]).catch(() => [
      { ...decision, principal: REDACTED, conversation: REDACTED, requestId: undefined },
    ])
    log.warn({ ...logLine(shown), alert: type, principal: shown.principal }, 'decision')
    this.#alerts?.add(alertOf(type, shown, this.#state.lines, settings.alerts?.consoleUrl))
  }
}

/** Clients choose their principals' names, so only the lines that call for action have one. */
function logLine({ decisionId, stage, tenant, action, shadowAction, evidence }: Decision): object {
  const flagged = evidence.filter((item) => item.flagged).map(({ detector }) => detector)
  return { decisionId, stage, tenant, action, shadowAction, flagged }
}
