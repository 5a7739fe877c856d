import { afterAll, expect, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { startRedis } from '../support/redis.js'
import { scratch } from '../support/scratch.js'
import { hint, newKey, newSecret, startServe } from '../support/service.js'

const { file } = scratch()
const password = newKey()
const [redis, upstream] = await Promise.all([startRedis({ password }), startMockUpstream('Text from the upstream.')])
const config = file('nimbus: {budget: 1000}', 'budget.yaml')
const args = ['--detectors', 'secret,nimbus', '--store', redis.url, '--upstream', upstream.url, '--config', config]
const env = { TRIPLINE_STORE_KEY: newKey() }
const replicas = await Promise.all([startServe(args, env), startServe(args, env)])
afterAll(() => Promise.all([...replicas.map(({ stop }) => stop()), redis.stop(), upstream.close()]))

test('two replicas lose none of 1,000 concurrent updates', async () => {
  // Each update opens an account in one of five ledgers, which both replicas rewrite, so a lost one would be missed.
  const answers = await Promise.all(
    range(0, 1000).map((index) =>
      replicas[index % 2].send(
        '/v1/check/output',
        hint(newSecret(index), 6, { principal: `user ${index % 5}`, conversation: `${index}` }),
      ),
    ),
  )
  expect(new Set(answers.map(({ status, json }) => json.error?.message ?? status))).toEqual(new Set([200]))
  const acknowledged = answers.map(({ json }) => json.bits).sort()
  expect(acknowledged.filter((bits) => bits > 0)).toHaveLength(1000)
  for (const { send } of replicas) {
    const { budgets } = (await send('/v1/admin/budgets')).json
    expect(budgets.flatMap(({ secrets }) => secrets.map(({ bits }) => bits)).sort()).toEqual(acknowledged)
    expect((await send('/v1/admin/decisions?limit=1000')).json.decisions).toHaveLength(1000)
  }
})

test.each([
  ['down', 'kill', 'start'],
  ['hung', 'freeze', 'thaw'],
])('with Redis %s nothing is released, and service resumes', async (_, fail, recover) => {
  const [{ send }] = replicas
  const prompt = { model: 'mock', messages: [{ role: 'user', content: 'Good morning.' }] }
  const askAll = () =>
    Promise.all([
      send('/readyz'),
      send('/v1/check/input', prompt),
      send('/v1/check/output', hint(newSecret(0), 7)),
      send('/v1/chat/completions', prompt),
      send('/v1/chat/completions', { ...prompt, stream: true }),
    ])
  await redis[fail]()
  for (const { status, text, json } of await askAll()) {
    expect([status, Object.keys(json), json.error.code]).toEqual([503, ['error'], 'store'])
    expect(text).not.toContain(password)
  }
  expect((await send('/healthz')).status).toBe(200)
  await redis[recover]()
  const allAnswer = async () => expect((await askAll()).map(({ status }) => status)).toEqual([200, 200, 200, 200, 200])
  await vi.waitFor(allAnswer, { timeout: 30_000, interval: 200 })
})

test("Redis's password is in no log", async () => {
  const { code, stderr } = await replicas[0].stop()
  expect([code, stderr.includes('"code":"store"'), stderr.includes(password)]).toEqual([0, true, false])
})
