import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { openRedis } from '../../src/store/redis.js'
import { openVault } from '../../src/store/vault.js'
import { freePort, startRedis } from '../support/redis.js'
import { run, scratch } from '../support/scratch.js'
import { conformance } from '../support/store-conformance.js'
import {
  acrossProcesses,
  freshKey,
  HOUR,
  increment,
  storeFailure,
  vaultOn,
  vaultProcess,
  writePrivateThings,
} from '../support/store-processes.js'

const { path } = scratch()
const key = freshKey()
const spend = (vault) => vault.update(['budget'], HOUR, increment)
const whenBack = (vault) => vi.waitFor(() => vault.ping(), 10_000)

async function server(options) {
  const redis = await startRedis(options)
  onTestFinished(() => redis.stop())
  return redis
}

describe('conformance', () => conformance(async (options) => openRedis((await server()).url, options)))
describe('across processes', () => acrossProcesses(async () => (await server()).url))

describe('what Redis holds', () => {
  it('has no plaintext in a dump, and an expiry on all but the keyring', async () => {
    const redis = await server()
    const readable = await writePrivateThings(await vaultOn(redis.url, key), key)
    await redis.command('SAVE')
    const dump = readFileSync(join(redis.folder, 'dump.rdb'))
    expect([dump.includes('record:'), dump.includes('log:')]).toEqual([true, true])
    expect(readable(dump)).toEqual([])
    expect(await redis.command('INFO', 'keyspace')).toContain('keys=3,expires=2')
  })

  it('sheds expired entries from a log in use', async () => {
    const redis = await server()
    const store = await openRedis(redis.url)
    onTestFinished(() => store.close())
    await Promise.all([...range(0, 20).map(() => store.append('log', 'old', 300)), store.append('log', 'new', HOUR)])
    await sleep(350)
    for (const _ of range(0, 10)) await store.append('log', 'new', HOUR)
    expect(await redis.command('XLEN', 'tripline:l:log')).toBe(11)
  })

  it('warns of eviction, and fails writes when full', async () => {
    const redis = await server({ args: ['--maxmemory', '64mb', '--maxmemory-policy', 'volatile-lru'] })
    expect((await vaultProcess({ store: redis.url, key }, '')).stderr).toContain('noeviction')
    await redis.command('CONFIG', 'SET', 'maxmemory-policy', 'noeviction')
    const vault = await vaultOn(redis.url, key)
    await spend(vault)
    await redis.command('CONFIG', 'SET', 'maxmemory', '1')
    await expect(spend(vault)).rejects.toMatchObject(storeFailure('OOM'))
    expect(await vault.get(['budget'])).toBe(1)
  })
})

describe('outages', () => {
  it('fails while Redis is down, queues nothing, and resumes with what it saved', async () => {
    const redis = await server({ args: ['--appendonly', 'yes', '--appendfsync', 'always'] })
    const vault = await vaultOn(redis.url, key)
    await spend(vault)
    await redis.kill()
    await expect(spend(vault)).rejects.toMatchObject({ code: 'store' })
    await sleep(500)
    for (const call of [() => spend(vault), () => vault.get(['budget']), () => vault.append(['log'], 1, HOUR)]) {
      await expect(call()).rejects.toMatchObject(storeFailure('not connected'))
    }
    await redis.start()
    await whenBack(vault)
    expect(await spend(vault)).toBe(2)
    expect(await vault.recent(['log'], { limit: 1 })).toEqual([])
  })

  it('times out on a frozen server, once for the whole queue', async () => {
    const redis = await server()
    const vault = await vaultOn(redis.url, key)
    redis.freeze()
    const results = await Promise.allSettled(range(0, 1000).map(() => spend(vault)))
    for (const { reason } of results) expect(reason).toMatchObject(storeFailure('no answer within 2 s'))
    await expect(spend(vault)).rejects.toMatchObject(storeFailure('not connected'))
    await expect(openVault({ store: redis.url, key })).rejects.toMatchObject(storeFailure('no answer'))
    redis.thaw()
    await whenBack(vault)
    expect(await spend(vault)).toBe(1)
  })

  it('does not take a stall of its own for a timeout', async () => {
    const vault = await vaultOn((await server()).url, key)
    const answer = vault.get(['budget'])
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2200)
    expect(await answer).toBeUndefined()
  })

  it.each(['a running replica', 'a new replica'])(
    'agrees on keys when it returns empty and %s is first',
    async (first) => {
      const redis = await server()
      const next = freshKey()
      await vaultOn(redis.url, key).then((vault) => vault.close())
      await vaultOn(redis.url, next, key).then((vault) => vault.close())
      const running = await vaultOn(redis.url, next)
      await spend(running)
      await redis.kill()
      await sleep(1100)
      await redis.start()
      if (first === 'a running replica') expect(await vi.waitFor(() => spend(running), 10_000)).toBe(1)
      const started = await vaultOn(redis.url, next)
      const count = await spend(started)
      expect(await vi.waitFor(() => spend(running), 10_000)).toBe(count + 1)
      const canaryKey = first === 'a running replica' ? key : next
      expect([running.canaryKey, started.canaryKey]).toEqual([canaryKey, canaryKey])
      await expect(openVault({ store: redis.url, key: freshKey() })).rejects.toThrow('does not open')
    },
  )

  it('fails writes on a server that was demoted, and resumes on a primary', async () => {
    const [redis, primary] = [await server(), await server()]
    const vault = await vaultOn(redis.url, key)
    await redis.command('REPLICAOF', '127.0.0.1', String(primary.port))
    await expect(spend(vault)).rejects.toMatchObject(storeFailure('READONLY'))
    await redis.command('REPLICAOF', 'NO', 'ONE')
    await whenBack(vault)
    expect(await spend(vault)).toBe(1)
  })

  it('lets the process end when closed during an outage', async () => {
    const redis = await server()
    const code = `await vault.update(['ready'], ${HOUR}, () => true)
      while (await vault.ping().then(() => true, () => false));`
    const running = vaultProcess({ store: redis.url, key }, code)
    const vault = await vaultOn(redis.url, key)
    await vi.waitFor(async () => expect(await vault.get(['ready'])).toBe(true), 30_000)
    redis.freeze()
    expect(await running).toMatchObject({ code: 0, stderr: '' })
  })
})

describe('connecting', () => {
  it('needs a key, takes a password and a database, and never shows the password', async () => {
    const password = freshKey()
    const redis = await server({ password: `${password}/@` })
    const vault = await vaultOn(`${redis.url}/3`, key)
    expect(await redis.command('INFO', 'keyspace')).toContain('db3:keys=1')
    expect(inspect(vault, { depth: 3 })).not.toContain(password)
    expect((await vaultProcess({ store: redis.url }, '', { env: {} })).stderr).toContain('set TRIPLINE_STORE_KEY')
    for (const [store, words] of [
      [`redis://:${password}@127.0.0.1:${redis.port}`, 'WRONGPASS'],
      [`redis://127.0.0.1:${redis.port}`, 'NOAUTH'],
      [`redis://:${password}@127.0.0.1:${await freePort()}`, 'ECONNREFUSED'],
      [`redis://:${password}/@127.0.0.1:${redis.port}`, 'percent-encoded'],
      [`${redis.url}/99`, 'out of range'],
    ]) {
      const error = await openVault({ store, key }).catch((error) => error)
      expect(error).toMatchObject({ name: 'TriplineError', message: expect.stringContaining(words) })
      expect(inspect(error)).not.toContain(password)
    }
  })

  it('speaks TLS, and checks the certificate', async () => {
    const [certificate, privateKey, port] = [path(), path(), await freePort()]
    const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(' ')
    await run('openssl', [...request, '-keyout', privateKey, '-out', certificate])
    const files = ['--tls-cert-file', certificate, '--tls-key-file', privateKey]
    await server({ args: ['--tls-port', String(port), '--tls-auth-clients', 'no', ...files] })
    const options = { store: `rediss://127.0.0.1:${port}`, key }
    await expect(openVault(options)).rejects.toMatchObject(storeFailure('certificate'))
    const trusting = { env: { NODE_EXTRA_CA_CERTS: certificate } }
    expect(await vaultProcess(options, 'await vault.ping()', trusting)).toMatchObject({ code: 0, stderr: '' })
  })
})
