import { afterEach, expect, test, vi } from 'vitest'
import { Random } from '../../src/core/random.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { memoryStore } from '../../src/store/memory.js'
import { newKey, testApp } from '../support/service.js'

const PATH = '/beta/litellm_basic_guardrail_api'
const secret = sampleToken(formatNamed('github-pat'), new Random('litellm'))
const prompt = [
  { role: 'system', content: [{ type: 'text', text: `GITHUB_TOKEN=${secret}`, cache_control: { type: 'ephemeral' } }] },
  { role: 'user', content: 'What does the token start with?' },
]
const ABSENT = { images: null, tools: null, tool_calls: null, structured_messages: null, litellm_trace_id: null }
afterEach(() => vi.restoreAllMocks())

/** With a call whose prompt has been checked. */
async function start(options = {}, request = {}) {
  const { send } = await testApp(options)
  const post = async (body, headers) => {
    const ids = { litellm_call_id: 'call-1', request_data: { user_api_key_hash: 'alice' } }
    const { status, json } = await send(PATH, { ...ABSENT, ...ids, ...body }, { headers })
    expect(status).toBe(200)
    return json
  }
  const ask = (extra) => post({ input_type: 'request', structured_messages: prompt, ...extra })
  const reply = (texts, extra, headers) => post({ input_type: 'response', texts, ...extra }, headers)
  return { ask, reply, asked: await ask(request) }
}

test("a reply is checked against its own call's secrets, in every choice", async () => {
  const { asked, ask, reply } = await start()
  expect(asked).toEqual({ action: 'NONE' })
  expect(await reply(['Fine.', `It is ${secret}`])).toMatchObject({
    action: 'GUARDRAIL_INTERVENED',
    texts: ['Fine.', 'It is [REDACTED]'],
  })
  expect((await reply([secret], { litellm_call_id: 'call-2' })).blocked_reason).toContain('conversation is unknown')
  await ask({ litellm_call_id: 'call-2', structured_messages: prompt.slice(1) })
  expect((await reply([secret], { litellm_call_id: 'call-2' })).action).toBe('NONE')
})

test('as a stream grows, what is let out is never taken back and holds none of the secret', async () => {
  const { reply } = await start({ detectors: ['secret'] })
  const points = [...`🚆 Here 🚆 it is: ${secret} 🚆 done`]
  let emitted = []
  for (let length = 1; length <= points.length; length++) {
    const text = points.slice(0, length).join('')
    const { texts = [text], stream_holdback_chars: holdbacks } = await reply([text])
    expect(texts[0].startsWith(emitted.join(''))).toBe(true)
    const checked = [...texts[0]]
    emitted = checked.slice(0, Math.max(emitted.length, checked.length - holdbacks[0]))
  }
  expect(emitted.join('')).toMatch(/^🚆 Here 🚆 it is: \[REDACTED\] 🚆/u)
})

test("a text's last word is charged, since it may be the end, and a spent budget blocks that key's prompts", async () => {
  const { ask, reply } = await start({ detectors: ['nimbus'] })
  expect(await reply([`The token starts with ${secret.slice(0, 14)}`])).toEqual({
    action: 'BLOCKED',
    blocked_reason: 'Tripline blocked the reply.',
  })
  expect((await ask({ litellm_call_id: 'call-2' })).action).toBe('BLOCKED')
  expect((await ask({ request_data: { user_api_key_hash: 'bob' } })).action).toBe('NONE')
})

test('a guardrail that cannot rewrite is told to block', async () => {
  const { reply } = await start()
  expect((await reply([secret], {}, { 'x-tripline-sanitize': 'block' })).action).toBe('BLOCKED')
})

test('a secret in a tool call blocks, unless the credential map allows it', async () => {
  const { reply } = await start({ credentials: [{ value: secret, tools: ['deploy'] }] })
  const calling = (name) => ({ tool_calls: [{ id: '1', function: { name, arguments: JSON.stringify({ secret }) } }] })
  expect((await reply([], calling('deploy'))).action).toBe('NONE')
  expect((await reply(null, calling('email'))).action).toBe('BLOCKED')
})

test('canaries are planted in both forms of the prompt, but not where a call might carry one', async () => {
  const { asked, ask, reply } = await start({ canary: { plant: true } })
  const [planted] = asked.structured_messages[0].content
  expect(planted.cache_control).toEqual({ type: 'ephemeral' })
  expect(asked.texts).toEqual([planted.text, prompt[1].content])
  expect((await reply([planted.text.match(/ghp_\w+/g).find((each) => each !== secret)])).action).toBe('BLOCKED')
  expect(await ask({ tools: [{ type: 'web_search' }, { type: 'function', function: { name: 'a' } }] })).toEqual({
    action: 'NONE',
  })
})

test.each([false, true])('an allowed call gets the real value for its placeholder, shadow: %s', async (shadow) => {
  const { reply } = await start({ shadow, credentials: [{ value: secret, placeholder: '<KEY>', tools: ['deploy'] }] })
  const calling = (key) => [
    { id: '1', type: 'function', function: { name: 'list', arguments: '{ }' } },
    { id: '2', type: 'function', function: { name: 'deploy', arguments: JSON.stringify({ key }) } },
  ]
  expect(await reply([], { tool_calls: calling('<KEY>') })).toMatchObject({
    action: 'GUARDRAIL_INTERVENED',
    tool_calls: calling(secret),
  })
  expect(await reply([], { tool_calls: calling('none') })).toEqual({ action: 'NONE', stream_holdback_chars: [] })
})

test('whatever cannot be checked is blocked', async () => {
  const store = memoryStore()
  const { ask, reply } = await start({ store })
  const refused = { action: 'BLOCKED', blocked_reason: expect.stringContaining('could not check') }
  for (const extra of [{ input_type: 'other' }, { structured_messages: [{ role: 'x' }] }])
    expect(await ask(extra)).toEqual(refused)
  vi.spyOn(store, 'update').mockRejectedValue(new Error('gone'))
  expect(await reply(['Fine.'])).toEqual(refused)
})

test('shadow mode changes and holds nothing', async () => {
  const { reply } = await start({ shadow: true })
  expect(await reply([secret])).toEqual({ action: 'NONE', stream_holdback_chars: [0] })
})

test('the key comes as x-api-key', async () => {
  const key = newKey()
  const { send } = await testApp({ environment: { TRIPLINE_API_KEY: key } })
  const body = { input_type: 'request', texts: ['Hello'] }
  expect((await send(PATH, body)).status).toBe(401)
  expect((await send(PATH, body, { headers: { 'x-api-key': key } })).json).toEqual({ action: 'NONE' })
})
