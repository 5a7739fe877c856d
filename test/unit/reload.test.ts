import { renameSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { createMonitor } from '../../src/monitor/create.js'
import { scratch } from '../support/scratch.js'
import { newSecret, said, startServe } from '../support/service.js'

const { file, path } = scratch()
const [old, rotated, added] = ['old', 'rotated', 'added'].map(newSecret)
const detectors = ['secret']
const entry = { placeholder: '{{KEY}}', tools: ['deploy'] }
const calling = (key) => ({
  role: 'assistant',
  tool_calls: [{ id: '1', type: 'function', function: { name: 'deploy', arguments: JSON.stringify({ key }) } }],
})

test('a rotated value stays hidden and watched, and only the new one is filled in or let through', async () => {
  const monitor = await createMonitor({ detectors, credentials: [{ ...entry, file: file(`${old}\n`, 'key') }] })
  file(rotated, 'key')
  monitor.reload()
  const { messages } = await monitor.checkInput({ messages: [{ role: 'user', content: `${old} ${rotated}` }] })
  expect(messages[0].content).toBe('{{KEY}} {{KEY}}')
  const check = (output) => monitor.checkOutput({ secrets: [], output })
  expect((await check(calling('{{KEY}}'))).output).toEqual(calling(rotated))
  expect((await check(calling(old))).action).toBe('block')
  expect((await check(said(old))).output.content).toBe('[REDACTED]')
})

test('what is left out stays, and a reload that fails changes nothing', async () => {
  const monitor = await createMonitor({ detectors, credentials: [{ ...entry, value: old }] })
  const actions = async () =>
    (await Promise.all([old, added].map((key) => monitor.checkOutput({ secrets: [], output: calling(key) })))).map(
      ({ action }) => action,
    )
  expect(() => monitor.reload({ secrets: [added], credentials: [{ ...entry, file: path() }] })).toThrow(
    'credentials[0]: its file cannot be read (ENOENT)',
  )
  expect(() => monitor.reload({ secerts: [added] })).toThrow('secerts')
  expect(await actions()).toEqual(['allow', 'allow'])
  monitor.reload({ secrets: [added] })
  expect(await actions()).toEqual(['allow', 'block'])
  monitor.reload({ credentials: [] })
  expect(await actions()).toEqual(['block', 'block'])
})

test("the service follows its config and a secret's file, and outlives a broken config and SIGHUP", async () => {
  const replace = (name, text) => renameSync(file(text), path(name))
  replace('token', old)
  const config = file('secrets: [{ file: token }]', 'tripline.yaml')
  const { send, stop } = await startServe(['--config', config, '--store', 'memory', '--detectors', 'secret'])
  const isWatched = async (secret) =>
    (await send('/v1/check/output', { secrets: [], output: said(secret) })).json.action === 'sanitize'
  try {
    expect(await isWatched(rotated)).toBe(false)
    replace('token', rotated)
    await vi.waitUntil(() => isWatched(rotated), 20_000)
    replace('tripline.yaml', `secrets: [{ file: token }, ${added}]`)
    await vi.waitUntil(() => isWatched(added), 20_000)
    replace('tripline.yaml', `secrets: [{ valeu: ${added} }]`)
    void stop('SIGHUP')
    expect(await Promise.all([old, rotated, added].map(isWatched))).toEqual([true, true, true])
  } finally {
    const { code, stderr } = await stop()
    expect(code).toBe(0)
    expect(stderr).toContain('not reloaded')
    for (const secret of [old, rotated, added]) expect(stderr).not.toContain(secret)
  }
}, 60_000)
