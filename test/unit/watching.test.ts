import { expect, it, onTestFinished, vi } from 'vitest'
import { Random } from '../../src/core/random.js'
import { createMonitor } from '../../src/monitor/create.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { step, TASK } from '../support/scripted-prober.js'
import { testApp } from '../support/service.js'

vi.mock('../../src/secrets/discover.js', { spy: true })

it('searches each text for secrets once for each principal, and still watches what it found', async () => {
  const monitor = await createMonitor({ detectors: ['secret'] })
  const key = sampleToken(formatNamed('github-pat'), new Random(1))
  const history = [TASK, ...step('ls', {}, `TOKEN=${key}`), ...step('ls', {}, [{ type: 'text', text: 'a.md' }])]
  const check = async (principal, conversation, messages) => {
    vi.mocked(discoverSecrets).mockClear()
    const { secretsWatched } = await monitor.checkInput({ principal, conversation, messages })
    return [vi.mocked(discoverSecrets).mock.calls.length, secretsWatched]
  }
  expect(await check('a', 'first', history)).toEqual([4, 1])
  expect(await check('a', 'second', [...history, ...step('ls', {}, 'b.md')])).toEqual([1, 1])
  expect(await check('b', 'first', history)).toEqual([4, 1])
})

it('does not search the history again to keep a secret out of the names that the service shows', async () => {
  const { send, close } = await testApp({ detectors: ['secret'] })
  onTestFinished(close)
  const password = new Random(2).next().toString(36).slice(2)
  const result = `DB_PASSWORD=${password}`
  const messages = [TASK, ...step('ls', {}, result)]
  vi.mocked(discoverSecrets).mockClear()
  const { json } = await send('/v1/check/input', { id: `row ${password}`, principal: 'ilse', messages })
  expect(json.id).toBe('[REDACTED]')
  expect(vi.mocked(discoverSecrets).mock.calls.filter(([text]) => JSON.stringify(text).includes(result))).toHaveLength(
    1,
  )
})
