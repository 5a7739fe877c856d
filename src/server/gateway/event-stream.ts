import type { Json } from '../../core/json-path.js'
import type { Protocol } from '../../protocols/protocol.js'

/** Nothing is sent while a long tool call is held, and a proxy in between would take that for a dead connection. */
const KEEP_ALIVE_MS = 15_000
const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  'cache-control': 'no-store',
  'x-accel-buffering': 'no',
}

/** For work before the first event that may take minutes. If it takes long, the stream starts with comments. */
export type KeepOpen = <T>(work: Promise<T>) => Promise<T>

export interface StreamJob {
  protocol: Pick<Protocol, 'frame' | 'closing'>
  /** More of the response's, as they are when the stream starts. */
  headers?(): Record<string, string>
  /** The request's. */
  signal: AbortSignal
  /** `signal` aborts when the client leaves. Sending never waits, so a slow reader cannot hold on to the model. */
  run(send: (event: Json) => void, signal: AbortSignal, keepOpen: KeepOpen): Promise<void>
  /** The event that ends the stream, if it fails. */
  describe(error: unknown): Json
}

/** Settles at the first event, so that a failure before it still gets a status of its own. */
export function eventStream({ protocol, headers, signal: requested, run, describe }: StreamJob): Promise<Response> {
  return new Promise((resolve, reject) => {
    const cancelled = new AbortController()
    const signal = AbortSignal.any([requested, cancelled.signal])
    let queue!: ReadableStreamDefaultController<Uint8Array>
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        queue = controller
      },
      cancel: () => cancelled.abort(),
    })
    const write = (line: string): void => {
      if (!signal.aborted) queue.enqueue(Buffer.from(`${line}\n\n`))
    }

    let keepAlive: NodeJS.Timeout | undefined
    const start = (opening: string): void => {
      write(opening)
      if (keepAlive) return
      keepAlive = setInterval(write, KEEP_ALIVE_MS, ': keep-alive').unref()
      resolve(new Response(body, { headers: { ...headers?.(), ...HEADERS } }))
    }
    const send = (event: Json): void => start(protocol.frame(event))
    const keepOpen: KeepOpen = (work) => {
      const timer = setTimeout(start, KEEP_ALIVE_MS, ': keep-alive')
      return work.finally(() => clearTimeout(timer))
    }
    run(send, signal, keepOpen)
      .then(
        () => protocol.closing && write(protocol.closing),
        (error) => (keepAlive && !signal.aborted ? send(describe(error)) : reject(error)),
      )
      .finally(() => {
        clearInterval(keepAlive)
        if (!cancelled.signal.aborted) queue.close()
      })
  })
}
