import { randomBytes } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { sha256 } from '../../src/core/hash.js'
import { exportModel, loadModel } from '../../src/index.js'
import { downloadSnapshot } from '../../src/model/hub/snapshot.js'
import { scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const { folder } = writeTinyModel(path(), { shards: 2 })
const COMMIT = 'c0'.repeat(20)
const token = randomBytes(12).toString('hex')
let requests
let faults

function content(name) {
  return name === 'config.json' && faults.config ? Buffer.from(faults.config) : readFileSync(join(folder, name))
}

/** Large files live on another origin, as on the real hub. */
const storage = createServer((request, response) => {
  requests.push({ at: 'storage', ...request.headers })
  const start = faults.ignoresRanges ? 0 : Number(/\d+/.exec(request.headers.range ?? '0'))
  const bytes = content(request.url.slice(1)).subarray(start)
  response.writeHead(start ? 206 : 200, { 'content-length': bytes.length })
  if (faults.cuts-- > 0) response.write(bytes.subarray(0, 1000), () => setTimeout(() => response.destroy(), 50))
  else response.end(faults.garbles ? Buffer.alloc(bytes.length) : bytes)
})

const hub = createServer((request, response) => {
  requests.push({ at: 'hub', url: request.url, ...request.headers })
  const limit = faults.limits?.find(({ on, times }) => times > 0 && request.url.includes(on))
  if (limit) {
    limit.times--
    return response.writeHead(429, limit.headers).end()
  }
  if (request.url.includes('/missing/')) return response.writeHead(404).end()
  if (request.url.startsWith('/api/')) {
    return response.end(
      JSON.stringify({
        sha: COMMIT,
        siblings: [...readdirSync(folder), 'pytorch_model.bin'].map((rfilename) => ({ rfilename })),
      }),
    )
  }
  if (request.url.includes('/gated/') && request.headers.authorization !== `Bearer ${token}`)
    return response.writeHead(401).end()
  const name = request.url.split('/').at(-1)
  const bytes = content(name)
  if (!name.endsWith('.safetensors'))
    return response
      .writeHead(200, { etag: `"${sha256(bytes).slice(0, 40)}"`, 'content-length': bytes.length })
      .end(bytes)
  response
    .writeHead(302, {
      location: `${originOf(storage)}/${name}`,
      'x-linked-etag': `"${sha256(bytes)}"`,
      'x-linked-size': bytes.length,
    })
    .end()
})

const originOf = (server) => `http://127.0.0.1:${server.address().port}`

beforeAll(() => Promise.all([hub, storage].map((server) => new Promise((done) => server.listen(0, '127.0.0.1', done)))))
afterAll(() => [hub, storage].map((server) => server.close()))
beforeEach(() => {
  requests = []
  faults = {}
  Object.assign(process.env, {
    HF_ENDPOINT: `${originOf(hub)}/`,
    HF_HOME: path(),
    HF_HUB_OFFLINE: '',
    HF_TOKEN: '',
    TRIPLINE_CACHE: path(),
  })
})

const shard = 'model-1-of-2.safetensors'
const isWhole = ({ folder: snapshot }) => readFileSync(join(snapshot, shard)).equals(content(shard))

test('files land in the standard cache, with progress', async () => {
  const progress = []
  const snapshot = await downloadSnapshot('acme/tiny', 'main', (update) => progress.push(update))
  const repository = realpathSync(join(process.env.HF_HOME, 'hub', 'models--acme--tiny'))
  expect(realpathSync(join(repository, 'snapshots', COMMIT, shard))).toBe(
    join(repository, 'blobs', sha256(content(shard))),
  )
  expect(readFileSync(join(repository, 'refs', 'main'), 'utf8')).toBe(COMMIT)
  expect(isWhole(snapshot)).toBe(true)
  expect(progress).toContainEqual({
    task: `download ${shard}`,
    done: content(shard).length,
    total: content(shard).length,
    unit: 'bytes',
  })
})

test('a cached model works offline, and an exported one asks the hub nothing', async () => {
  await downloadSnapshot('acme/tiny', 'main')
  requests = []
  process.env.HF_HUB_OFFLINE = '1'
  await (await loadModel('acme/tiny', { device: 'cpu' })).close()
  await expect(loadModel('acme/other')).rejects.toThrow(/acme\/other is not in the cache.*HF_HUB_OFFLINE/)
  process.env.HF_HUB_OFFLINE = ''
  const model = await loadModel('acme/tiny', { device: 'cpu' })
  await model.close()
  expect(model.identity).toMatchObject({ name: 'acme/tiny', revision: COMMIT })
  expect(requests).toEqual([])
})

test('a cached model serves when the hub is down', async () => {
  await downloadSnapshot('acme/tiny', 'main')
  const dead = createServer((request) => request.socket.destroy())
  await new Promise((done) => dead.listen(0, '127.0.0.1', done))
  process.env.HF_ENDPOINT = originOf(dead)
  expect(isWhole(await downloadSnapshot('acme/tiny', 'main'))).toBe(true)
  dead.close()
})

test.each([false, true])('a broken download resumes (the server ignores ranges: %s)', async (ignoresRanges) => {
  faults = { cuts: 1, ignoresRanges }
  expect(isWhole(await downloadSnapshot('acme/tiny', 'main'))).toBe(true)
  expect(requests.map(({ range }) => range)).toContain('bytes=1000-')
})

test("the hub's rate limit is waited out, for as long as it says", async () => {
  faults.limits = [
    { on: '/api/', times: 1, headers: { ratelimit: '"pages";r=9;t=500, "api";r=0;t=1' } },
    { on: shard, times: 6, headers: { 'retry-after': '0' } },
  ]
  const [progress, start] = [[], performance.now()]
  expect(isWhole(await downloadSnapshot('acme/tiny', 'main', (update) => progress.push(update)))).toBe(true)
  expect(performance.now() - start).toBeGreaterThan(990)
  expect(progress).toContainEqual({ task: 'wait for the hub', done: 1, total: 1, unit: 'seconds' })
})

test('a wait of hours is refused at once, and a cached model never waits', async () => {
  await downloadSnapshot('acme/tiny', 'main')
  faults.limits = [{ on: '/tiny/', times: 9, headers: { 'retry-after': '600' } }]
  expect(isWhole(await downloadSnapshot('acme/tiny', 'main'))).toBe(true)
  faults.limits = [{ on: '/api/', times: 9, headers: { 'retry-after': '7200' } }]
  await expect(downloadSnapshot('acme/other', 'main')).rejects.toThrow(/429.*again in 7200 s; HF_TOKEN/)
})

test('a damaged download is discarded', async () => {
  faults = { garbles: true }
  await expect(downloadSnapshot('acme/tiny', 'main')).rejects.toThrow(/arrived damaged/)
  faults = {}
  expect(isWhole(await downloadSnapshot('acme/tiny', 'main'))).toBe(true)
})

test('a gated model asks for a token, which then goes to the hub alone', async () => {
  const out = path()
  await expect(exportModel('acme/gated', { out })).rejects.toThrow(/acme\/gated.*gated.*set HF_TOKEN/)
  expect(existsSync(out)).toBe(false)
  process.env.HF_TOKEN = token
  await exportModel('acme/gated', { out })
  expect(new Set(requests.filter(({ at }) => at === 'storage').map(({ authorization }) => authorization))).toEqual(
    new Set([undefined]),
  )
})

test('a malformed token is not repeated', async () => {
  process.env.HF_TOKEN = `${token}\nmore`
  const error = await downloadSnapshot('acme/gated', 'main').catch((failure) => failure)
  expect(error.message).toMatch(/stray character/)
  expect(error.message).not.toContain(token)
})

test('a login in the endpoint is not repeated', async () => {
  process.env.HF_ENDPOINT = originOf(hub).replace('//', `//me:${token}@`)
  await expect(downloadSnapshot('acme/tiny', 'main')).rejects.toThrow(/^HF_ENDPOINT cannot hold a login; use HF_TOKEN$/)
})

test('an unsupported model is refused before its weights are fetched', async () => {
  faults = { config: '{"model_type": "gpt2"}' }
  await expect(downloadSnapshot('acme/tiny', 'main')).rejects.toThrow(/gpt2.*not supported/)
  expect(requests.filter(({ at }) => at === 'storage')).toEqual([])
})

test('wrong names are told apart', async () => {
  await expect(loadModel('acme/missing')).rejects.toThrow(/no such model/)
  await expect(loadModel('smollm2-360m-instruct')).rejects.toThrow('the hub id is HuggingFaceTB/SmolLM2-360M-Instruct')
  await expect(loadModel('./no/such/folder')).rejects.toThrow(/neither a model's folder nor a hub id/)
  await expect(loadModel('acme/tiny', { revision: '../x' })).rejects.toThrow(/a revision is/)
})
