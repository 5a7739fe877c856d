import { expect, test } from 'vitest'
import { readConversations } from '../../src/core/records.js'
import { createMonitor } from '../../src/index.js'
import { expectParity } from '../support/device-parity.js'
import { scratch } from '../support/scratch.js'
import { writeTinyModel } from '../support/tiny-model.js'
import { VARIANTS } from '../support/variants.js'

// Nothing here is skipped: without a GPU each test fails with what is missing.
const { path } = scratch({ isolate: false })

test.each(['llama, tied and sharded', 'mistral, sliding window', 'qwen2, upper layers slide', 'qwen3'])(
  'CUDA agrees with the CPU in fp32: %s',
  async (name) => {
    const { folder } = writeTinyModel(path(), VARIANTS[name])
    await expectParity(folder, { device: 'cuda', precision: 'fp16' }, 0.02)
    // Its float32 products round their inputs to 10 bits.
    await expectParity(folder, { device: 'cuda', precision: 'fp32' }, 0.02)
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
