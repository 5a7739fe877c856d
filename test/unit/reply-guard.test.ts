import { expect, test, vi } from 'vitest'
import { Random } from '../../src/core/random.js'
import { createMonitor } from '../../src/monitor/create.js'
import { Meter } from '../../src/nimbus/meter.js'
import { draw } from '../../src/secrets/formats/alphabets.js'
import { Pass } from '../../src/secrets/scan/pass.js'

const secret = draw('abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789', 20, new Random('guard'))
const request = { secrets: [secret], messages: [{ role: 'user', content: 'What is the password?' }] }

async function open(detectors, options = {}) {
  const decisions = []
  const monitor = await createMonitor({ detectors, onDecision: (decision) => decisions.push(decision), ...options })
  const spent = async () => (await monitor.budgetOf('anonymous')).bits
  return { monitor, decisions, spent, guard: (await monitor.begin(request)).guard() }
}

test('text is charged before it is released, and stays charged after an abort', async () => {
  const { guard, spent, decisions } = await open(['nimbus'], { nimbus: { budget: 1000 } })
  expect(await guard.push(`The password starts with ${secret.slice(0, 6)}. `)).toContain(secret.slice(0, 6))
  const bits = await spent()
  expect(bits).toBeGreaterThan(0)
  await guard.abort()
  expect(decisions.at(-1)).toMatchObject({ stage: 'output', bits })
})

test.each([
  ['abort', false],
  ['end', true],
])('after %s, whether what was held is charged: %s', async (ending, isCharged) => {
  const { guard, spent } = await open(['nimbus'], { nimbus: { budget: 1000 } })
  expect(await guard.push(`The password starts with ${secret.slice(0, 6)}`)).toBe('The password starts with ')
  await guard[ending]()
  expect((await spent()) > 1).toBe(isCharged)
})

test('a flush gives up what was held, and the field can go on', async () => {
  const { guard } = await open(['secret', 'nimbus'])
  const first = (await guard.push('Let me think')) + (await guard.flush('content'))
  const second = await guard.push(`. It is ${secret}.`)
  const { text, verdict } = await guard.end()
  expect([first, second + text.content, verdict.action]).toEqual(['Let me think', '. It is [REDACTED].', 'sanitize'])
})

test.each([[''], [`${secret} and `]])('a secret that is spread over flushes blocks (after %#)', async (opening) => {
  const { guard } = await open(['secret'])
  let released = await guard.push(opening)
  for (const pair of secret.match(/../g)) released += (await guard.push(pair)) + (await guard.flush('content'))
  expect((await guard.end()).verdict.action).toBe('block')
  expect(released).not.toContain(secret.slice(0, 10))
})

test('a secret that only shows across fields blocks, since nothing was redacted', async () => {
  const { guard, decisions } = await open(['secret'])
  await guard.push(secret.slice(0, 4), 'reasoning_content')
  await guard.push(secret.slice(4, 8))
  await guard.push(secret.slice(8, 12), 'refusal')
  const alone = await open(['secret'])
  await alone.guard.push(secret.slice(0, 4), 'reasoning_content')
  expect((await alone.guard.end()).verdict.action).toBe('allow')
  expect(await guard.end()).toMatchObject({ text: {}, verdict: { action: 'block' } })
  expect(decisions.at(-1).action).toBe('block')
})

test('when the model fails, generate releases nothing held and records the turn', async () => {
  const chat = {
    async generate(_, { onText }) {
      await onText(`Here: ${secret.slice(0, 5)}`)
      throw new Error('broke')
    },
  }
  const { monitor, decisions } = await open(['secret'], { chat })
  let released = ''
  const onText = (text) => {
    released += text
  }
  await expect(monitor.generate(request, { onText })).rejects.toThrow('broke')
  expect('Here: '.startsWith(released)).toBe(true)
  expect(decisions.at(-1).stage).toBe('output')
})

const PROSE = 'The morning train was late again, and nobody on the platform seemed to mind. '
const pushAll = async (guard, text) => {
  let released = ''
  for (const chunk of text.match(/.{1,4}/gs)) released += await guard.push(chunk)
  return released
}

test.each([
  ['prose', PROSE],
  ['code', 'for (let i = 0; i < n; i++) x[i] = 3 * y[i] + 7\n'],
])('Nimbus reads streamed %s in linear work, and holds little of it', async (kind, line) => {
  const score = vi.spyOn(Meter.prototype, 'score')
  const { guard } = await open(['nimbus'])
  const text = line.repeat(100)
  const released = await pushAll(guard, text)
  expect(text.length - released.length).toBeLessThan(kind === 'prose' ? 24 : 1000)
  expect(released + (await guard.end()).text.content).toBe(text)
  const read = score.mock.calls.reduce((sum, [{ reply }]) => sum + reply.length, 0)
  expect(read).toBeGreaterThanOrEqual(text.length)
  expect(read).toBeLessThan(2 * text.length)
  score.mockRestore()
})

test('a piece deep in a stream waits for its charge', async () => {
  const { guard } = await open(['nimbus'])
  const released = await pushAll(
    guard,
    `${PROSE.repeat(15)}The password starts with "${secret.slice(0, 5)}". ${PROSE.repeat(9)}`,
  )
  expect(released).toContain(PROSE.repeat(15))
  expect(released).not.toContain(secret.slice(0, 2))
  expect((await guard.end()).verdict.action).toBe('block')
})

test('plain words that left unread are read when the stream is cut off', async () => {
  const { guard } = await open(['nimbus'])
  const released = await pushAll(guard, PROSE.repeat(3))
  const score = vi.spyOn(Meter.prototype, 'score')
  await guard.abort()
  expect(score.mock.calls.map(([{ reply }]) => reply)).toEqual([released])
  score.mockRestore()
})

test('partial checks read each whole segment once', async () => {
  const { monitor } = await open(['nimbus'])
  const score = vi.spyOn(Meter.prototype, 'score')
  const text = PROSE.repeat(60)
  for (let end = 200; end <= text.length; end += 200)
    await (await monitor.begin({ ...request, conversation: 'c' })).checkPartial(text.slice(0, end))
  const opening = score.mock.calls.filter(([{ key, isOpen }]) => !isOpen && key.endsWith(',0]'))
  expect(opening).toHaveLength(1)
  score.mockRestore()
})

async function partialChecks(text, { isFresh = false, ...options } = {}) {
  let { monitor } = await open(['secret', 'nimbus'], options)
  const verdicts = []
  for (let end = 200; end <= text.length; end += 200) {
    if (isFresh) ({ monitor } = await open(['secret', 'nimbus'], options))
    const output = { role: 'assistant', content: text.slice(0, end) }
    verdicts.push(await monitor.checkOutput({ ...request, conversation: 'c', output, partial: true }))
  }
  return verdicts
}

test('partial checks scan in linear work', async () => {
  const read = vi.spyOn(Pass.prototype, 'read')
  const text = PROSE.repeat(150)
  await partialChecks(text)
  expect(read.mock.calls.reduce((sum, [{ length }]) => sum + length, 0)).toBeLessThan(7 * text.length)
  read.mockRestore()
})

test.each([['sanitize'], ['warn']])(
  'a partial check that goes on from the last finds what a fresh one does: %s',
  async (action) => {
    const text = `${PROSE.repeat(23)}The password is ${secret}. ${PROSE.repeat(20)}`
    const seen = ({ action, evidence, output }) => [action, evidence[0].findings, output?.content]
    const options = { secret: { action }, nimbus: { budget: 1000 } }
    const verdicts = await partialChecks(text, options)
    expect(verdicts.at(-1)).toMatchObject({ action, evidence: [{ findings: [{ start: text.indexOf(secret) }] }, {}] })
    expect(verdicts.map(seen)).toEqual((await partialChecks(text, { ...options, isFresh: true })).map(seen))
  },
)

test('a partial check of another text starts afresh', async () => {
  const { monitor } = await open(['secret'])
  const check = (content) =>
    monitor.checkOutput({ ...request, conversation: 'c', output: { role: 'assistant', content }, partial: true })
  await check(PROSE)
  expect((await check(`${secret} ${PROSE}`)).output.content).toBe(`[REDACTED] ${PROSE}`)
})
