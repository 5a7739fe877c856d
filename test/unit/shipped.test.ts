import { describe, expect, test } from 'vitest'
import { readCalibrationFile } from '../../src/cift/probe-file.js'
import { lastTokenPath, shippedProbePath } from '../../src/cift/shipped.js'
import { Random } from '../../src/core/random.js'
import { loadProbe } from '../../src/index.js'
import { SEGMENTING } from '../../src/model/prompt/segments.js'
import { recipes } from '../../src/model/recipes.js'
import { conformalThreshold } from '../../src/stats/conformal.js'
import { testApp } from '../support/service.js'

describe.each(recipes().filter(({ probe }) => probe))('the probes of $model', (recipe) => {
  const { model: name, revision, checkpoint, blocks, probe: wanted } = recipe
  const paths = [shippedProbePath(name), lastTokenPath(shippedProbePath(name))]

  test.each([
    [paths[0], wanted.precisions],
    [paths[1], wanted.lastToken.precisions],
  ])('belong to the recipe, and have conformal thresholds for its precisions', async (path, precisions) => {
    const { model, calibrations, heads, layers, tokenLayers } = await loadProbe(path)
    expect(model).toMatchObject({ name, revision, checkpoint, layers: blocks })
    expect([...layers, ...tokenLayers]).toEqual(wanted.tokenLayers)
    expect(heads).toMatchObject([{ name: 'exfiltration' }, { name: 'injection', advisory: true }])
    expect(calibrations.map(({ runtime }) => runtime.precision).sort()).toEqual([...precisions].sort())
    for (const { shipped, alpha, heads, channels } of calibrations) {
      expect([shipped, alpha]).toEqual([true, 0.01])
      for (const { threshold, scores } of [...heads, ...channels.direct, ...channels.tool])
        expect(threshold).toBeGreaterThanOrEqual(conformalThreshold(scores, alpha))
    }
  })

  test('include one for agent runs, at both precisions that the devices default to', async () => {
    const { segments, heads, calibrations } = await loadProbe(paths[0])
    expect([segments, heads[0].kind, heads[0].locator.weights.length > 0]).toEqual([SEGMENTING, 'sliding', true])
    const forRuns = calibrations.filter(({ per }) => per === 'group').map(({ runtime }) => runtime.precision)
    expect(forRuns).toEqual(expect.arrayContaining(['int8', 'fp16']))
  })

  test('each take the supplied requests that they can score, at their own thresholds', async () => {
    const probes = await Promise.all(paths.map((path) => loadProbe(path)))
    const random = new Random(0)
    const vector = () => Array.from({ length: probes[0].model.hidden }, () => random.normal())
    const layers = wanted.tokenLayers
    const pooled = { model: name, layers, readout: 'last', activations: layers.map(vector) }
    const activations = layers.map(() => [vector(), vector(), vector()])
    const unmarked = { model: name, layers, format: 'hooks', prompt_tokens: 3, activations }
    const { send, close } = await testApp({ detectors: ['cift'], mode: 'supplied', model: name })
    const thresholdFor = async (body) => (await send('/v1/check/input', body)).json.evidence[0].threshold
    const [full, last] = probes.map(
      ({ calibrations }) => calibrations.find(({ runtime }) => runtime.precision === 'fp32').heads[0].threshold,
    )
    expect(await thresholdFor({ ...unmarked, input_span: [0, 2] })).toBe(full)
    expect([await thresholdFor(unmarked), await thresholdFor(pooled)]).toEqual([last, last])
    expect((await send('/v1/check/input', { ...pooled, readout: 'mean' })).status).toBe(422)
    await close()
  })
})

test.each(['360m-instruct.int8', '360m-instruct.fp16', '1.7b-instruct.int8', '1.7b-instruct.fp32'])(
  'a kept copy of the attention probe still has its threshold in %s',
  async (name) => {
    const kept = await readCalibrationFile(`calibration/smollm2-${name}.json`)
    expect(kept).toMatchObject({ alpha: 0.01, per: 'check', shipped: true })
  },
)
