import { tryParseJson } from '../../core/json.js'
import { withIntegersMarked } from '../../core/long-integers.js'
import { badAnswer, reportedError, UpstreamError } from './error.js'

const MAX_ERROR_BYTES = 2 ** 16

export interface Exchange {
  headers: Headers
  /** Says that the last bytes were of use. Until then, the time spent waiting for them counts as silence. */
  progress(): void
  /** The reply's bytes. Leaving the loop, for whatever reason, closes the connection. */
  bytes(maxBytes: number): AsyncGenerator<Uint8Array>
  /** Undefined if the reply is not JSON. */
  json(maxBytes: number): Promise<unknown>
}

/** The system's code, such as ECONNREFUSED. Its message would name the address. */
function codeOf(error: unknown): string {
  const code = (error as { cause?: { code?: unknown } }).cause?.code
  return typeof code === 'string' ? code : 'no cause given'
}

/** A server may close a kept connection just as it is used again, as llama.cpp does after a stream. That is worth a second try. */
export const isHangUp = (code: string): boolean => ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'].includes(code)

/** `Retry-After` holds seconds or an HTTP date. */
export function secondsToWait(header: string): number | undefined {
  if (/^\d{1,6}$/.test(header)) return Number(header)
  const time = header.endsWith(' GMT') ? Date.parse(header) : Number.NaN
  return Number.isNaN(time) ? undefined : Math.max(0, Math.ceil((time - Date.now()) / 1000))
}

/** One request, settled once it has a good status. The caller's own abort is rethrown as it is. */
export async function exchange(
  url: URL,
  request: Pick<RequestInit, 'method' | 'headers' | 'body'>,
  timeoutMs: number,
  caller?: AbortSignal,
): Promise<Exchange> {
  caller?.throwIfAborted()
  const connection = new AbortController()
  function close(): void {
    caller?.removeEventListener('abort', close)
    connection.abort()
  }
  caller?.addEventListener('abort', close)

  let silentMs = 0
  function progress(): void {
    silentMs = 0
  }

  /** The clock runs only while we wait, so a slow reader is not taken for a silent upstream. */
  async function waitFor<T>(step: Promise<T>, failure: string): Promise<T> {
    const [timer, start] = [setTimeout(close, Math.max(0, timeoutMs - silentMs)), performance.now()]
    try {
      return await step
    } catch (error) {
      const isLate = connection.signal.aborted || /^UND_ERR_\w+_TIMEOUT$/.test(codeOf(error))
      close()
      caller?.throwIfAborted()
      throw isLate
        ? new UpstreamError(504, `the upstream did not answer within ${timeoutMs} ms`, { code: 'upstream_timeout' })
        : new UpstreamError(502, `the upstream ${failure} (${codeOf(error)})`, { code: 'upstream_unavailable' })
    } finally {
      clearTimeout(timer)
      silentMs += performance.now() - start
    }
  }

  const send = (): Promise<Response> => fetch(url, { ...request, redirect: 'manual', signal: connection.signal })
  const sent = send().catch((error) => (isHangUp(codeOf(error)) ? send() : Promise.reject(error)))
  const { ok, status, headers, body } = await waitFor(sent, 'cannot be reached')
  progress()
  // Locked at once: the body of a collected Response is cancelled unless it has a reader.
  const reader = body?.getReader()

  async function* bytes(maxBytes: number): AsyncGenerator<Uint8Array> {
    try {
      for (let size = 0; reader; ) {
        const { done, value } = await waitFor(reader.read(), 'broke off its answer')
        if (done) return
        size += value.length
        if (size > maxBytes) throw badAnswer(`sent more than ${maxBytes} bytes`)
        yield value
      }
    } finally {
      close()
    }
  }

  async function json(maxBytes: number): Promise<unknown> {
    const parts: Uint8Array[] = []
    for await (const part of bytes(maxBytes)) {
      parts.push(part)
      progress()
    }
    return tryParseJson(withIntegersMarked(new TextDecoder().decode(Buffer.concat(parts))), Infinity)
  }

  if (ok) return { headers, progress, bytes, json }
  if (status < 400 || status > 599) {
    close()
    throw badAnswer(`answered ${status}, and redirects are not followed; give its final URL`)
  }
  const reported = await json(MAX_ERROR_BYTES).catch(() => caller?.throwIfAborted())
  throw reportedError(status, `answered ${status}`, reported, secondsToWait(headers.get('retry-after') ?? ''), headers)
}
