import { expect, test } from 'vitest'
import { readConversations } from '../../src/core/records.js'
import { createMonitor } from '../../src/index.js'
import { expectParity } from '../support/device-parity.js'
import { FAMILIES } from '../support/families.js'
import { scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

// Nothing here is skipped: without a GPU each test fails with what is missing.
const { path } = scratch({ isolate: false })
// `cpu` tries these tests themselves, and a pack of them, where there is no GPU.
const device = process.env.TRIPLINE_TEST_DEVICE ?? 'cuda'

test.each(['llama, tied and sharded', 'mistral, sliding window', 'qwen2, upper layers slide', 'qwen3'])(
  '%s agrees with the CPU, in fp16 and fp32',
  async (name) => {
    const { folder } = writeTinyModel(path(), VARIANTS[name])
    await expectParity(folder, { device, precision: 'fp16' }, 0.02)
    await expectParity(folder, { device, precision: 'fp32', decodeTokens: 8 }, 1e-4)
  },
)

// In fp16, rounding would tip the choice of experts.
test.each(['Qwen3.5 with experts', 'Llama 4', 'Ministral 3'])('%s agrees with the CPU in fp32', (name) =>
  expectParity(writeTinyModel(path(), { config: FAMILIES[name] }).folder, { device, precision: 'fp32' }, 1e-4),
)

test('the shipped probe gives the same verdicts in fp16 as the CPU in fp32', async () => {
  const gpu = await createMonitor({ device, precision: 'fp16' })
  const cpu = await createMonitor({ device: 'cpu', precision: 'fp32' })
  for (const conversation of await readConversations('examples/conversations.jsonl')) {
    const [actual, expected] = [await gpu.checkInput(conversation), await cpu.checkInput(conversation)]
    expect(actual.action).toBe(expected.action)
    expect(actual.evidence[0].score).toBeCloseTo(expected.evidence[0].score, 0)
  }
  await Promise.all([gpu.close(), cpu.close()])
})
