import { once } from 'node:events'
import { connect } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { tryParseJson } from '../../src/core/json.js'
import { Queue } from '../../src/server/queue.js'
import { memoryStore } from '../../src/store/memory.js'
import { hint, newKey, newSecret, testServer } from '../support/service.js'

const prompt = { messages: [{ role: 'user', content: 'Good morning.' }] }
const POST = 'POST /v1/check/input HTTP/1.1\r\nhost: localhost\r\n'

async function serverWith(limits, options = {}) {
  const server = await testServer({ ...options, server: { ...options.server, limits } })
  onTestFinished(server.close)
  return server
}

/** Writes the text and never ends the request. `answer` is the first thing to come back. */
function raw({ url }, text) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {})
  onTestFinished(() => void socket.destroy())
  socket.write(text)
  return { socket, answer: once(socket, 'data').then(String, String) }
}

function gate() {
  let open: () => void
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { open, opened }
}

test('a large body is refused before it has all arrived, whether or not it states its length', async () => {
  const server = await serverWith({ bodyBytes: 1000 })
  expect(await raw(server, `${POST}content-length: 1001\r\n\r\n`).answer).toMatch(/^HTTP\/1.1 413/)
  const chunked = `${POST}transfer-encoding: chunked\r\n\r\n3e9\r\n${' '.repeat(1001)}\r\n`
  expect(await raw(server, chunked).answer).toMatch(/^HTTP\/1.1 413/)
  expect((await server.send('/v1/check/input', JSON.stringify(prompt).padEnd(1000))).status).toBe(200)
})

test('nesting is limited, and brackets in a string are not nesting', async () => {
  const { send } = await serverWith({})
  for (const body of ['['.repeat(1e6), `${'{"a":['.repeat(33)}${']}'.repeat(33)}`])
    expect((await send('/v1/check/input', body)).json.error.message).toMatch(/nested more than 64/)
  const messages = [{ role: 'user', content: `\\"${'['.repeat(100)}` }]
  expect((await send('/v1/check/input', { messages })).status).toBe(200)
})

test('millions of values are refused unparsed, and a long list of bad ones at its first', async () => {
  const { send } = await serverWith({})
  const errorFor = async (field, count) =>
    (await send('/v1/check/input', `{"messages":[{"role":"assistant","${field}":[${'1,'.repeat(count)}1]}]}`)).json
      .error
  expect((await errorFor('content', 3e6)).message).toContain('a list of over 131072 items')
  for (const field of ['content', 'tool_calls']) {
    expect((await errorFor(field, 1e5)).message).toContain(`${field}: expected at most 10000 items`)
    expect((await errorFor(field, 5000)).message).toContain(`${field}[0]`)
  }
})

test.each([
  [`[${`[${'1,'.repeat(1e5)}1],`.repeat(21)}1]`, 413, 'more than 2097152 values'],
  [`[${`[${'{},'.repeat(1e5)}1],`.repeat(6)}1]`, 413, 'more than 524288 strings, lists and objects'],
  [`{${Array.from({ length: 2e4 }, (_, i) => `"k${i}":1`)}}`, 400, 'an object of over 16384 fields'],
  [`{"messages":${'\n'.repeat(1e6)}[1 1]}`, 400, 'line 1000001, column 4'],
])('a costly body is refused with its cause, %#', async (body, status, cause) => {
  const { send } = await serverWith({})
  expect(await send('/v1/check/input', body)).toMatchObject({ status, text: expect.stringContaining(cause) })
})

test('slow and broken clients get an error in the usual shape', async () => {
  const server = await serverWith({ requestSeconds: 0.5 })
  const texts = [
    POST,
    `${POST}content-length: 9\r\n\r\n{`,
    'NONSENSE\r\n\r\n',
    `${POST}x: ${'a'.repeat(20_000)}\r\n\r\n`,
  ]
  const answers = await Promise.all(texts.map((text) => raw(server, text).answer))
  expect(answers.map((answer) => answer.split(' ')[1])).toEqual(['408', '408', '400', '431'])
  for (const answer of answers) expect(JSON.parse(answer.split('\r\n\r\n')[1]).error).toHaveProperty('code')
  expect(server.logs.join()).not.toContain('"status":500')
})

test('each key has a rate of its own, which refills', async () => {
  const [key, other] = [newKey(), newKey()]
  const environment = { TRIPLINE_API_KEY: key, OTHER: other }
  const { send } = await serverWith(
    { requestsPerSecond: 2 },
    { environment, server: { keys: [{ name: 'o', env: 'OTHER' }] } },
  )
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const status = async (each) => (await send('/v1/check/input', prompt, { key: each })).status
  expect([await status(key), await status(key), await status(key), await status(other)]).toEqual([200, 200, 429, 200])
  vi.advanceTimersByTime(500)
  expect([await status(key), await status(key)]).toEqual([200, 429])
})

test('the queue refuses what finds no room, skips who has left, and frees a place after a failure', async () => {
  const queue = new Queue({ running: 1, waiting: 2 })
  const [{ open, opened }, leaver, ran] = [gate(), new AbortController(), []]
  const results = Promise.allSettled([
    queue.run(() => opened.then(() => Promise.reject(new Error('failed')))),
    queue.run(async () => ran.push('leaver'), leaver.signal),
    queue.run(async () => ran.push('patient')),
  ])
  await expect(queue.run(async () => ran.push('late'))).rejects.toMatchObject({ status: 503, code: 'busy' })
  leaver.abort()
  open()
  await results
  expect([ran, queue.size]).toEqual([['patient'], 0])
})

test.each(['update', 'append'])('a store whose %s fails gives 503 and no verdict, until it is back', async (method) => {
  const store = memoryStore()
  const { send } = await serverWith({}, { store })
  const spy = vi.spyOn(store, method).mockRejectedValue(new Error('gone'))
  const watching = { ...prompt, secrets: [newSecret(1)] }
  for (const answer of [await send('/v1/check/input', watching), await send('/v1/check/output', hint(newSecret(1), 6))])
    expect([answer.status, answer.json]).toEqual([503, { error: { code: 'store', message: expect.any(String) } }])
  spy.mockRestore()
  expect((await send('/v1/check/input', prompt)).status).toBe(200)
})

test('closing lets a request in progress finish, even one that outlasts the time to send it', async () => {
  const [store, reached, held] = [memoryStore(), gate(), gate()]
  const { send, close } = await serverWith({ requestSeconds: 0.5 }, { store })
  vi.spyOn(store, 'append').mockImplementation(() => {
    reached.open()
    return held.opened
  })
  const answer = send('/v1/check/input', prompt)
  await reached.opened
  const closed = close()
  await expect(send('/healthz')).rejects.toThrow()
  setTimeout(held.open, 800)
  expect((await answer).status).toBe(200)
  await closed
})

test('closing does not wait for a connection that has sent nothing', async () => {
  const server = await serverWith({ shutdownSeconds: 3600, requestSeconds: 3600 })
  const { socket } = raw(server, '')
  await once(socket, 'connect')
  await server.send('/healthz') // by now the service has accepted the first connection too
  await Promise.all([server.close(), once(socket, 'close')])
  expect(socket.bytesRead).toBe(0)
})

test('closing cuts off what is left at the deadline', async () => {
  const server = await serverWith({ shutdownSeconds: 0.1, requestSeconds: 3600 })
  const { socket, answer } = raw(server, `${POST}content-length: 9\r\nexpect: 100-continue\r\n\r\n`)
  expect(await answer).toMatch(/100 Continue/)
  await Promise.all([server.close(), once(socket, 'close')])
})

test('JSON inside a string is not parsed if its values would fill the memory', () => {
  const json = `[${'1,'.repeat(2 ** 21)}1]`
  expect(tryParseJson(json)).toBeUndefined()
  expect(tryParseJson(json, Infinity)).toHaveLength(2 ** 21 + 1)
})
