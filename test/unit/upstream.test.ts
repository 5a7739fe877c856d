import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import fc from 'fast-check'
import { afterAll, beforeEach, describe, expect, test } from 'vitest'
import { Random } from '../../src/core/random.js'
import { createUpstream, UpstreamError } from '../../src/model/upstream/client.js'
import { readEvents } from '../../src/model/upstream/sse.js'
import { chunkOf, startMockUpstream } from '../support/mock-upstream.js'

const mock = await startMockUpstream()
beforeEach(() => mock.reset())
afterAll(() => mock.close())

const upstream = createUpstream({ url: mock.url })
const body = { model: 'mock', messages: [{ role: 'user', content: 'Hi' }] }

async function all(iterable) {
  const items = []
  for await (const item of await iterable) items.push(item)
  return items
}
const failureOf = (promise) => promise.then(expect.unreachable, (error) => error)

describe('the event parser', () => {
  const cuts = fc.array(fc.nat(300))
  const cut = (bytes, places) =>
    [0, ...places.toSorted((a, b) => a - b)].map((start, i, starts) => bytes.subarray(start, starts[i + 1]))
  const dataOf = async (chunks, limit) => (await all(readEvents(chunks, limit))).map(({ data }) => data)

  test('gives the same events for any line ending, wherever the bytes are cut', async () => {
    const line = fc.string({ unit: fc.constantFrom('a', ' ', ':', 'é', '🚆', '\u2028'), minLength: 1 })
    const events = fc.array(fc.array(line, { minLength: 1, maxLength: 3 }), { maxLength: 4 })
    await fc.assert(
      fc.asyncProperty(events, fc.constantFrom('\n', '\r', '\r\n'), cuts, async (sent, ending, places) => {
        const lines = sent.flatMap((event) => [...event.flatMap((text) => [`data: ${text}`, ': ping']), ''])
        const bytes = Buffer.from(`\ufeff${lines.map((text) => text + ending).join('')}`)
        expect(await dataOf(cut(bytes, places))).toEqual(sent.map((event) => event.join('\n')))
      }),
      { seed: 1, numRuns: 500 },
    )
  })

  test('reads any jumble as it reads it whole, or refuses it by name', async () => {
    const piece = fc.constantFrom(
      'data:',
      'data',
      'event: x',
      'error:',
      'id:\0',
      'retry:x',
      ':',
      '\r',
      '\n',
      '{',
      '\xff',
    )
    const outcome = (chunks) =>
      dataOf(chunks).catch((error) => expect(error).toBeInstanceOf(UpstreamError) && 'refused')
    await fc.assert(
      fc.asyncProperty(fc.array(piece, { maxLength: 40, size: 'max' }), cuts, async (pieces, places) => {
        const bytes = Buffer.from(pieces.join(''), 'latin1')
        expect(await outcome(cut(bytes, places))).toEqual(await outcome([bytes]))
      }),
      { seed: 2, numRuns: 2000 },
    )
  })

  test('does not wait to see what follows a CR', async () => {
    function* chunks() {
      yield Buffer.from('data: a\r\r')
      expect.unreachable()
    }
    expect((await readEvents(chunks()).next()).value.data).toBe('a')
  })

  test.each([[['data: 12345678901\n\n']], [['data: 123456', '7890123']], [Array(9).fill('data: 12\n')]])(
    'refuses an event over its limit: %j',
    (texts) => expect(dataOf(texts.map(Buffer.from), 10)).rejects.toThrow(/more than 10 characters/),
  )
})

describe('the client', () => {
  test('completes, streams and lists models, with its key and the query of its URL', async () => {
    const keyed = createUpstream({ url: `${mock.url}/?version=1`, key: 'for-the-upstream' })
    mock.reply('Whole', { content: 'In pieces 🚆', pieces: 1 })
    expect((await keyed.complete({ ...body, stream: true })).choices[0].message.content).toBe('Whole')
    const chunks = await all(keyed.stream(body))
    expect(chunks.map(({ choices }) => choices[0].delta.content).join('')).toBe('In pieces 🚆')
    expect((await (await keyed.send('models')).json()).data[0].id).toBe('mock')
    expect(mock.requests.map(({ path, headers }) => `${path} ${headers.authorization}`)).toEqual(
      ['chat/completions', 'chat/completions', 'models'].map((path) => `/v1/${path}?version=1 Bearer for-the-upstream`),
    )
  })

  test('takes finish reasons in place of [DONE]', async () => {
    mock.reply({ chunks: [chunkOf({ content: 'a' }), chunkOf({}, 'stop')] })
    expect(await all(upstream.stream(body))).toHaveLength(2)
  })

  test.each([
    ['stops early', { content: 'abc', cutAfter: 2 }, /without \[DONE\] or a finish reason/],
    ['leaves a choice open', { chunks: [chunkOf({}, null, 1), chunkOf({}, 'stop')] }, /without \[DONE\]/],
    ['is no event stream', { body: { choices: [] } }, /without \[DONE\]/],
    ['loses its connection', { content: 'abc', cutAfter: 2, ending: 'drop' }, /broke off/],
    ['holds other text', { chunks: ['<html>', '[DONE]'] }, /not a JSON object/],
    ['stops within a chunk', { raw: ['data: {"choices": ['] }, /not a JSON object/],
    ['nests too deeply', { chunks: [`{"a":${'['.repeat(99)}${']'.repeat(99)}}`] }, /nested/],
    ['holds an error', { chunks: [{ error: { code: 'overloaded' } }, '[DONE]'] }, /error in a chunk \(overloaded\)/],
    ['holds an error event', { raw: ['event: error\ndata: {}\n\ndata: [DONE]\n\n'] }, /error in its stream/],
    ['holds an error field', { raw: ['error: {}\n\ndata: [DONE]\n\n'] }, /error in its stream/],
  ])('a stream that %s is a 502', async (_, script, cause) => {
    mock.reply(script)
    expect(await failureOf(all(upstream.stream(body)))).toMatchObject({
      status: 502,
      message: expect.stringMatching(cause),
    })
  })

  test.each([
    [{ body: 'not JSON' }, /not a JSON object/],
    [{ body: { error: 'no' } }, /reported an error/],
    [{ raw: Array(257).fill(' '.repeat(2 ** 20)) }, /more than 268435456 bytes/],
    [{ status: 307, headers: { location: '/v1/models' } }, /redirects are not followed/],
  ])('bad reply %# is a 502', async (script, cause) => {
    mock.reply(script)
    expect(await failureOf(upstream.complete(body))).toMatchObject({
      status: 502,
      message: expect.stringMatching(cause),
    })
    expect(mock.requests).toHaveLength(1)
  })

  test("passes on an error's status and identifiers, and none of its words", async () => {
    const random = new Random(1)
    const secret = Array.from({ length: 24 }, () => random.pick('abcXYZ0189')).join('')
    const error = {
      message: `Bad key ${secret}`,
      type: secret,
      code: 'rate_limit_exceeded',
      param: 'messages[0].content',
    }
    mock.reply({ status: 429, headers: { 'retry-after': '7' }, body: { error } })
    const failure = await failureOf(upstream.stream(body))
    expect(failure).toMatchObject({
      status: 429,
      retryAfter: 7,
      body: { error: { code: error.code, param: error.param } },
    })
    expect(inspect(failure, { depth: 9 })).not.toContain(secret)
  })

  test('points out a missing key or a missing /v1, and only then', async () => {
    const said = async (options) => (await failureOf(createUpstream(options).complete(body))).body.error.message
    mock.reply({ status: 401 }, { status: 401 }, { status: 404 })
    expect(await said({ url: mock.url })).toBe('the upstream answered 401 (scripted), and no key is set for it')
    expect(await said({ url: mock.url, key: 'k' })).toBe('the upstream answered 401 (scripted)')
    expect(await said({ url: `${mock.url}/` })).toBe('the upstream answered 404 (scripted)')
    expect(await said({ url: new URL(mock.url).origin })).toMatch(/404.*, and its URL does not end in \/v1$/)
  })

  test('silence is a 504, before the status or after it, but a slow reader is not', async () => {
    const impatient = createUpstream({ url: mock.url, timeoutMs: 500 })
    mock.reply({ delayMs: 60_000 }, { content: 'abc', cutAfter: 1, ending: 'hang' }, { content: 'abc', gapMs: 5 })
    expect((await failureOf(impatient.complete(body))).status).toBe(504)
    expect((await failureOf(all(impatient.stream(body)))).status).toBe(504)
    expect(await Promise.all(mock.requests.map(({ closed }) => closed))).toEqual(['aborted', 'aborted'])
    const stream = await impatient.stream(body)
    await sleep(600)
    expect(await all(stream)).toHaveLength(3)
  })

  test('closes the connection when the caller aborts or stops reading', async () => {
    mock.reply(...Array(2).fill({ content: 'abc', cutAfter: 1, ending: 'hang' }))
    for await (const _ of await upstream.stream(body)) break
    const caller = new AbortController()
    const reading = all(await upstream.stream(body, caller.signal))
    caller.abort(new Error('left'))
    await expect(reading).rejects.toThrow('left')
    expect(await Promise.all(mock.requests.map(({ closed }) => closed))).toEqual(['aborted', 'aborted'])
  })

  test('is a 502 while the upstream is down, and works when it is back', async () => {
    await mock.close()
    expect(await failureOf(upstream.complete(body))).toMatchObject({
      status: 502,
      body: { error: { code: 'upstream_unavailable' } },
    })
    await mock.reopen()
    expect(await upstream.complete(body)).toHaveProperty('choices')
  })

  test.each([
    [{ url: 'no url' }, /expected an http or https URL/],
    [{ url: mock.url.replace('//', '//ann:word@') }, /user name or password/],
    [{ url: mock.url, key: 'two\nlines' }, /key: holds a character/],
  ])('bad options %# are refused', (options, cause) => expect(() => createUpstream(options)).toThrow(cause))
})
