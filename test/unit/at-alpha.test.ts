import fc from 'fast-check'
import { afterAll, describe, expect, onTestFinished, test } from 'vitest'
import { atAlpha } from '../../src/cift/at-alpha.js'
import { range } from '../../src/core/collections.js'
import { createMonitor } from '../../src/index.js'
import { conformalThreshold, movedThreshold } from '../../src/stats/conformal.js'
import { scratch } from '../support/scratch.js'
import { testApp, tinyProbe } from '../support/service.js'
import { labelledRows } from '../support/tiny-model.js'

describe('a moved threshold', () => {
  const alphas = fc.integer({ min: 10, max: 900 }).map((thousandths) => thousandths / 1000)
  const samples = fc.array(fc.integer({ min: -200, max: 200 }), { minLength: 99, maxLength: 400 })

  test('never rises as alpha does, wherever it was set', () => {
    const thresholds = fc.integer({ min: -250, max: 250 })
    fc.assert(
      fc.property(
        samples,
        thresholds,
        alphas,
        fc.array(alphas, { minLength: 4 }),
        (scores, threshold, from, others) => {
          const moved = [from, ...others].sort((a, b) => a - b).map((to) => movedThreshold(scores, threshold, from, to))
          expect(moved).toEqual(moved.toSorted((a, b) => b - a))
          for (const to of others.filter((each) => each !== from))
            expect(
              Math.sign(to - from) * (movedThreshold(scores, threshold, from, to) - threshold),
            ).toBeLessThanOrEqual(0)
        },
      ),
    )
  })

  test('is the conformal one, if it was before', () => {
    fc.assert(
      fc.property(samples, alphas, alphas, (scores, from, to) => {
        expect(movedThreshold(scores, conformalThreshold(scores, from), from, to)).toBe(conformalThreshold(scores, to))
      }),
    )
  })

  test('goes on holding for the small source that set it', () => {
    const hard = range(0, 100).map((index) => 5000 + index)
    const pooled = [...range(0, 3000), ...hard]
    const threshold = conformalThreshold(hard, 0.05)
    for (const to of [0.02, 0.045, 0.055, 0.2])
      expect(movedThreshold(pooled, threshold, 0.05, to)).toBe(conformalThreshold(hard, to))
  })
})

describe('with few rows in one precision', async () => {
  const { model, probe: tiny, activationsOf } = await tinyProbe(scratch().path())
  afterAll(() => model.close())
  const [usual] = tiny.calibrations
  const heads = (count) => [{ scores: range(0, count), threshold: conformalThreshold(range(0, count), 0.05) }]
  const withRows = (counts, rest = {}) => ({
    ...tiny,
    calibrations: Object.entries(counts).map(([precision, count]) => ({
      ...usual,
      runtime: { ...usual.runtime, precision },
      heads: heads(count),
      ...rest,
    })),
  })

  test('only that of the model matters, and the error names it', async () => {
    const open = (probe) => createMonitor({ model, probe, alpha: 0.005, detectors: ['cift'] })
    const monitor = await open(withRows({ int8: 30, fp32: 399 }))
    onTestFinished(() => monitor.close())
    expect(monitor.calibration).toMatchObject({ alpha: 0.005, heads: [{ threshold: 397 }] })
    await expect(open(withRows({ int8: 399, fp32: 30 }))).rejects.toThrow(/at least 199 .* fp32 threshold has 30;/)
  })

  test('a channel with too few is named, and so is a probe with too few anywhere', () => {
    const channels = { direct: heads(300), tool: heads(99) }
    expect(() => atAlpha(withRows({ fp32: 399 }, { channels }), 0.005, 'fp32')).toThrow('99 in the tool channel')
    expect(() => atAlpha(withRows({ fp32: 30, int8: 40 }), 0.005)).toThrow('at least 199')
  })

  test('supplied states are refused in it alone, and never get the threshold of another', async () => {
    const probe = withRows({ fp32: 30, int8: 399 })
    const { send, close } = await testApp({ mode: 'supplied', probe, alpha: 0.005, detectors: ['cift'] })
    onTestFinished(close)
    const states = await activationsOf(labelledRows(1)[0])
    const check = (precision) => send('/v1/check/input', { ...states, precision })
    expect((await check('int8')).json.evidence).toMatchObject([{ threshold: 397 }])
    for (const precision of ['fp32', 'fp16', undefined]) {
      expect(await check(precision)).toMatchObject({
        status: 422,
        json: { error: { code: 'too-few-rows', message: expect.stringContaining('fp32 threshold has 30') } },
      })
    }
  })
})
