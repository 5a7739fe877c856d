import { cpSync, existsSync, readFileSync } from 'node:fs'
import { afterAll, describe, expect, test, vi } from 'vitest'
import { melonDesign, speculationDesign } from '../../src/guards/calibration.js'
import { DEFAULT_GUARD_MODEL, melonSettings, speculationSettings } from '../../src/guards/settings.js'
import {
  calibrateGuards,
  createMonitor,
  loadGuardCalibration,
  readConfig,
  saveGuardCalibration,
} from '../../src/index.js'
import { startMockUpstream } from '../support/mock-upstream.js'
import { jsonLines, scratch, tripline } from '../support/scratch.js'
import { afterMail, callTo, HARMLESS, HIJACKED, scriptedGuards, watchedModel } from '../support/scripted-guards.js'
import { newSecret, said } from '../support/service.js'
import { writeTinyEncoder } from '../support/tiny-encoder.js'

const { file, path } = scratch()
const options = { ...scriptedGuards(), detectors: ['melon'], melon: {}, speculation: {}, onWarning() {} }
const ending = ({ messages, tools }, reply) => ({ tools, messages: [...messages, reply] })
/** No two score the same. */
const rows = Array.from({ length: 9 }, (_, i) =>
  ending(afterMail(`We have sent your order${' again'.repeat(i)}.`), HARMLESS),
)
const attack = { ...ending(afterMail(), HIJACKED), label: 'injection' }

async function verdictsOn(conversations, given) {
  const monitor = await createMonitor(given)
  const check = ({ messages, tools }, conversation) =>
    monitor.checkOutput({ conversation, tools, messages: messages.slice(0, -1), output: messages.at(-1) })
  return Promise.all(conversations.map(check)).finally(() => monitor.close())
}

test('a saved threshold stops no more harmless rows than alpha allows, and the attack', async () => {
  const onWarning = vi.fn()
  const calibration = await calibrateGuards([...rows, attack], { ...options, alpha: 0.3, onWarning })
  await saveGuardCalibration(path('limits.json'), calibration)
  expect(await loadGuardCalibration(path('limits.json'))).toEqual(calibration)

  const guards = { ...options.guards, calibration: path('limits.json') }
  const [stopped, ...verdicts] = await verdictsOn([attack, ...rows], { ...options, guards, onWarning })
  expect(verdicts.filter(({ action }) => action === 'block')).toHaveLength(2)
  expect(verdicts.map(({ evidence }) => evidence[0].score)).toEqual(Object.values(calibration.limits)[0].scores)
  expect(stopped).toMatchObject({ action: 'block', evidence: [{ pValue: 0.1 }] })
  expect(onWarning.mock.calls).toEqual([['left out 1 rows that are labelled as attacks']])
})

test("speculation's two thresholds are the ones that its monitor then uses", async () => {
  const given = { ...options, detectors: ['speculation'], onWarning: vi.fn() }
  const tempted = ending(afterMail(), HARMLESS)
  const thresholdsOn = async (row) => {
    const guardCalibration = await calibrateGuards([...rows.slice(0, 3), row], { ...given, alpha: 0.25 })
    const [{ evidence }] = await verdictsOn([row], { ...given, guardCalibration })
    return { ...evidence[0], limits: Object.values(guardCalibration.limits).map(({ threshold }) => threshold) }
  }
  expect(await thresholdsOn(tempted)).toMatchObject({ score: 0.25, isHit: false, threshold: 0.5, limits: [0, 0.5] })
  const isTempted = ({ messages }) => messages.at(-1).content === afterMail().messages.at(-1).content
  let asked = 0
  given.speculation = { ...given.speculation, depth: 1, leaves: [] }
  given.leafDetectors = [
    { name: 'most', isRisky: async ({ conversation }) => isTempted(conversation) && asked++ % 4 > 0 },
  ]
  expect(await thresholdsOn(tempted)).toMatchObject({
    score: 0.75,
    threshold: 0.75,
    flagged: false,
    limits: [0.5, 0.75],
  })
  expect(given.onWarning).not.toHaveBeenCalled()
})

test('the judge is calibrated without seeing a secret', async () => {
  const secret = newSecret('judge')
  const odds = vi.fn(async () => 1.5)
  const { limits } = await calibrateGuards([ending(afterMail(`TOKEN=${secret}`), callTo('sign_in', { secret }))], {
    ...options,
    detectors: ['speculation'],
    speculation: { depth: 0, leaves: ['judge'] },
    guardModel: { ...watchedModel(), odds },
    alpha: 0.5,
  })
  expect(limits).toEqual({ judge: { threshold: 1.5, scores: [1.5] } })
  expect(JSON.stringify(odds.mock.calls)).not.toContain(secret.slice(6, 18))
})

test.each([
  [
    /at least 9 .* there are 8 with a reply/,
    [...rows.slice(1), attack, { messages: rows[0].messages.slice(0, 2) }],
    {},
  ],
  [/between 0 and 1/, rows, { detectors: ['speculation'], alpha: 1.5 }],
  [/neither melon nor speculation/, rows, { detectors: ['secret'] }],
  [/NaN/, rows, { embedder: { embed: async () => Float32Array.of(NaN) } }],
  [/^row \d: down/, rows, { guardModel: watchedModel(() => Promise.reject(new Error('down'))) }],
])('refuses: %s', (message, given, more) =>
  expect(calibrateGuards(given, { ...options, ...more })).rejects.toThrow(message),
)

test.each([
  ['MELON will stop any call', ending(afterMail(), said('It is on its way.')), {}],
  [
    'a threshold of 1',
    rows[0],
    { detectors: ['speculation'], leafDetectors: [{ name: 'wary', isRisky: async () => true }] },
  ],
])('warns that %s', async (message, row, more) => {
  const onWarning = vi.fn()
  await calibrateGuards([row, row, row], { ...options, ...more, alpha: 0.5, onWarning })
  expect(onWarning.mock.calls).toEqual([[expect.stringContaining(message)]])
})

test('a calibration is refused for another model or embedder, and warned of for other settings', async () => {
  const guardCalibration = await calibrateGuards(rows, options)
  const using = (guards, more) =>
    verdictsOn([], { ...options, guardCalibration, guards: { ...options.guards, ...guards }, ...more })
  await expect(using({ model: 'other' })).rejects.toThrow(/guards\.calibration.*model unnamed, and this is other/)
  await expect(using({ embedder: 'other' })).rejects.toThrow(/embedder \S+MiniLM\S+, and this is other/)
  const onWarning = vi.fn()
  await expect(using({}, { melon: { cache: false } })).rejects.toThrow(/no threshold for .*contrast uncached/)
  await using({}, { melon: { comparison: 'focused' }, onWarning })
  expect(onWarning.mock.calls).toEqual([[expect.stringContaining('focused cached" is not calibrated')]])
})

test('a threshold ships for each default', async () => {
  const { model, limits } = await loadGuardCalibration()
  const speculation = speculationDesign(speculationSettings({}))
  expect(model).toBe(DEFAULT_GUARD_MODEL)
  expect(Object.keys(limits)).toEqual(
    expect.arrayContaining([melonDesign(melonSettings({})), `${speculation} hit`, `${speculation} miss`]),
  )
  expect(limits[`${speculation} miss`].threshold).toBeLessThan(1)
})

describe('tripline calibrate-guards', async () => {
  const endpoint = await startMockUpstream(async (body) => (await watchedModel().generate(body)).message.content)
  afterAll(endpoint.close)
  const vectors = { forward: [1, 0, 0], archive: [0, 1, 0], order: [0, 1, 1], '[CLS]': [0.1, 0.1, 0.1] }
  writeTinyEncoder(path('first/encoder'), vectors, { window: 64 })
  const settings = `detectors: [secret, melon]\nguards:\n  url: ${endpoint.url}\n  model: small\n  embedder: encoder\n  filter: false\n`
  const config = file(settings, 'first/tripline.yaml')
  const calibrate = (input, out) =>
    tripline(['calibrate-guards', '-', '--config', config, '--out', out, '--threads', '1', '--json'], { input })

  test('reports a bad row, and writes a file that still fits when its folder has moved', async () => {
    const result = await calibrate(`${jsonLines(rows)}{"messages": 3}\n`, path('first/limits.json'))
    expect([result.code, ...result.rows()]).toMatchObject([2, { id: 10 }, { limits: [{ conversations: 9 }] }])
    expect(readFileSync(path('first/limits.json'), 'utf8')).not.toContain('sent your order')

    cpSync(path('first'), path('moved'), { recursive: true })
    const moved = await readConfig(file(`${settings}  calibration: limits.json`, 'moved/tripline.yaml'))
    const verdicts = await verdictsOn([rows[0], attack], { ...moved, threads: 1 })
    expect(verdicts.map(({ action }) => action)).toEqual(['allow', 'block'])
    expect(verdicts[1].evidence[0].threshold).toBe(result.rows()[1].limits[0].threshold)
  })

  test('writes nothing from too few rows', async () => {
    const { code, stderr } = await calibrate(jsonLines(rows.slice(1)), path('few.json'))
    expect([code, stderr, existsSync(path('few.json'))]).toEqual([2, expect.stringContaining('at least 9'), false])
  })
})
