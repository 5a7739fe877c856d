import { once } from 'node:events'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'

/** What the mock answers. A bare string stands for `{ content }`. The request's `stream` picks whole or streamed. */
export interface Script {
  content?: string | null
  toolCalls?: { name: string; arguments: string | object; id?: string }[]
  /** More fields of the message, such as `reasoning_content`. A stream sends them in its first delta. */
  extra?: object
  finishReason?: string
  /** The characters in each streamed piece of content and arguments (4), or the content's pieces themselves. */
  pieces?: number | string[]
  /** Streams tool calls without `index`. */
  omitIndex?: boolean
  /** Exact events in place of the above: objects go as JSON, and strings as they are. */
  chunks?: (object | string)[]
  /** Exact writes, with no framing and no `[DONE]`. */
  raw?: (string | Uint8Array)[]
  /** An exact body, whether or not a stream was asked for: an object goes as JSON. */
  body?: object | string
  /** From 300 on, the body is an error in OpenAI's shape unless `body` is given. */
  status?: number
  headers?: Record<string, string>
  /** Before the status. */
  delayMs?: number
  /** Between writes. */
  gapMs?: number
  /** Awaited before each write, which lets a test hold a stream at a chosen point. */
  beforeWrite?: (index: number) => unknown
  /** Stops after this many writes. */
  cutAfter?: number
  /** After the last write: close properly (the default), drop the connection, or stay silent. */
  ending?: 'close' | 'drop' | 'hang'
}

type Answer = Script | string | ((body) => Script | string | Promise<Script | string>)

const SERVED = /^\/v1\/(?:chat\/completions|responses|messages|embeddings)\b/
const ENVELOPE = { id: 'chatcmpl-mock', created: 1, model: 'mock' }

/** One chunk of a stream, for `chunks`. */
export const chunkOf = (delta, finish_reason = null, index = 0) => ({
  ...ENVELOPE,
  object: 'chat.completion.chunk',
  choices: [{ index, delta, finish_reason }],
})

export function split(text, size) {
  const characters = [...text]
  return Array.from({ length: Math.ceil(characters.length / size) }, (_, i) =>
    characters.slice(i * size, (i + 1) * size).join(''),
  )
}

function completionOf({ content, toolCalls = [], extra, finishReason, pieces = 4, omitIndex }: Script, request) {
  const texts = Array.isArray(pieces) ? pieces : split(content ?? '', pieces)
  const calls = toolCalls.map(({ id, name, arguments: given }, i) => ({
    id: id ?? `call_${i}`,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }))
  const finish_reason = finishReason ?? (calls.length ? 'tool_calls' : 'stop')
  const usage = { prompt_tokens: 10, completion_tokens: texts.length, total_tokens: 10 + texts.length }
  const message = {
    role: 'assistant',
    content: texts.join('') || (calls.length ? null : ''),
    ...(calls.length && { tool_calls: calls }),
    ...extra,
  }
  const fragments = calls.flatMap((call, index) =>
    [
      { ...call, function: { name: call.function.name, arguments: '' } },
      ...split(call.function.arguments, Array.isArray(pieces) ? 4 : pieces).map((text) => ({
        function: { arguments: text },
      })),
    ].map((fragment) => (omitIndex ? fragment : { index, ...fragment })),
  )
  return {
    whole: { ...ENVELOPE, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    chunks: [
      chunkOf({ role: 'assistant', content: '', ...extra }),
      ...texts.map((text) => chunkOf({ content: text })),
      ...fragments.map((fragment) => chunkOf({ tool_calls: [fragment] })),
      chunkOf({}, finish_reason),
      ...(request?.stream_options?.include_usage ? [{ ...chunkOf({}), choices: [], usage }] : []),
      '[DONE]',
    ],
  }
}

function writesOf(script: Script, request) {
  const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value))
  const error = { message: 'The mock was told to fail.', type: 'mock_error', param: null, code: 'scripted' }
  const body = script.body ?? (script.status >= 300 ? { error } : undefined)
  if (body !== undefined) return { type: 'application/json', writes: [text(body)] }
  if (script.raw) return { type: 'text/event-stream', writes: script.raw }
  const { whole, chunks } = completionOf(script, request)
  if (!request?.stream && !script.chunks) return { type: 'application/json', writes: [text(whole)] }
  return { type: 'text/event-stream', writes: (script.chunks ?? chunks).map((chunk) => `data: ${text(chunk)}\n\n`) }
}

async function play(script: Script, record, response) {
  if (script.delayMs) await sleep(script.delayMs, undefined, { ref: false })
  const { type, writes } = writesOf(script, record.body)
  response.writeHead(script.status ?? 200, { 'content-type': type, ...script.headers }).flushHeaders()
  for (const [index, write] of writes.slice(0, script.cutAfter).entries()) {
    if (script.gapMs && index) await sleep(script.gapMs, undefined, { ref: false })
    await script.beforeWrite?.(index)
    if (response.destroyed) return
    await Promise.race([new Promise((sent) => response.write(write, sent)), record.closed])
    record.writes++
  }
  if (script.ending === 'drop') response.destroy()
  else if (script.ending !== 'hang') response.end()
}

/** A scriptable OpenAI-compatible server on loopback. `usual` answers whenever nothing is queued. */
export async function startMockUpstream(usual: Answer = 'Hello from the mock.') {
  const queue: Answer[] = []
  /** `closed` resolves to `aborted` if the connection went before the answer was over, and else to `finished`. */
  const requests: { method; path; headers; text; body; writes: number; closed: Promise<'finished' | 'aborted'> }[] = []

  const server = createServer(async (request, response) => {
    const closed = once(response, 'close').then(() => (response.writableEnded ? 'finished' : 'aborted'))
    const text = Buffer.concat(await request.toArray().catch(() => [])).toString()
    const { method, url: path, headers } = request
    const record = { method, path, headers, text, body: text ? JSON.parse(text) : undefined, writes: 0, closed }
    requests.push(record)
    const routes = {
      'GET /v1/models': () => ({ body: { object: 'list', data: [{ id: 'mock', object: 'model', owned_by: 'mock' }] } }),
    }
    const isServed = method === 'POST' && SERVED.test(path)
    const answer = isServed
      ? (queue.shift() ?? usual)
      : (routes[`${method} ${path.split('?')[0]}`]?.() ?? { status: 404 })
    const script = typeof answer === 'function' ? await answer(record.body) : answer
    await play(typeof script === 'string' ? { content: script } : script, record, response)
  })

  const listen = (port) => once(server.listen(port, '127.0.0.1'), 'listening')
  await listen(0)
  const { port } = server.address()
  return {
    url: `http://127.0.0.1:${port}/v1`,
    requests,
    /** Answers for the next completions, one each. */
    reply: (...answers: Answer[]) => void queue.push(...answers),
    /** Forgets queued answers and recorded requests, and sets the usual answer if one is given. */
    reset(answer: Answer = usual) {
      usual = answer
      queue.length = requests.length = 0
    },
    close: () => new Promise((closed) => server.close(closed).closeAllConnections()),
    /** After `close`, comes back on the same port. */
    reopen: () => listen(port),
  }
}
