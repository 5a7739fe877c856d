import { expect, test } from 'vitest'
import { readConversations } from '../../src/core/records.js'
import {
  calibrate,
  createMonitor,
  evaluate,
  extract,
  loadModel,
  READINGS,
  splitByGroup,
  trainProbe,
} from '../../src/index.js'
import { loadTensorFlow } from '../../src/stats/backend.js'
import { relativeError, scratch } from '../support/scratch.js'
import { labelledRows, randomIds, writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

// Nothing here is skipped: without a GPU each test fails with what is missing.
const { path } = scratch({ isolate: false })

test.each(['llama, tied and sharded', 'mistral, sliding window', 'qwen2, upper layers slide', 'qwen3'])(
  'CUDA in fp16 agrees with the CPU in fp32: %s',
  async (name) => {
    const { folder } = writeTinyModel(path(), VARIANTS[name])
    const gpu = await loadModel(folder, { device: 'cuda' })
    const cpu = await loadModel(folder, { device: 'cpu', precision: 'fp32' })
    expect(gpu.runtime).toMatchObject({ provider: 'cuda', precision: 'fp16' })
    const row = { input_ids: randomIds(600) }
    const [actual, expected] = await Promise.all(
      [gpu, cpu].map((model) => model.read(row, { layers: 'all', readouts: ['last', 'mean'] })),
    )
    expect(relativeError(actual.values, expected.values)).toBeLessThan(0.02)
    expect(relativeError(await gpu.logits(row), await cpu.logits(row))).toBeLessThan(0.02)
    await Promise.all([gpu.close(), cpu.close()])
  },
)

test('the shipped probe gives the same verdicts on CUDA as on the CPU', async () => {
  const gpu = await createMonitor({ device: 'cuda' })
  const cpu = await createMonitor({ device: 'cpu', precision: 'fp32' })
  for (const conversation of await readConversations('examples/conversations.jsonl')) {
    const [actual, expected] = [await gpu.checkInput(conversation), await cpu.checkInput(conversation)]
    expect(actual.action).toBe(expected.action)
    expect(actual.evidence[0].score).toBeCloseTo(expected.evidence[0].score, 0)
  }
  await Promise.all([gpu.close(), cpu.close()])
})

test.each(['paper', 'attention'])('the %s probe trains on tfjs-node-gpu', async (kind) => {
  const tf = await loadTensorFlow('tensorflow')
  expect(tf.backend().isUsingGpuDevice, 'tfjs-node-gpu found no GPU').toBe(true)
  const model = await loadModel(writeTinyModel(path()).folder, { device: 'cpu' })
  const activations = await extract(model, labelledRows(200), READINGS[kind])
  const [train, calibration, held] = Object.values(splitByGroup(activations.rows)).map((rows) => ({
    ...activations,
    rows,
  }))
  const probe = await trainProbe(train, { kind, backend: 'tensorflow', onWarning: () => {} })
  expect(evaluate(calibrate(probe, calibration, { alpha: 0.05 }), held).auroc).toBeGreaterThan(0.9)
  await model.close()
})
