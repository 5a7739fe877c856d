// What a costly request within the limits does to everyone else: /healthz, and another tenant's small check.
import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { range } from '../dist/core/collections.js'
import { Random } from '../dist/core/random.js'
import { draw } from '../dist/secrets/formats/alphabets.js'
import { startService } from './service.js'
import { millisecondsOf, quantile } from './timing.js'

const SECONDS = 8
const MIB = 2 ** 20
const random = new Random(0)
const letters = (length) => draw('abcdefghijklmnopqrstuvwxyz', length, random)
const words = (length) => range(0, length / 6).reduce((text) => `${text}${letters(5)} `, '')
const filled = (text, length) => text.repeat(Math.floor(length / text.length))
const said = (content) => ({ role: 'assistant', content })
const calling = (args) => ({
  role: 'assistant',
  tool_calls: [{ id: 'c', function: { name: 'write', arguments: args } }],
})
const results = (texts) => texts.flatMap((content) => [calling('{}'), { role: 'tool', tool_call_id: 'c', content }])
const secrets = range(0, 20).map(() => letters(30))

function alike(characters) {
  const start = letters(40)
  return { secrets: range(0, 500).map(() => start + letters(30)), output: said(filled(`${start} `, characters)) }
}

const COSTLY = {
  'Secrets that start alike, in 60 KB': ['output', () => alike(20_000)],
  'The same in 16 MiB': ['output', () => alike(16 * MIB - 1)],
  'A tool argument of 400 KB': ['output', () => ({ secrets, output: calling(JSON.stringify({ text: words(4e5) })) })],
  'A reply of 16 MiB': ['output', () => ({ secrets, output: said(filled(words(1e5), 16 * MIB)) })],
  '60,000 messages': ['input', () => ({ messages: results(range(0, 30_000).map(() => words(60))) })],
  'A tool result of 1 MiB, which the probe reads': ['input', () => ({ messages: results([words(MIB)]) })],
  '63 tool results of 1 MiB': ['input', () => ({ messages: results(range(0, 63).map(() => words(MIB - 100))) })],
  'Activations of 2 million numbers': [
    'input',
    () => ({
      messages: [],
      layers: range(0, 16),
      activations: range(0, 16).map(() => range(0, 125_000).map(() => random.normal())),
    }),
  ],
}

const folder = mkdtempSync(join(tmpdir(), 'tripline-bench-'))
const [config, otherKey] = [join(folder, 'config.json'), randomUUID()]
process.env.OTHER_KEY = otherKey
writeFileSync(config, JSON.stringify({ server: { keys: [{ name: 'other', tenant: 'other', env: 'OTHER_KEY' }] } }))
const service = await startService(['--config', config])
const asOther = (path, body) => () => service.send(path, JSON.stringify(body()), undefined, { key: otherKey })
const BYSTANDERS = [
  () => service.send('/healthz'),
  asOther('/v1/check/output', () => ({ secrets, output: said(words(500)) })),
  asOther('/v1/check/input', () => ({ messages: [{ role: 'user', content: `Where is order ${random.below(1e6)}?` }] })),
]

/** Each bystander asks again a twentieth of a second after its answer. They take turns, so as not to slow each other. */
async function watch(name, seconds = SECONDS) {
  const times = BYSTANDERS.map(() => [])
  const end = performance.now() + 1000 * seconds
  const ask = async (...which) => {
    for (; performance.now() < end; await sleep(50))
      for (const each of which) times[each].push(await millisecondsOf(BYSTANDERS[each]))
  }
  await Promise.all([ask(0), ask(1, 2)])
  const cells = times.map((own) => [0.5, 1].map((share) => quantile(own, share).toFixed(0)).join(', '))
  if (name) console.log(`| ${name} | ${cells.join(' | ')} |`)
}

try {
  console.log('| Median and worst, in ms | `/healthz` | An output check | An input check, with the probe |')
  await watch(undefined, 3)
  await watch('Nothing')
  for (const [name, [stage, make]] of Object.entries(COSTLY)) {
    const [body, leaving] = [Buffer.from(JSON.stringify(make())), new AbortController()]
    const outcomes = new Set()
    const repeat = async () => {
      while (!leaving.signal.aborted) {
        const sent = service.send(`/v1/check/${stage}`, body, undefined, { signal: leaving.signal })
        outcomes.add(
          await sent.then(
            () => 'answered',
            ({ name, message }) => (name === 'AbortError' ? 'left' : message),
          ),
        )
      }
    }
    await Promise.all([repeat(), watch(name).finally(() => leaving.abort())])
    console.error(`  its own: ${[...outcomes]}`)
    await watch(undefined, 4)
  }
  await watch('Nothing, after those clients have left')
} finally {
  await service.close()
  rmSync(folder, { recursive: true })
}
