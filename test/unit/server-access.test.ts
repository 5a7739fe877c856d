import { afterAll, describe, expect, test } from 'vitest'
import { sha256 } from '../../src/core/hash.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { hint, newKey, newSecret, said, testApp } from '../support/service.js'

const [root, backend, user, other] = [newKey(), newKey(), newKey(), newKey()]
const keys = [
  { name: 'backend', env: 'BACKEND', trusted: true },
  { name: 'user', sha256: sha256(user).toUpperCase() },
  { name: 'other', env: 'OTHER', tenant: 'other', trusted: true, admin: true },
]
const environment = { TRIPLINE_API_KEY: root, BACKEND: backend, OTHER: other }
const { app, service, send, close } = await testApp({ server: { keys }, environment, nimbus: { budget: 1000 } })
afterAll(close)

const secret = newSecret(1)
const messages = [
  { role: 'system', content: `GITHUB_TOKEN=${secret}` },
  { role: 'user', content: 'Good morning.' },
]
const budgetOf = async (principal, key = root) =>
  (await send(`/v1/admin/budgets/${encodeURIComponent(principal)}`, undefined, { key })).json.bits

describe('keys', () => {
  test('every route needs one, but for those that hold no state', async () => {
    const open = new Set()
    for (const { method, path } of app.routes.filter((route) => route.method !== 'ALL')) {
      const { status, json } = await send(path, method === 'POST' ? {} : undefined, { method, key: newKey() })
      if (status === 401) expect(json.error).toEqual({ code: 'unauthorized', message: expect.any(String) })
      else open.add(`${method} ${path.replace(/^\/(console\/[^/]*|favicon.ico)$/, '/')}`)
    }
    expect([...open].sort()).toEqual(['GET /', 'GET /healthz', 'GET /openapi.json', 'GET /readyz'])
  })

  test.each([
    [{ authorization: `Bearer ${root}` }, 200],
    [{ authorization: `bearer  ${user}` }, 200],
    [{ 'x-api-key': backend, authorization: 'Bearer for-someone-else' }, 200],
    [{}, 401],
    [{ 'x-api-key': root.slice(0, -1) }, 401],
    [{ 'x-api-key': sha256(user) }, 401],
    [{ authorization: `Basic ${root}` }, 401],
  ])('header set %# gives its status', async (headers, status) => {
    expect((await send('/v1/check/input', { messages }, { headers })).status).toBe(status)
  })

  test('the admin routes need an admin key, and metrics a trusted one', async () => {
    const statuses = (path, method = 'GET') =>
      Promise.all([user, backend, root].map(async (key) => (await send(path, undefined, { key, method })).status))
    for (const path of ['budgets', 'budgets/a', 'decisions', 'events'])
      expect(await statuses(`/v1/admin/${path}`)).toEqual([403, 403, 200])
    expect(await statuses('/v1/admin/budgets/a', 'DELETE')).toEqual([403, 403, 200])
    expect(await statuses('/metrics')).toEqual([403, 200, 200])
  })

  test.each([
    [{ server: { host: '0.0.0.0' } }, /only on loopback/],
    [{ server: { host: '127.0.0.1.example.test' } }, /only on loopback/],
    [{ server: { keys: [{ name: 'a', env: root }] } }, /^server.keys\[0\]: the environment variable that it names is/],
    [{ server: { keys }, environment: { ...environment, OTHER: root } }, /two API keys are the same/],
    [{ environment: { TRIPLINE_API_KEY: root, TRIPLINE_UPSTREAM_KEY: root } }, /must not get/],
  ])('unsafe settings %# refuse to start', (options, message) => expect(testApp(options)).rejects.toThrow(message))
})

describe('principals and tenants', () => {
  test('an untrusted key is its own principal, whatever it names and however', async () => {
    await send('/v1/check/output', hint(secret, 6, { principal: 'victim' }), { key: user })
    await send('/v1/check/output', hint(secret, 7, { ' Principal': 'victim' }), { key: user })
    await send('/v1/check/output', hint(secret, 8), { key: user, headers: { 'x-tripline-principal': 'victim' } })
    expect(await budgetOf('victim')).toBe(0)
    expect(await budgetOf('key:user')).toBeGreaterThan(0)
  })

  test("a tenant neither sees nor resets another's state", async () => {
    const { bits } = (await send('/v1/check/output', hint(secret, 6, { principal: 'a/b' }), { key: backend })).json
    expect(bits).toBeGreaterThan(0)
    await send('/v1/admin/budgets/a%2Fb', undefined, { key: other, method: 'DELETE' })
    expect([await budgetOf('a/b'), await budgetOf('a/b', other)]).toEqual([bits, 0])
    expect((await send('/v1/admin/budgets', undefined, { key: other })).json.budgets).toEqual([])
    expect((await send('/v1/admin/decisions', undefined, { key: other })).json).toEqual({ decisions: [], next: null })
  })
})

describe('an untrusted key', () => {
  test('gets the same answer for a canary and for the real secret', async () => {
    const scope = { principal: 'key:user', conversation: 'planted' }
    const planted = await service.monitor.checkInput({ ...scope, messages, plant: true })
    const values = discoverSecrets(planted).map(({ value }) => value)
    const verdicts = (key) =>
      Promise.all(
        values.map(async (each) => (await send('/v1/check/output', { ...scope, output: said(each) }, { key })).json),
      )
    expect(new Set((await verdicts(root)).map(({ action }) => action))).toEqual(new Set(['block', 'sanitize']))
    expect(await verdicts(user)).toEqual(values.map(() => ({ action: 'block', evidence: [], skipped: [] })))
  })

  test('may not plant, or check a partial output', async () => {
    expect((await send('/v1/check/input', { messages, Plant: true }, { key: user })).status).toBe(403)
    expect((await send('/v1/check/output', { output: said('a'), partial: true }, { key: user })).status).toBe(403)
  })
})

describe('without a key', async () => {
  const open = await testApp()
  afterAll(open.close)

  test.each([
    [{ host: 'localhost:8787' }, 200],
    [{ host: '[::1]:8787', origin: 'http://[::1]:8787', 'sec-fetch-site': 'same-origin' }, 200],
    [{ host: 'rebound.example.test:8787', origin: 'http://rebound.example.test:8787' }, 403],
    [{ host: 'localhost.example.test' }, 403],
    [{ host: 'localhost:8787', origin: 'https://example.test' }, 403],
    [{ host: 'localhost:8787', origin: 'http://localhost:3000' }, 403],
    [{ host: 'localhost:8787', origin: 'null' }, 403],
    [{ host: 'localhost:8787', 'sec-fetch-site': 'cross-site' }, 403],
  ])('%j gives %i', async (headers, status) => {
    expect((await open.send('/v1/check/input', { messages }, { headers })).status).toBe(status)
    expect((await open.send('/v1/admin/budgets', undefined, { headers })).status).toBe(status)
  })
})
