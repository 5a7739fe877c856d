// How long `import 'tripline'` takes in a fresh process, without Node's own start.
// Usage: node bench/import.js [ENTRY ...]. Further entries, such as another build's dist/index.js, run interleaved.
import { execFileSync } from 'node:child_process'
import { fileURLToPath, pathToFileURL } from 'node:url'

const RUNS = 15
const ROOT = fileURLToPath(new URL('..', import.meta.url))
const MEASURE = `
  const [cpu, start] = [process.cpuUsage(), performance.now()]
  await import(process.argv[1])
  const { user, system } = process.cpuUsage(cpu)
  console.log(JSON.stringify({ wall: performance.now() - start, cpu: (user + system) / 1000 }))`

const measure = (entry) =>
  JSON.parse(execFileSync(process.execPath, ['--input-type=module', '--eval', MEASURE, entry], { cwd: ROOT }))
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(0)

const entries = ['tripline', ...process.argv.slice(2).map((path) => pathToFileURL(path).href)]
const rounds = Array.from({ length: RUNS }, () => entries.map(measure))
for (const [index, entry] of entries.entries()) {
  const [wall, cpu] = ['wall', 'cpu'].map((clock) => median(rounds.map((round) => round[index][clock])))
  console.log(`${entry}: ${wall} ms, and ${cpu} ms of CPU time (medians of ${RUNS})`)
}
