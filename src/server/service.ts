import type { OpenAPIHono } from '@hono/zod-openapi'
import type { Context } from 'hono'
import type { Logger } from 'pino'
import type { Upstream } from '../model/upstream/client.js'
import type { Decision } from '../monitor/audit.js'
import type { OpenedMonitor } from '../monitor/create.js'
import { type Caller, KEY_PREFIX, type ParsedRequest } from '../monitor/scope.js'
import type { ShadowChecks, ShadowFailure } from '../monitor/shadow/checks.js'
import type { ResponseHistory } from '../protocols/responses/history.js'
import { HttpError } from './errors.js'
import { ANONYMOUS, type Identity, type Keys } from './keys.js'
import type { Metrics } from './metrics.js'
import type { Queue } from './queue.js'
import type { Limits, ServerSettings } from './settings.js'

/** Where a thread's decisions, failures and log lines go. */
export interface Reporting {
  onDecision(decision: Decision): void
  onShadowFailure(failure: ShadowFailure): void
  write(line: string): void
}

/** What the check routes and the gateway work with, in whichever thread. */
export interface Checking extends OpenedMonitor {
  upstream?: Upstream
  history: ResponseHistory
  settings: ServerSettings
  limits: Limits
  keys: Keys
  /** Whatever runs the local model goes through `queue.run(work, signal)`. */
  queue: Pick<Queue, 'run'>
  /** See `checking`. */
  checks: Queue
  /** See `judging`. */
  judgings: Queue
  /** In shadow mode: where the gateway's and LiteLLM's checks run. */
  shadow?: ShadowChecks
  /** Give it no text from a request or a reply. */
  log: Logger
}

/** What all the routes work with. Get one from `openService`. */
export interface Service extends Checking {
  queue: Queue
  metrics: Metrics
  reporting: Reporting
  threads?: { answer(c: Call): Promise<Response> }
  /** Gives shadow mode's checks `drainMs` to finish, stores the alerts that are not sent yet, and closes the monitor. */
  close(drainMs?: number): Promise<void>
}

export interface Env {
  Variables: {
    service: Checking
    /** Absent on the routes that need no key. */
    identity?: Identity
    /** What `readJson` gave, so that its secrets can be kept out of errors. */
    body?: Record<string, unknown>
    /** The request as its codec read it. */
    request?: ParsedRequest
    /** The conversation's secrets, which earlier checks may have brought. */
    watched?: readonly string[]
    /** The answer must not wait for the store, nor fail with it. */
    isShadowed?: boolean
  }
}

export type App = OpenAPIHono<Env>
export type Call = Context<Env>

export function identityOf(c: Call): Identity {
  const identity = c.get('identity')
  if (!identity) throw new HttpError(401, 'unauthorized', 'this route needs an API key')
  return identity
}

export function callerOf(c: Call): Required<Caller> {
  const requestId = c.req.header('x-request-id')?.match(/^[\w.:-]{1,128}$/)?.[0]
  const traceparent = c.req.header('traceparent')?.match(/^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/)?.[0]
  const { tenant, isTrusted } = identityOf(c)
  return { tenant, isTrusted, signal: c.req.raw.signal, tracing: { requestId, traceparent } }
}

/** The one that a trusted key names, or else the key itself. The monitor checks what was named. */
export function principalOf(c: Call, named?: unknown): string {
  const identity = identityOf(c)
  if (identity.isTrusted && named !== undefined && named !== null && named !== '') return named as string
  return identity === ANONYMOUS ? identity.name : KEY_PREFIX + identity.name
}

/**
 * For a check that runs no model. A thousand at once would hold the event loop for so long that the store's answers
 * timed out, so they take turns.
 */
export function checking<T>(c: Call, work: () => Promise<T>): Promise<T> {
  return c.get('service').checks.run(work, c.req.raw.signal)
}

type Queues = Pick<Checking, 'guards' | 'prober' | 'queue' | 'checks' | 'judgings'>

/** A long input is read in small calls that take turns at the model, so it need not keep others out meanwhile. */
const READING_HOLD_MS = 50

/** For `checkOutput`. One that may wait for the guards' model must not take the place of a prompt's check. */
export function queueReply<T>(
  { guards, judgings, checks }: Queues,
  work: () => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  return (guards ? judgings : checks).run(work, signal)
}

/** For `checkInput` and `begin`, which wait in the model's queue only if the probe reads a local model. */
export function queuePrompt<T>(
  { prober, queue, checks }: Queues,
  work: () => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  return prober?.model ? queue.run(work, signal, READING_HOLD_MS) : checks.run(work, signal)
}

export const judging = <T>(c: Call, work: () => Promise<T>): Promise<T> =>
  queueReply(c.get('service'), work, c.req.raw.signal)

export const probing = <T>(c: Call, work: () => Promise<T>, signal = c.req.raw.signal): Promise<T> =>
  queuePrompt(c.get('service'), work, signal)
