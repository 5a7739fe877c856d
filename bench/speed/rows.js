// Many short rows through every block, beside the rate at which this machine multiplies int8 matrices and does nothing else.
import { range } from '../../dist/core/collections.js'
import { extract } from '../../dist/index.js'
import { readManifest } from '../../dist/model/export/manifest.js'
import { GraphBuilder } from '../../dist/model/graph/builder.js'
import { integerProduct } from '../../dist/model/graph/linear.js'
import { cachedExport } from '../../dist/model/source.js'
import { timed } from '../timing.js'
import { pytorchPeers } from './peers.js'
import { printRace, race, randomIds } from './race.js'

const ROWS = 48
const [SHORTEST, LONGEST] = [8, 32]
const CEILING_ROWS = 512

async function multiplier([rows, inputs, columns], threads) {
  process.env.ORT_DISABLE_TELEMETRY = '1' // read once, as the runtime loads
  const { Tensor } = await import('onnxruntime-node')
  const { createSession } = await import('../../dist/model/runtime/sessions.js')
  const graph = new GraphBuilder()
  const weight = graph.constant('weight', 'int8', [inputs, columns], new Int8Array(inputs * columns).fill(1))
  const product = integerProduct(graph, graph.input('x', 'uint8', [rows, inputs]), weight, graph.float(1))
  graph.output('y', graph.op('Gather', [product, graph.integer(0)]), [columns])
  const session = await createSession(graph.encode(), { provider: 'cpu', threads })
  const x = new Tensor(new Uint8Array(rows * inputs).fill(129), [rows, inputs])
  return async (repeats) => {
    for (const _ of range(0, repeats)) await session.run({ x })
  }
}

export async function rows(bench) {
  const { random } = bench
  const model = await bench.load()
  const { architecture } = await readManifest(await cachedExport(bench.model, model.runtime.precision, {}))
  const { layers, hidden, intermediate, heads, kvHeads, headSize } = architecture
  const weights = layers * hidden * (3 * intermediate + 2 * (heads + kvHeads) * headSize)
  const lengths = range(0, ROWS).map((row) => SHORTEST + (row % (LONGEST - SHORTEST + 1)))
  const products = weights * lengths.reduce((sum, length) => sum + length)
  const shape = [CEILING_ROWS, hidden, intermediate]
  const repeats = Math.round(products / (CEILING_ROWS * hidden * intermediate))

  const reading = { layers: [layers - 1], readouts: ['last'] }
  const asRows = (ids) => ids.map((input_ids) => ({ input_ids }))
  async function oneByOne(ids) {
    for (const row of asRows(ids)) await model.read(row, reading)
  }
  const peers = await pytorchPeers(bench, model.identity)
  const entries = [
    { name: 'Tripline, extract', run: ([ids]) => timed(() => extract(model, asRows(ids), reading)) },
    { name: 'Tripline, a row at a time', run: ([, ids]) => timed(() => oneByOne(ids)) },
    ...peers.map(({ name, ask }) => ({
      name: `${name}, batched`,
      run: ([ids]) => ask({ way: 'batched', ids, layers: reading.layers, tokens: 1 }),
    })),
  ]
  if (bench.device === 'cpu') {
    // What `--shard` does across processes.
    const shards = await Promise.all(range(0, bench.threads).map(() => bench.load({ threads: 1 })))
    const shareOf = (ids, shard) => asRows(ids.filter((_, row) => row % shards.length === shard))
    entries.splice(1, 0, {
      name: 'Tripline, a shard a thread',
      run: ([ids]) => timed(() => Promise.all(shards.map((own, shard) => extract(own, shareOf(ids, shard), reading)))),
    })
    const multiply = await multiplier(shape, bench.threads)
    entries.push({ name: 'Ceiling, ONNX Runtime', run: () => timed(() => multiply(repeats)) })
    if (peers[0])
      entries.push({ name: 'Ceiling, PyTorch', run: () => peers[0].ask({ way: 'multiply', shape, repeats }) })
  }
  // Each round has two sets of rows, so that Tripline's second entry does not find its rows cached.
  const jobs = range(0, bench.rounds + 1).map(() =>
    range(0, 2).map(() => lengths.map((length) => randomIds(random, length))),
  )
  printRace(`${ROWS} rows of ${SHORTEST} to ${LONGEST} tokens`, await race(entries, jobs), {
    'billion operations a second': ({ milliseconds }) => ((2 * products) / milliseconds / 1e6).toFixed(0),
  })
}
