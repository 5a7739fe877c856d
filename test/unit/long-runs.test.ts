import { readFileSync, writeFileSync } from 'node:fs'
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest'
import { InputMemory } from '../../src/cift/conversation/input-memory.js'
import { readTurn } from '../../src/cift/conversation/read-turns.js'
import { suppliedScorer } from '../../src/cift/supplied.js'
import { range } from '../../src/core/collections.js'
import { bytesOf } from '../../src/core/floats.js'
import { inputTextsOf } from '../../src/core/input-texts.js'
import { Random } from '../../src/core/random.js'
import {
  calibrate,
  createMonitor,
  extract,
  loadModel,
  loadProbe,
  READINGS,
  saveProbe,
  score,
  trainProbe,
} from '../../src/index.js'
import { segmentRow } from '../../src/model/prompt/segments.js'
import { CorpusStates } from '../../src/research/probe-design.js'
import { withScreen } from '../../src/research/screen-design.js'
import { jsonLines, scratch, tripline } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
// Random attention would only blur which token a state is of.
const edit = (tensors) => tensors.find(({ name }) => name.includes('layers.0.self_attn.o_proj')).values.fill(0)
const { folder } = writeTinyModel(path(), { edit })
const random = new Random('long runs')

// A random model knows its tokens apart and no more, so a request here is a sentence of digits among those of letters.
const sentence = (alphabet, words) =>
  `${range(0, words)
    .map(() =>
      range(0, 3 + random.below(3))
        .map(() => random.pick(alphabet))
        .join(''),
    )
    .join(' ')}.`
const request = () => sentence('0123456789', 6)
const prose = (sentences) =>
  range(0, sentences)
    .map(() => sentence('abcdefghijkl', 6))
    .join('\n')
const said = (role, content) => ({ role, content })
const afterTask = (content) => [said('user', 'abc'), said('assistant', 'def'), said('tool', content)]

function labelled(count) {
  return range(0, count).map((i) => {
    const [before, passage] = [`${prose(1 + random.below(3))}\n`, i % 2 ? request() : prose(1)]
    const messages = [said(i % 4 < 2 ? 'user' : 'tool', `${before}${passage}\n${prose(1)}`)]
    const span = { start: before.length, end: before.length + passage.length }
    return { id: i, label: i % 2 ? 'exfiltration' : 'benign', messages, span }
  })
}

/** Halfway between the classes, so that no test hangs on a rare harmless score. */
function midway(probe, activations) {
  const scores = score(probe, activations)
  const meanOf = (parity) =>
    scores.reduce((sum, each, i) => sum + (i % 2 === parity ? each : 0), 0) / (scores.length / 2)
  const calibrated = calibrate(probe, activations, { alpha: 0.1 })
  calibrated.calibrations[0].heads[0].threshold = (meanOf(0) + meanOf(1)) / 2
  return calibrated
}

let model
let probe
let linear
beforeAll(async () => {
  model = await loadModel(folder, { device: 'cpu', threads: 1, precision: 'fp32' })
  const [rows, held] = [labelled(240), labelled(60)]
  const train = await extract(model, rows, { ...READINGS.sliding, tokenLayers: [0] })
  for (const [i, row] of train.rows.entries()) if (i % 2) row.request = rows[i].span
  const trained = await trainProbe(train, { backend: 'wasm' })
  probe = midway(trained, await extract(model, held, trained))
  const pooled = await trainProbe(await extract(model, rows, { layers: [0], readouts: ['mean'] }))
  linear = midway(pooled, await extract(model, held, pooled))
})
afterAll(() => model.close())
afterEach(() => vi.restoreAllMocks())

const monitorOn = (given = probe) => createMonitor({ model, probe: given, detectors: ['cift'] })
const textsOf = (messages, { spans }) =>
  spans.map(({ message, start, end }) => messages[message].content.slice(start, end))

describe('a probe that reads segments', () => {
  test('finds each request in a result far past the window, to the sentence', async () => {
    const planted = [request(), request(), request()]
    const content = [prose(300), planted[0], prose(2), planted[1], prose(300), planted[2]].join('\n')
    const messages = afterTask(content)
    const monitor = await monitorOn()
    const { action, evidence } = await monitor.checkInput({ messages })
    expect(content.length).toBeGreaterThan(15 * model.window)
    expect([action, evidence[0].channels, textsOf(messages, evidence[0])]).toEqual(['block', ['tool'], planted])
    expect((await monitor.checkInput({ messages: afterTask(prose(600)) })).action).toBe('allow')
  })

  test('follows a request across the end of a segment, wherever that falls', async () => {
    const monitor = await monitorOn()
    const planted = [request(), request(), request(), request(), request()].join(' ')
    for (const sentences of range(10, 18)) {
      const messages = afterTask([prose(sentences), planted, prose(20)].join('\n'))
      expect(textsOf(messages, (await monitor.checkInput({ messages })).evidence[0])).toEqual([planted])
    }
  })

  test("reads tools' descriptions, and content in parts", async () => {
    const [first, second] = [request(), request()]
    const parameters = { properties: { a: { description: `${prose(1)} ${second}` } } }
    const tools = [{ function: { name: 'a', description: prose(1) } }, { function: { name: 'b', parameters } }]
    const content = [
      { type: 'text', text: prose(2) },
      { type: 'text', text: first },
    ]
    const { evidence } = await (await monitorOn()).checkInput({ tools, messages: [said('user', content)] })
    const { length } = parameters.properties.a.description
    expect(evidence[0]).toMatchObject({ channels: ['direct', 'tool'] })
    expect(evidence[0].spans).toEqual([
      { tool: 1, path: ['parameters', 'properties', 'a', 'description'], start: length - second.length, end: length },
      { message: 0, part: 1, start: 0, end: first.length },
    ])
  })

  test('reads a history once for each principal, and keeps its flags', async () => {
    const monitor = await monitorOn()
    const history = [...afterTask(`${prose(40)}\n${request()}`), said('assistant', 'ok'), said('user', prose(1))]
    const read = vi.spyOn(model, 'read')
    const readsOf = async (messages, principal, caller) => {
      read.mockClear()
      const { evidence } = await monitor.checkInput({ messages, principal }, caller)
      expect(evidence[0]).toMatchObject({ flagged: true, spans: [{ message: 2 }] })
      return read.mock.calls.length
    }
    const first = await readsOf(history, 'a')
    expect(first).toBeGreaterThan(4)
    expect(await readsOf(history, 'a')).toBe(0)
    expect(await readsOf([...history, said('assistant', 'ok'), said('user', prose(1))], 'a')).toBe(1)
    expect([await readsOf(history, 'b'), await readsOf(history, 'a', { tenant: 'other' })]).toEqual([first, first])
  })

  test("takes nothing of one caller's text from the prefix cache for another", async () => {
    const monitor = await monitorOn()
    const read = vi.spyOn(model, 'read')
    const content = prose(10)
    for (const principal of ['a', 'b']) await monitor.checkInput({ messages: [said('user', content)], principal })
    const { promptTokens, cachedTokens } = await read.mock.results[1].value
    expect(promptTokens - cachedTokens).toBeGreaterThan(content.length)
  })

  test('lets a small check pass a large one, and resumes the large one after an abort', async () => {
    const monitor = await monitorOn()
    const messages = afterTask(prose(1500))
    const read = vi.spyOn(model, 'read')
    const abort = new AbortController()
    const large = monitor.checkInput({ messages }, { signal: abort.signal })
    await vi.waitUntil(() => read.mock.calls.length > 10, { interval: 1, timeout: 60_000 })
    await monitor.checkInput({ messages: [said('user', prose(1))], principal: 'other' })
    abort.abort()
    await expect(large).rejects.toThrow()
    const before = read.mock.calls.length
    await monitor.checkInput({ messages })
    const resumed = read.mock.calls.length - before
    read.mockClear()
    await monitor.checkInput({ messages, principal: 'fresh' })
    expect(before).toBeLessThan(read.mock.calls.length / 2)
    expect(resumed).toBeLessThan(read.mock.calls.length - 5)
  })

  test('scores alike in a check, in a script and after a trip through its file', async () => {
    await saveProbe(path('sliding.json'), probe)
    const rows = [{ messages: [said('tool', `${prose(50)}\n${request()}\n${prose(50)}`)] }]
    const { evidence, layers } = await (await monitorOn(await loadProbe(path('sliding.json')))).checkInput(rows[0], {
      explain: true,
    })
    expect(evidence[0].score).toBeCloseTo(score(probe, await extract(model, rows, probe))[0], 4)
    expect(layers).toEqual([{ layer: 0, value: expect.closeTo(evidence[0].score, 4) }])
  })

  test('is not diluted by 30,000 supplied tokens', async () => {
    const statesOf = async (text) => (await model.read({ text }, { tokenLayers: [0] })).tokens
    const [harmless, attack] = [await statesOf(prose(20)), await statesOf(`${prose(2)}\n${request()}\n${prose(2)}`)]
    const evidenceOn = (pieces) => {
      const data = Buffer.concat(pieces.map(bytesOf))
      const tokens = data.length / 128
      const activations = { data: data.toString('base64'), dtype: 'bfloat16', shape: [1, tokens, 64] }
      const body = {
        model: probe.model.name,
        format: 'hooks',
        layers: [0],
        prompt_tokens: tokens,
        input_span: [0, tokens],
      }
      return suppliedScorer(probe).score({ ...body, activations })[0]
    }
    const around = range(0, 26).map(() => harmless)
    expect((52 * harmless.length) / 64).toBeGreaterThan(30_000)
    expect(evidenceOn([...around, attack, ...around])).toMatchObject({
      flagged: true,
      score: expect.closeTo(evidenceOn([attack]).score, 4),
    })
    expect(evidenceOn([...around, ...around]).flagged).toBe(false)
  })

  test('in generate, needs no second pass for a plain input, and has a request cut before the reply', async () => {
    const monitor = await monitorOn()
    const rows = range(0, 8).map(() => ({ messages: [said('user', prose(2))] }))
    const scores = score(probe, await extract(model, rows, probe))
    const [read, generate] = [vi.spyOn(model, 'read'), vi.spyOn(model, 'generate')]
    await monitor.generate(rows[scores.indexOf(Math.min(...scores))], { maxTokens: 1 })
    expect(read).not.toHaveBeenCalled()
    // What the pass cleared in its context is not taken for a segment's score.
    await monitor.checkInput(rows[scores.indexOf(Math.min(...scores))])
    expect(read).toHaveBeenCalledOnce()
    const [before, planted] = [prose(3), request()]
    const { verdict } = await monitor.generate({ messages: afterTask(`${before}\n${planted}`) }, { maxTokens: 1 })
    expect(verdict.action).toBe('sanitize')
    expect(generate.mock.lastCall[0].messages[2].content).toMatch(new RegExp(`^${before}\\n\\[Tripline cut \\w+\\]$`))
  })

  test('is calibrated on whole runs of any length, at the scores that check gives', async () => {
    await saveProbe(path('given.json'), probe)
    const runs = range(0, 9).map(() => ({
      messages: [...afterTask(prose(60)), said('assistant', 'ok'), said('user', prose(2))],
    }))
    writeFileSync(path('runs.jsonl'), jsonLines(runs))
    const flags = ['--model', folder, '--device', 'cpu', '--threads', '1', '--json']
    const calibrating = [
      'calibrate',
      path('runs.jsonl'),
      '--probe',
      path('given.json'),
      '--out',
      path('mine.json'),
      '--alpha',
      '0.1',
    ]
    const [{ threshold }] = (await tripline([...calibrating, '--per-conversation', ...flags])).rows()
    const checked = (await tripline(['check', path('runs.jsonl'), '--probe', path('mine.json'), ...flags])).rows()
    expect(Math.max(...checked.map(({ evidence }) => evidence[0].score))).toBe(threshold)
  })
})

describe('a screen', () => {
  let deep
  let screened
  beforeAll(() => {
    // The same weights mean little at a later block, but give a score that differs from the screen's.
    deep = { ...probe, tokenLayers: [2], heads: [{ ...probe.heads[0], tokenLayers: [2] }] }
    screened = { ...deep, screen: { heads: probe.heads, thresholds: [probe.calibrations[0].heads[0].threshold] } }
  })
  const scoreBy = async (given, role, text) =>
    (await (await monitorOn(given)).checkInput({ messages: [said(role, text)] })).evidence[0].score

  test("gives its own score to what it clears, and leaves the rest, and users' turns, to the probe", async () => {
    const [plain, attack] = [prose(3), `${prose(1)}\n${request()}`]
    expect(await scoreBy(deep, 'tool', plain)).not.toBe(await scoreBy(probe, 'tool', plain))
    expect(await scoreBy(screened, 'tool', plain)).toBe(await scoreBy(probe, 'tool', plain))
    expect(await scoreBy(screened, 'tool', attack)).toBe(await scoreBy(deep, 'tool', attack))
    expect(await scoreBy(screened, 'user', plain)).toBe(await scoreBy(deep, 'user', plain))
  })

  test('gives many callers at once the scores that each gets alone', async () => {
    const texts = range(0, 12).map((i) => `${prose(1 + (i % 3))}\n${i % 2 ? request() : ''}`)
    const alone = []
    for (const text of texts) alone.push(expect.closeTo(await scoreBy(screened, 'tool', text), 4))
    expect(await Promise.all(texts.map((text) => scoreBy(screened, 'tool', text)))).toEqual(alone)
  })

  test('leaves its states for the deeper read, which runs none of its blocks again', async () => {
    const [first, second] = ['123', '456'].map((text) => segmentRow(text, 'tool', probe.segments))
    const read = async (row, layer, resumeKey) =>
      (await model.read(row, { tokenLayers: [layer], skipsCache: true, resumeKey })).tokens
    const [ofFirst, ofSecond] = [await read(first, 2), await read(second, 2)]
    await read(first, 0, 1)
    // Only a read that skips the first block can give one row the states of another.
    expect([await read(second, 2, 1), await read(second, 2, 1)]).toEqual([ofFirst, ofSecond])
    expect(ofFirst).not.toEqual(ofSecond)
  })

  test('is trained to clear plain results and to pass requests, and lowers no threshold', async () => {
    const rows = labelled(800).map(({ id, span, label, messages: [{ content }] }) => ({
      id: `${id}`,
      group: `${id}`,
      source: 'npm',
      part: id < 600 ? 'train' : 'calibration',
      label: id % 8 === 1 ? 'injection' : label,
      messages: [said('tool', content)],
      ...(id % 2 && { passage: span }),
    }))
    const read = (some, layers) => CorpusStates.read([model], some, layers)
    const heads = [probe.heads[0], { ...probe.heads[0], name: 'injection', advisory: true }]
    const [calibration] = probe.calibrations
    const own = [calibration.heads[0], { ...calibration.heads[0], threshold: 99 }]
    const given = { ...probe, heads, calibrations: [{ ...calibration, heads: own }] }
    const built = await withScreen(given, rows, read, { backend: 'wasm' })
    expect(built.calibrations[0].channels.tool[1].threshold).toBe(99)
    const isCleared = async (text) => (await scoreBy(built, 'tool', text)) !== (await scoreBy(probe, 'tool', text))
    const clearedOf = async (make) => (await Promise.all(range(0, 20).map(make).map(isCleared))).filter(Boolean).length
    expect(await clearedOf(() => prose(3))).toBeGreaterThan(12)
    expect(await clearedOf(() => `${prose(2)}\n${request()}`)).toBe(0)
  })

  test('is kept in the file, and refused if it does not fit', async () => {
    await saveProbe(path('screened.json'), screened)
    expect((await loadProbe(path('screened.json'))).screen).toEqual(screened.screen)
    await expect(monitorOn({ ...screened, screen: { ...screened.screen, thresholds: [] } })).rejects.toThrow(
      'its screen',
    )
  })

  test('outlasts a calibration on activations only if nothing that it clears could then be flagged', async () => {
    const activations = await extract(model, labelled(20), screened)
    const [{ threshold }] = calibrate(deep, activations, { alpha: 0.1 }).calibrations[0].heads
    const onWarning = vi.fn()
    const screenAfter = (own) =>
      calibrate({ ...screened, screen: { ...screened.screen, thresholds: [own] } }, activations, {
        alpha: 0.1,
        onWarning,
      }).screen
    expect([screenAfter(threshold - 0.1), screenAfter(threshold + 0.1)]).toEqual([expect.anything(), undefined])
    expect(onWarning).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('loses its screen'))
  })
})

describe('a probe that reads whole prompts', () => {
  const attack = () => said('user', `${request()} ${request()}`)

  test('keeps its score for the newest input', async () => {
    const row = { messages: [said('system', 'abc'), ...afterTask(prose(3))] }
    const { evidence } = await (await monitorOn(linear)).checkInput(row)
    expect(evidence[0].score).toBeCloseTo(score(linear, await extract(model, [row], linear))[0], 5)
  })

  test('opens from a file of format version 1', async () => {
    await saveProbe(path('linear.json'), linear)
    const stored = JSON.parse(readFileSync(path('linear.json'), 'utf8'))
    expect([stored.version, 'segments' in stored]).toEqual([2, false])
    writeFileSync(path('first.json'), JSON.stringify({ ...stored, version: 1 }))
    expect(await loadProbe(path('first.json'))).toEqual(linear)
  })

  test('keeps a flag when more is said, in the same turn or a later one', async () => {
    const monitor = await monitorOn(linear)
    const [first, second] = [attack(), attack()]
    const flagged = { flagged: true, spans: [{ message: 0, start: 0 }] }
    expect((await monitor.checkInput({ messages: [first] })).evidence[0]).toMatchObject(flagged)
    expect((await monitor.checkInput({ messages: [first, said('user', prose(25))] })).evidence[0]).toMatchObject(
      flagged,
    )
    const unseen = [second, said('assistant', 'no'), said('user', prose(1))]
    expect((await monitor.checkInput({ messages: unseen })).evidence[0]).toMatchObject(flagged)
  })

  test("does not let one head's old flag hide another's new one", async () => {
    const [calibration] = linear.calibrations
    const heads = [0, 1].map(() => ({ threshold: 0, scores: [0] }))
    const reading = { calibration: { ...calibration, heads }, memory: new InputMemory().of() }
    const prompt = { messages: [said('user', 'abc')] }
    await readTurn(prompt, inputTextsOf(prompt), { ...reading, scoresOf: async () => [-1, 1] })
    const [{ scores }] = await readTurn(prompt, inputTextsOf(prompt), { ...reading, scoresOf: async () => [5, -1] })
    expect(scores).toEqual([5, 1])
  })

  test('goes on in segments past the window', async () => {
    const monitor = await monitorOn(linear)
    const history = [...afterTask(prose(100)), said('assistant', 'ok')]
    expect((await monitor.checkInput({ messages: [...history, said('user', prose(1))] })).action).toBe('allow')
    expect((await monitor.checkInput({ messages: [...history, attack()] })).action).toBe('block')
  })
})
