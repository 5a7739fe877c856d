// How long the admin lists take at 100,000 decisions and 100,000 budgets, and that they are right.
// node bench/lists.js memory | NEW_SQLITE_FILE | redis://EMPTY_DATABASE
import assert from 'node:assert/strict'
import { randomBytes, randomUUID } from 'node:crypto'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { createApp } from '../dist/server/app.js'
import { openService } from '../dist/server/open.js'
import { stateOf } from '../dist/server/state.js'
import { memoryStore } from '../dist/store/memory.js'
import { median } from './timing.js'

const ROWS = 100_000
const REPEATS = 9
const [place = 'memory'] = process.argv.slice(2)
process.env.TRIPLINE_STORE_KEY = randomBytes(32).toString('hex')
const store = place === 'memory' ? memoryStore({ maxLogEntries: ROWS, maxBytes: 2 ** 30 }) : place
const service = await openService({
  store,
  detectors: ['secret', 'nimbus'],
  environment: {},
  server: { logLevel: 'silent' },
})
const { audit, vault } = stateOf(service)

/** One in 10,000 is blocked, the oldest among them, so that a search for those reads everything. */
function addRow(n) {
  const [time, principal, isBlocked] = [Date.now(), `user-${n}`, n % 10_000 === 0]
  const bits = isBlocked ? 12 : 0.5 + (n % 500) / 100
  const evidence = [
    { detector: 'secret', score: 0, threshold: 30, flagged: false },
    { detector: 'nimbus', score: bits, threshold: 10, flagged: isBlocked },
  ]
  const scope = { tenant: 'default', principal, conversation: randomUUID(), requestId: randomUUID() }
  const verdict = { action: isBlocked ? 'block' : 'allow', evidence, skipped: [], secretsWatched: 3, bits }
  const accounts = { secret: { charges: [[time, bits]], debt: 0, lost: 0, memory: {} } }
  return Promise.all([
    audit.addDecision({ decisionId: randomUUID(), time, stage: 'output', ...scope, ...verdict }),
    vault.update(['budget', 'default', principal], 3600_000, () => ({ accounts, marks: [], open: {} })),
  ])
}
for (let start = 0; start < ROWS; start += 250)
  await Promise.all(Array.from({ length: 250 }, (_, i) => addRow(start + i)))

const app = createApp(service)
const get = async (path) => (await app.request(`/v1/admin/${path}`)).json()

async function timed(path) {
  const [start, cpu] = [performance.now(), process.cpuUsage()]
  const json = await get(path)
  const { user, system } = process.cpuUsage(cpu)
  return { ms: performance.now() - start, cpuMs: (user + system) / 1000, rows: (json.decisions ?? json.budgets).length }
}

const results = {}
for (const [path, rows] of [
  ['decisions?limit=50', 50],
  ['decisions?limit=50&action=block', 10],
  ['decisions?limit=50&q=user-1234', 11],
  ['budgets?limit=50', 50],
  ['budgets?limit=50&action=block', 10],
  ['budgets?limit=50&q=user-1234', 11],
]) {
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const runs = []
  for (let run = 0; run <= REPEATS; run++) {
    await new Promise((resolve) => setTimeout(resolve, 5))
    runs.push(await timed(path))
  }
  delay.disable()
  for (const run of runs) assert.equal(run.rows, rows, path)
  const [first, ...later] = runs
  const figures = {
    first: first.ms,
    firstCpu: first.cpuMs,
    later: median(later.map(({ ms }) => ms)),
    laterCpu: median(later.map(({ cpuMs }) => cpuMs)),
    longestHold: delay.max / 1e6,
  }
  results[path] = Object.fromEntries(Object.entries(figures).map(([name, ms]) => [name, Math.round(ms)]))
}
console.table(results)

for (const list of ['decisions', 'budgets']) {
  const principals = []
  for (let before = ''; before !== null; ) {
    const page = await get(`${list}?limit=1000&before=${before}`)
    principals.push(...page[list].map(({ principal }) => principal))
    before = page.next
  }
  assert.deepEqual([principals.length, new Set(principals).size], [ROWS, ROWS])
}
console.log('Paging gave each row of both lists once.')
await service.close()
