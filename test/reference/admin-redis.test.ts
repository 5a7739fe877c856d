import { randomBytes } from 'node:crypto'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { adminLists } from '../support/admin-lists.js'
import { startReceiver } from '../support/receiver.js'
import { startRedis } from '../support/redis.js'
import { hint, newKey, newSecret, startServe, testApp } from '../support/service.js'

const redis = await startRedis()
afterAll(() => redis.stop())
vi.stubEnv('TRIPLINE_STORE_KEY', newKey())
const secret = newSecret(1)

async function emptied() {
  await redis.command('FLUSHALL')
  return redis.url
}

describe('lists in Redis', () => adminLists(emptied))

test('Redis at maxmemory is not ready, until it has room', async () => {
  const { send, close } = await testApp({ store: await emptied() })
  onTestFinished(close)
  const statuses = async () => [
    (await send('/v1/check/output', hint(secret, 9))).status,
    (await send('/readyz')).status,
  ]
  await redis.command('CONFIG', 'SET', 'maxmemory', '1')
  expect(await statuses()).toEqual([503, 503])
  await redis.command('CONFIG', 'SET', 'maxmemory', '0')
  expect(await statuses()).toEqual([200, 200])
})

test('two processes send each alert once, and those of one that was killed too', async () => {
  const receiver = await startReceiver((_, response) => void response.writeHead(503, { 'retry-after': '3' }))
  const env = {
    TRIPLINE_STORE_KEY: process.env.TRIPLINE_STORE_KEY,
    TRIPLINE_WEBHOOK_URL: receiver.url,
    TRIPLINE_WEBHOOK_SECRET: `whsec_${randomBytes(32).toString('base64')}`,
  }
  const args = ['--detectors', 'secret', '--store', await emptied()]
  const replicas = await Promise.all(range(0, 3).map(() => startServe(args, env)))
  onTestFinished(() => Promise.all([...replicas.map(({ stop }) => stop()), receiver.close()]))
  const tool_calls = [{ id: 'a', function: { name: 'post', arguments: JSON.stringify({ body: secret }) } }]
  const leak = (replica, n) =>
    replica.send('/v1/check/output', {
      principal: `u${n}`,
      secrets: [secret],
      output: { role: 'assistant', tool_calls },
    })

  await leak(replicas[2], 0)
  await vi.waitFor(() => expect(receiver.requests).toHaveLength(1), 10_000)
  await new Promise((resolve) => setTimeout(resolve, 1000))
  await replicas[2].stop('SIGKILL')
  receiver.answer = () => {}
  receiver.requests.length = 0
  await Promise.all(range(1, 40).map((n) => leak(replicas[n % 2], n)))
  await vi.waitFor(() => expect(receiver.requests.length).toBeGreaterThanOrEqual(40), 45_000)
  await Promise.all(replicas.map(({ stop }) => stop()))
  const principals = receiver.requests.map(({ json }) => json.data.principal)
  expect(principals.sort()).toEqual(
    range(0, 40)
      .map((n) => `u${n}`)
      .sort(),
  )
})
