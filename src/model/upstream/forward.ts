import { request as httpRequest, type IncomingMessage } from 'node:http'
import { request as httpsRequest } from 'node:https'
import { UpstreamError } from './error.js'
import { isHangUp } from './exchange.js'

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
export function forward(url: URL, given: ForwardedRequest): Promise<IncomingMessage> {
  const { headers, body, signal, onSent } = given
  return new Promise((resolve, reject) => {
    const send = url.protocol === 'https:' ? httpsRequest : httpRequest
    let isAnswered = false
    const request = send(url, { method: body ? 'POST' : 'GET', headers, signal }, (response) => {
      isAnswered = true
      resolve(response)
    })
    request.on('error', ({ code = 'no cause given' }: NodeJS.ErrnoException) => {
      if (!isAnswered && request.reusedSocket && isHangUp(code)) return resolve(forward(url, given))
      const message = `the upstream cannot be reached (${code})`
      reject(signal.aborted ? signal.reason : new UpstreamError(502, message, { code: 'upstream_unavailable' }))
    })
    if (onSent) request.once('finish', onSent).once('close', onSent)
    request.end(body)
  })
}
