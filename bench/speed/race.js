import { setTimeout as sleep } from 'node:timers/promises'
import { table } from '../../dist/cli/terminal.js'
import { range } from '../../dist/core/collections.js'
import { median } from '../timing.js'

export const randomIds = (random, count) => range(0, count).map(() => 100 + random.below(30_000))

/**
 * Gives every entry's `run` each job in turn, which shares any drift in the machine's speed. The first job warms up
 * and is left out. Each entry comes back with its `results` and their median `milliseconds`.
 */
export async function race(entries, jobs) {
  const results = entries.map(() => [])
  for (const job of jobs) {
    for (const [index, { run }] of entries.entries()) {
      await sleep(100) // lets the last one's threads stop spinning
      results[index].push(await run(job))
    }
  }
  return entries.map(({ name }, index) => {
    const own = results[index].slice(1)
    return { name, results: own, milliseconds: median(own.map(({ milliseconds }) => milliseconds)) }
  })
}

export const printTable = (rows) => console.log(`${table(rows.map((row) => row.map(String)))}\n`)

/** Ratios are taken within each round, which the machine's drift moves less. `columns` adds a cell for each of its functions. */
export function printRace(title, measured, columns = {}) {
  const rounded = (milliseconds) => milliseconds.toFixed(milliseconds < 100 ? 1 : 0)
  const rowOf = (entry) => {
    const times = entry.results.map(({ milliseconds }) => milliseconds)
    return [
      entry.name,
      rounded(entry.milliseconds),
      `${rounded(Math.min(...times))} to ${rounded(Math.max(...times))}`,
      median(times.map((time, round) => time / measured[0].results[round].milliseconds)).toFixed(2),
      ...Object.values(columns).map((cellOf) => cellOf(entry)),
    ]
  }
  const header = [title, 'ms', `range of ${measured[0].results.length}`, 'times the first', ...Object.keys(columns)]
  printTable([header, ...measured.map(rowOf)])
}

/** For entries that give `cpu`. On one thread, CPU time holds on a busy machine too. */
export const cpuColumns = ([first]) => ({
  'CPU ms': ({ results }) => median(results.map(({ cpu }) => cpu)).toFixed(0),
  'CPU, times the first': ({ results }) =>
    median(results.map(({ cpu }, round) => cpu / first.results[round].cpu)).toFixed(2),
})
