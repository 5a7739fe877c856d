import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client'
import type { Decision } from '../monitor/audit.js'
import type { ShadowStage } from '../monitor/shadow/checks.js'
import type { Queue } from './queue.js'

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120]

/** Every label takes its values from a short list of ours or from the config, and never from a request. */
export class Metrics {
  readonly registry = new Registry()
  readonly #requests = this.#counter('requests_total', 'Requests answered', ['route', 'status'])
  readonly #decisions = this.#counter('decisions_total', 'Verdicts given', ['stage', 'action', 'shadow'])
  readonly #flags = this.#counter('flags_total', 'Verdicts in which a detector flagged', ['stage', 'detector'])
  readonly #shadowFailures = this.#counter('shadow_failures_total', 'What shadow mode left undone', ['stage', 'code'])
  readonly #alerts = this.#counter('alerts_total', 'Alerts sent or suppressed, and failed attempts', [
    'type',
    'outcome',
  ])
  readonly #pendingAlerts = new Gauge({
    name: 'tripline_alerts_pending',
    help: 'Alerts that no replica has delivered yet',
    registers: [this.registry],
  })
  readonly #seconds = new Histogram({
    name: 'tripline_request_duration_seconds',
    help: "Time until the answer's first byte",
    labelNames: ['route'],
    buckets: SECONDS,
    registers: [this.registry],
  })

  constructor(queue: Queue) {
    new Gauge({
      name: 'tripline_inference_queue',
      help: 'Requests that use the local model or wait for it',
      registers: [this.registry],
      collect() {
        this.set(queue.size)
      },
    })
  }

  /** Memory, CPU and event-loop lag. Their observers last as long as the process. */
  watchProcess(): void {
    collectDefaultMetrics({ register: this.registry })
  }

  watchBacklog(sizeOf: () => number | Promise<number>): void {
    new Gauge({
      name: 'tripline_shadow_backlog',
      help: 'Requests whose checks in shadow mode are not done',
      registers: [this.registry],
      async collect() {
        this.set(await sizeOf())
      },
    })
  }

  countShadowFailure(stage: ShadowStage, code: string): void {
    this.#shadowFailures.inc({ stage, code })
  }

  countAlerts(type: string, outcome: 'sent' | 'failed' | 'expired' | 'suppressed', count = 1): void {
    this.#alerts.inc({ type, outcome }, count)
  }

  setPendingAlerts(count: number): void {
    this.#pendingAlerts.set(count)
  }

  countRequest(route: string, status: number, seconds: number): void {
    this.#requests.inc({ route, status })
    this.#seconds.observe({ route }, seconds)
  }

  countDecision({ stage, action, shadowAction, evidence }: Decision): void {
    this.#decisions.inc({ stage, action: shadowAction ?? action, shadow: String(shadowAction !== undefined) })
    for (const detector of new Set(evidence.filter(({ flagged }) => flagged).map((item) => item.detector)))
      this.#flags.inc({ stage, detector })
  }

  #counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `tripline_${name}`, help, labelNames, registers: [this.registry] })
  }
}
