// The commands and check routes that load no model, on a usual input and on ten times as much. Linear work takes at most ten times as long.
import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { range } from '../../dist/core/collections.js'
import { formatNamed } from '../../dist/secrets/formats/builtin.js'
import { sampleToken } from '../../dist/secrets/formats/sample.js'
import { generateHarmless } from '../../studies/scan/harmless.js'
import { startService } from '../service.js'
import { timed } from '../timing.js'
import { runCommand } from './command.js'
import { printTable } from './race.js'

const FORMAT = 'github-pat'
const DETECTORS = ['--detectors', 'canary,secret,nimbus']

export async function growth({ path, random, keep }) {
  process.env.TRIPLINE_STORE_KEY ??= randomBytes(32).toString('hex') // for planting
  const prose = (await generateHarmless({ seed: 0, rows: 200 })).filter(({ kind }) => kind === 'prose')
  const text = () => random.pick(prose).text.slice(random.below(100)).slice(0, 500)
  const token = () => sampleToken(formatNamed(FORMAT), random)
  const turn = () => ['user', 'assistant'].map((role) => ({ role, content: text() }))
  const history = (turns) => [{ role: 'system', content: `GITHUB_TOKEN=${token()}` }, ...range(0, turns).flatMap(turn)]
  function fileOf(name, count, lineOf) {
    const file = path(name)
    writeFileSync(file, range(0, count).map(lineOf).join('\n'))
    return file
  }
  const rows = (count, rowOf) => fileOf('rows.jsonl', count, () => JSON.stringify(rowOf()))
  const texts = (count) => rows(count, () => ({ text: text(), secrets: [token()] }))
  const talks = (count, turns = 1) => rows(count, () => ({ messages: history(turns) }))
  const tokens = (count) => fileOf('tokens.txt', count, token)
  const out = () => ['--out', path('out.json')]
  const command = (name, argsFor) => (size) => runCommand(...name.split(' '), ...argsFor(size))
  const service = keep(await startService(DETECTORS))
  const route = (stage, bodyFor) => (size) => {
    const body = JSON.stringify({ principal: `${stage} ${size}`, ...bodyFor(size) })
    return timed(async () => void (await service.send(`/v1/check/${stage}`, body)))
  }
  const jobs = [
    ['replay, rows', 200, command('replay', (n) => [talks(n), ...DETECTORS])],
    ['replay, turns of one row', 100, command('replay', (n) => [talks(1, n), ...DETECTORS])],
    ['scan, rows', 1000, command('scan', (n) => [texts(n)])],
    ['calibrate-scan, rows', 1000, command('calibrate-scan', (n) => [texts(n), ...out()])],
    ['honey discover, rows', 1000, command('honey discover', (n) => [rows(n, () => ({ messages: turn() }))])],
    ['honey plant, rows', 200, command('honey plant', (n) => [talks(n)])],
    ['honey generate, tokens', 1000, command('honey generate', (n) => ['--format', FORMAT, '-n', n])],
    ['honey fit, tokens', 1000, command('honey fit', (n) => [tokens(n), '--format', FORMAT, ...out()])],
    ['honey infer, tokens', 1000, command('honey infer', (n) => [tokens(n)])],
    ['nimbus suite, conversations', 50, command('nimbus suite', (n) => ['--conversations', n])],
    ['An input check, turns', 100, route('input', (n) => ({ messages: history(n) }))],
    [
      'An output check, paragraphs',
      8,
      route('output', (n) => ({
        secrets: [token()],
        output: { role: 'assistant', content: range(0, n).map(text).join('\n') },
      })),
    ],
  ]
  const table = [['Growth', 'size', 'ms', 'ms at ten times the size']]
  for (const [name, size, run] of jobs)
    table.push([name, size, ...[await run(size), await run(10 * size)].map((each) => each.milliseconds.toFixed(0))])
  printTable(table)
}
