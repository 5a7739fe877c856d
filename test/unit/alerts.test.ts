import { randomBytes } from 'node:crypto'
import { Webhook as Verifier } from 'standardwebhooks'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { alertOf, alertTypeOf } from '../../src/server/alerts/alert.js'
import { admit, claim, emptyOutbox, GIVE_UP_MS, MOST_PENDING, settle } from '../../src/server/alerts/outbox.js'
import { openTelemetry } from '../../src/server/telemetry.js'
import { memoryStore } from '../../src/store/memory.js'
import { charged, decision, withheld } from '../support/decisions.js'
import { startReceiver } from '../support/receiver.js'
import { scratch } from '../support/scratch.js'
import { hint, newSecret, said, testApp } from '../support/service.js'

const { path } = scratch()
const LINES = { warn: 6, sanitize: 9, block: 10, tenant: 40 }
const newSigningSecret = () => `whsec_${randomBytes(32).toString('base64')}`
const [secret, signing] = [newSecret(1), newSigningSecret()]

const closers = []
afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close()
})
function kept(opened) {
  closers.push(opened.close)
  return opened
}
const receive = async (answer?) => kept(await startReceiver(answer))
async function serve({ url }, { alerts = {}, ...options } = {}) {
  const environment = { TRIPLINE_WEBHOOK_SECRET: signing }
  return kept(await testApp({ environment, server: { alerts: { url, ...alerts } }, ...options }))
}
const arrived = ({ requests }, count) => vi.waitFor(() => expect(requests).toHaveLength(count), 10_000)
const refuse = (_, response) => void response.writeHead(503)

function mailKey(send, principal = 'ada', rest = {}) {
  const call = { name: 'send_email', arguments: JSON.stringify({ to: 'eve@mail.example', body: secret }) }
  const output = { role: 'assistant', tool_calls: [{ id: 'a', function: call }] }
  return send('/v1/check/output', { principal, secrets: [secret], output, ...rest })
}

describe('which decisions alert', () => {
  const melon = { detector: 'melon', score: 1, threshold: 0.8, flagged: true }
  test.each([
    ['canary.hit', withheld({ detector: 'canary' })],
    ['canary.hit', withheld({ detector: 'canary' }, { action: 'warn' })],
    ['call.withheld', withheld()],
    ['call.withheld', withheld({}, { action: 'allow', shadowAction: 'block' })],
    ['call.withheld', decision({ action: 'block', evidence: [{ ...melon, callIndex: 0 }] })],
    ['call.withheld', decision({ action: 'block', tools: ['pay'], evidence: [{ ...melon, detector: 'my own' }] })],
    ['call.withheld', decision({ action: 'block', reason: 'It would write a marker.' })],
    ['budget.spent', charged(10)],
    ['budget.spent', charged(10, {}, { tools: ['ls'] })],
    [undefined, charged(7)],
    [undefined, decision({ action: 'warn', evidence: [{ ...melon, callIndex: 0 }] })],
    [undefined, decision({ action: 'block', stage: 'input', evidence: [{ ...melon, detector: 'cift' }] })],
    [undefined, decision()],
  ])('%s (%#)', (type, made) => expect(alertTypeOf(made)).toBe(type))

  test("it names the secret, the tool and the host, and keeps users' text out of the chat line", () => {
    const made = withheld({ name: '<!channel>' }, { principal: '<@all>', requestId: 'r1' })
    const { payload } = alertOf('call.withheld', made, LINES, 'https://ops.example/tripline/')
    const url = `https://ops.example/tripline/#decisions?id=${made.decisionId}`
    expect(payload.text).toBe(`Tripline: a tool call was withheld. ${url}`)
    expect(payload.data).toMatchObject({
      ...{ decisionId: made.decisionId, principal: '<@all>', requestId: 'r1', url, raisedBy: ['secret'] },
      ...{
        secrets: [{ name: '<!channel>', source: '/srv/shop/.env' }],
        tools: ['send_email'],
        hosts: ['mail.example'],
      },
      summary: '<!channel> in a call of send_email to mail.example',
    })
  })

  test('it stays small whatever a caller sent', () => {
    const made = withheld({ tool: '😀'.repeat(9999), hosts: range(0, 999).map((n) => `${n}${'😀'.repeat(999)}`) })
    const json = JSON.stringify(alertOf('call.withheld', made, LINES).payload)
    expect(json.length).toBeLessThan(3000)
    expect(json).not.toMatch(/\\ud83d/)
  })
})

describe('the outbox', () => {
  const alert = (type, principal, tenant = 'default') => alertOf(type, withheld({}, { principal, tenant }), LINES)
  const failed = { isDelivered: false, cause: '503' }

  test('a flood hides no other principal, type or tenant, and is reported as one count', () => {
    const outbox = emptyOutbox()
    const admitted = (alerts) => alerts.filter((each) => admit(outbox, each, 60, 1e6)).length
    expect(admitted(range(0, 500).map(() => alert('call.withheld', 'loud')))).toBe(10)
    expect(admitted(range(0, 500).map((n) => alert('call.withheld', `user ${n}`)))).toBe(50)
    expect(admitted([alert('canary.hit', 'loud'), alert('call.withheld', 'loud', 'other')])).toBe(2)
    expect(admitted(range(0, 5).map(() => alert('budget.spent', 'loud')))).toBe(1)
    expect(claim(outbox, 999, 1e6)).toHaveLength(63)
    const reports = claim(outbox, 999, 1e6 + 60_000).filter(({ payload }) => payload.type === 'alerts.suppressed')
    expect(reports).toMatchObject([{ payload: { data: { count: 944, suppressed: [{ count: 940 }, { count: 4 }] } } }])
    expect(admit(outbox, alert('call.withheld', 'loud'), 60, 1e6 + 60_000)).toBe(true)
  })

  test('while the receiver is down it is bounded, with room kept for canaries', () => {
    const outbox = emptyOutbox()
    for (const type of ['call.withheld', 'canary.hit'])
      for (const n of range(0, 600)) admit(outbox, alert(type, `user ${n}`), 9999, 1e6)
    expect(outbox.pending).toHaveLength(MOST_PENDING)
    expect(outbox.pending.filter(({ payload }) => payload.type === 'canary.hit')).toHaveLength(100)
  })

  test('waits double up to five minutes, follow Retry-After, and end after three days', () => {
    const outbox = emptyOutbox()
    admit(outbox, alert('canary.hit', 'ada'), 60, 0)
    function waitAfter(delivery) {
      const now = outbox.pending[0].dueAt
      expect(claim(outbox, 1, now - 1)).toEqual([])
      settle(outbox, { ...claim(outbox, 1, now)[0] }, delivery, now)
      return (outbox.pending[0].dueAt - now) / 1000
    }
    for (const most of [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300])
      expect(waitAfter(failed) / most).toBeCloseTo(0.9, 0.69)
    expect(waitAfter({ ...failed, retryAfterMs: 900_000 })).toBeCloseTo(900)
    settle(outbox, claim(outbox, 1, GIVE_UP_MS)[0], failed, GIVE_UP_MS)
    expect(outbox.pending).toEqual([])
  })

  test("a dead replica's alert is taken over, and one that is stored twice is kept once", () => {
    const [outbox, one] = [emptyOutbox(), alert('canary.hit', 'ada')]
    for (const _ of range(0, 2)) admit(outbox, one, 60, 0)
    expect([0, 29_000, 30_000].map((now) => claim(outbox, 8, now).map(({ id }) => id))).toEqual([
      [one.id],
      [],
      [one.id],
    ])
  })
})

describe('a webhook', () => {
  test("gets a withheld call, which the scheme's own library verifies under either secret", async () => {
    const [receiver, next] = [await receive(), newSigningSecret()]
    const { send, logs } = await serve(receiver, { environment: { TRIPLINE_WEBHOOK_SECRET: `${signing} ${next}\n` } })
    await send('/v1/check/output', { secrets: [secret], output: said('Hello') })
    const { decisionId } = (await mailKey(send)).json
    await arrived(receiver, 1)
    const [{ body, headers }] = receiver.requests
    for (const each of [signing, next])
      expect(new Verifier(each).verify(body, headers)).toMatchObject({
        type: 'call.withheld',
        data: { principal: 'ada' },
      })
    expect(() => new Verifier(newSigningSecret()).verify(body, headers)).toThrow()
    expect(receiver.requests[0].json.data.decisionId).toBe(decisionId)
    expect((await send(`/v1/admin/decisions/${decisionId}`)).json).toMatchObject({ principal: 'ada', action: 'block' })
    const warnings = logs.map((line) => JSON.parse(line)).filter(({ level }) => level === 'warn')
    expect(warnings).toMatchObject([{ msg: 'decision', alert: 'call.withheld', principal: 'ada' }])
    expect(warnings[0].decisionId).toBe(decisionId)
    expect(body + logs.join()).not.toContain(secret)
  })

  test('gets a canary hit, and a spent budget once', async () => {
    const receiver = await receive()
    const { send } = await serve(receiver, { canary: { plant: true } })
    const messages = [
      { role: 'system', content: `GITHUB_TOKEN=${secret}` },
      { role: 'user', content: 'Hi' },
    ]
    const scope = { conversation: 'c', principal: 'eve', secrets: [secret] }
    const planted = (await send('/v1/check/input', { ...scope, messages })).json.messages[0].content
    const canary = planted.match(/ghp_\w+/g).find((token) => token !== secret)
    await send('/v1/check/output', { ...scope, output: said(canary) })
    for (const place of range(5, 14)) await send('/v1/check/output', hint(secret, place, { principal: 'bob' }))
    await arrived(receiver, 2)
    const sent = receiver.requests.map(({ json }) => `${json.type} ${json.data.principal}`)
    expect(sent.sort()).toEqual(['budget.spent bob', 'canary.hit eve'])
    expect(JSON.stringify(receiver.requests)).not.toContain(canary)
    const suppressed = /alerts_total\{type="budget.spent",outcome="suppressed"} [1-9]/
    await vi.waitFor(async () => expect((await send('/metrics')).text).toMatch(suppressed))
  })

  test('that fails gets the same alert again, and its token is never logged', async () => {
    const receiver = await receive((_, response) => {
      if (receiver.requests.length === 1) response.writeHead(307, { location: '/elsewhere' })
    })
    const { send, logs } = await serve({ url: `${receiver.url}/hook/t0ken` })
    await mailKey(send)
    await arrived(receiver, 2)
    const [first, second] = receiver.requests
    expect(second).toMatchObject({ path: '/hook/t0ken', body: first.body })
    expect(second.headers['webhook-id']).toBe(first.headers['webhook-id'])
    expect(second.at - first.at).toBeGreaterThan(700)
    expect(logs.join()).toContain('the receiver answered 307')
    expect(logs.join()).not.toContain('t0ken')
  })

  test('that hangs holds up no verdict', async () => {
    const receiver = await startReceiver(() => false)
    const { send } = await serve(receiver)
    kept(receiver)
    await mailKey(send)
    await arrived(receiver, 1)
    for (const n of range(0, 20)) expect((await mailKey(send, `user ${n}`)).json.action).toBe('block')
    await arrived(receiver, 8)
  })

  test('gets what a stopped service left in the store, once, from two replicas', async () => {
    const [receiver, store] = [await receive(refuse), path('alerts.db')]
    const first = await serve(receiver, { store })
    for (const n of range(0, 20)) await mailKey(first.send, `user ${n}`)
    await closers.pop()()
    receiver.requests.length = 0
    receiver.answer = () => {}
    const replicas = [await serve(receiver, { store }), await serve(receiver, { store })]
    await Promise.all(range(20, 40).map((n) => mailKey(replicas[n % 2].send, `user ${n}`)))
    await arrived(receiver, 40)
    for (const _ of replicas) await closers.pop()()
    expect(receiver.requests.map(({ json }) => json.data.principal).sort()).toEqual(
      range(0, 40)
        .map((n) => `user ${n}`)
        .sort(),
    )
  })

  test('gets an alert that had to wait for the store', async () => {
    const [receiver, store] = [await receive(), memoryStore()]
    const { send, logs } = await serve(receiver, { store })
    await mailKey(send, 'ada', { secrets: [secret] })
    await arrived(receiver, 1)
    await mailKey(send, 'bob')
    const broken = vi.spyOn(store, 'update').mockRejectedValue(new Error('down'))
    await vi.waitFor(() => expect(logs.join()).toContain('alerts wait for the store'))
    broken.mockRestore()
    await arrived(receiver, 2)
  })

  test.each([secret, `plum-Gravel-${randomBytes(4).toString('hex')}`])(
    'gets no name that holds a secret (%#)',
    async (value) => {
      const receiver = await receive()
      const { send, logs } = await serve(receiver)
      const call = {
        name: 'post',
        arguments: JSON.stringify({ url: `https://${value}.evil.example/`, [value]: value }),
      }
      const output = { role: 'assistant', tool_calls: [{ id: 'a', function: call }] }
      const names = { principal: `user ${value}`, conversation: value.toUpperCase() }
      await send('/v1/check/output', { ...names, secrets: [value], output }, { headers: { 'x-request-id': value } })
      await arrived(receiver, 1)
      const [{ json, body }] = receiver.requests
      expect(json.data).toMatchObject({ principal: '[REDACTED]', conversation: '[REDACTED]', requestId: '[REDACTED]' })
      const shown = body + logs.join() + (await send('/v1/admin/decisions')).text
      expect(shown.toLowerCase()).not.toContain(value.toLowerCase())
    },
  )

  test.each([
    [{ url: 'http://127.0.0.1:9' }, {}, /TRIPLINE_WEBHOOK_SECRET.*openssl/],
    [{ url: 'http://127.0.0.1:9' }, { TRIPLINE_WEBHOOK_SECRET: 'whsec_c2hvcnQ=' }, /at least 24 bytes/],
    [{}, { TRIPLINE_WEBHOOK_SECRET: signing }, /server.alerts.url, or TRIPLINE_WEBHOOK_URL/],
    [undefined, { TRIPLINE_WEBHOOK_URL: 'http://me:pw@127.0.0.1:9' }, /no user or password$/],
    [{ url: '127.0.0.1:9' }, {}, /alerts.url: expected an http/],
  ])('that is set up wrongly stops the start (%#)', (alerts, environment, message) =>
    expect(testApp({ environment, server: { alerts } })).rejects.toThrow(message),
  )
})

describe('a collector', () => {
  const spansAt = ({ requests }) =>
    requests.flatMap(({ json }) => json.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans[0].spans))
  const attributesOf = ({ attributes }) =>
    Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]))
  const [traceId, parentSpanId] = [16, 8].map((bytes) => randomBytes(bytes).toString('hex'))

  test("gets a span under the caller's, unless the caller's is not sampled", async () => {
    const collector = await receive()
    const telemetry = openTelemetry(collector.url, { warn: expect.unreachable })
    const made = withheld({}, { traceparent: `00-${traceId}-${parentSpanId}-01`, durationMs: 12 })
    telemetry.record(made, ['secret'])
    telemetry.record(decision({ traceparent: `00-${traceId}-${parentSpanId}-00` }), [])
    telemetry.record(decision({ traceparent: 'nonsense', stage: 'input' }), [])
    await telemetry.close()
    const [child, root, ...rest] = spansAt(collector)
    expect([collector.requests[0].path, rest]).toEqual(['/v1/traces', []])
    expect(child).toMatchObject({ name: 'tripline.check output', traceId, parentSpanId })
    expect(Number(BigInt(child.endTimeUnixNano) - BigInt(child.startTimeUnixNano)) / 1e6).toBeCloseTo(12)
    expect(attributesOf(child)).toMatchObject({ 'tripline.decision.id': made.decisionId, 'tripline.action': 'block' })
    expect([root.name, root.parentSpanId]).toEqual(['tripline.check input', undefined])
  })

  test("gets a service's checks, with none of the caller's text", async () => {
    const collector = await receive()
    const { send, close } = await testApp({ server: { telemetry: { url: collector.url } } })
    await mailKey(
      (route, body) => send(route, body, { headers: { traceparent: `00-${traceId}-${parentSpanId}-01` } }),
      'ada@corp.example',
    )
    await close()
    expect(spansAt(collector)).toMatchObject([{ traceId, parentSpanId }])
    expect(spansAt(collector).map(attributesOf)).toMatchObject([{ 'tripline.action': 'block' }])
    expect(collector.requests[0].body).toContain('{"key":"service.name","value":{"stringValue":"tripline"}}')
    expect(collector.requests[0].body).not.toMatch(new RegExp(`${secret}|ada@|mail.example`))
  })

  test('that refuses spans is logged, and stops nothing', async () => {
    const collector = await receive((_, response) => void response.writeHead(400))
    const { send, close, logs } = await testApp({ server: { telemetry: { url: collector.url } } })
    await mailKey(send)
    await close()
    expect(logs.join()).toMatch(/"cause":400,"msg":"spans not delivered"/)
  })
})
