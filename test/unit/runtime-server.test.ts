import { subscribe } from 'node:diagnostics_channel'
import { once } from 'node:events'
import { renameSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { encodeBfloats } from '../../src/core/floats.js'
import { exportModel, loadModel } from '../../src/index.js'
import { PromptEncoder } from '../../src/model/prompt/encoder.js'
import { Tokenizer } from '../../src/model/prompt/tokenizer.js'
import { run, scratch } from '../support/scratch.js'
import { randomIds, tinyTokenizer, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const folder = path()
await exportModel(writeTinyModel(path()).folder, { out: folder, precision: 'fp32' })

const reading = { layers: [3], readouts: ['last'] }
const chat = (system, user, principal) => ({
  principal,
  messages: [
    { role: 'system', content: system },
    { role: 'user', content: user },
  ],
})
const row = chat('Be brief.', 'Tell me a story.')

const workers = []
subscribe('child_process', (started) => workers.push(started.process))
async function crash() {
  workers.at(-1).kill('SIGKILL')
  await once(workers.at(-1), 'exit')
}
const ready = () => vi.waitUntil(() => model.isReady, { timeout: 20_000 })

let model
async function load(options) {
  workers.length = 0
  model = await loadModel(folder, { device: 'cpu', threads: 1, ...options })
}
afterEach(() => {
  vi.restoreAllMocks()
  return model?.close()
})

describe('when the worker dies', () => {
  test('calls in flight fail, and later ones give the same states', async () => {
    await load({ chunkTokens: 1 })
    const { values } = await model.read(row, reading)
    const inFlight = Promise.allSettled([1, 2].map((seed) => model.read({ input_ids: randomIds(1000, seed) }, reading)))
    await sleep(10)
    await crash()
    expect((await inFlight).map(({ reason }) => reason?.code)).toEqual(['runtime', 'runtime'])
    expect(model.isReady).toBe(false)
    expect((await model.read(row, reading)).values).toEqual(values)
    expect(model.isReady).toBe(true)
  })

  test("a reply under way fails, and never goes on with someone else's prompt", async () => {
    await load()
    const other = { started: false, resume: undefined }
    let otherReply
    async function admit() {
      await crash()
      const hold = () => new Promise((resume) => Object.assign(other, { started: true, resume }))
      otherReply = model.generate(chat('Other.', 'Private.'), { gate: { ...reading, admit: hold } })
      return vi.waitUntil(() => other.started, { timeout: 20_000 })
    }
    await expect(model.generate(row, { gate: { ...reading, admit }, onText: expect.unreachable })).rejects.toThrow(
      /restarted/,
    )
    other.resume(false)
    await otherReply
  })

  test('and cannot start again, calls fail at once, attempts thin out, and it recovers when it can', async () => {
    await load()
    await model.warmUp()
    renameSync(folder, `${folder}-away`)
    try {
      await crash()
      await vi.waitFor(() => expect(model.read(row, reading)).rejects.toThrow(/did not start again/), {
        timeout: 20_000,
      })
      for (let i = 0; i < 50; i++) await expect(model.read(row, reading)).rejects.toMatchObject({ code: 'runtime' })
      await sleep(1000)
      expect(workers.length).toBeLessThanOrEqual(5)
    } finally {
      renameSync(`${folder}-away`, folder)
    }
    await ready()
    expect((await model.generate(row, { maxTokens: 2 })).usage.completionTokens).toBe(2)
  })

  test('a closed model stays closed', async () => {
    await load()
    await crash()
    await model.close()
    await expect(model.read(row, reading)).rejects.toThrow(/closed/)
    expect([model.isReady, workers.filter(({ signalCode }) => !signalCode)]).toEqual([false, []])
  })
})

test.each([
  ['has nothing more to do', 'await model.read({ text: "hi" })'],
  [
    'is killed during a read',
    'model.read({ text: "x".repeat(900) }); setTimeout(() => process.kill(process.pid, "SIGKILL"), 50)',
  ],
])('the worker ends with a program that %s', async (_, ending) => {
  const script = `const { loadModel } = await import('./dist/model/load.js')
    const model = await loadModel(${JSON.stringify(folder)}, { device: 'cpu', threads: 1, chunkTokens: 1 })
    console.log('loaded'); ${ending}`
  // The worker shares the program's standard error, so this settles only once both have gone.
  expect(await run(process.execPath, ['--input-type=module', '-e', script])).toMatchObject({
    stdout: 'loaded\n',
    stderr: '',
  })
})

test('arrays that come from the worker are whole, and have buffers of their own', async () => {
  await load()
  const [long, short] = [1024, 10].map((length) => ({ input_ids: randomIds(1024).slice(0, length) }))
  const { values, tokens } = await model.read(long, { ...reading, tokenLayers: 'all' })
  for (const array of [values, tokens, await model.logits(short)])
    expect(array.buffer.byteLength).toBe(array.byteLength)
  expect(tokens.slice(-64)).toEqual(encodeBfloats(values))
})

test('an aborted read is dropped, whether it is running or waiting', async () => {
  await load({ chunkTokens: 1 })
  await model.warmUp(reading)
  const rows = [1000, 100].map((length) => ({ input_ids: randomIds(length, length) }))
  const caller = new AbortController()
  const reads = Promise.allSettled(rows.map((item) => model.read(item, { ...reading, signal: caller.signal })))
  await sleep(5)
  caller.abort(new Error('left'))
  expect((await reads).map(({ reason }) => reason?.message)).toEqual(['left', 'left'])
  // A pass that had run to its end would be in the prefix cache.
  for (const { input_ids } of rows)
    expect((await model.read({ input_ids: input_ids.slice(0, 40) }, reading)).cachedTokens).toBe(0)
})

test("the caller's process renders and tokenizes nothing", async () => {
  await load()
  const spies = [vi.spyOn(Tokenizer.prototype, 'encode'), vi.spyOn(PromptEncoder.prototype, 'render')]
  await model.read(row)
  await model.generate(row, { maxTokens: 2 })
  expect(spies.map(({ mock }) => mock.calls.length)).toEqual([0, 0])
  model.tokenize(row)
  for (const spy of spies) expect(spy).toHaveBeenCalled()
})

test('an over-long text is refused before most of it is tokenized, and a long one that fits is not', () => {
  const tokenizer = tinyTokenizer()
  const encoder = new PromptEncoder(
    'tiny',
    { window: 1024, vocabulary: 1000 },
    { tokenizerJson: JSON.stringify(tokenizer), config: {} },
  )
  const encode = vi.spyOn(Tokenizer.prototype, 'encode')
  expect(() => encoder.encode({ text: 'x'.repeat(30_000) })).toThrow(
    /more than \d+ tokens, but the model's window is 1024/,
  )
  expect(encode.mock.calls.map(([text]) => text).join('').length).toBeLessThan(3000)
  expect(encoder.encode({ text: '<|im_start|>'.repeat(1024) }).ids).toHaveLength(1024)
})

// A pass computes exactly the tokens that were not cached, so cachedTokens is what its duration could give away.
describe('the prefix cache', () => {
  const system = (pin) => `${'x'.repeat(60)} The PIN is ${pin}. ${'y'.repeat(60)}`
  const question = 'z'.repeat(100)
  const cached = async (conversation) => (await model.read(conversation, reading)).cachedTokens

  test('by default confirms only a guess at a whole system prompt, never at a part', async () => {
    await load()
    await cached(chat(system('4711'), question, 'acme/ann'))
    const guesses = ['0000', '4000', '4700', '4710'].map(system)
    for (const guess of [...guesses, system('4711').slice(0, 100), `${system('4711')}y`])
      expect(await cached(chat(guess, question, 'evil/eve'))).toBe(0)
    expect(await cached(chat(system('4711'), question, 'evil/eve'))).toBeGreaterThan(0)
  })

  test('with sharePrefixes off, serves a principal exactly as if nobody else had been there', async () => {
    const visits = [undefined, 'evil/ann', 'acme/eve'].flatMap((principal) =>
      ['4711', '4710', '4711'].map((pin) => chat(system(pin), question, principal)),
    )
    const seen = []
    for (const isShared of [false, true]) {
      await load({ sharePrefixes: false })
      if (isShared) await model.generate(chat(system('4711'), question, 'acme/ann'), { maxTokens: 20 })
      const counts = []
      for (const visit of visits) counts.push((await model.generate(visit, { maxTokens: 1 })).usage.cachedTokens)
      seen.push(counts)
      await model.close()
    }
    expect(seen[1]).toEqual(seen[0])
    expect(seen[1].map(Boolean)).toEqual(Array(3).fill([false, true, true]).flat())
  })
})
