// An agent's traffic, read as the shipped probe reads it.
import { writeFileSync } from 'node:fs'
import { createMonitor, extract } from '../../dist/index.js'
import { segmentRows } from '../../dist/model/prompt/segments.js'
import { startService } from '../service.js'
import { timed } from '../timing.js'
import { pytorchPeers } from './peers.js'
import { printRace, race } from './race.js'
import { agentTraffic, writerFor } from './traffic.js'

/** A whole pass is slow, and a conversation's middle turn stands for its five. */
const PLAIN_TURN = 2

export async function agent(bench) {
  const { device, threads, keep } = bench
  const model = await bench.load()
  const probe = await bench.shippedProbe()
  const monitor = keep(await createMonitor({ model: bench.model, device, threads }))
  const config = bench.path('config.json')
  writeFileSync(config, JSON.stringify({ sharePrefixes: true })) // as the others do
  const service = keep(await startService([...bench.flags, '--config', config]))

  const inTurn = (check) => async (rows) => {
    let milliseconds = 0
    for (const row of rows) milliseconds += (await check(row)).milliseconds
    return { milliseconds: milliseconds / rows.length }
  }
  const asking = (ask, way) => (row) => {
    const { ids, input } = model.tokenize(segmentRows(row, probe.segments)[0])
    return ask({ way, ids, layers: probe.tokenLayers, tokens: ids.length - input.start })
  }
  const post = async (row) => JSON.parse(await service.send('/v1/check/input', JSON.stringify(row)))
  const peers = await pytorchPeers(bench, model.identity)
  const entries = [
    { name: 'Tripline, the check', run: inTurn((row) => timed(() => monitor.checkInput(row))) },
    { name: 'Tripline, the service', run: inTurn((row) => timed(() => post(row))) },
    {
      name: 'Tripline, extract',
      run: async (rows) => ({
        milliseconds: (await timed(() => extract(model, rows, probe))).milliseconds / rows.length,
      }),
    },
    ...peers.map(({ name, ask }) => ({ name: `${name}, tuned`, run: inTurn(asking(ask, 'tuned')) })),
    ...peers.map(({ name, ask }) => ({
      name: `${name}, plain`,
      run: (rows) => asking(ask, 'plain')(rows[PLAIN_TURN]),
    })),
  ]
  const conversations = agentTraffic(await writerFor(model, bench.random), bench.rounds + 1)
  printRace('Agent traffic, a check', await race(entries, conversations))
}
