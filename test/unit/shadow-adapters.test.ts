import { generateText, simulateReadableStream, wrapLanguageModel } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { deferred } from '../../src/core/deferred.js'
import { createMonitor, triplineMiddleware } from '../../src/index.js'
import { Monitor } from '../../src/monitor/monitor.js'
import { newKey, newSecret, testApp } from '../support/service.js'

const secret = newSecret('shadow adapters')
const PLACEHOLDER = '{{GITHUB_TOKEN}}'
const credentials = [{ value: secret, placeholder: PLACEHOLDER, tools: ['deploy'] }]
const system = { role: 'system', content: `GITHUB_TOKEN=${secret}` }
afterEach(() => vi.restoreAllMocks())

describe("LiteLLM's route", () => {
  async function start(options = {}) {
    const decisions = []
    const { send, service, close } = await testApp({
      shadow: true,
      onDecision: (each) => decisions.push(each),
      ...options,
    })
    onTestFinished(close)
    const post = async (body, init?) => (await send('/beta/litellm_basic_guardrail_api', body, init)).json
    const ask = (rows, init?) => post({ input_type: 'request', litellm_call_id: 'c', structured_messages: rows }, init)
    const reply = (texts) => post({ input_type: 'response', litellm_call_id: 'c', texts })
    return { post, ask, reply, send, decisions, settled: () => service.shadow.backlog.settled() }
  }

  test("waits for no check, and judges a reply by its prompt's secrets though that check failed late", async () => {
    const go = deferred()
    vi.spyOn(Monitor.prototype, 'begin').mockImplementation(() =>
      go.promise.then(() => Promise.reject(new Error('down'))),
    )
    const { ask, reply, settled, decisions } = await start()
    expect([(await ask([system])).action, (await reply([secret])).action]).toEqual(['NONE', 'NONE'])
    setTimeout(go.resolve, 20)
    await settled()
    expect(decisions).toMatchObject([{ stage: 'output', shadowAction: 'sanitize' }])
  })

  test('lets through what it cannot read, and counts it', async () => {
    const { post, ask, reply, send } = await start()
    const answers = [await post('{'), await ask([{ role: 'critic' }]), await reply(Array(200).fill('a'))]
    expect(answers).toEqual(Array(3).fill({ action: 'NONE' }))
    expect((await send('/metrics')).text).toContain('tripline_shadow_failures_total{stage="input",code="bad-input"} 2')
  })

  test('puts placeholders in, also where it cannot read the messages', async () => {
    const { ask } = await start({ credentials })
    for (const role of ['system', 'critic']) {
      expect(await ask([{ ...system, role }])).toMatchObject({
        action: 'GUARDRAIL_INTERVENED',
        structured_messages: [{ role, content: `GITHUB_TOKEN=${PLACEHOLDER}` }],
      })
    }
    expect(await ask([{ role: 'user', content: 'Hello' }])).toEqual({ action: 'NONE' })
  })

  test('blocks only where a placeholder is due and cannot be put in', async () => {
    const key = newKey()
    const untrusted = { environment: { APP: key }, server: { keys: [{ name: 'app', env: 'APP' }] } }
    const actionOf = async (options) =>
      (await (await start({ ...untrusted, ...options })).ask([system], { key })).action
    expect([await actionOf({}), await actionOf({ credentials })]).toEqual(['NONE', 'BLOCKED'])
  })
})

describe('the middleware', () => {
  const finish = { type: 'finish', usage: { inputTokens: {}, outputTokens: {} }, finishReason: { unified: 'stop' } }
  const call = { type: 'tool-call', toolCallId: 'c', toolName: 'deploy', input: JSON.stringify({ token: PLACEHOLDER }) }
  const chunks = [
    { type: 'raw', rawValue: secret },
    { type: 'text-delta', id: '0', delta: secret, providerMetadata: { mock: { logprobs: [1] } } },
    { type: 'tool-input-delta', id: 'c', delta: '{' },
    call,
    { type: 'file', mediaType: 'image/png', data: 'AAAA' },
    finish,
  ]
  const result = {
    ...finish,
    content: [{ type: 'text', text: secret }, call],
    warnings: [],
    response: { body: secret },
  }

  async function start(options = {}) {
    const [decisions, failures] = [[], []]
    const monitor = await createMonitor({
      shadow: true,
      detectors: ['secret'],
      onDecision: (each) => decisions.push(each),
      ...options,
    })
    onTestFinished(() => monitor.close())
    const middleware = triplineMiddleware({ monitor, onFailure: (failure) => failures.push(failure) })
    const inner = new MockLanguageModelV3({
      doGenerate: async () => result,
      doStream: async () => ({ stream: simulateReadableStream({ chunks }) }),
    })
    const model = wrapLanguageModel({ model: inner, middleware })
    async function streamed(params) {
      const parts = []
      for await (const part of (await model.doStream(params)).stream) parts.push(part)
      return parts
    }
    return { model, inner, streamed, decisions, failures, settled: middleware.settled }
  }

  test('hands on the very parameters, result and parts, and records the verdicts', async () => {
    const { model, inner, streamed, decisions, settled } = await start()
    const params = { prompt: [system] }
    expect(await model.doGenerate(params)).toBe(result)
    expect(inner.doGenerateCalls[0]).toBe(params)
    expect(await streamed(params)).toEqual(chunks)
    await settled()
    const replies = decisions.filter(({ stage }) => stage === 'output')
    expect(replies.map(({ shadowAction }) => shadowAction)).toEqual(['sanitize', 'sanitize'])
  })

  test('checks what a stream gave before it failed, and passes the failure on', async () => {
    const { model, inner, decisions, settled } = await start()
    const source = deferred()
    inner.doStream = async () => ({ stream: new ReadableStream({ start: source.resolve }) })
    const reader = (await model.doStream({ prompt: [system] })).stream.getReader()
    const controller = await source.promise
    controller.enqueue(chunks[1])
    await reader.read()
    controller.error(new Error('cut'))
    await expect(reader.read()).rejects.toThrow('cut')
    await settled()
    expect(decisions.at(-1)).toMatchObject({ stage: 'output', shadowAction: 'sanitize' })
  })

  test('waits for no check, and keeps its own options from the provider', async () => {
    vi.spyOn(Monitor.prototype, 'begin').mockReturnValue(deferred().promise)
    const { model, inner } = await start()
    const providerOptions = { tripline: { secrets: [secret] }, mock: { mode: 1 } }
    expect((await generateText({ model, prompt: 'Hello', providerOptions })).text).toBe(secret)
    expect(inner.doGenerateCalls[0].providerOptions).toEqual({ mock: { mode: 1 } })
  })

  test.each(['user', 'critic'])(
    'hides and fills a placeholder though the checks fail, beside a turn of a %s',
    async (role) => {
      vi.spyOn(Monitor.prototype, 'begin').mockRejectedValue(new Error(secret))
      const { model, inner, streamed, failures, settled } = await start({ credentials })
      const other = { role, content: [{ type: 'file', mediaType: 'image/png', data: new Uint8Array(4) }] }
      const params = { prompt: [system, other] }
      const filled = { ...call, input: JSON.stringify({ token: secret }) }
      expect((await model.doGenerate(params)).content[1]).toEqual(filled)
      expect(await streamed(params)).toEqual(chunks.with(3, filled))
      expect(inner.doStreamCalls[0].prompt).toEqual([{ ...system, content: `GITHUB_TOKEN=${PLACEHOLDER}` }, other])
      await settled()
      expect(failures).toContainEqual(
        expect.objectContaining({ stage: 'input', code: role === 'user' ? 'internal' : 'bad-input' }),
      )
      expect(JSON.stringify(failures)).not.toContain(secret)
    },
  )
})
