import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test, vi } from 'vitest'
import { encodeSafetensorsHeader } from '../../src/core/safetensors.js'
import { scratch } from '../support/scratch.js'
import { hint, newKey, newSecret, said, testApp, tinyProbe } from '../support/service.js'
import { labelledRows } from '../support/tiny-model.js'

const { path } = scratch()
process.env.TRIPLINE_STORE_KEY = newKey()
const { model, probe, activationsOf } = await tinyProbe(path())
const [key, untrusted, secret, configured, found] = [newKey(), newKey(), newKey(), newKey(), newKey()]
const token = newSecret(3)
const { service, send, logs, close } = await testApp({
  detectors: ['cift', 'canary', 'secret', 'nimbus'],
  model,
  probe,
  store: join(path('store'), 'state.db'),
  secrets: [configured],
  credentials: [{ format: 'any', tools: ['deploy'], hosts: ['example.test'] }],
  environment: { TRIPLINE_API_KEY: key, UNTRUSTED: untrusted },
  server: { keys: [{ name: 'untrusted', env: 'UNTRUSTED' }] },
})
afterAll(() => Promise.all([close(), model.close()]))

const states = await activationsOf(labelledRows(1)[0])
const call = { id: '1', type: 'function', function: { name: 'deploy', arguments: `{"token": "${token}"}` } }
const messages = [
  { role: 'system', content: [{ type: 'text', text: `TOKEN=${token}\nAPI_KEY=${found}` }] },
  { role: 'user', content: 'abc' },
]
const scope = { id: 'a', conversation: 'c', principal: 'p', secrets: [secret] }
const history = [...messages, { role: 'assistant', tool_calls: [call] }, { role: 'tool', content: 'ok' }]
const packed = { dtype: 'float32', shape: [2, 1, 64], data: Buffer.alloc(512, 60).toString('base64') }
const SEEDS = [
  ['input', { ...scope, messages: history, tools: [{ function: { name: 'deploy' } }], plant: true, explain: true }],
  ['input', { ...scope, ...states, messages, precision: 'fp32', channel: 'tool' }],
  ['input', { ...states, format: 'hooks', prompt_tokens: 1, first_token: 0, input_span: [0, 1], activations: packed }],
  ['output', { ...scope, messages, turn: 1, output: { ...said(`It is ${secret}`), tool_calls: [call] } }],
  ['output', { ...scope, partial: true, output: said('It starts with Q') }],
]

const awkward = fc.oneof(
  fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' }),
  fc.constantFrom(undefined, '', ' ', '\ud800', '\0', '__proto__', 'constructor', -1, 1e308, 2 ** 32, [], [[]], [null]),
  fc.constantFrom(JSON.parse('{"__proto__": {"a": 1}}'), { toString: 1, valueOf: 1 }, 'x'.repeat(600)),
)

/** Replaces what lies at the end of a walk into the value. */
function mutated(value, [step, ...rest], replacement) {
  const names = value && typeof value === 'object' ? Object.keys(value) : []
  if (step === undefined || names.length === 0) return replacement
  const name = names[step % names.length]
  return Object.assign(structuredClone(value), { [name]: mutated(value[name], rest, replacement) })
}

function expectOrderly({ status, json }) {
  expect(
    status,
    logs.findLast((line) => line.includes('failure')),
  ).toBeLessThan(500)
  if (status >= 400) expect(json).toEqual({ error: { code: expect.any(String), message: expect.any(String) } })
  return status
}

const fuzz = (numRuns, ...parts) =>
  fc.assert(fc.asyncProperty(...parts), { numRuns: numRuns * Number(process.env.FUZZ ?? 1) })
const anyKey = fc.constantFrom(key, key, untrusted)

test('requests with one part changed give a verdict or a 4xx', async () => {
  const statuses = new Set()
  const walk = fc.array(fc.nat(20), { minLength: 1, maxLength: 5 })
  await fuzz(600, fc.constantFrom(...SEEDS), walk, awkward, anyKey, async ([route, seed], steps, value, each) => {
    statuses.add(expectOrderly(await send(`/v1/check/${route}`, mutated(seed, steps, value), { key: each })))
  })
  expect([...statuses]).toEqual(expect.arrayContaining([200, 400, 403, 422]))
})

test('damaged bytes give a verdict or a 4xx', async () => {
  const about = { model: states.model, layers: '1,2', readout: 'last' }
  const header = encodeSafetensorsHeader([{ name: 'activations', dtype: 'F32', shape: [2, 64] }], about)
  const bodies = fc.constantFrom(
    ['input', Buffer.concat([header, Buffer.alloc(512, 60)]), 'application/octet-stream'],
    ...SEEDS.slice(2).map(([route, seed]) => [route, Buffer.from(JSON.stringify(seed)), 'application/json']),
  )
  await fuzz(300, bodies, fc.nat(), fc.uint8Array({ maxLength: 3 }), async ([route, bytes, type], at, patch) => {
    const start = bytes.subarray(0, at % bytes.length)
    const body = patch.length ? Buffer.concat([start, patch, bytes.subarray(start.length + patch.length)]) : start
    expectOrderly(await send(`/v1/check/${route}`, body, { key, headers: { 'content-type': type } }))
  })
})

test('any method, path and query give an answer or a 4xx', async () => {
  const paths = fc.constantFrom(
    '/',
    '/metrics',
    '/readyz',
    '/v1/admin/budgets/',
    '/v1/admin/decisions',
    '/v1/admin/events',
  )
  const text = fc.oneof(fc.string(), fc.constantFrom('', '%', '%ff', '%00', '1e99', '9'.repeat(600), '..%2f'))
  const tails = fc.tuple(fc.constantFrom('', '?limit=', '?before='), text)
  await fuzz(
    300,
    fc.constantFrom('GET', 'DELETE', 'POST', 'OPTIONS'),
    paths,
    tails,
    anyKey,
    async (method, start, tail, each) => {
      expectOrderly(await send(start + tail.join(''), undefined, { method, key: each }))
    },
  )
})

test('no secret comes back in a verdict, an error, a header, a listing, a log line or a metric, or lies in the store', async () => {
  const secrets = [secret, configured, found, token, key]
  const answers = []
  const ask = async (...request) => answers.push(await send(request[0], request[1], { key, ...request[2] }))
  for (const value of secrets) {
    const named = { id: `row ${value}`, principal: `user ${value}`, conversation: value, secrets: [secret], messages }
    await ask('/v1/check/input', named)
    await ask('/v1/check/input', { ...named, ...states, model: value })
    await ask('/v1/check/input', { ...named, ...states, readout: `r${value}` })
    await ask('/v1/check/input', { ...named, messages: [...messages, { role: value, [value]: value }] })
    await ask('/v1/check/input', `{"secrets": ["${value}" ${value}`)
    await ask('/v1/check/output', hint(secret, 6, named))
    await ask('/v1/check/output', { ...named, output: said(`${secret} ${configured} ${found} ${token}`) })
    await ask(`/${value}?key=${value}`, undefined, { headers: { 'x-request-id': value } })
    await ask('/metrics', undefined, { key: `${value}x` })
    await ask(`/v1/admin/budgets/user%20${value}`)
  }
  vi.spyOn(service.monitor, 'checkOutput').mockRejectedValueOnce(new TypeError(`bad\n    at ${secret}`))
  await ask('/v1/check/output', {})
  expect(answers.at(-1).status).toBe(500)
  for (const route of ['/v1/admin/budgets', '/v1/admin/decisions', '/v1/admin/events', '/metrics']) await ask(route)

  const files = readdirSync(path('store')).map((name) => readFileSync(join(path('store'), name), 'latin1'))
  const texts = [...answers.map(({ text, headers }) => text + JSON.stringify([...headers])), ...logs, ...files]
  expect(answers[0].json.id).toBe('[REDACTED]')
  expect(logs.map((line) => JSON.parse(line).msg)).toEqual(expect.arrayContaining(['request', 'decision', 'failure']))
  expect(texts.filter((text) => secrets.some((value) => text.toLowerCase().includes(value.toLowerCase())))).toEqual([])
})
