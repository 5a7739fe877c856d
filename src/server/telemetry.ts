// Imported only where a collector is configured. It registers nothing globally, so a host program's own tracing is left alone.

import { type Attributes, defaultTextMapGetter, ROOT_CONTEXT } from '@opentelemetry/api'
import { ExportResultCode, W3CTraceContextPropagator } from '@opentelemetry/core'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources'
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base'
import type { Logger } from 'pino'
import type { Decision } from '../monitor/audit.js'
import { actionOf } from './explain.js'

export interface Telemetry {
  /** Returns at once. Spans leave in batches, and are dropped if the collector falls behind. */
  record(decision: Decision, raisedBy: string[]): void
  /** Sends the spans that are waiting. */
  close(): Promise<void>
}

/** Also the longest that a collector can hold up the service's shutdown. */
const TIMEOUT_MS = 3000
const TRACES_PATH = '/v1/traces'

/** No text of a caller's: a span leads to the rest through the decision's id. */
function attributesOf(decision: Decision, raisedBy: string[]): Attributes {
  const { decisionId, tenant, stage, shadowAction, evidence, secretsWatched, bits } = decision
  const scores = evidence.map(({ detector, head, score }) => [
    `tripline.score.${detector}${head ? `.${head}` : ''}`,
    score,
  ])
  return {
    'tripline.decision.id': decisionId,
    'tripline.tenant': tenant,
    'tripline.stage': stage,
    'tripline.action': actionOf(decision),
    'tripline.shadow': shadowAction !== undefined,
    'tripline.raised_by': raisedBy,
    'tripline.secrets_watched': secretsWatched,
    'tripline.bits': bits,
    ...Object.fromEntries(scores),
  }
}

/** The library reports a failed export to nobody by default. */
function logged(exporter: SpanExporter, log: Logger): SpanExporter {
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const { code = 'no answer' } = (result.error ?? {}) as { code?: string | number }
        if (result.code !== ExportResultCode.SUCCESS)
          log.warn({ count: spans.length, cause: code }, 'spans not delivered')
        done(result)
      }),
    shutdown: () => exporter.shutdown(),
  }
}

export function openTelemetry(collector: string, log: Logger): Telemetry {
  const url = new URL(collector)
  if (url.pathname === '/') url.pathname = TRACES_PATH
  const exporter = logged(new OTLPTraceExporter({ url: url.href, timeoutMillis: TIMEOUT_MS }), log)
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'tripline' }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(exporter, { exportTimeoutMillis: TIMEOUT_MS })],
  })
  const tracer = provider.getTracer('tripline')
  const propagator = new W3CTraceContextPropagator()
  return {
    record(decision, raisedBy) {
      const { stage, time, durationMs = 0, traceparent } = decision
      const parent = propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter)
      const options = { startTime: time - durationMs, attributes: attributesOf(decision, raisedBy) }
      tracer.startSpan(`tripline.check ${stage}`, options, parent).end(time)
    },
    // A failure has been logged, and must not keep the store from closing.
    close: () => provider.shutdown().catch(() => {}),
  }
}
