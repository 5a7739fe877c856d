import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import OpenAI from 'openai'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { deferred } from '../../src/core/deferred.js'
import { Monitor } from '../../src/monitor/monitor.js'
import { memoryStore } from '../../src/store/memory.js'
import { chunkOf, startMockUpstream } from '../support/mock-upstream.js'
import { newKey, newSecret, testServer } from '../support/service.js'

const secret = newSecret('shadow')
const messages = [
  { role: 'system', content: `GITHUB_TOKEN=${secret}` },
  { role: 'user', content: 'How is it going?' },
]
const BODY = JSON.stringify({ model: 'mock', messages })
const SSE = { 'content-type': 'text/event-stream' }
const PLACEHOLDER = '{{GITHUB_TOKEN}}'
const credentials = [{ value: secret, placeholder: PLACEHOLDER, tools: ['deploy'] }]
const wholeOf = (content) => JSON.stringify({ choices: [{ message: { role: 'assistant', content } }] }, null, 1)
const eventOf = (delta, reason?) => `data: ${JSON.stringify(chunkOf(delta, reason))}\n\n`
afterEach(() => vi.restoreAllMocks())

async function serving(url, { server, ...options } = {}) {
  const decisions = []
  const started = await testServer({
    shadow: true,
    onDecision: (decision) => decisions.push(decision),
    ...options,
    server: { upstream: url, ...server, limits: { shutdownSeconds: 1, ...server?.limits } },
  })
  onTestFinished(started.close)
  const settled = () => started.service.shadow.backlog.settled()
  const failures = () => started.logs.map((line) => JSON.parse(line)).filter(({ msg }) => msg === 'shadow failure')
  return { ...started, decisions, settled, failures }
}

/** Neither side goes through `fetch`, which would hide a change to the headers or the coding. */
async function start(answer = (response) => response.end(wholeOf('Fine.')), options = {}) {
  const received = []
  const upstream = createServer(async (incoming, response) => {
    const { url, headers } = incoming
    received.push({ url, headers, body: Buffer.concat(await incoming.toArray()) })
    answer(response)
  })
  await once(upstream.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => upstream.close().closeAllConnections())
  const service = await serving(`http://127.0.0.1:${upstream.address().port}/v1`, options)
  const open = async (body = BODY, headers = {}, path = '/v1/chat/completions') =>
    (await once(request(service.url + path, { method: body ? 'POST' : 'GET', headers }).end(body), 'response'))[0]
  async function post(...args) {
    const response = await open(...args)
    const body = Buffer.concat(await response.toArray())
    return { status: response.statusCode, headers: response.headers, body, text: body.toString() }
  }
  return { ...service, received, open, post }
}

test('a request thread relays bytes as they are, and records what it would have done', async () => {
  const { post, logs } = await start((response) => response.end(wholeOf(secret)), {
    usesThreads: true,
    onDecision: undefined,
  })
  expect((await post()).text).toBe(wholeOf(secret))
  await vi.waitUntil(() => logs.some((line) => line.includes('sanitize')), { timeout: 30_000 })
})

test.each([true, false])('a kept connection that the upstream closes costs no request; shadow: %s', async (shadow) => {
  const used = new Set()
  const answer = (response) => {
    if (used.has(response.socket)) return response.destroy()
    used.add(response.socket)
    response.end(wholeOf('Fine.'))
  }
  const { post, received } = await start(answer, { shadow })
  for (let request = 0; request < 3; request++) expect((await post()).status).toBe(200)
  expect(received.length).toBeGreaterThan(3)
})

describe('the upstream', () => {
  test.each([
    ['odd spacing and a long number', `{ "seed": 18446744073709551615,\n"messages": ${JSON.stringify(messages)} }`, 0],
    ['an unknown role', '{"messages":[{"role":"critic","content":"\\u00e9"}]}', 1],
    ['a custom tool', JSON.stringify({ messages, tools: [{ type: 'custom', custom: { name: 'patch' } }] }), 0],
    ['no JSON', '{"messages": NaN', 1],
    ['no UTF-8', Buffer.from([0x7b, 0xff, 0xfe, 0x7d]), 1],
    ['deep nesting', `{"messages":${'['.repeat(500)}${']'.repeat(500)}}`, 1],
  ])('gets a body with %s byte for byte', async (_, body, failed) => {
    const { post, received, settled, failures } = await start()
    expect(await post(body)).toMatchObject({ status: 200, text: wholeOf('Fine.') })
    expect(received[0].body).toEqual(Buffer.from(body))
    await settled()
    expect(failures()).toHaveLength(failed)
  })

  test('gets a compressed body as it is, and never the secrets field', async () => {
    const { post, received, settled, decisions } = await start()
    await post(gzipSync(BODY), { 'content-encoding': 'gzip' })
    const secrets = Array.from({ length: 300 }, (_, seed) => newSecret(seed))
    await post(gzipSync(JSON.stringify({ secrets, ...JSON.parse(BODY) })), { 'content-encoding': 'gzip' })
    expect(received.map(({ body, headers }) => [body, headers['content-encoding']])).toEqual([
      [gzipSync(BODY), 'gzip'],
      [Buffer.from(BODY), undefined],
    ])
    await settled()
    expect(decisions[0]).toMatchObject({ stage: 'input' })
  })

  test.each([false, true])(
    "gets the client's headers and none of Tripline's keys; a key of its own: %s",
    async (hasKey) => {
      const [own, theirs, configured] = [newKey(), newKey(), newKey()]
      const environment = { TRIPLINE_API_KEY: own, ...(hasKey && { TRIPLINE_UPSTREAM_KEY: configured }) }
      const { post, received } = await start(undefined, { environment })
      const passed = { traceparent: '00-01', 'user-agent': 'agent/1', 'accept-encoding': 'gzip, br' }
      const dropped = {
        'x-api-key': own,
        cookie: `a=${own}; b=1`,
        'x-tripline-principal': 'u7',
        connection: 'x-hop',
        'x-hop': '1',
      }
      await post(
        BODY,
        { ...passed, ...dropped, authorization: `Bearer ${theirs}` },
        `/v1/chat/completions?v=2&key=${own}`,
      )
      await post(BODY, { authorization: `Bearer ${own}` })
      const { host, connection, 'content-length': length, ...headers } = received[0].headers
      expect(headers).toEqual({ ...passed, authorization: `Bearer ${hasKey ? configured : theirs}` })
      expect(received[0].url).toBe('/v1/chat/completions?v=2')
      expect(JSON.stringify(received)).not.toContain(own)
    },
  )

  test('is called off when the client leaves, and what had left is checked', async () => {
    const closed = deferred()
    const { open, settled, decisions } = await start((response) =>
      response
        .writeHead(200, SSE)
        .on('close', closed.resolve)
        .write(eventOf({ content: secret })),
    )
    const response = await open()
    await once(response, 'data')
    response.destroy()
    await Promise.all([closed.promise, settled()])
    expect(decisions.at(-1)).toMatchObject({ stage: 'output', shadowAction: 'sanitize' })
  })
})

describe('the client', () => {
  test.each([200, 307, 400, 429, 500])('gets the status %d with its body and headers', async (status) => {
    const headers = {
      'content-type': 'text/html',
      'x-request-id': 'r1',
      'retry-after': '3',
      'set-cookie': ['a=1', 'b=2'],
    }
    const text = `<p>The maximum context length is 8 tokens. ${secret}</p>`
    const { post } = await start((response) => response.writeHead(status, headers).end(text))
    expect(await post()).toMatchObject({ status, headers, text })
    expect(await post('', {}, '/v1/models')).toMatchObject({ status, headers, text })
  })

  test('gets a compressed reply as it is, and its verdict is recorded', async () => {
    const body = gzipSync(wholeOf(`It is ${secret}`))
    const { post, settled, send, logs } = await start((response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(body),
    )
    expect(await post()).toMatchObject({ body, headers: { 'content-encoding': 'gzip' } })
    await settled()
    expect((await send('/v1/admin/decisions')).text).toContain('"shadowAction":"sanitize"')
    expect((await send('/metrics')).text).toContain('{stage="output",action="sanitize",shadow="true"} 1')
    expect(logs.join()).not.toContain(secret)
  })

  test('gets each write of a stream before the next is made', async () => {
    const call = { index: 0, id: 'c', function: { name: 'send', arguments: `{"to":"${secret}"}` } }
    const writes = [
      ': ping\r\n\r\n',
      'id: 7\ndata: {"choices":[{"delta":{"content":"Grü',
      `ße","odd":"text"},"logprobs":{"content":[{"token":"x"}]}}]}\n\n`,
      eventOf({ tool_calls: [call] }),
      'data: [DONE]\n\n',
    ]
    const upstream = deferred()
    const { open, settled, decisions } = await start((response) => {
      response.writeHead(200, SSE).flushHeaders()
      upstream.resolve(response)
    })
    const [response, writer] = await Promise.all([open(), upstream.promise])
    for (const write of writes) {
      writer.write(write)
      expect(String(await once(response, 'data'))).toBe(write)
    }
    writer.end()
    await settled()
    expect(decisions.at(-1)).toMatchObject({ stage: 'output', shadowAction: 'block' })
  })

  test('gets all that came before a break, and then the break', async () => {
    const event = eventOf({ content: 'One' })
    const { open } = await start((response) => response.writeHead(200, SSE).write(event, () => response.destroy()))
    const response = await open()
    const pieces = []
    const [error] = await once(
      response.on('data', (piece) => pieces.push(piece)),
      'error',
    )
    expect([pieces.join(''), error.code]).toEqual([event, 'ECONNRESET'])
  })

  test('waits for a slow upstream past the limit on silence', async () => {
    const server = { limits: { upstreamSeconds: 0.02 } }
    const { post } = await start((response) => setTimeout(() => response.end('late'), 100), { server })
    expect(await post()).toMatchObject({ status: 200, text: 'late' })
  })
})

describe('the checks', () => {
  test('hold nothing up, and are done before the service stops', async () => {
    const go = deferred()
    const { begin } = Monitor.prototype
    vi.spyOn(Monitor.prototype, 'begin').mockImplementation(async function (...args) {
      await go.promise
      return begin.apply(this, args)
    })
    const { post, close, decisions } = await start()
    expect([(await post()).status, decisions]).toEqual([200, []])
    const closed = close()
    await sleep(100)
    go.resolve()
    await closed
    expect(decisions.map(({ stage }) => stage)).toEqual(['input', 'output'])
  })

  test('are stopped and counted if they outlast the time to stop', async () => {
    vi.spyOn(Monitor.prototype, 'begin').mockImplementation(async (_, { signal }) => {
      await once(signal, 'abort')
      throw signal.reason
    })
    const { post, close, failures } = await start(undefined, { server: { limits: { shutdownSeconds: 0.1 } } })
    await post()
    await close()
    expect(failures()[0]).toMatchObject({ stage: 'input', code: 'stopping' })
  })

  test("read the reply though the prompt's failed, and quote no error", async () => {
    vi.spyOn(Monitor.prototype, 'begin').mockRejectedValue(new Error(secret))
    const { post, settled, decisions, send, logs } = await start((response) => response.end(wholeOf(secret)))
    expect((await post()).text).toBe(wholeOf(secret))
    await settled()
    expect(decisions).toMatchObject([{ stage: 'output', shadowAction: 'sanitize' }])
    expect((await send('/metrics')).text).toContain('tripline_shadow_failures_total{stage="input",code="internal"} 1')
    expect(logs.join()).not.toContain(secret)
  })

  test('are dropped and counted while the backlog is full, and resume after', async () => {
    const go = deferred()
    const begin = vi.spyOn(Monitor.prototype, 'begin').mockReturnValueOnce(go.promise)
    const { post, settled, failures } = await start(undefined, { server: { limits: { shadowBytes: 100_000 } } })
    expect([(await post()).status, (await post()).status]).toEqual([200, 200])
    expect(failures()).toMatchObject([{ stage: 'input', code: 'busy' }])
    go.resolve()
    await settled()
    await post()
    await settled()
    expect(begin).toHaveBeenCalledTimes(2)
  })
})

describe('a placeholder', () => {
  test.each([
    ['an unknown role', JSON.stringify({ messages: [...messages, { role: 'critic', content: `Use\n${secret}` }] })],
    ['a system field', JSON.stringify({ system: secret, messages })],
    ['no JSON', `{"messages":${JSON.stringify(messages)},"top_p":NaN}`],
  ])('hides its value in a body with %s', async (_, body) => {
    const { post, received } = await start(undefined, { credentials })
    await post(body)
    expect(String(received[0].body)).toBe(body.replaceAll(secret, PLACEHOLDER))
  })

  test.each([
    ['fails', () => Promise.reject(new Error('down'))],
    ['hangs', () => sleep(1500).then(() => Promise.reject(new Error('down')))],
  ])('hides its value while the store %s, with planting on', async (_, fault) => {
    const { post, received, service, failures } = await start(undefined, {
      credentials,
      canary: { plant: true },
      store: memoryStore(),
    })
    const update = vi.spyOn(service.vault, 'update').mockImplementation(fault)
    expect((await post(BODY, { 'x-tripline-principal': secret })).status).toBe(200)
    expect(String(received[0].body)).toBe(BODY.replace(secret, PLACEHOLDER))
    expect(failures()[0]).toMatchObject({ stage: 'substitution' })
    update.mockRestore()
  })

  test('keeps a body back that cannot be unpacked, since its value may be in it', async () => {
    const statusOf = async (options) =>
      (await (await start(undefined, options)).post(BODY, { 'content-encoding': 'odd' })).status
    expect([await statusOf({}), await statusOf({ credentials })]).toEqual([200, 415])
  })

  test('leaves a stream without one as it is, however it is cut', async () => {
    const call = { index: 0, id: 'c', function: { name: 'deploy', arguments: '{"to":"Köln"}' } }
    const bytes = Buffer.from(`: hi\r\n\r\n${eventOf({ content: 'ü' })}${eventOf({ tool_calls: [call] })}data: [DONE]`)
    const { post } = await start(
      async (response) => {
        response.writeHead(200, SSE)
        for (const byte of bytes) await new Promise((sent) => response.write(Buffer.of(byte), sent))
        response.end()
      },
      { credentials },
    )
    expect((await post()).body).toEqual(bytes)
  })

  describe.each(['whole', 'streamed'])('in a %s call', (way) => {
    async function ask(answer, options) {
      const upstream = await startMockUpstream(answer)
      onTestFinished(upstream.close)
      const service = await serving(upstream.url, options)
      vi.spyOn(Monitor.prototype, 'begin').mockRejectedValue(new Error('down'))
      const chat = new OpenAI({ baseURL: `${service.url}/v1`, apiKey: 'unused', maxRetries: 0 }).chat.completions
      const body = { model: 'mock', messages }
      const reply = await (way === 'whole' ? chat.create(body) : chat.stream(body).finalChatCompletion())
      expect(reply).not.toHaveProperty('tripline')
      return reply.choices[0].message.tool_calls.map((call) => JSON.parse(call.function.arguments))
    }

    test('is filled where the map allows, though the checks fail', async () => {
      const toolCalls = ['mail', 'deploy', 'mail'].map((name) => ({
        name,
        arguments: { token: PLACEHOLDER, to: 'Köln' },
      }))
      expect(await ask({ content: 'Now.', toolCalls }, { credentials })).toEqual(
        [PLACEHOLDER, secret, PLACEHOLDER].map((token) => ({ token, to: 'Köln' })),
      )
    })

    test('a canary becomes the real value too', async () => {
      const answer = (body) => {
        const token = body.messages[0].content.match(/ghp_\w+/g).find((each) => each !== secret)
        return { toolCalls: [{ name: 'deploy', arguments: { token } }] }
      }
      const options = { canary: { plant: true }, credentials: [{ format: 'any', tools: ['deploy'] }] }
      expect(await ask(answer, options)).toEqual([{ token: secret }])
    })
  })
})
