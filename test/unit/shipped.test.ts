import { expect, test } from 'vitest'
import { loadProbe } from '../../src/index.js'
import { DEFAULT_MODEL, recipeFor } from '../../src/model/recipes.js'
import { conformalThreshold } from '../../src/stats/conformal.js'

test('the shipped probe belongs to its recipe, and has conformal thresholds for three precisions', async () => {
  const { model, calibrations } = await loadProbe()
  const { revision, checkpoint, blocks } = recipeFor(DEFAULT_MODEL)
  expect(model).toMatchObject({ name: DEFAULT_MODEL, revision, checkpoint, layers: blocks })
  expect(calibrations.map(({ runtime }) => runtime.precision).sort()).toEqual(['fp16', 'fp32', 'int8'])
  for (const { shipped, alpha, heads, channels } of calibrations) {
    expect(shipped).toBe(true)
    for (const { threshold, scores } of [...heads, ...channels.direct, ...channels.tool])
      expect(threshold).toBe(conformalThreshold(scores, alpha))
  }
})
