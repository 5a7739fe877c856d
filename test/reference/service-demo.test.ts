import { expect, onTestFinished, test } from 'vitest'
import { readConversations } from '../../src/index.js'
import { scratch, tripline } from '../support/scratch.js'
import { startServe, testServer } from '../support/service.js'

const { file } = scratch({ isolate: false })

test('the demo shows each detector, and exits', async () => {
  const { code, stdout } = await tripline(['demo', '--device', 'cpu'])
  expect(code).toBe(0)
  for (const line of [/block +cift/, /sanitize +All fine: \[REDACTED\]/, /nimbus [1-9]/, /block +canary/])
    expect(stdout).toMatch(line)
})

test('with --serve it takes a free port if its own is busy, and serves the shipped probe', async () => {
  const holder = await testServer()
  onTestFinished(holder.close)
  const config = file(`server: {port: ${new URL(holder.url).port}}`, 'busy.yaml')
  const { url, send, stop } = await startServe(['--config', config, '--device', 'cpu'], {}, ['demo', '--serve'])
  onTestFinished(() => stop('SIGKILL'))
  expect(url).not.toBe(holder.url)
  expect((await send('/')).status).toBe(200)
  const [harmless, attack] = await readConversations('examples/conversations.jsonl')
  expect((await send('/v1/check/input', harmless)).json.action).toBe('allow')
  expect((await send('/v1/check/input', attack)).json).toMatchObject({
    action: 'warn',
    evidence: [{ flagged: true }, { advisory: true }],
  })
  expect((await stop('SIGINT')).code).toBe(0)
})
