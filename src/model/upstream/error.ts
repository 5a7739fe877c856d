import { isRecord } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'

export interface ErrorBody {
  error: { message: string; type: string; param: string | null; code: string | null }
}

/** An error as the upstream sent it. */
export interface Reported {
  body: unknown
  headers?: Headers
}

/** Words such as `context_length_exceeded` or `BadRequestError`, and fields such as `messages[0].content`. */
const IDENTIFIER = /^(?:[a-z_.]|[A-Z](?=[a-z]{2})|\[\d{1,4}\]){1,48}$/

const identifier = (value: unknown): string | null =>
  typeof value === 'string' && IDENTIFIER.test(value) ? value : null

/**
 * An upstream failed or refused. Its own wording may quote the prompt or its key, so only the identifiers of its error
 * are kept: the message and the body are safe to log and to pass on.
 */
export class UpstreamError extends TriplineError {
  readonly body: ErrorBody
  readonly #reported: Reported | undefined

  constructor(
    /** The upstream's own, 502 if it broke down or made no sense, or 504 if it fell silent. */
    readonly status: number,
    message: string,
    labels: Partial<Omit<ErrorBody['error'], 'message'>> = {},
    /** Seconds, from the upstream's `Retry-After`. */
    readonly retryAfter?: number,
    reported?: Reported,
  ) {
    super('runtime', message)
    this.body = { error: { message, type: 'upstream_error', param: null, code: null, ...labels } }
    this.#reported = reported
  }

  /** Not for a log, and for a client only once its secrets are redacted. */
  reported(): Reported | undefined {
    return this.#reported
  }
}

/** An answer that cannot be used. */
export function badAnswer(cause: string): UpstreamError {
  return new UpstreamError(502, `the upstream ${cause}`, { code: 'upstream_bad_answer' })
}

/** From an error that the upstream sent, as a reply's body or inside a stream. */
export function reportedError(
  status: number,
  what: string,
  body: unknown,
  retryAfter?: number,
  headers?: Headers,
): UpstreamError {
  const fields = isRecord(body) ? (isRecord(body.error) ? body.error : body) : {}
  const [type, code, param] = [fields.type, fields.code, fields.param].map(identifier)
  const named = [code ?? type, param].filter(Boolean).join(', ')
  const message = `the upstream ${what}${named && ` (${named})`}`
  return new UpstreamError(status, message, { type: type ?? 'upstream_error', code, param }, retryAfter, {
    body,
    headers,
  })
}
