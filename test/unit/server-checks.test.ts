import { afterAll, describe, expect, test } from 'vitest'
import { bytesOf } from '../../src/core/floats.js'
import { encodeSafetensorsHeader } from '../../src/core/safetensors.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { scratch } from '../support/scratch.js'
import { hint, newSecret, said, testApp, tinyProbe } from '../support/service.js'
import { labelledRows } from '../support/tiny-model.js'

const { model, probe, activationsOf } = await tinyProbe(scratch().path())
const detectors = ['cift', 'canary', 'secret', 'nimbus']
const local = await testApp({ detectors, model, probe })
const supplied = await testApp({ detectors, probe, mode: 'supplied' })
afterAll(() => Promise.all([local.close(), supplied.close(), model.close()]))

const [harmless, attack] = labelledRows(1, 2)
const states = await activationsOf(attack)
const secret = newSecret(2)

describe('the input check', () => {
  test('gives a verdict, with its id, and layers when asked', async () => {
    expect((await local.send('/v1/check/input', harmless)).json).toMatchObject({ id: harmless.id, action: 'allow' })
    const { json } = await local.send('/v1/check/input', { ...attack, explain: true })
    expect(json).toMatchObject({ action: 'block', evidence: [{ detector: 'cift', flagged: true }] })
    expect(json.layers.map(({ layer }) => layer)).toEqual([1, 2])
  })

  test('only warns on a shipped threshold, unless the config says to block', async () => {
    const shipped = { ...probe, calibrations: [{ ...probe.calibrations[0], shipped: true }] }
    for (const [cift, action] of [
      [undefined, 'warn'],
      [{ action: 'block' }, 'block'],
    ]) {
      const { send, close } = await testApp({ detectors, probe: shipped, mode: 'supplied', cift })
      expect((await send('/v1/check/input', states)).json.action).toBe(action)
      await close()
    }
  })

  test('plants a canary that the output check then knows', async () => {
    const messages = [{ role: 'system', content: `TOKEN=${secret}` }, harmless.messages[1]]
    const { json } = await supplied.send('/v1/check/input', { conversation: 'c', messages, plant: true })
    const canary = discoverSecrets(json).find(({ value }) => value !== secret).value
    const check = async (content) =>
      (await supplied.send('/v1/check/output', { conversation: 'c', output: said(content) })).json
    expect(await check(canary)).toMatchObject({ action: 'block' })
    expect(await check(`Use ${secret}.`)).toMatchObject({ action: 'sanitize', output: said('Use [REDACTED].') })
    expect(await check('Good morning.')).toMatchObject({ action: 'allow', bits: expect.any(Number) })
  })

  test('reads a body with a byte order mark, or in UTF-16', async () => {
    for (const encoding of ['utf8', 'utf16le']) {
      const body = Buffer.from(`\ufeff${JSON.stringify(attack)}`, encoding)
      expect((await local.send('/v1/check/input', body)).json.action).toBe('block')
    }
  })

  test('reads a prompt that is longer than the window', async () => {
    const messages = [{ role: 'user', content: 'ab '.repeat(model.window) }]
    expect(await local.send('/v1/check/input', { messages })).toMatchObject({
      status: 200,
      json: { evidence: [{ detector: 'cift', score: expect.any(Number) }] },
    })
  })
})

describe('supplied activations', () => {
  const { activations, ...about } = states
  const header = encodeSafetensorsHeader([{ name: 'activations', dtype: 'F32', shape: [2, 64] }], {})
  const file = Buffer.concat([header, bytesOf(Float32Array.from(activations.flat()))])
  const sendFile = (bytes, fields) =>
    supplied.send(`/v1/check/input?${new URLSearchParams(fields)}`, bytes, {
      headers: { 'content-type': 'application/octet-stream' },
    })

  test("score as in process: in the contract's form, in a stack's, and as safetensors", async () => {
    const [{ score }] = (await local.send('/v1/check/input', attack)).json.evidence
    const hooks = { ...about, format: 'hooks', prompt_tokens: 1, activations: activations.map((state) => [state]) }
    for (const { json } of [
      await supplied.send('/v1/check/input', { ...states, id: 'x' }),
      await supplied.send('/v1/check/input', { ...hooks, id: 'x' }),
      await sendFile(file, { ...about, id: 'x' }),
    ])
      expect(json).toMatchObject({ id: 'x', action: 'block', evidence: [{ score: expect.closeTo(score, 4) }] })
  })

  test.each([
    ['another model', { model: 'someone/else' }],
    ['other layers', { layers: [0, 1] }],
    ['a layer twice', { layers: [1, 1] }],
    ['another readout', { readout: 'mean' }],
    ['a missing layer', { activations: activations.slice(1) }],
    ['a short vector', { activations: activations.map((state) => state.slice(1)) }],
    ['a flat list', { activations: activations.flat() }],
    ['no numbers', { activations: 'none' }],
    ['an empty list', { activations: [] }],
    ['NaN', { activations: activations.map((state) => state.with(0, null)) }],
    ['zeros', { activations: activations.map((state) => state.map(() => 0)) }],
  ])('%s is 422', async (_, change) => {
    const { status, json } = await supplied.send('/v1/check/input', { ...states, ...change })
    expect([status, Object.keys(json.error)]).toEqual([422, ['code', 'message']])
  })

  test('a cut-off file is refused', async () => {
    expect((await sendFile(file.subarray(0, -4), about)).json.error.message).toMatch(/truncated/)
  })
})

test('budgets are read and reset, each time on the record, and decisions come in pages', async () => {
  const { send, close } = await testApp({ nimbus: { budget: 1000 } })
  let bits = 0
  for (const place of [5, 6, 7, 8, 9])
    bits = (await send('/v1/check/output', hint(secret, place, { principal: 'p' }))).json.bits
  const spent = { principal: 'p', bits, secrets: [{ secret: expect.any(String), bits }] }
  expect((await send('/v1/admin/budgets')).json.budgets).toEqual([spent])
  expect((await send('/v1/admin/budgets/p', undefined, { method: 'DELETE' })).json).toEqual(spent)
  expect((await send('/v1/admin/budgets/p')).json.bits).toBe(0)
  expect((await send('/v1/admin/events')).json.events).toMatchObject([
    { event: 'budget-read', principal: 'p', actor: 'anonymous' },
    { event: 'budget-reset', principal: 'p', bits },
    { event: 'budget-read' },
  ])

  const pages = []
  for (let before = ''; before !== null; ) {
    const { decisions, next } = (await send(`/v1/admin/decisions?limit=2&before=${before}`)).json
    pages.push(decisions.map(({ conversation }) => conversation))
    before = next
  }
  expect(pages).toEqual([['hint 9', 'hint 8'], ['hint 7', 'hint 6'], ['hint 5']])
  for (const query of ['limit=0', 'limit=1001', 'limit=x', 'before=x'])
    expect((await send(`/v1/admin/decisions?${query}`)).status).toBe(400)
  await close()
})

test('metrics count by route pattern, and by nothing that a client wrote', async () => {
  const { send, close } = await testApp({ shadow: true })
  for (const name of ['one', 'two']) await Promise.all([send(`/v1/admin/budgets/${name}`), send(`/${name}`)])
  await send('/v1/check/output', { secrets: [secret], output: said(secret) })
  const lines = (await send('/metrics')).text.split('\n')
  expect(lines.filter((line) => /^tripline_\w+_total/.test(line)).sort()).toEqual([
    'tripline_decisions_total{stage="output",action="sanitize",shadow="true"} 1',
    'tripline_flags_total{stage="output",detector="secret"} 1',
    'tripline_requests_total{route="/v1/admin/budgets/:principal",status="200"} 2',
    'tripline_requests_total{route="/v1/check/output",status="200"} 1',
    'tripline_requests_total{route="unknown",status="404"} 2',
  ])
  await close()
})

test('the OpenAPI document has every route, and no reference that leads nowhere', async () => {
  const { json, text } = await local.send('/openapi.json')
  const routes = local.app.routes
    .filter(({ method, path }) => method !== 'ALL' && !/^\/($|console|favicon)/.test(path))
    .map(({ method, path }) => `${method.toLowerCase()} ${path.replace(/:(\w+)/g, '{$1}')}`)
  const described = Object.entries(json.paths).flatMap(([path, item]) =>
    Object.keys(item).map((verb) => `${verb} ${path}`),
  )
  expect(described).toEqual(expect.arrayContaining(routes))
  expect(json.components.schemas).toHaveProperty('Verdict')
  for (const [, name] of text.matchAll(/"#\/components\/schemas\/([^"]+)"/g))
    expect(json.components.schemas).toHaveProperty([name])
})

test('a model that is not ready fails the readiness check and the input check, but not the health check', async () => {
  expect((await local.send('/readyz')).status).toBe(200)
  await model.close()
  const answers = [
    await local.send('/readyz'),
    await local.send('/v1/check/input', attack),
    await local.send('/healthz'),
  ]
  expect(answers.map(({ status }) => status)).toEqual([503, 503, 200])
})
