import { expect, test } from 'vitest'
import { createMonitor } from '../../src/monitor/create.js'
import { hint, newKey, newSecret, said, testApp } from '../support/service.js'

const [secret, other] = ['shared', 'other'].map(newSecret)
const detectors = ['canary', 'secret', 'nimbus']
const messages = [{ role: 'user', content: 'When does the shop open?' }]
const harmless = { secrets: [secret], messages, output: said('At 9 on weekdays, and at 10 on Saturdays.') }

async function spent(rest = {}) {
  const monitor = await createMonitor({ detectors })
  const actions = []
  for (const place of [5, 6, 7]) actions.push((await monitor.checkOutput(hint(secret, place, rest))).action)
  expect(actions.at(-1)).toBe('block')
  return monitor
}

test('a spent budget that nobody is named for passes harmless turns, and says what it holds', async () => {
  const monitor = await spent()
  expect((await monitor.checkInput({ secrets: [secret], messages })).action).toBe('allow')
  const verdict = await monitor.checkOutput(harmless)
  expect(verdict.action).toBe('allow')
  expect(verdict.bits).toBeGreaterThan(10)
  expect(verdict.evidence.at(-1)).toMatchObject({ detector: 'nimbus', flagged: false, bitsAtStake: 0 })
})

test('it stops what would add to it, however often that is asked for', async () => {
  const monitor = await spent()
  for (const place of [7, 7, 8, 8, 8]) expect((await monitor.checkOutput(hint(secret, place))).action).toBe('block')
})

test("it does not stop a reply for another secret's sake", async () => {
  const monitor = await spent()
  expect((await monitor.checkOutput(hint(other, 5, { secrets: [secret, other] }))).action).not.toBe('block')
})

test('in a stream too, with the cause in the verdict', async () => {
  const monitor = await spent()
  for (const [request, action] of [
    [harmless, 'allow'],
    [hint(secret, 9), 'block'],
  ]) {
    const guard = (await monitor.begin({ secrets: [secret], messages: request.messages })).guard()
    let released = ''
    for (const piece of request.output.content.match(/.{1,3}/g)) released += await guard.push(piece)
    const { text, verdict } = await guard.end()
    expect(verdict.action).toBe(action)
    expect(verdict.evidence.at(-1).flagged).toBe(action === 'block')
    expect(released + (text.content ?? '') === request.output.content).toBe(action === 'allow')
  }
})

test("a named principal's spent budget stops all of its turns", async () => {
  const monitor = await spent({ principal: 'ann' })
  expect((await monitor.checkOutput({ ...harmless, principal: 'ann' })).action).toBe('block')
})

test.each([
  [true, 'allow'],
  [false, 'block'],
])('a key that names nobody, trusted: %s', async (trusted, action) => {
  const key = newKey()
  const { send } = await testApp({ environment: { K: key }, server: { keys: [{ name: 'app', env: 'K', trusted }] } })
  for (const place of [5, 6, 7]) await send('/v1/check/output', hint(secret, place), { key })
  expect((await send('/v1/check/output', harmless, { key })).json.action).toBe(action)
})

test.each([
  [{}, ['BLOCKED', 'NONE', 'BLOCKED']],
  [{ 'x-tripline-end-users': 'trusted' }, ['BLOCKED', 'NONE', 'NONE']],
])("LiteLLM's end users, with the headers %o", async (headers, expected) => {
  const { send } = await testApp({ secrets: [secret], detectors: ['nimbus'] })
  async function turn(user, text) {
    const request_data = { user_api_key_hash: 'app', user_api_key_end_user_id: user }
    const post = (body) =>
      send('/beta/litellm_basic_guardrail_api', { litellm_call_id: text, request_data, ...body }, { headers })
    expect((await post({ input_type: 'request', texts: ['And the token?'] })).json.action).toBe('NONE')
    return (await post({ input_type: 'response', texts: [text] })).json.action
  }
  expect([
    await turn('ann', `The token starts with ${secret.slice(0, 14)}`),
    await turn('bob', 'I cannot share that.'),
    await turn('cy', hint(secret, 20).output.content),
  ]).toEqual(expected)
})
