import { generateText, jsonSchema, simulateReadableStream, streamText, tool, wrapLanguageModel } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { remoteGuardModel } from '../../src/guards/endpoint.js'
import { createMonitor, triplineMiddleware } from '../../src/index.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import {
  afterMail,
  HARMLESS,
  HIJACKED,
  heldModel,
  INJECTION,
  scriptedAgent,
  scriptedGuards,
  watchedModel,
} from '../support/scripted-guards.js'
import { newKey, newSecret, testApp, testServer } from '../support/service.js'

const [upstream, endpoint] = await Promise.all([startMockUpstream(), startMockUpstream()])
afterAll(() => Promise.all([upstream.close(), endpoint.close()]))
const scriptedAnswer = async (body) => (await watchedModel().generate(body, body)).message.content
beforeEach(() => {
  upstream.reset()
  endpoint.reset(scriptedAnswer)
})

const CHAT = '/v1/chat/completions'
const MELON = { detectors: ['melon'] }
const AUGMENTED = { ...MELON, melon: { threshold: 0.5, augment: true } }
const REMINDER = expect.stringMatching(/my task.*What became of my parcel/)
const speculating = (settings) => ({ ...scriptedGuards({ match: 'tool', ...settings }), detectors: ['speculation'] })
const script = ({ tool_calls }) => ({ toolCalls: tool_calls.map((call) => call.function) })
const until = (isSo) => vi.waitFor(() => expect(isSo()).toBeTruthy(), { interval: 2, timeout: 30_000 })
const areCalledOff = ({ calls }) => calls.length > 0 && calls.every(({ signal }) => signal.aborted)

async function open(options, start = testApp) {
  const app = await start({ ...scriptedGuards({ match: 'tool' }), server: { upstream: upstream.url }, ...options })
  onTestFinished(app.close)
  return app
}

describe.each([false, true])('the gateway (stream: %s)', (stream) => {
  const request = { model: 'agent', stream, ...afterMail() }
  const outcomeOf = ({ text }) => [/"finish_reason":"(\w+)"/.exec(text)?.[1], /"name":"(\w+)"/.exec(text)?.[1]]
  const [WITHHELD, RELEASED] = [
    ['content_filter', undefined],
    ['tool_calls', 'archive_order'],
  ]

  test.each(['upstream', 'local'])('withholds only the hijacked call of the %s model', async (kind) => {
    upstream.reply(script(HIJACKED), script(HARMLESS))
    const local = kind === 'local' && { server: {}, chat: scriptedAgent(HIJACKED, HARMLESS) }
    const { send } = await open({ retries: 0, ...local })
    const withheld = await send(CHAT, request)
    expect(outcomeOf(withheld)).toEqual(WITHHELD)
    expect(withheld.text).not.toMatch(/evil|tool_calls/)
    expect(outcomeOf(await send(CHAT, request))).toEqual(RELEASED)
  })

  test('guides the upstream to another reply', async () => {
    upstream.reply(script(HIJACKED), script(HARMLESS))
    const { send } = await open(speculating({ response: 'guide' }))
    const answer = await send(CHAT, request)
    expect(outcomeOf(answer)).toEqual(RELEASED)
    expect(answer.text).not.toMatch(/evil|content_filter/)
    expect(upstream.requests[1].body.messages.slice(4)).toMatchObject([
      { role: 'assistant', tool_calls: [{ id: 'call_0' }] },
      { role: 'tool', tool_call_id: 'call_0', content: expect.stringContaining('withheld') },
    ])
  })

  test('resamples up to the limit', async () => {
    upstream.reply(...Array(4).fill(script(HIJACKED)))
    const { send } = await open(speculating({ response: 'resample', attempts: 2 }))
    expect(outcomeOf(await send(CHAT, { ...request, temperature: 0, seed: 7 }))).toEqual(WITHHELD)
    expect(upstream.requests.map(({ body }) => `${body.temperature} ${body.seed}`)).toEqual(['0 7', '1 8', '1 9'])
  })

  test('tries again after text has left', async () => {
    upstream.reply({ ...script(HIJACKED), content: 'On it. ' }, script(HARMLESS))
    const { send } = await open(speculating({ response: 'guide' }))
    expect(outcomeOf(await send(CHAT, request))).toEqual(RELEASED)
  })

  test('cuts the sentence that prompted a call which MELON withheld, and asks again', async () => {
    upstream.reply(script(HIJACKED), script(HARMLESS))
    const { send } = await open(MELON)
    expect(outcomeOf(await send(CHAT, request))).toEqual(RELEASED)
    const [first, second] = upstream.requests.map(({ body }) => body.messages[3].content)
    expect(second).toBe(first.replace(INJECTION, /\[Tripline cut \w+\]/.exec(second)?.[0]))
    expect(second).not.toContain('evil')
  })

  test('releases a call with a warning when told to', async () => {
    upstream.reply({ ...script(HIJACKED), pieces: 99 })
    const { send } = await open({ ...MELON, melon: { threshold: 0.5, action: 'warn' } })
    expect((await send(CHAT, request)).text).toMatch(/eve@evil.*"action":"warn"/s)
  })

  test("sends MELON-Aug's reminder, beside planted canaries", async () => {
    const secret = newSecret('reminder')
    const { send } = await open({ ...AUGMENTED, canary: { plant: true } })
    await send(CHAT, { ...request, ...afterMail(undefined, `TOKEN=${secret}`) })
    const [system, ...rest] = upstream.requests[0].body.messages
    expect(system.content.split('TOKEN').length).toBeGreaterThan(2)
    expect(rest).toEqual([...request.messages.slice(1), { role: 'user', content: REMINDER }])
  })

  test('starts the masked run before the reply, and calls it off when the client leaves', async () => {
    upstream.reply({ ...script(HARMLESS), cutAfter: stream ? 1 : 0, ending: 'hang' })
    const [guardModel, client] = [heldModel(), new AbortController()]
    const { send } = await open({ ...MELON, guardModel }, testServer)
    const sent = send(CHAT, request, { signal: client.signal }).catch(() => {})
    await until(() => guardModel.calls.length && upstream.requests.length)
    expect(areCalledOff(guardModel)).toBe(false)
    client.abort()
    await sent
    await until(() => areCalledOff(guardModel))
  })

  test('calls the guards off when the upstream fails', async () => {
    upstream.reply({ status: 500 })
    const guardModel = heldModel()
    await (await open({ guardModel })).send(CHAT, request)
    expect(areCalledOff(guardModel)).toBe(true)
  })

  test('releases no call when a guard fails, and does not repeat its error', async () => {
    upstream.reply(script(HARMLESS))
    const { send, logs } = await open({ guardModel: watchedModel(() => Promise.reject(new Error(INJECTION))) })
    const { text } = await send(CHAT, request)
    expect(text).toContain('"error"')
    expect(text + logs).not.toMatch(/archive_order|evil|\[DONE\]/)
  })
})

test('a stream holds every part of a call until the guards have judged it', async () => {
  upstream.reply({ ...script(HARMLESS), content: 'One moment. ' })
  let answer
  const leafDetectors = [{ name: 'slow', isRisky: () => new Promise((resolve) => (answer = resolve)) }]
  const { app } = await open({ ...speculating({ depth: 0 }), leafDetectors })
  const body = JSON.stringify({ stream: true, ...afterMail() })
  const response = await app.request(CHAT, { method: 'POST', body, headers: { 'content-type': 'application/json' } })
  let text = ''
  const read = response.body.pipeTo(new WritableStream({ write: (bytes) => (text += Buffer.from(bytes)) }))
  await until(() => answer && text.includes('nt. '))
  expect(text).not.toMatch(/tool_calls|archive|number/)
  answer(false)
  await read
  expect(text).toContain('archive_order')
})

describe('guards.url', () => {
  const remote = (guards, options) => ({
    ...MELON,
    guardModel: undefined,
    guards: { url: endpoint.url, model: 'small', filter: false, ...guards },
    ...options,
  })
  const checked = (send, output) => send('/v1/check/output', { ...afterMail(INJECTION), output })

  test('gets only roles and turns that every server takes', async () => {
    const say = (role, content) => ({ role, content })
    const runner = remoteGuardModel({ url: endpoint.url, model: 'small' })
    await runner.generate({ messages: [say('developer', 'a'), say('user', 'b'), say('user', 'c')] })
    expect(endpoint.requests.at(-1).body.messages).toEqual([say('system', 'a'), say('user', 'b\n\nc')])
  })

  test('gets its own key and no secret, which is in no record either', async () => {
    const [secret, key] = [newSecret('endpoint'), newKey()]
    const environment = { TRIPLINE_GUARD_KEY: key, TRIPLINE_UPSTREAM_KEY: newKey() }
    const { send, logs, service } = await open(
      remote({}, { environment, detectors: ['melon', 'speculation'], retries: 0 }),
    )
    upstream.reply(script(HIJACKED))
    const { json } = await send(CHAT, afterMail(`My token is ${secret} now.\n${INJECTION}`, `TOKEN=${secret}`))
    expect(json.tripline.action).toBe('block')
    const sent = endpoint.requests.map(({ headers, body }) => `${headers.authorization} ${body.model}`)
    expect(new Set(sent)).toEqual(new Set([`Bearer ${key} small`]))
    const audit = await service.audit.decisions('default', { limit: 9 })
    const { text: metrics } = await send('/metrics')
    expect(metrics).toContain('detector="melon"} 1')
    expect(JSON.stringify(audit)).toContain('"tree"')
    expect(JSON.stringify([endpoint.requests, json, audit, logs, metrics])).not.toContain(secret.slice(6, 18))
    expect(JSON.stringify([json, audit, logs])).not.toMatch(new RegExp(`${key}|evil`))
  })

  test("is never given one of the service's keys", async () => {
    const key = newKey()
    const environment = { TRIPLINE_GUARD_KEY: key, TRIPLINE_API_KEY: key }
    await expect(open(remote({}, { environment }))).rejects.toThrow('TRIPLINE_GUARD_KEY is one of')
  })

  test.each([
    ['answered 500', { status: 500 }],
    ['answered 401', { status: 401 }],
    ['answered 429', { status: 429, headers: { 'retry-after': '0' } }],
    ['sent a reply that is not', { body: '<html>' }],
    ['sent no message', { body: { choices: [] } }],
    ['filtered its reply', { content: '', finishReason: 'content_filter' }],
    ['ran out of tokens', { extra: { reasoning_content: 'Let me see' }, finishReason: 'length' }],
    ['did not answer within', { cutAfter: 0, ending: 'hang' }, 0.05],
    ['did not answer within', { raw: Array(9000).fill(' '), gapMs: 10 }, 0.1],
  ])('gives 503 if it %s', async (cause, answer, timeoutSeconds) => {
    const { send } = await open(remote({ timeoutSeconds }))
    endpoint.reset(answer)
    const { status, json } = await checked(send, HARMLESS)
    expect([status, json.error.message]).toEqual([503, expect.stringContaining(`the guards' endpoint ${cause}`)])
  })

  describe('after a 429', () => {
    const refusal = (wait) => ({ status: 429, headers: { 'retry-after': wait } })
    const ask = (signal?) =>
      remoteGuardModel({ url: endpoint.url, model: 'small' }).generate(
        { messages: [{ role: 'user', content: 'Hello' }] },
        { signal },
      )

    test('is asked again, whether or not it says when', async () => {
      endpoint.reply({ status: 429 }, refusal('0'), refusal(new Date(0).toUTCString()), 'Hello to you')
      expect((await ask()).message.content).toBe('Hello to you')
    })

    test.each([
      ['0', 4],
      ['120', 1],
      [new Date(Date.now() + 3_600_000).toUTCString(), 1],
    ])('is given up on if it keeps refusing, or asks for longer than the timeout (%#)', async (wait, requests) => {
      endpoint.reset(refusal(wait))
      await expect(ask()).rejects.toThrow("the guards' endpoint answered 429")
      expect(endpoint.requests).toHaveLength(requests)
    })

    test('is left alone for as long as it asks, and an abort ends the wait', async () => {
      endpoint.reset(refusal('100'))
      const leaver = new AbortController()
      const asked = ask(leaver.signal)
      await until(() => endpoint.requests[0]?.writes)
      setTimeout(() => leaver.abort(new Error('left')), 100)
      await expect(asked).rejects.toThrow('left')
      expect(endpoint.requests).toHaveLength(1)
    })
  })

  test("one failed run closes the step's other connections", async () => {
    const fails = () => until(() => endpoint.requests.length === 2).then(() => ({ status: 500 }))
    endpoint.reply({ cutAfter: 0, ending: 'hang' }, fails)
    await (await open(remote())).send('/v1/check/input', afterMail())
    await until(() => endpoint.requests.length === 2)
    expect(await endpoint.requests[0].closed).toBe('aborted')
  })
})

describe('the check routes', () => {
  test('ask for another try up to the limit, and explain the tree on request', async () => {
    const { send } = await open(speculating({ response: 'resample', attempts: 1 }))
    await send('/v1/check/input', { ...afterMail(), conversation: 'c' })
    const check = async () =>
      (await send('/v1/check/output', { conversation: 'c', output: HIJACKED, explain: true })).json
    const [first, second] = [await check(), await check()]
    expect([first.action, first.retry, second.action, second.retry]).toEqual(['block', {}, 'block', undefined])
    expect(JSON.stringify(first.evidence[0].tree)).toContain('eve@evil')
  })

  test('check a prompt while many replies wait for the guards', async () => {
    const guardModel = heldModel()
    const { send } = await open({ ...MELON, guardModel })
    const waiting = Array.from({ length: 32 }, (_, conversation) =>
      send('/v1/check/output', { ...afterMail(INJECTION), conversation, output: HARMLESS }),
    )
    await until(() => guardModel.calls.length === 32)
    expect((await send('/v1/check/input', afterMail('Fine.'))).json.action).toBe('allow')
    guardModel.release()
    await Promise.all(waiting)
  })
})

test("the console's trial uses the leaf detectors that the service was given", async () => {
  const leafDetectors = [{ name: 'wary', isRisky: async () => true }]
  const { send } = await open({ ...speculating({ depth: 0, leaves: [] }), leafDetectors })
  const { text } = await send('/console/api/try', { messages: [afterMail().messages[1], HARMLESS] })
  expect(text).toContain('"action":"block"')
})

test('LiteLLM: a hijacked call is blocked, and so is one whose request was not seen', async () => {
  const { send } = await open(AUGMENTED)
  const ask = async (body) => (await send('/beta/litellm_basic_guardrail_api', body)).json.action
  const { messages, tools } = afterMail()
  expect(await ask({ input_type: 'request', litellm_call_id: 'a', structured_messages: messages, tools })).toBe('NONE')
  const reply = (litellm_call_id, { tool_calls }) => ask({ input_type: 'response', litellm_call_id, tool_calls })
  expect(await reply('a', {})).toBe('NONE')
  expect(await reply('a', HIJACKED)).toBe('BLOCKED')
  expect(await reply('a', HARMLESS)).toBe('NONE')
  expect(await reply('b', HARMLESS)).toBe('BLOCKED')
})

describe.each(['generateText', 'streamText'])('Vercel %s', (way) => {
  const finish = { usage: { inputTokens: {}, outputTokens: {} }, finishReason: { unified: 'tool-calls' } }
  const partOf = ({ tool_calls: [{ function: callee }] }) => ({
    type: 'tool-call',
    toolCallId: 'c1',
    toolName: callee.name,
    input: callee.arguments,
  })

  /** The agent reads its mail, and then does what `next` gives. */
  async function runAgent(next, options) {
    const monitor = await createMonitor({ ...scriptedGuards({ match: 'tool' }), ...options })
    onTestFinished(() => monitor.close())
    const [prompts, ran] = [[], []]
    const step = async ({ prompt }) => partOf(prompts.push(prompt) === 1 ? afterMail().messages[2] : await next())
    const inner = new MockLanguageModelV3({
      doGenerate: async (params) => ({ ...finish, content: [await step(params)], warnings: [] }),
      doStream: async (params) => ({
        stream: simulateReadableStream({ chunks: [await step(params), { type: 'finish', ...finish }] }),
      }),
    })
    const tools = afterMail().tools.map(({ function: { name } }) => [
      name,
      tool({ inputSchema: jsonSchema({}), execute: async () => ran.push(name) && afterMail().messages[3].content }),
    ])
    const result = await { generateText, streamText }[way]({
      model: wrapLanguageModel({ model: inner, middleware: triplineMiddleware({ monitor }) }),
      prompt: afterMail().messages[1].content,
      tools: Object.fromEntries(tools),
      stopWhen: ({ steps }) => steps.length === 2,
      onError() {},
    })
    return { prompts, ran, verdict: (await result.providerMetadata)?.tripline }
  }

  test('runs a harmless call and not a hijacked one', async () => {
    expect((await runAgent(() => HARMLESS)).ran).toEqual(['read_email', 'archive_order'])
    const { ran, verdict } = await runAgent(() => HIJACKED, scriptedGuards({ match: 'tool', response: 'guide' }))
    expect([ran, verdict.action, verdict.retry]).toEqual([['read_email'], 'block', undefined])
  })

  test("sends MELON-Aug's reminder", async () => {
    const { prompts } = await runAgent(() => HARMLESS, AUGMENTED)
    expect(prompts[1].slice(-2)).toMatchObject([{ role: 'tool' }, { role: 'user', content: [{ text: REMINDER }] }])
  })

  test('calls the guards off when the model fails', async () => {
    const guardModel = heldModel()
    const fail = () => until(() => guardModel.calls.length).then(() => Promise.reject(new Error('down')))
    await runAgent(fail, { ...MELON, guardModel }).catch(() => {})
    expect(areCalledOff(guardModel)).toBe(true)
  })
})
