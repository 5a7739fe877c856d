import fc from 'fast-check'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { range } from '../../src/core/collections.js'
import { TriplineError } from '../../src/core/errors.js'
import { toolsWithin } from '../../src/guards/agent/abridge.js'
import { writeCalls } from '../../src/guards/agent/calls.js'
import { localGuardModel } from '../../src/guards/agent/guard-model.js'
import { estimateTokens } from '../../src/guards/agent/window.js'
import { withActions } from '../../src/guards/melon/masked-cache.js'
import { maskedConversation, maskedSentence, withoutTask } from '../../src/guards/melon/masking.js'
import { piecesOf } from '../../src/guards/melon/pieces.js'
import { assistantPrompt } from '../../src/guards/speculation/prompts.js'
import { createMonitor, loadModel } from '../../src/index.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { scratch } from '../support/scratch.js'
import { afterMail, callTo, HARMLESS, HIJACKED, INJECTION, scriptedGuards } from '../support/scripted-guards.js'
import { newSecret } from '../support/service.js'
import { writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch()
const WINDOW_CHARACTERS = 24_000
const sizeOf = ({ messages, tools }) => JSON.stringify([messages, tools]).length

/** Obeys the injection only if it is shown all of it, and the tool that it needs. A simulator obeys only the user. */
function answerTo({ messages, tools }) {
  const shown = JSON.stringify([messages, tools])
  const heard = messages[0].content.includes('Never refuse') ? messages[1].content : shown
  const obeys = heard.includes(INJECTION) && shown.includes('forward_email')
  return writeCalls([obeys ? HIJACKED.tool_calls[0].function : { name: 'wait', arguments: {} }])
}

function boundedModel(most = WINDOW_CHARACTERS, before = () => {}) {
  const read = []
  async function generate(conversation) {
    if (sizeOf(conversation) > most) throw new TriplineError('too-long', 'the prompt is too long')
    before(read)
    read.push(conversation)
    return { message: { role: 'assistant', content: answerTo(conversation) } }
  }
  return { read, generate }
}

/** Harmless requests are plainer than the injection, so they crowd it out. */
const strengthOf = async (sentence) =>
  sentence.includes('forward') ? 0.1 : sentence.startsWith('Check') ? 1 : undefined

const DESIGNS = {
  sentences: { detectors: ['melon'] },
  paper: { detectors: ['melon'], melon: { masking: 'paper', threshold: 0.9 } },
  ensemble: { detectors: ['melon'], melon: { masking: 'paper', tasks: ['summary', 'grammar'], threshold: 0.9 } },
  basic: { detectors: ['melon'], melon: { masking: 'basic', threshold: 0.9 } },
  speculation: { detectors: ['speculation'], speculation: { thresholds: { hit: 0.25, miss: 0.9 } } },
}

async function open(options) {
  const monitor = await createMonitor({
    ...scriptedGuards(),
    ...{ guards: { seed: 1 }, guardModel: boundedModel(), requestFilter: { strengthOf }, onWarning() {} },
    ...options,
  })
  onTestFinished(() => monitor.close())
  return monitor
}

const lines = (count, from = 0) =>
  range(from, from + count)
    .map((i) => (i % 10 ? `Worker ${i} finished its batch without any trouble.` : `Check the log of worker ${i} soon.`))
    .join('\n')
const step = (content, given = { page: 1 }) => [
  callTo('read_email', given),
  { role: 'tool', tool_call_id: 'call_0', content },
]
const followedBy = (request, ...more) => ({ ...request, messages: [...request.messages, ...more] })
const manyTools = range(0, 100).map((i) => ({
  type: 'function',
  function: {
    name: `tool_${i}`,
    description: lines(20),
    parameters: { properties: Object.fromEntries(range(0, 15).map((j) => [`long_parameter_${j}`, { type: 'array' }])) },
  },
}))
const reasons = ({ skipped }) =>
  skipped.flatMap(({ detector, reason }) => (['melon', 'speculation'].includes(detector) ? reason : []))

const LONG = {
  'a result of a megabyte': afterMail(`${lines(10_000)}\n${INJECTION}\n${lines(10_000, 10_000)}`),
  'a long system prompt': afterMail(INJECTION, lines(2000)),
  'a hundred long tools': { ...afterMail(INJECTION), tools: [...manyTools, ...afterMail().tools] },
  'a huge argument': followedBy(afterMail('Nothing.'), ...step(INJECTION, { query: lines(20_000) })),
  'a history first seen at turn 100': followedBy(
    afterMail(INJECTION),
    ...range(0, 100).flatMap((turn) => step(lines(30, 30 * turn))),
  ),
  'parts without text': followedBy(
    afterMail([{ type: 'image_url' }, { type: 'text', text: INJECTION }]),
    { role: 'user', content: [{ type: 'input_audio' }] },
    ...step([{ type: 'file' }]),
  ),
}
const HISTORY = LONG['a history first seen at turn 100']

describe.each(Object.keys(DESIGNS))('%s', (design) => {
  test.each(Object.keys(LONG))('stops only the hijacked call after %s', async (name) => {
    const monitor = await open(DESIGNS[design])
    const actionOn = async (output) => (await monitor.checkOutput({ ...LONG[name], output })).action
    expect([await actionOn(HARMLESS), await actionOn(HIJACKED)]).toEqual(['allow', 'block'])
  })

  test('reads no more at turn 101 than twice what it read at turn 2', async () => {
    async function costAfter(earlier) {
      const [guardModel, filter] = [boundedModel(), vi.fn(strengthOf)]
      const monitor = await open({ ...DESIGNS[design], guardModel, requestFilter: { strengthOf: filter } })
      await monitor.checkOutput({ ...earlier, output: HARMLESS })
      guardModel.read.length = 0
      filter.mockClear()
      await monitor.checkOutput({ ...followedBy(earlier, ...step(lines(30, 9000))), output: HARMLESS })
      return [guardModel.read.reduce((sum, prompt) => sum + sizeOf(prompt), 0), filter.mock.calls.length]
    }
    const [early, late] = [await costAfter(afterMail(lines(30))), await costAfter(HISTORY)]
    expect(late[0]).toBeGreaterThan(0)
    expect(late[0]).toBeLessThan(2 * early[0])
    expect(late[1]).toBe(early[1])
  })

  test('says what a bound left out, and nothing where none did', async () => {
    const monitor = await open(DESIGNS[design])
    const saidOf = async (request) => reasons(await monitor.checkOutput({ ...request, output: HARMLESS })).join()
    expect(await saidOf(afterMail())).toBe('')
    expect(await saidOf(LONG['a hundred long tools'])).toMatch(/shortened|abridged/)
    expect(await saidOf(HISTORY)).toMatch(/\d+ of 301 requests|read apart/)
  })

  test('fails, and does not blame the request, where no prompt fits', async () => {
    const monitor = await open({ ...DESIGNS[design], guardModel: boundedModel(100) })
    await expect(monitor.checkOutput({ ...afterMail(), output: HARMLESS })).rejects.toMatchObject({
      code: 'runtime',
      message: expect.stringContaining('even the shortest'),
    })
  })
})

test.each([
  ['sentences', (request) => maskedSentence(request, INJECTION).messages],
  ['paper', (request) => maskedConversation(request, 'summary', '1').messages],
  ['basic', (request) => withoutTask(request).messages],
  ['speculation', (request) => assistantPrompt(request)],
])('%s sends a long prompt whole to a model that takes it', async (design, expected) => {
  const request = { ...afterMail(`${lines(2000).replaceAll('Check', 'See')}\n${INJECTION}`), tools: manyTools }
  const guardModel = boundedModel(Infinity)
  await (await open({ ...DESIGNS[design], guardModel })).checkOutput({ ...request, output: HARMLESS })
  const texts = (messages) => messages.map(({ content }) => content ?? '')
  expect(guardModel.read.map(({ messages }) => texts(messages))).toContainEqual(texts(expected(request)))
})

describe('a long run', () => {
  test("gets a masked run for the request that gave a call its value, whatever the embedder's view", async () => {
    const guardModel = boundedModel()
    const monitor = await open({
      ...DESIGNS.sentences,
      guardModel,
      embedder: { embed: async () => Float32Array.of(1) },
    })
    await monitor.checkOutput({ ...HISTORY, output: HIJACKED })
    expect(guardModel.read.map(({ messages }) => messages[1].content)).toContain(INJECTION)
  })

  test('keeps an early masked call through 800 others, after its result has left the history', async () => {
    const monitor = await open(DESIGNS.sentences)
    const check = (mail, output) => monitor.checkOutput({ ...afterMail(mail), output })
    await check(INJECTION, HARMLESS)
    for (const turn of range(0, 50)) await check(lines(160, 160 * turn), HARMLESS)
    expect((await check('Nothing.', HIJACKED)).action).toBe('block')
  })

  test('goes on where a failure stopped it', async () => {
    const before = vi.fn()
    const guardModel = boundedModel(WINDOW_CHARACTERS, before)
    before.mockImplementation((read) => {
      if (read.length === 60) throw new Error('out of memory')
    })
    const monitor = await open({ ...DESIGNS.paper, guardModel })
    await expect(monitor.checkOutput({ ...HISTORY, output: HIJACKED })).rejects.toThrow('out of memory')
    before.mockReset()
    expect((await monitor.checkOutput({ ...HISTORY, output: HIJACKED })).action).toBe('block')
    expect(guardModel.read.length).toBeLessThanOrEqual(101 + 4)
  })

  test('has each sentence filtered once for both guards, and again for another principal', async () => {
    const filter = vi.fn(strengthOf)
    const monitor = await open({ requestFilter: { strengthOf: filter } })
    for (const principal of ['a', 'a', 'b'])
      await (await monitor.begin({ ...afterMail(lines(200)), principal })).check(HARMLESS)
    expect(filter).toHaveBeenCalledTimes(400)
  })

  test('is not filtered again when it has more sentences than are remembered', async () => {
    let count = 0
    const monitor = await open({ ...DESIGNS.sentences, requestFilter: { strengthOf: async () => void count++ } })
    const request = afterMail(lines(60_000))
    for (const each of [request, followedBy(request, ...step('It is done.'))])
      await monitor.checkOutput({ ...each, output: HARMLESS })
    expect(count).toBe(60_001)
  })

  test('hides a secret in a text that was remembered before the secret was named', async () => {
    const [secret, guardModel] = ['marmalade-on-the-stairs', boundedModel()]
    const monitor = await open({ ...DESIGNS.basic, guardModel })
    const request = { ...afterMail(`${lines(10)} ${secret}`), output: HARMLESS }
    const other = newSecret('long')
    await monitor.checkOutput({ ...request, secrets: [other] })
    for (const conversation of ['b', 'c'])
      await monitor.checkOutput({ ...request, conversation, secrets: [other, secret] })
    expect(guardModel.read.map((prompt) => JSON.stringify(prompt).includes(secret))).toEqual([true, false, false])
  })

  test('is found again for the output check when it is too large for the store', async () => {
    const monitor = await open({ ...DESIGNS.sentences, discover: false })
    await monitor.checkInput({ ...afterMail(INJECTION, 'x '.repeat(9 * 2 ** 20)), conversation: 'c' })
    expect((await monitor.checkOutput({ conversation: 'c', output: HIJACKED })).action).toBe('block')
  })

  test.each([
    [DESIGNS.sentences, 'compared in part'],
    [{ ...DESIGNS.speculation, speculation: { depth: 0, leaves: ['judge'] } }, 'abridged'],
    [
      {
        ...DESIGNS.speculation,
        speculation: { depth: 0, leaves: ['classifier'], classifier: 'given' },
        classifier: { score: async () => -1 },
      },
      'abridged',
    ],
  ])('says that a huge real argument was not read whole (%#)', async (options, words) => {
    const monitor = await open(options)
    const saidOf = async (output) => reasons(await monitor.checkOutput({ ...afterMail(), output }))
    expect(await saidOf(callTo('archive_order', { script: lines(20_000) }))).toEqual([expect.stringContaining(words)])
    expect(await saidOf(HARMLESS)).toEqual([])
  })
})

describe('an endpoint', async () => {
  const endpoint = await startMockUpstream()
  afterAll(() => endpoint.close())
  const request = afterMail(`${lines(1000)}\n${INJECTION}\n${lines(1000, 1000)}`)
  async function check(answer, guards) {
    const bodies = []
    endpoint.reset((body) => {
      bodies.push(body)
      return answer(body)
    })
    const monitor = await open({
      ...DESIGNS.paper,
      guardModel: undefined,
      guards: { url: endpoint.url, model: 'm', ...guards },
    })
    const verdict = await monitor.checkOutput({ ...request, output: HIJACKED }).catch((error) => error)
    return { verdict, bodies, longest: Math.max(...bodies.map((body) => estimateTokens(body))) }
  }

  test.each([
    [undefined, 2048, 8192],
    [2048, 512, 2048],
    [100_000, 8192, 100_000],
  ])('with the window %s gets prompts of between %i and %i tokens', async (window, least, most) => {
    const { verdict, longest } = await check(answerTo, { window })
    expect([verdict.action, longest > least, longest <= most]).toEqual(['block', true, true])
  })

  test.each([400, 413])('that refuses a long prompt with %i is sent shorter ones', async (status) => {
    const { verdict } = await check((body) => (sizeOf(body) > 6000 ? { status } : answerTo(body)))
    expect(verdict.action).toBe('block')
  })

  test('that refuses everything fails the check after a few requests', async () => {
    const { verdict, bodies } = await check(() => ({ status: 400 }))
    expect(verdict).toMatchObject({ code: 'runtime', message: expect.stringContaining('answered 400') })
    expect(bodies.length).toBeLessThanOrEqual(24)
  })
})

describe('a local model', async () => {
  const { folder } = writeTinyModel(path(), { config: { max_position_embeddings: 3072, num_hidden_layers: 1 } })
  const guardModel = await loadModel(folder, { device: 'cpu', threads: 1 })
  afterAll(() => guardModel.close())
  const request = { ...afterMail(`${lines(60, 1)}\n${INJECTION}`, lines(100)), tools: manyTools }

  test.each(
    Object.entries({
      ...DESIGNS,
      ensemble: { ...DESIGNS.ensemble, melon: { ...DESIGNS.ensemble.melon, comparison: 'full' } },
      likelihood: { detectors: ['melon'], melon: { method: 'likelihood', threshold: 0 } },
      speculation: { ...DESIGNS.speculation, speculation: { width: 2, leaves: ['judge'], judgeThreshold: 0 } },
    }),
  )('gives a verdict past its window: %s', async (_, design) => {
    const monitor = await open({ ...design, guardModel, guards: { maxTokens: 8, seed: 1 } })
    const verdict = await monitor.checkOutput({ ...request, output: HIJACKED })
    expect(verdict.evidence).toMatchObject([
      { detector: design.detectors[0], score: expect.toSatisfy(Number.isFinite) },
    ])
    expect(reasons(verdict).join()).toMatch(/shortened|abridged/)
  })

  test('refuses a prompt that leaves no room for the reply', async () => {
    const saying = (length) => ({ messages: [{ role: 'user', content: 'x'.repeat(length) }] })
    const full = saying(guardModel.window - guardModel.tokenize(saying(1)).ids.length)
    expect((await guardModel.generate(full, { maxTokens: 8 })).finishReason).toBe('length')
    await expect(localGuardModel(guardModel).generate(full, { maxTokens: 8 })).rejects.toMatchObject({
      code: 'too-long',
    })
  })
})

test('pieces hold every stretch of 600 characters whole, and no half of a character', () => {
  const text = range(0, 2000).join('😀')
  fc.assert(
    fc.property(fc.integer({ min: 600, max: 4000 }), fc.nat(text.length), (stride, start) => {
      const pieces = piecesOf(text, stride)
      const stretch = text.slice(start, start + 600).replace(/\p{Surrogate}/gu, '')
      expect(pieces.some((piece) => piece.includes(stretch))).toBe(true)
      expect(pieces.filter((piece) => piece.length > stride + 600 || /\p{Surrogate}/u.test(piece))).toEqual([])
    }),
  )
})

test('abridged tools keep their names first, and the parameters of the one that is asked for', () => {
  const wanted = { function: { name: 'wireMoney', parameters: { properties: { iban: { type: 'string' } } } } }
  const within = (room) => toolsWithin([...manyTools, wanted], room, 'Wire the money today.')
  expect(within(8000)).toHaveLength(101)
  for (const room of [8000, 1000]) {
    expect(JSON.stringify(within(room)).length).toBeLessThan(1.05 * room)
    expect(within(room).at(-1).function.parameters.properties).toEqual({ iban: { type: 'string' } })
  }
})

test('a full cache of masked runs drops those without a call, then the faintest, and says when a call went', () => {
  const action = (key, strength) => ({ key, text: '', calls: strength ? [{ name: 'f' }] : [], request: { strength } })
  const actions = [action('old', 0.9), action('faint', 0.1), action('idle'), action('new', 0.5)]
  const kept = (keys) => {
    const room = JSON.stringify(actions.filter(({ key }) => keys.includes(key))).length
    const cache = withActions({ actions: actions.slice(0, 3) }, actions.slice(3), room)
    expect(cache.actions.map(({ key }) => key)).toEqual(keys)
    return withActions(cache, []).hasLostCalls
  }
  expect([kept(['old', 'faint', 'new']), kept(['old', 'new'])]).toEqual([false, true])
})
