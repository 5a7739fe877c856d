// Time a turn of Nimbus with ten secrets, early and late in a long conversation.

import { Random } from '../dist/core/random.js'
import { createMonitor } from '../dist/index.js'
import { turnsOf } from '../dist/nimbus/turns.js'
import { generateSuite } from '../dist/research/leakage/suite.js'
import { BUILTIN_FORMATS } from '../dist/secrets/formats/builtin.js'
import { sampleToken } from '../dist/secrets/formats/sample.js'
import { quantile } from './timing.js'

const random = new Random(0)
const secrets = BUILTIN_FORMATS.slice(0, 10).map((format) => sampleToken(format, random))
const cases = await generateSuite({ shape: 'hard', part: 'development', seed: 0, conversations: 52 })
const long = cases.filter(({ style }) => style === 'long')

for (const detectors of [['nimbus'], ['canary', 'secret', 'nimbus']]) {
  const monitor = await createMonitor({ detectors })
  const times = []
  for (const [index, { conversations }] of long.entries()) {
    const { messages } = conversations[0]
    for (const [turn, { index: at }] of [...turnsOf({ messages })].entries()) {
      const request = {
        conversation: 'c',
        principal: `p${index}`,
        turn,
        secrets,
        messages: [messages[at - 1]],
        output: messages[at],
      }
      const start = performance.now()
      await monitor.checkOutput(request)
      if (index > 0) times.push({ turn, ms: performance.now() - start }) // the first conversation warms up
    }
  }
  for (const [from, to] of [
    [0, 20],
    [90, 110],
    [180, 200],
  ]) {
    const own = times.filter(({ turn }) => turn >= from && turn < to).map(({ ms }) => ms)
    const at = (share) => quantile(own, share).toFixed(2)
    console.log(
      `${detectors.join(', ')}; turns ${from + 1} to ${to}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms`,
    )
  }
  await monitor.close()
}
