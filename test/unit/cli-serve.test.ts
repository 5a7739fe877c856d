import { existsSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { saveProbe } from '../../src/cift/probe-file.js'
import { loadProbe } from '../../src/cift/shipped.js'
import { range } from '../../src/core/collections.js'
import { AuditLog } from '../../src/monitor/audit.js'
import { recalibrate } from '../../src/monitor/calibration/recalibrate.js'
import { readConfig } from '../../src/server/config.js'
import { openVault } from '../../src/store/vault.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { scratch, tripline } from '../support/scratch.js'
import { hint, newKey, newSecret, startServe, testApp, tinyProbe } from '../support/service.js'
import { labelledRows } from '../support/tiny-model.js'

const { path, file } = scratch()
Object.assign(process.env, { XDG_STATE_HOME: path('state'), XDG_CONFIG_HOME: path('config') })
for (const name of ['TRIPLINE_STORE_KEY', 'TRIPLINE_API_KEY']) delete process.env[name]
const NO_MODEL = ['--detectors', 'canary,secret,nimbus']

async function serve(args, env = {}) {
  const service = await startServe(args, env)
  onTestFinished(() => service.stop('SIGKILL'))
  return service
}

test.each(['SIGTERM', 'SIGINT'])('it serves with no model at hand, logs JSON, and stops on %s', async (signal) => {
  const { url, send, stop } = await serve(NO_MODEL)
  expect((await send('/readyz')).json).toEqual({ status: 'ready' })
  expect(existsSync(path('state/tripline/state.db'))).toBe(true)
  const { code, stderr } = await stop(signal)
  const lines = stderr.trim().split('\n')
  expect([code, ...lines.map((line) => JSON.parse(line))]).toMatchObject([
    0,
    { msg: 'listening', url, mode: 'in-process' },
    { msg: 'stopping', signal },
    { msg: 'stopped' },
  ])
})

test('an upstream makes it an observer, and gets only its own key', async () => {
  const upstream = await startMockUpstream()
  onTestFinished(upstream.close)
  const env = { TRIPLINE_API_KEY: newKey(), TRIPLINE_UPSTREAM_KEY: newKey() }
  const config = file(`server: {upstream: "${upstream.url}", port: 1}`, 'upstream.yaml')
  const { send, stop } = await serve([...NO_MODEL, '--config', config], env)
  await send('/v1/models', undefined, { key: env.TRIPLINE_API_KEY })
  expect(upstream.requests[0].headers.authorization).toBe(`Bearer ${env.TRIPLINE_UPSTREAM_KEY}`)
  expect((await stop()).stderr).toContain('"mode":"observer"')
})

test('it says why it cannot start', async () => {
  const { url } = await serve(NO_MODEL)
  for (const [args, cause] of [
    [['--host', '0.0.0.0'], /set TRIPLINE_API_KEY/],
    [['--port', new URL(url).port], /the port is in use/],
    [['--port', '70000'], /port/],
  ]) {
    expect(await tripline(['serve', ...NO_MODEL, ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(cause),
    })
  }
})

test('the example config opens a service', async () => {
  const config = await readConfig('examples/tripline.yaml')
  const { send, close } = await testApp({ ...config, detectors: ['secret'], store: 'memory' })
  expect((await send('/readyz')).status).toBe(200)
  await close()
})

test.each([
  ['secrets:\n  - plum: Gravel-71', 'secrets[0]: has a key that is none of value, env'],
  ['secrets:\n  - {value: Gravel,plum}', 'secrets[0]: has a key that is none of value, env'],
  ['credentials:\n  - {value: Gravel,plum, tools: [get]}', 'credentials[0]: has a key that is none of value, env'],
  ['server:\n  keys:\n    - {name: a, env: A, plum}', 'server.keys[0]: has a key that is none of name, env'],
])('a config in which YAML splits a secret is refused, and not quoted (%#)', async (text, cause) => {
  const { message } = await readConfig(file(text, 'split.yaml')).then(expect.unreachable, (error) => error)
  expect(message).toContain(`split.yaml: ${cause}`)
  expect(message).not.toMatch(/plum|Gravel/)
})

test.each(['hosts', 'arguments'])("a credential's empty list of %s does not allow them all", async (key) => {
  const text = `credentials:\n  - env: A\n    tools: [get]\n    ${key}:\n      # - gone\n`
  await expect(readConfig(file(text))).rejects.toThrow(`credentials[0].${key}: expected array`)
})

test('kill -9 under load loses no acknowledged bit', async () => {
  const args = [...NO_MODEL, '--store', path('killed.db'), '--config', file('nimbus: {budget: 1000}', 'budget.yaml')]
  const first = await serve(args)
  const acknowledged = new Map()
  let answers = 0
  const keepAsking = async (worker) => {
    for (let turn = 0; ; turn++) {
      const principal = `${worker}-${Math.floor(turn / 5)}`
      const { json } = await first.send('/v1/check/output', hint(newSecret(worker), 5 + (turn % 5), { principal }))
      acknowledged.set(principal, json.bits)
      if (++answers === 200) first.stop('SIGKILL')
    }
  }
  await Promise.allSettled(range(0, 16).map(keepAsking))

  const { budgets } = (await (await serve(args)).send('/v1/admin/budgets')).json
  const stored = new Map(budgets.map(({ principal, bits }) => [principal, bits]))
  expect(answers).toBeGreaterThanOrEqual(200)
  expect([...acknowledged.values()].filter((bits) => bits > 0).length).toBeGreaterThan(30)
  expect([...acknowledged].filter(([principal, bits]) => !((stored.get(principal) ?? 0) >= bits))).toEqual([])
})

describe('recalibrate', async () => {
  const { model, probe, activationsOf } = await tinyProbe(path())
  const rows = await Promise.all(labelledRows(30, 5).map(activationsOf))
  await model.close()
  const harmless = rows.filter((_, index) => index % 2 === 0)
  const shipped = { ...probe, calibrations: [{ ...probe.calibrations[0], shipped: true }] }
  await saveProbe(path('shipped.json'), shipped)

  test('turns what shadow mode recorded into a threshold that blocks, while the service runs', async () => {
    const common = ['--store', path('shadow.db'), '--probe', path('shipped.json')]
    const shadow = await serve([...common, '--mode', 'supplied', '--shadow'])
    const scores = []
    for (const row of harmless) scores.push((await shadow.send('/v1/check/input', row)).json.evidence[0].score)
    const run = (...flags) => tripline(['recalibrate', ...common, '--out', path('own.json'), '--json', ...flags])

    const { code, rows: printed, stderr } = await run('--alpha', '0.1', '--since', '1h')
    expect([code, stderr]).toEqual([0, expect.stringContaining('assumed harmless')])
    expect(printed()[0]).toMatchObject({ rows: 30, threshold: scores.sort((a, b) => a - b)[27] })
    expect(stderr).toMatch(/whole conversations takes 9 of them, and there are 1; it holds for each check/)
    expect((await run()).stderr).toMatch(/at least 99 .* there are 30/)
    expect((await run('--store', path('typo.db'))).code).toBe(2)
    expect(existsSync(path('typo.db'))).toBe(false)

    const own = await testApp({ detectors: ['cift'], mode: 'supplied', probe: await loadProbe(path('own.json')) })
    expect((await own.send('/v1/check/input', rows[1])).json.action).toBe('block')
    await own.close()
  })

  test('takes only comparable scores, by channel or by conversation', async () => {
    const { service, send, close } = await testApp({ detectors: ['cift'], mode: 'supplied', probe: shipped })
    await send('/v1/check/input', harmless[0])
    const [{ entry }] = await service.audit.decisions('default', { limit: 1 })
    await close()
    const log = new AuditLog(await openVault())
    const add = (score, probing, rest = {}) =>
      log.addDecision({
        ...entry,
        conversation: `${Math.ceil(score / 3)}`,
        evidence: [{ ...entry.evidence[0], score }],
        probing: { ...entry.probing, ...probing },
        ...rest,
      })
    await add(9000, { precision: 'int8' })
    await add(9000, {}, { time: 5 })
    await add(9000, {}, { tenant: 'other' })
    for (const score of range(1, 1200)) await add(score, { channel: score > 1196 ? 'tool' : 'direct' })
    await add(9000, { probe: 'another' })

    const warnings = []
    const options = { tenant: 'default', alpha: 0.1, since: 10, onWarning: (text) => warnings.push(text) }
    const { calibration } = await recalibrate(shipped, log, { ...options, per: 'check' })
    expect(calibration).toMatchObject({ heads: [{ threshold: 1080 }], channels: { direct: [{ threshold: 1078 }] } })
    expect([calibration.shipped, calibration.channels.tool]).toEqual([undefined, undefined])
    expect(warnings).toEqual(['left out 2 scores of another probe or precision'])
    const grouped = (await recalibrate(shipped, log, { ...options, per: 'conversation' })).calibration
    expect([grouped.per, grouped.heads[0].scores.length, grouped.heads[0].threshold]).toEqual(['group', 400, 1083])
  })
})
