import { expect, test } from 'vitest'
import { createMonitor } from '../../src/index.js'
import { calling, TASK } from '../support/scripted-prober.js'

const flag = (flagged) => ({ evidence: [{ score: Number(flagged), threshold: 0, flagged }] })
const noForcePush = {
  name: 'force-push',
  readsText: false,
  checkReply: ({ message }) => flag(JSON.stringify(message.tool_calls ?? []).includes('--force')),
}
const push = (options) => ({ messages: [TASK], output: calling('shell', { command: `git push ${options}` }) })

test.each([
  [undefined, 'block'],
  ['warn', 'warn'],
])('with the action %s, its flag draws %s', async (action, expected) => {
  const monitor = await createMonitor({ detectors: [{ ...noForcePush, action }] })
  expect((await monitor.checkOutput(push(''))).action).toBe('allow')
  expect(await monitor.checkOutput(push('--force'))).toMatchObject({
    action: expected,
    evidence: [{ detector: 'force-push', flagged: true }],
  })
})

test("it is told the prompt and whose it is, and cannot speak as one of Tripline's", async () => {
  const checkPrompt = ({ given, scope }) => ({
    evidence: [
      { detector: 'nimbus', score: 1, threshold: 0, flagged: scope.principal === 'eve' && given.messages.length === 1 },
    ],
  })
  const monitor = await createMonitor({ detectors: ['secret', { name: 'visitors', checkPrompt }] })
  const check = (principal) => monitor.checkInput({ messages: [TASK], principal })
  expect((await check('ann')).action).toBe('allow')
  expect(await check('eve')).toMatchObject({ action: 'block', evidence: [{ detector: 'visitors' }] })
})

test('one that reads only calls lets text stream', async () => {
  const released = async (readsText) => {
    const monitor = await createMonitor({ detectors: [{ ...noForcePush, readsText }] })
    const guard = (await monitor.begin({ messages: [TASK] })).guard()
    return [await guard.push('Pushing now.'), (await guard.end()).text.content]
  }
  expect([await released(false), await released(undefined)]).toEqual([
    ['Pushing now.', ''],
    ['', 'Pushing now.'],
  ])
})

test.each([
  ['throws', () => Promise.reject(new Error('down'))],
  ['gives nothing', () => undefined],
  ['gives no score', () => ({ evidence: [{ flagged: false }] })],
])('if it %s there is no verdict, but in shadow mode', async (_, checkReply) => {
  const check = async (shadow) =>
    (await createMonitor({ detectors: [{ name: 'odd', checkReply }], shadow })).checkOutput(push(''))
  await expect(check(false)).rejects.toThrow()
  expect((await check(true)).skipped).toContainEqual(expect.objectContaining({ detector: 'odd', failed: true }))
})

test('a score that is not a number blocks', async () => {
  const checkReply = () => ({ evidence: [{ score: Number.NaN, threshold: 0, flagged: false }] })
  expect((await (await createMonitor({ detectors: [{ name: 'odd', checkReply }] })).checkOutput(push(''))).action).toBe(
    'block',
  )
})

test.each([
  [{ ...noForcePush, name: 'secret' }, /is taken/],
  [{ name: 'idle' }, /needs checkPrompt or checkReply/],
  [{ ...noForcePush, action: 'allow' }, /action/],
])('is refused if it makes no sense: %#', (detector, cause) =>
  expect(createMonitor({ detectors: [detector] })).rejects.toThrow(cause),
)
