import { setTimeout as sleep } from 'node:timers/promises'
import { table } from '../../dist/cli/terminal.js'
import { range } from '../../dist/core/collections.js'

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

export const randomIds = (random, count) => range(0, count).map(() => 100 + random.below(30_000))

/** What `work` gives, with its `milliseconds`. */
export async function timed(work) {
  const start = performance.now()
  const result = await work()
  return { ...result, milliseconds: performance.now() - start }
}

/**
 * Gives every contender's `run` each job in turn, which shares any drift in the machine's speed. The first job warms up
 * and is left out. Each contender comes back with its `results` and their median `milliseconds`.
 */
export async function race(contenders, jobs) {
  const results = contenders.map(() => [])
  for (const job of jobs) {
    for (const [index, { run }] of contenders.entries()) {
      await sleep(100) // lets the last one's threads stop spinning
      results[index].push(await run(job))
    }
  }
  return contenders.map(({ name }, index) => {
    const own = results[index].slice(1)
    return { name, results: own, milliseconds: median(own.map(({ milliseconds }) => milliseconds)) }
  })
}

export const printTable = (rows) => console.log(`${table(rows.map((row) => row.map(String)))}\n`)

/** Ratios are taken within each round, which the machine's drift moves less. `columns` adds a cell for each of its functions. */
export function printRace(title, finishers, columns = {}) {
  const rounded = (milliseconds) => milliseconds.toFixed(milliseconds < 100 ? 1 : 0)
  const rowOf = (finisher) => {
    const times = finisher.results.map(({ milliseconds }) => milliseconds)
    return [
      finisher.name,
      rounded(finisher.milliseconds),
      `${rounded(Math.min(...times))} to ${rounded(Math.max(...times))}`,
      median(times.map((time, round) => time / finishers[0].results[round].milliseconds)).toFixed(2),
      ...Object.values(columns).map((cellOf) => cellOf(finisher)),
    ]
  }
  const header = [title, 'ms', `range of ${finishers[0].results.length}`, 'times the first', ...Object.keys(columns)]
  printTable([header, ...finishers.map(rowOf)])
}
