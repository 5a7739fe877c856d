import { expect, test } from 'vitest'
import { createMonitor } from '../../src/monitor/create.js'

test.each([
  [{ secerts: [] }, 'secerts'],
  [{ onDescision() {} }, 'onDescision'],
  [{ nimbus: { buget: 3 } }, 'buget'],
])('an unknown option is refused by name: %o', async (options, name) => {
  await expect(createMonitor({ detectors: ['secret'], ...options })).rejects.toThrow(
    new RegExp(`^monitor options: .*"${name}"`),
  )
})

test('a whole config is accepted, with its server section', async () => {
  const monitor = await createMonitor({ detectors: ['secret'], threads: 1, store: 'memory', server: { port: 0 } })
  expect(monitor.detectors).toEqual(['secret'])
  await monitor.close()
})
