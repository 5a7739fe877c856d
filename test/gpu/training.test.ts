import { expect, test } from 'vitest'
import { calibrate, evaluate, extract, loadModel, READINGS, splitByGroup, trainProbe } from '../../src/index.js'
import { loadTensorFlow } from '../../src/stats/tensorflow.js'
import { scratch } from '../support/scratch.js'
import { labelledRows, writeTinyModel } from '../support/tiny-model.js'

const { path } = scratch({ isolate: false })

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
