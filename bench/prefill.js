// Times a cold 256-token prompt through every block of the default model, in Tripline and in PyTorch with hooks.
import { spawn } from 'node:child_process'
import { availableParallelism, cpus } from 'node:os'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'
import { onProgress, table } from '../dist/cli/terminal.js'
import { Random } from '../dist/core/random.js'
import { loadModel } from '../dist/index.js'
import { resolveLayers } from '../dist/model/readouts.js'
import { referencePath } from '../scripts/reference-home.js'

const WARM_UP_ROUNDS = 3
const flags = {
  model: { type: 'string' },
  tokens: { type: 'string' },
  rounds: { type: 'string' },
  threads: { type: 'string' },
}
const { values: given } = parseArgs({ options: flags })
const [tokens, rounds, threads] = [
  given.tokens ?? 256,
  given.rounds ?? 21,
  given.threads ?? availableParallelism(),
].map(Number)
const python = referencePath('venv', 'bin', 'python')

async function tripline(precision) {
  const model = await loadModel(given.model, { precision, threads, device: 'cpu', prefixCacheMegabytes: 0, onProgress })
  async function pass(ids) {
    const start = performance.now()
    const { values } = await model.read({ input_ids: ids }, { layers: 'last-quarter', readouts: ['last'] })
    return { milliseconds: performance.now() - start, values }
  }
  return { name: `Tripline ${precision}`, identity: model.identity, pass, close: () => model.close() }
}

async function pytorch(dtype, { name: model, revision, layers }) {
  const child = spawn(python, [fileURLToPath(new URL('pytorch_hooks.py', import.meta.url))], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
  async function pass(message) {
    child.stdin.write(`${JSON.stringify(message)}\n`)
    const { value, done } = await replies.next()
    if (done) throw new Error('PyTorch stopped')
    return JSON.parse(value)
  }
  const { version } = await pass({ model, revision, dtype, threads, layers: resolveLayers('last-quarter', layers) })
  return { name: `PyTorch ${version} ${dtype}, hooks`, pass, close: () => child.stdin.end() }
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]
const length = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0))

const quantized = await tripline('int8')
const [half, exact] = [await pytorch('bfloat16', quantized.identity), await pytorch('float32', quantized.identity)]
const contenders = [quantized, await tripline('fp32'), half, exact]
const results = new Map(contenders.map((contender) => [contender, []]))
const random = new Random(0)
// Taking turns shares any drift in the machine's speed, and the pause lets the last one's threads stop spinning.
for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
  const ids = Array.from({ length: tokens }, () => 100 + random.below(30_000))
  for (const contender of contenders) {
    await sleep(100)
    const result = await contender.pass(ids)
    if (round >= 0) results.get(contender).push(result)
  }
}

const timeOf = (contender) => median(results.get(contender).map(({ milliseconds }) => milliseconds))
const errorOf = (contender) =>
  median(
    results.get(contender).map(({ values }, round) => {
      const expected = results.get(exact)[round].values
      return length(expected.map((value, i) => value - values[i])) / length(expected)
    }),
  )
console.log(
  `${quantized.identity.name}, ${tokens} tokens, ${threads} threads of ${cpus()[0].model}, median of ${rounds}\n`,
)
console.log(
  table([
    ['path', 'ms', 'speed against bf16', 'relative error'],
    ...contenders.map((contender) => [
      contender.name,
      timeOf(contender).toFixed(0),
      (timeOf(half) / timeOf(contender)).toFixed(2),
      errorOf(contender).toPrecision(2),
    ]),
  ]),
)
for (const contender of contenders) await contender.close()
