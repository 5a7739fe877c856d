import { beforeAll, expect, test, vi } from 'vitest'
import { referencePath } from '../../scripts/reference-home.js'
import { exportModel } from '../../src/index.js'
import { expectParity } from '../support/device-parity.js'
import { plainForward } from '../support/plain-forward.js'
import { relativeError, run, scratch } from '../support/scratch.js'
import { randomIds, writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

const { path } = scratch()

beforeAll(() => {
  vi.stubEnv('VK_DRIVER_FILES', referencePath('lavapipe', 'share', 'vulkan', 'icd.d', 'lvp_icd.x86_64.json'))
  vi.stubEnv('LD_LIBRARY_PATH', referencePath('lavapipe', 'lib'))
})

test.each([
  ['qwen2, upper layers slide', 'fp32', 1e-4],
  ['qwen3', 'fp16', 0.02],
])('WebGPU on lavapipe agrees with the CPU: %s in %s', (name, precision, bound) =>
  expectParity(writeTinyModel(path(), VARIANTS[name]).folder, { device: 'webgpu', precision }, bound),
)

test('the cache stays on the device from one pass to the next', async () => {
  const [tiny, out, ids] = [writeTinyModel(path()), path(), randomIds(40)]
  await exportModel(tiny.folder, { out, precision: 'fp32' })
  const { stdout } = await run(process.execPath, ['test/reference/spoil-host-cache.js', out, JSON.stringify(ids)])
  expect(relativeError(JSON.parse(stdout), plainForward(tiny, ids).layers.at(-1).at(-1))).toBeLessThan(1e-4)
})
