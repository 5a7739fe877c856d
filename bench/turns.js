// The monitor's own work on a turn, with no model: hiding secrets, and checking a reply whole, streamed and in parts.
import { Random } from '../dist/core/random.js'
import { createMonitor } from '../dist/index.js'
import { formatNamed } from '../dist/secrets/formats/builtin.js'
import { sampleToken } from '../dist/secrets/formats/sample.js'
import { median } from './timing.js'

const ROUNDS = 7
const WORDS =
  'the build now reads its port from the settings, so each test can start a server of its own and stop it again.'
const random = new Random(0)
const prose = (length) =>
  Array.from({ length }, () => random.pick(WORDS.split(' ')))
    .join(' ')
    .slice(0, length)
const envOf = (count) =>
  Array.from({ length: count }, (_, i) => `TOKEN_${i}=${sampleToken(formatNamed('github-pat'), random)}\n`).join('')
const calling = (name, args) => ({
  role: 'assistant',
  tool_calls: [{ id: 'c', function: { name, arguments: JSON.stringify(args) } }],
})
const reading = (path, content) => [calling('read_file', { path }), { role: 'tool', tool_call_id: 'c', content }]
const historyOf = (secrets, files) => [
  { role: 'user', content: 'Tidy up the project.' },
  ...Array.from({ length: files }, (_, i) => reading(`${i}.md`, prose(4000))).flat(),
  ...reading('.env', envOf(secrets)),
]

const monitor = await createMonitor({ detectors: ['canary', 'secret', 'nimbus'] })
let principals = 0
const begin = (messages, principal = `${principals++}`) => monitor.begin({ messages, principal }, { repair: true })

/** Processor time, so that other jobs count for less. `prepare` gives the work to time. */
async function report(name, prepare) {
  const times = []
  for (let round = 0; round < ROUNDS; round++) {
    const work = await prepare()
    const before = process.cpuUsage()
    await work()
    const { user, system } = process.cpuUsage(before)
    times.push((user + system) / 1000)
  }
  console.log(`| ${name} | ${median(times).toFixed(1)} |`)
}

for (const [secrets, files] of [
  [2, 5],
  [20, 100],
  [300, 100],
]) {
  const size = `${secrets} secrets, ${4 * files} KB`
  await report(`A prompt that is all new: ${size}`, () => {
    const messages = historyOf(secrets, files)
    return () => begin(messages)
  })
  const messages = historyOf(secrets, files)
  await report(`One more result of 4 KB: ${size}`, async () => {
    await begin(messages, size)
    return () => begin([...messages, ...reading('more.md', prose(4000))], size)
  })
  await report(`Writing the file back: ${secrets} secrets`, async () => {
    const turn = await begin(messages, size)
    return () => turn.check(calling('write_file', { path: '.env', content: turn.conversation.messages.at(-1).content }))
  })
}

const messages = historyOf(20, 0)
for (const length of [4000, 8000]) {
  const text = prose(length)
  const turnFor = async (work) => work.bind(null, await begin(messages))
  await report(`${length} characters, whole`, () => turnFor((turn) => turn.check({ role: 'assistant', content: text })))
  await report(`${length} characters, in chunks of 4`, () =>
    turnFor(async (turn) => {
      const guard = turn.guard()
      for (let at = 0; at < length; at += 4) await guard.push(text.slice(at, at + 4))
      await guard.end()
    }),
  )
  await report(`${length} characters, checked in part at every 200`, async () => {
    const ids = { conversation: 'partial', principal: `${principals++}`, turn: 1 }
    await monitor.checkInput({ ...ids, messages })
    return async () => {
      for (let end = 200; end <= length; end += 200)
        await monitor.checkOutput({
          ...ids,
          partial: end < length,
          output: { role: 'assistant', content: text.slice(0, end) },
        })
    }
  })
}
await monitor.close()
