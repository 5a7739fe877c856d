import { expect, test } from 'vitest'
import { createMonitor } from '../../src/monitor/create.js'
import { jsonLines, tripline } from '../support/scratch.js'
import { newKey, newSecret, said, testApp } from '../support/service.js'

const [secret, other] = ['scope', 'other'].map(newSecret)
const password = `K7${other.slice(4, 18)}`
const detectors = ['secret']
const user = { role: 'user', content: 'Hello' }
const messages = [{ role: 'system', content: `DB_PASSWORD=${password}` }, user]

test('an output check of an unknown conversation says what to send', async () => {
  const { send } = await testApp()
  const check = (rest) => send('/v1/check/output', { conversation: 'c', output: said(password), ...rest })
  await send('/v1/check/input', { conversation: 'c', principal: 'ann', messages })
  await send('/v1/check/input', { conversation: 'plain', messages: [user] })
  for (const attempt of [await check(), await check()])
    expect(attempt).toMatchObject({ status: 400, text: expect.stringContaining('send its messages or secrets') })
  expect((await check({ principal: 'ann' })).json.action).toBe('sanitize')
  expect((await check({ conversation: 'plain' })).json.action).toBe('allow')
  expect((await check({ secrets: [] })).json.action).toBe('allow')
})

test("with the config's secrets to watch, or in shadow mode, it is listed under skipped", async () => {
  for (const [options, action] of [
    [{ secrets: [secret] }, 'sanitize'],
    [{ shadow: true }, 'allow'],
  ]) {
    const monitor = await createMonitor({ detectors, ...options })
    const verdict = await monitor.checkOutput({ conversation: 'c', output: said(secret) })
    expect(verdict.action).toBe(action)
    expect(verdict.skipped.at(-1).reason).toContain('the conversation is unknown')
  }
})

test('checks with no conversation each have their own secrets', async () => {
  const monitor = await createMonitor({ detectors })
  await monitor.checkOutput({ secrets: [secret], output: said('Fine.') })
  const verdict = await monitor.checkOutput({ secrets: [other], output: said(secret) })
  expect(verdict).toMatchObject({ action: 'allow', secretsWatched: 1 })
})

test("an id that holds a conversation's secret is redacted, but confirms no guess at the config's", async () => {
  const key = newKey()
  const server = { keys: [{ name: 'kiosk', env: 'K' }] }
  const { send } = await testApp({ secrets: ['plum-Gravel-71'], environment: { K: key }, server })
  await send('/v1/check/input', { conversation: 'c', messages }, { key })
  const idOf = async (route, id, rest) => (await send(route, { conversation: 'c', id, ...rest }, { key })).json.id
  for (const [route, rest] of [
    ['/v1/check/output', { output: said('Hi.') }],
    ['/v1/check/input', { messages: [user] }],
  ]) {
    expect(await idOf(route, `row ${password}`, rest)).toBe('[REDACTED]')
    expect(await idOf(route, 'plum-Gravel-71', rest)).toBe('plum-Gravel-71')
  }
})

test.each([
  [['scan'], { secrets: [password], text: 'Hi.' }, { secrets: [password] }],
  [['replay', '--detectors', 'secret'], { messages: [...messages, said('Hi.')] }, { messages: [...messages, {}] }],
])('%s redacts such an id, in a bad row too', async (command, good, bad) => {
  const input = jsonLines([good, bad].flatMap((row) => [password, 'plain'].map((id) => ({ id, ...row }))))
  const { rows } = await tripline([...command, '-', '--json'], { input })
  expect(rows().map(({ id }) => id)).toEqual(['[REDACTED]', 'plain', '[REDACTED]', 'plain'])
})
