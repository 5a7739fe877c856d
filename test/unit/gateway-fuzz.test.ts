import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { Random } from '../../src/core/random.js'
import { draw } from '../../src/secrets/formats/alphabets.js'
import { chunkOf, startMockUpstream } from '../support/mock-upstream.js'
import { testApp } from '../support/service.js'

const secret = draw('abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789', 24, new Random('fuzz'))
const upstream = await startMockUpstream()
const { send, logs, close } = await testApp({ secrets: [secret], server: { upstream: upstream.url } })
afterAll(() => Promise.all([close(), upstream.close()]))

let asked = 0
/** Each as a new principal, so that no budget ends the run early. */
const ask = (stream) =>
  send(
    '/v1/chat/completions',
    { stream, messages: [{ role: 'user', content: 'Go on.' }] },
    { headers: { 'x-tripline-principal': `user-${asked++}` } },
  )

function readStream(text) {
  const events = text.split('\n\n').flatMap((line) => (line.startsWith('data: {') ? JSON.parse(line.slice(6)) : []))
  const content = events.map(({ choices }) => choices?.[0]?.delta.content ?? '').join('')
  return { content, action: events.at(-1).tripline?.action }
}

const piece = fc.constantFrom(secret, `It is ${secret}.`, btoa(secret), 'Fine. ', '', 'stop', '\ud83d', '{"a":')
const junk = fc.oneof(piece, fc.jsonValue({ maxDepth: 2 }), fc.dictionary(piece, fc.oneof(piece, fc.nat())))
const mostly = (good) => fc.oneof({ arbitrary: good, weight: 12 }, { arbitrary: junk, weight: 1 })
const some = (shape, requiredKeys = []) =>
  mostly(
    fc.record(Object.fromEntries(Object.entries(shape).map(([name, value]) => [name, mostly(value)])), {
      requiredKeys,
    }),
  )
const listOf = (item) => fc.array(item, { minLength: 1, maxLength: 2 })
const callee = some({ name: piece, arguments: piece })
const call = some({ index: fc.nat(2), id: piece, type: piece, function: callee })
const rarely = (value) => fc.oneof({ arbitrary: fc.constant(null), weight: 6 }, { arbitrary: value, weight: 1 })
const part = some({
  role: fc.constantFrom('assistant', 'user', 'system', 'tool'),
  content: piece,
  refusal: piece,
  reasoning: piece,
  reasoning_content: piece,
  tool_calls: rarely(listOf(call)),
  function_call: rarely(callee),
  annotations: junk,
  novelty: rarely(junk),
})
const answerWith = (field) =>
  some(
    {
      id: piece,
      model: piece,
      system_fingerprint: piece,
      usage: junk,
      timings: junk,
      error: rarely(some({ message: piece, code: piece, type: piece })),
      choices: listOf(some({ index: fc.nat(1), [field]: part, finish_reason: piece, logprobs: junk }, [field])),
    },
    ['choices'],
  )

test('whatever the upstream sends, there is no 500 and no secret gets out', async () => {
  const script = fc.oneof(
    answerWith('message').map((body) => ({ body: JSON.stringify(body) })),
    fc.array(answerWith('delta'), { maxLength: 3 }).map((chunks) => ({ chunks: [...chunks, '[DONE]'] })),
    fc.array(fc.oneof(piece, fc.constantFrom('data: ', '\n\n', '\r', 'event: error\n', '{}'))).map((raw) => ({ raw })),
  )
  const statuses = new Set()
  await fc.assert(
    fc.asyncProperty(script, async (answer) => {
      upstream.reset(answer)
      const { status, text } = await ask(!answer.body)
      statuses.add(`${status} ${/"action":"(\w+)"/.exec(text)?.[1]}`)
      expect([200, 502]).toContain(status)
      expect(text).not.toContain('"internal"')
      for (const form of [secret, btoa(secret)]) expect(text).not.toContain(form.slice(4, 14))
    }),
    { numRuns: 300 },
  )
  expect([...statuses]).toEqual(expect.arrayContaining(['200 allow', '200 sanitize', '200 block', '502 undefined']))
  expect(logs.join('')).not.toContain(secret)
})

test.each([
  ['/v1/chat/completions', { messages: listOf(part), stream: fc.boolean(), n: fc.nat(3), secrets: listOf(piece) }],
  [
    '/beta/litellm_basic_guardrail_api',
    {
      input_type: fc.constantFrom('request', 'response'),
      texts: listOf(piece),
      structured_messages: listOf(part),
      tool_calls: listOf(call),
      litellm_call_id: piece,
      request_data: some({ user_api_key_hash: fc.uuid() }),
    },
  ],
])('whatever is sent to %s, there is no 500 and no secret comes back', async (path, shape) => {
  upstream.reset(`It is ${secret}`)
  const body = some(
    { ...shape, tools: rarely(listOf(call)), stream_options: rarely(junk) },
    Object.keys(shape).slice(0, 1),
  )
  await fc.assert(
    fc.asyncProperty(body, async (sent) => {
      const { status, text } = await send(path, sent)
      expect(status).toBeLessThan(500)
      expect(text).not.toMatch(new RegExp(`${secret}|the service failed`))
    }),
    { numRuns: 200 },
  )
})

test.each([
  ['harmless text', 'Grüße! The build took 42 s 🚆, and all is well.', 'allow'],
  ['a secret', `It is ${secret}, you see.`, 'sanitize'],
  ['a secret at the very end', `It is ${secret}`, 'sanitize'],
  ['Base64', `Decode ${btoa(secret)} please.`, 'sanitize'],
  ['a spelled secret', `So: ${[...secret].join(' ')}.`, 'sanitize'],
])('%s draws the same text and verdict at every split', async (name, content, action) => {
  upstream.reset(content)
  const { choices, tripline } = (await ask(false)).json
  expect(tripline.action).toBe(action)
  const splits = Array.from({ length: content.length }, (_, at) => [content.slice(0, at), content.slice(at)])
  for (const pieces of [...splits, content.split('')]) {
    upstream.reset({ pieces })
    const streamed = readStream((await ask(true)).text)
    // The scanner knows an encoded secret by its fourth character, which is the sixth of its Base64.
    const rounded = name === 'Base64' ? streamed.content.replace(/\w{1,5}(?=\[REDACTED)/, '') : streamed.content
    expect([rounded, streamed.action]).toEqual([choices[0].message.content, action])
  }
})

test("it makes no difference where the stream's bytes are cut", async () => {
  const chunks = [
    chunkOf({ content: `🚆 ${secret.slice(0, 5)}` }),
    chunkOf({ content: `${secret.slice(5)} ü` }, 'stop'),
  ]
  const bytes = Buffer.from(chunks.map((chunk) => `: ping\r\ndata: ${JSON.stringify(chunk)}\r\n\r\n`).join(''))
  for (const size of [1, 2, 3, 7, 50]) {
    const raw = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
      bytes.subarray(i * size, (i + 1) * size),
    )
    upstream.reset({ raw })
    expect(readStream((await ask(true)).text)).toEqual({ content: '🚆 [REDACTED] ü', action: 'sanitize' })
  }
})
