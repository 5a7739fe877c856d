import { subscribe } from 'node:diagnostics_channel'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { exportModel, loadModel } from '../../src/index.js'
import { BEATS } from '../../src/model/runtime/heartbeat.js'
import { Watchdog } from '../../src/model/runtime/watchdog.js'
import { scratch } from '../support/scratch.js'
import { testApp, tinyProbe } from '../support/service.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

describe('the watchdog', () => {
  /** The second at which it gives up on a worker that beats so, and why. */
  function verdict(beatAt, hasCalls = true) {
    const watchdog = new Watchdog()
    for (const second of range(0, 5000)) {
      const beat = beatAt(second)
      if (beat !== undefined) watchdog.hear(beat)
      const fault = watchdog.tick(hasCalls)
      if (fault) return [second, fault]
    }
  }

  test('gives up on silence, with or without calls, and waits longer for a first beat', () => {
    const stops = (second) => (second <= 20 ? BEATS.advanced : undefined)
    for (const hasCalls of [true, false])
      expect(verdict(stops, hasCalls)).toEqual([30, 'did not answer for 10 seconds'])
    expect(verdict(() => undefined)).toEqual([30, 'did not answer for 30 seconds'])
  })

  test('gives up on a worker that beats but is blocked, or spins', () => {
    expect(verdict(() => BEATS.idle)).toEqual([60, expect.stringContaining('did no work')])
    expect(verdict(() => BEATS.busy)).toEqual([300, expect.stringContaining('one step')])
  })

  test('leaves alone a worker with nothing to do, and one with a long queue of slow steps', () => {
    expect(verdict(() => BEATS.idle, false)).toBeUndefined()
    expect(verdict((second) => (second % 290 ? BEATS.busy : BEATS.advanced))).toBeUndefined()
  })
})

const { path, file } = scratch()
const folder = path()
await exportModel(writeTinyModel(path()).folder, { out: folder, precision: 'fp32' })
const reading = { layers: [3], readouts: ['last'] }
const [row] = labelledRows(1)
const PATIENT = { timeout: 60_000 }

const workers = []
subscribe('child_process', (started) => workers.push(started.process))
afterEach(() => {
  vi.unstubAllEnvs()
  for (const worker of workers.splice(0)) worker.kill('SIGKILL')
})

async function load(options = {}) {
  const model = await loadModel(folder, { device: 'cpu', threads: 1, ...options })
  onTestFinished(() => model.close())
  return model
}

/** Workers then run `code` on their main thread, each time a read arrives. */
function onEachRead(code) {
  const preload = file(
    `const { isMainThread } = require('node:worker_threads')
    if (isMainThread) {
      const { emit } = process
      process.emit = function (name, message, ...rest) {
        if (name === 'message' && message.method === 'read') { ${code} }
        return emit.call(this, name, message, ...rest)
      }
    }`,
  )
  vi.stubEnv('NODE_OPTIONS', `--require ${JSON.stringify(preload)}`)
}

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms)

describe('a service whose model is stopped', () => {
  test('is not ready, fails the check in flight, and then gives the same verdict from a new process', async () => {
    const { model, probe } = await tinyProbe(path())
    const { send, close } = await testApp({ model, probe, detectors: ['cift'] })
    onTestFinished(() => Promise.all([close(), model.close()]))
    const before = await send('/v1/check/input', row)
    const stopped = workers.at(-1)
    stopped.kill('SIGSTOP')
    const inFlight = send('/v1/check/input', labelledRows(1, 9)[0])
    await vi.waitUntil(async () => (await send('/readyz')).status === 503, PATIENT)
    expect(stopped.signalCode).toBeNull()
    expect(await inFlight).toMatchObject({
      status: 503,
      json: { error: { code: 'runtime', message: expect.stringContaining('did not answer for 10 seconds') } },
    })
    await vi.waitUntil(async () => (await send('/readyz')).status === 200, PATIENT)
    expect(stopped.signalCode).toBe('SIGKILL')
    expect((await send('/v1/check/input', row)).json).toEqual({ ...before.json, decisionId: expect.any(String) })
  })

  test("notices with no check in flight, though the model is not the probe's, and keeps one that resumes", async () => {
    await load()
    const { send, close } = await testApp()
    onTestFinished(close)
    const readiness = (status) => vi.waitUntil(async () => (await send('/readyz')).status === status, PATIENT)
    workers[0].kill('SIGSTOP')
    await readiness(503)
    workers[0].kill('SIGCONT')
    await readiness(200)
    expect(workers).toHaveLength(1)
    workers[0].kill('SIGSTOP')
    await readiness(503)
    await readiness(200)
    expect(workers.map(({ signalCode }) => signalCode)).toEqual(['SIGKILL', null])
  })
})

test.each([0, 1])('a stopped model closes, with %i calls in flight, and is not restarted', async (count) => {
  const model = await load()
  workers[0].kill('SIGSTOP')
  const reads = Promise.allSettled(range(0, count).map(() => model.read(row, reading)))
  await model.close()
  expect((await reads).map(({ reason }) => reason.code)).toEqual(range(0, count).map(() => 'runtime'))
  expect(workers.map(({ signalCode }) => signalCode)).toEqual(['SIGKILL'])
})

test('a worker that beats but never ends its step is restarted', async () => {
  onEachRead('for (;;);')
  const model = await load({ stepSeconds: 5 })
  vi.unstubAllEnvs()
  await expect(model.read(row, reading)).rejects.toThrow(/over 5 seconds on one step/)
  expect((await model.read(row, reading)).values.length).toBeGreaterThan(0)
})

test('a pass that blocks the worker for longer than it may be silent is waited for', async () => {
  onEachRead(`(${block})(13_000)`)
  const model = await load()
  const read = model.read(row, reading)
  await sleep(8000)
  expect(model.isReady).toBe(true)
  await read
  expect(workers).toHaveLength(1)
})

test('time in which neither process ran, as in a sleeping laptop, does not count', async () => {
  const model = await load()
  workers[0].kill('SIGSTOP')
  const read = model.read(row, reading)
  block(13_000)
  await sleep(50) // the overdue tick comes before any beat
  workers[0].kill('SIGCONT')
  await read
  expect(workers).toHaveLength(1)
})
