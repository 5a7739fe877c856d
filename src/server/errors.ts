import type { ContentfulStatusCode } from 'hono/utils/http-status'
import { type ErrorCode, TriplineError } from '../core/errors.js'
import { UpstreamError } from '../model/upstream/error.js'

/** A refusal with its status. The message goes to the client, so it must quote nothing from the request. */
export class HttpError extends Error {
  override readonly name = 'HttpError'

  constructor(
    readonly status: ContentfulStatusCode,
    readonly code: string,
    message: string,
    /** In seconds. */
    readonly retryAfter?: number,
  ) {
    super(message)
  }
}

export interface Failure {
  status: ContentfulStatusCode
  /** An upstream's error also has OpenAI's `type` and `param`. */
  body: { error: { code: string; message: string; type?: string; param?: string | null } }
  retryAfter?: number
}

const STATUSES: Record<ErrorCode, ContentfulStatusCode> = {
  'bad-input': 400,
  unsupported: 400,
  'too-long': 413,
  'bad-activations': 422,
  mismatch: 422,
  'too-few-rows': 422,
  'bad-artifact': 503,
  download: 503,
  device: 503,
  runtime: 503,
  io: 503,
  store: 503,
  busy: 503,
  stopping: 503,
}

/** nginx's status for a client that left. Only the log and the metrics see it. */
export const CLIENT_LEFT = 499 as ContentfulStatusCode

const failure = (status: ContentfulStatusCode, code: string, message: string, retryAfter?: number): Failure => ({
  status,
  body: { error: { code, message } },
  retryAfter,
})

/** The only place where an error becomes a status and a body. An error that is not ours may quote anything, so it is not shown. */
export function failureOf(error: unknown): Failure {
  if (error instanceof HttpError) return failure(error.status, error.code, error.message, error.retryAfter)
  if (error instanceof UpstreamError) {
    const { status, body, retryAfter } = error
    return {
      status: (status >= 400 && status <= 599 ? status : 502) as ContentfulStatusCode,
      body: { error: { ...body.error, code: body.error.code ?? 'upstream_error' } },
      retryAfter,
    }
  }
  if (error instanceof TriplineError) {
    const status = STATUSES[error.code]
    return failure(status, error.code, error.message, status === 503 ? 1 : undefined)
  }
  return failure(500, 'internal', 'the service failed; its log says where')
}
