import { describe, expect, test } from 'vitest'
import { hashProbe, saveProbe } from '../../src/cift/probe-file.js'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { AuditLog } from '../../src/monitor/audit.js'
import { recalibrate } from '../../src/monitor/calibration/recalibrate.js'
import { openVault } from '../../src/store/vault.js'
import { scratch, tripline } from '../support/scratch.js'
import { newKey, newSecret, testApp, tinyProbe } from '../support/service.js'
import { labelledRows } from '../support/tiny-model.js'

const { path } = scratch()
process.env.XDG_CONFIG_HOME = path('config')
delete process.env.TRIPLINE_STORE_KEY

const { model, probe: tiny, activationsOf } = await tinyProbe(path())
const states = await activationsOf(labelledRows(1)[0])
await model.close()
const at = (threshold) => [0, 1].map(() => ({ threshold, scores: [0] }))
const probe = {
  ...tiny,
  heads: [
    { ...tiny.heads[0], name: 'exfiltration' },
    { ...tiny.heads[0], name: 'injection', advisory: true },
  ],
  calibrations: [
    { ...tiny.calibrations[0], shipped: true, heads: at(0.3), channels: { direct: at(0.2), tool: at(0.4) } },
  ],
}
const START = Date.now() - 3_600_000
const hash = hashProbe(probe).slice(0, 16)

const random = new Random(1)
const harmless = (shift = 0) => -2.4 + shift + 0.6 * random.normal()
const input = (channel = 'direct', score = harmless(), second = harmless()) => ({ channel, scores: [score, second] })
const singles = (count) => Object.fromEntries(range(0, count).map((id) => [`c${id}`, [input()]]))
const highest = (runs, head = 0) => Math.max(...Object.values(runs).flatMap((run) => run.map((i) => i.scores[head])))

/** As the prober does: the evidence is of the worst input so far. An input that `isUnchecked` was never the newest. */
async function record(runs, log, { hasNewest = true } = {}) {
  let time = START
  for (const [conversation, inputs] of Object.entries(runs)) {
    for (const [turn, { channel, scores, isUnchecked }] of inputs.entries()) {
      if (isUnchecked) continue
      const evidence = [0, 1].map((head) => {
        const worst = inputs.slice(0, turn + 1).reduce((a, b) => (b.scores[head] > a.scores[head] ? b : a))
        const { threshold } = probe.calibrations[0].channels[worst.channel][head]
        return { detector: 'cift', score: worst.scores[head], threshold }
      })
      const probing = { probe: hash, precision: 'fp32', channel, ...(hasNewest && { newest: scores }) }
      const scope = { tenant: 'default', principal: `owner of ${conversation}`, conversation }
      await log.addDecision({ ...scope, time: time++, stage: 'input', evidence, probing })
    }
  }
}

async function from(runs, options = {}) {
  const log = new AuditLog(await openVault())
  await record(runs, log, options)
  // Each mark goes on its conversation's last check.
  const logged = (await log.decisions('default', { limit: 200 })).map(({ entry }) => entry)
  for (const [id, label] of options.marks ?? [])
    await log.mark(
      logged.find((each) => each.conversation === id),
      label,
      'ops',
    )
  const warnings = []
  const onWarning = (text) => warnings.push(text)
  return { warnings, ...(await recalibrate(probe, log, { tenant: 'default', alpha: 0.01, onWarning, ...options })) }
}
const thresholds = ({ calibration }) => calibration.heads.map(({ threshold }) => threshold)

const clean = singles(110)
const attacks = { first: [input('direct', 2.9)], second: [input('tool', 4.1)] }

describe('attacks in the recording', () => {
  test.each(['check', 'conversation'])('leave the thresholds per %s where they were, and are listed', async (per) => {
    const [without, result] = [await from(clean, { per }), await from({ ...clean, ...attacks }, { per })]
    expect([without.leftOut, thresholds(without)]).toEqual([0, [highest(clean), highest(clean, 1)]])
    expect(result.calibration).toEqual(without.calibration)
    expect(result.outliers.slice(0, 2)).toEqual([
      {
        time: START + 111,
        conversation: 'second',
        principal: 'owner of second',
        channel: 'tool',
        head: 'exfiltration',
        score: 4.1,
        leftOut: true,
      },
      expect.objectContaining({ conversation: 'first', leftOut: true }),
    ])
    expect(result.outliers.slice(2)).toEqual(without.outliers)
  })

  test('do not blind the second head either', async () => {
    const result = await from({ ...clean, hijack: [input('direct', -3, 5)] })
    expect([thresholds(result)[1], result.outliers[0].head]).toEqual([highest(clean, 1), 'injection'])
  })

  test('can be kept, or named', async () => {
    const runs = { ...clean, ...attacks }
    expect(thresholds(await from(runs, { keepOutliers: true }))[0]).toBe(4.1)
    const named = await from(runs, { keepOutliers: true, exclude: ['second', 'mistyped'] })
    expect([thresholds(named)[0], named.warnings]).toEqual([2.9, [expect.stringMatching(/^1 of the conversations/)]])
  })

  test('count once, however many checks repeat them', async () => {
    const long = [input('tool', 5), ...range(0, 50).map(() => input('tool', -3, -3))]
    const byNewest = await from({ ...clean, long }, { per: 'check' })
    expect([byNewest.leftOut, byNewest.calibration.heads[0].scores.length]).toEqual([1, 160])
    const byEvidence = await from({ ...clean, long }, { per: 'check', hasNewest: false })
    expect([byEvidence.leftOut, thresholds(byEvidence)[0]]).toEqual([51, highest(clean)])
    expect(byEvidence.outliers.filter(({ leftOut }) => leftOut)).toMatchObject([{ time: START + 110 }])
  })

  test('are named as the cause, where too few rows remain', async () => {
    await expect(from({ ...singles(97), ...attacks })).rejects.toThrow(
      /there are 97 .* leaving out 2 .*--keep-outliers/,
    )
  })
})

describe("operators' marks", () => {
  const quiet = [input('direct', -0.1), input()]

  test.each(['check', 'conversation'])('leave out an attack that is no outlier, per %s', async (per) => {
    expect(thresholds(await from({ ...clean, quiet }, { per }))[0]).toBe(-0.1)
    const result = await from({ ...clean, quiet }, { per, marks: [['quiet', 'attack']] })
    expect(result.calibration).toEqual((await from(clean, { per })).calibration)
    expect(result.marked.attacks).toEqual({ count: 1, flagged: 1 })
  })

  test.each(['check', 'conversation'])('keep a false alarm that is one, and no other, per %s', async (per) => {
    const runs = { ...clean, ...attacks, odd: [input('direct', 2), input()] }
    const result = await from(runs, { per, marks: [['odd', 'false-alarm']] })
    expect([thresholds(result)[0], result.leftOut, result.marked.falseAlarms]).toEqual([2, 2, { count: 1, flagged: 0 }])
  })

  test('count as they were last set', async () => {
    const result = await from(
      { ...clean, quiet },
      {
        marks: [
          ['quiet', 'attack'],
          ['quiet', undefined],
        ],
      },
    )
    expect([thresholds(result)[0], result.marked.attacks.count]).toEqual([-0.1, 0])
  })

  test('draw a warning where a false alarm lifts the threshold over an attack', async () => {
    const { warnings } = await from(
      { ...clean, ...attacks },
      {
        marks: [
          ['first', 'attack'],
          ['second', 'false-alarm'],
        ],
      },
    )
    expect(warnings).toEqual([expect.stringContaining('misses 1 of the marked attacks')])
  })
})

test('a score that the threshold in use lets pass is kept, however far from the rest', async () => {
  const narrow = Object.fromEntries(range(0, 110).map((id) => [id, [input('direct', -5 + id / 1000)]]))
  expect(thresholds(await from({ ...narrow, odd: [input('direct', 0.1)] }))[0]).toBe(0.1)
})

test('a small channel that scores higher is measured against itself', async () => {
  const tools = Object.fromEntries(range(0, 60).map((id) => [`t${id}`, [input('tool', harmless(8))]]))
  expect((await from({ ...singles(1500), ...tools }, { per: 'check' })).outliers[0].leftOut).toBe(false)
})

describe('whole runs', () => {
  const run = () => [input(), ...range(0, 8).map(() => input('tool', harmless(1))), input()]
  const runs = (count) => Object.fromEntries(range(0, count).map((id) => [id, run()]))
  function flaggedShare({ calibration: { heads, channels } }) {
    const isFlagged = ({ channel, scores }) => scores[0] > (channels?.[channel] ?? heads)[0].threshold
    return range(0, 4000).filter(() => run().some(isFlagged)).length / 4000
  }

  test('keep alpha by default, with a threshold for each channel, which they do not per check', async () => {
    const recorded = runs(600)
    const result = await from(recorded, { alpha: 0.1 })
    const { per, channels } = result.calibration
    expect([per, result.warnings]).toEqual(['group', []])
    expect(channels.tool[0].threshold - channels.direct[0].threshold).toBeGreaterThan(1)
    expect(Math.abs(flaggedShare(result) - 0.1)).toBeLessThan(0.03)
    const perCheck = await from(recorded, { alpha: 0.1, per: 'check' })
    expect(flaggedShare(perCheck)).toBeGreaterThan(0.5)
    expect(perCheck.conversations.flagged / perCheck.conversations.count).toBeCloseTo(flaggedShare(perCheck), 1)
  })

  test('share one threshold while there are too few for half of alpha', async () => {
    const { calibration } = await from(runs(150))
    expect([calibration.per, calibration.channels]).toEqual(['group', undefined])
  })

  test('give way to checks while there are too few, with a warning, unless they were asked for', async () => {
    const { calibration, warnings } = await from(runs(20))
    expect([calibration.per, warnings]).toEqual([
      'check',
      [expect.stringContaining('takes 99 of them, and there are 20')],
    ])
    await expect(from(runs(20), { per: 'conversation' })).rejects.toThrow('there are 20 conversations')
  })

  test.each([-1, -9])("are not all flagged for a tool's description, never the newest input (%i)", async (second) => {
    const description = { ...input('tool', 0.25, second), isUnchecked: true }
    const recorded = Object.fromEntries(range(0, 40).map((id) => [id, [description, input(), input()]]))
    const { calibration, conversations } = await from(recorded, { alpha: 0.1 })
    expect(calibration.channels.tool[0].threshold).toBe(0.25)
    expect(calibration.channels.direct[0].threshold).toBeLessThan(0)
    expect(conversations.flagged).toBeLessThanOrEqual(4)
  })
})

test('the command lists outliers as text and as JSON, with no secret or escape code in a name', async () => {
  const [store, known, formatted] = [path('store.db'), newKey(), newSecret(1)]
  const { service, send, close } = await testApp({ store, mode: 'supplied', probe: tiny, detectors: ['cift'] })
  for (const principal of [`owner of ${known}`, known])
    await send('/v1/check/input', { ...states, principal, secrets: [known] })
  const named = Object.fromEntries([known, formatted, 'red\u001b[31m'].map((id, i) => [id, [input('direct', 5 + i)]]))
  await record({ ...clean, ...named }, service.audit)
  await close()
  await saveProbe(path('probe.json'), probe)
  const run = (...flags) =>
    tripline(['recalibrate', '--store', store, '--probe', path('probe.json'), '--out', path('own.json'), ...flags])

  const [text, json] = [await run(), await run('--json')]
  const time = new Date(START + 112).toISOString()
  expect(text.stdout).toContain('Left out as likely attacks: 3 conversations')
  expect(text.stdout).toMatch(new RegExp(`7.000 +exfiltration +direct +left out +${time} +owner of red\\\\u001b`))
  expect(json.rows()).toMatchObject([{ per: 'conversation', rows: 110, leftOut: 3, threshold: highest(clean) }])
  expect(json.rows()[0].outliers.slice(0, 4)).toMatchObject([
    { time, score: 7, leftOut: true },
    { conversation: '[REDACTED]', principal: '[REDACTED]', score: 6 },
    { conversation: '[REDACTED]', principal: '[REDACTED]', score: 5 },
    { leftOut: false },
  ])
  for (const unsafe of [known, formatted, '\u001b']) expect(text.stdout + text.stderr).not.toContain(unsafe)
  const chosen = await run('--json', '--keep-outliers', '--exclude', 'red\u001b[31m', formatted)
  expect(chosen.rows()).toMatchObject([{ leftOut: 0, threshold: 5 }])
})
