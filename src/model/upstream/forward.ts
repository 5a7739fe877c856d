import { request as httpRequest, type IncomingMessage } from 'node:http'
import { request as httpsRequest } from 'node:https'
import { UpstreamError } from './error.js'

export interface ForwardedRequest {
  headers: Record<string, string>
  /** Without one it is a GET. */
  body?: Uint8Array
  signal: AbortSignal
  /** Called once the last byte has left, or the request has failed. */
  onSent?(): void
}

/**
 * One request as it is given, and its answer as it comes, whatever the status. `fetch` will not do: it adds headers,
 * decompresses, and gives up after five minutes. Here only the caller's signal ends the wait.
 */
export function forward(url: URL, { headers, body, signal, onSent }: ForwardedRequest): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const send = url.protocol === 'https:' ? httpsRequest : httpRequest
    const request = send(url, { method: body ? 'POST' : 'GET', headers, signal }, resolve)
    request.on('error', ({ code = 'no cause given' }: NodeJS.ErrnoException) => {
      const message = `the upstream cannot be reached (${code})`
      reject(signal.aborted ? signal.reason : new UpstreamError(502, message, { code: 'upstream_unavailable' }))
    })
    if (onSent) request.once('finish', onSent).once('close', onSent)
    request.end(body)
  })
}
