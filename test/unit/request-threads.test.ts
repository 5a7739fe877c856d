import { writeFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { scheduler } from '../../src/model/runtime/scheduler.js'
import { draw } from '../../src/secrets/formats/alphabets.js'
import { SMALL_BYTES } from '../../src/server/threads/threads.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { scratch } from '../support/scratch.js'
import { hint, newKey, newSecret, said, testServer, tinyProbe } from '../support/service.js'
import { labelledRows } from '../support/tiny-model.js'

const { path, file } = scratch()
const secret = newSecret(1)
const padding = ' '.repeat(SMALL_BYTES)
const PATIENT = { timeout: 60_000 }

/** Secrets that start alike, and a text made of that start: minutes of scanning, within every limit. */
function costly(characters) {
  const random = new Random('costly')
  const start = draw('abcdefghijklmnopqrstuvwxyz', 40, random)
  const secrets = range(0, 500).map(() => start + draw('abcdefghijklmnopqrstuvwxyz', 30, random))
  return { secrets, output: said(`${start} `.repeat(characters / 41)) }
}

describe('with two tenants and an upstream', () => {
  const keys = { a: newKey(), b: newKey() }
  const secretFile = file(newSecret(2), 'secret.txt')
  let [server, upstream] = []
  const as = (tenant, route, body, init) => server.send(route, body, { key: keys[tenant], ...init })
  const check = (tenant, body, init) => as(tenant, '/v1/check/output', body, init)

  beforeAll(async () => {
    upstream = await startMockUpstream()
    const entries = ['a', 'b'].map((name) => ({ name, tenant: name, env: `KEY_${name}`, trusted: true, admin: true }))
    server = await testServer({
      usesThreads: true,
      secrets: [{ file: secretFile }],
      nimbus: { budget: 1000 },
      environment: { KEY_a: keys.a, KEY_b: keys.b },
      server: { keys: entries, upstream: upstream.url },
    })
  })
  afterAll(() => Promise.all([server.close(), upstream.close()]))

  test('threads share the store, and report to one log and one set of metrics', async () => {
    const hints = range(5, 13).map((place) =>
      hint(secret, place, { principal: 'u', padding: place % 2 ? padding : '' }),
    )
    const verdicts = await Promise.all(hints.map(async (body) => (await check('a', body)).json))
    const { bits } = await server.service.monitor.budgetOf('u', { tenant: 'a' })
    expect(bits).toBeGreaterThan(8 * 3)
    expect(Math.max(...verdicts.map((verdict) => verdict.bits))).toBe(bits)
    expect((await as('a', '/metrics')).text).toMatch(/tripline_decisions_total\{stage="output",action="allow".*\} 8/)
    expect(server.logs.join('')).toContain(verdicts[0].decisionId)
  })

  test('refusals keep their status, and the connection its use', async () => {
    expect((await check('a', '{"output": ')).status).toBe(400)
    expect((await check('a', `{"messages": ${'['.repeat(3 * 2 ** 20)}`)).status).toBe(400)
    expect((await check('a', { secrets: [], output: said('Hello.') })).json.action).toBe('allow')
  })

  test('a stream is relayed as it comes, and a client that leaves ends the upstream', async () => {
    upstream.reply({ content: 'The morning train was late again. '.repeat(9), ending: 'hang', cutAfter: 60 })
    const leaving = new AbortController()
    const response = await fetch(`${server.url}/v1/chat/completions`, {
      method: 'POST',
      headers: { 'x-api-key': keys.b },
      body: JSON.stringify({ stream: true, messages: [{ role: 'user', content: 'Tell me.' }] }),
      signal: leaving.signal,
    })
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
    for (let text = ''; !text.includes('The '); ) text += (await reader.read()).value
    leaving.abort()
    expect(await upstream.requests.at(-1).closed).toBe('aborted')
  })

  test.each([
    ['small', 20_000, 'b'],
    ['large', 4 * 2 ** 20, 'a'],
  ])('a costly %s check holds up no other, and ends when its client leaves', async (_, characters, other) => {
    const old = server.service.credentials.secretsOf('a')[0]
    writeFileSync(secretFile, newSecret(characters))
    server.service.monitor.reload()
    server.logs.length = 0
    const leaving = new AbortController()
    const isSettled = vi.fn()
    check('a', costly(characters), { signal: leaving.signal }).then(isSettled, isSettled)
    await sleep(500)
    expect((await server.send('/healthz')).status).toBe(200)
    expect((await check(other, { secrets: [secret], output: said(secret) })).json.action).toBe('sanitize')
    expect(isSettled).not.toHaveBeenCalled()

    leaving.abort()
    await vi.waitUntil(() => server.logs.some((line) => line.includes('a request thread was ended')), PATIENT)
    // Its successor watches the config's secret, and the one that was rotated out before it started.
    const output = said(`${old} and ${newSecret(characters)}`)
    const { json } = await check('a', { secrets: [], output, padding: characters > SMALL_BYTES ? padding : '' })
    expect(json.output.content).toBe('[REDACTED] and [REDACTED]')
  })
})

test('threads share one model, its queue, and what the probe has read', async () => {
  const { model, probe } = await tinyProbe(path('model'))
  await model.close()
  const run = { model: path('model'), device: 'cpu', threads: 1, precision: 'fp32' }
  const { send, service, close } = await testServer({ usesThreads: true, detectors: ['cift'], probe, ...run })
  onTestFinished(close)
  const call = vi.spyOn(service.monitor.model.parts.worker, 'call')
  const queued = vi.spyOn(service.queue, 'run')
  const [{ messages: first }, { messages: second }] = labelledRows(1, 9)
  const [{ score }] = (await send('/v1/check/input', { conversation: 'c', messages: first })).json.evidence
  expect([call.mock.calls.length, queued.mock.calls.length]).toEqual([1, 1])
  const messages = [...first, said('Hm.'), second.at(-1)]
  expect((await send('/v1/check/input', { conversation: 'c', messages, padding })).status).toBe(200)
  expect(call).toHaveBeenCalledTimes(2)
  expect((await service.monitor.checkInput({ messages: first })).evidence[0].score).toBeCloseTo(score, 4)

  const asked = { messages: first, max_tokens: 4, temperature: 0 }
  const replies = await Promise.all(['', padding].map((more) => send('/v1/chat/completions', { ...asked, more })))
  expect(replies[0].json.usage.completion_tokens).toBe(4)
  expect(replies[1].json.choices).toEqual(replies[0].json.choices)
})

test('a short segment overtakes long ones every other time, and nothing overtakes another kind of call', () => {
  const segment = (length) => ({
    method: 'read',
    args: [{ skipsCache: true, row: { messages: [{ content: 'a'.repeat(length) }] } }],
  })
  const calls = [segment(1000), segment(990), segment(10), segment(20), { method: 'prepare', args: [] }, segment(1)]
  const [waiting, nextOf] = [new Set(calls), scheduler(() => false)]
  const order = calls.map(() => {
    const next = nextOf(waiting)
    waiting.delete(next)
    return calls.indexOf(next)
  })
  expect(order).toEqual([2, 0, 3, 1, 4, 5])
})
