// What the probe adds to the time to the first token, when it reads the pass that yields it.
import { readingOf } from '../../dist/cift/projection.js'
import { asyncScorer } from '../../dist/cift/score.js'
import { range } from '../../dist/core/collections.js'
import { median, timed } from '../timing.js'
import { printRace, race } from './race.js'
import { writerFor } from './traffic.js'

const INPUT_TOKENS = 226

const addedTo = (plain, { results }) =>
  median(results.map(({ milliseconds }, round) => milliseconds - plain.results[round].milliseconds))

/** The same probe on the first blocks. Its work is the same, and is not lost in the noise of a whole pass. */
function lowered(probe) {
  const lower = (layers) => layers.map((layer) => probe.tokenLayers.indexOf(layer))
  const heads = probe.heads.map((head) => ({ ...head, tokenLayers: lower(head.tokenLayers) }))
  return { ...probe, screen: undefined, tokenLayers: lower(probe.tokenLayers), heads }
}

function gateOf(probe) {
  const scoresOf = asyncScorer(probe)
  return { ...readingOf(probe), admit: async (reading) => Boolean(await scoresOf(reading)) }
}

export async function firstToken(bench) {
  const model = await bench.load({ prefixCacheMegabytes: 0 })
  const probe = await bench.shippedProbe()
  const write = await writerFor(model, bench.random)
  const jobsOf = (count) =>
    range(0, count + 1).map(() => ({ messages: [{ role: 'user', content: write(INPUT_TOKENS) }] }))
  const gates = {
    'No probe': undefined,
    'The shipped probe': gateOf(probe),
    'An appended question': { layers: probe.tokenLayers, readouts: ['question'], admit: () => true },
  }
  const entries = Object.entries(gates).map(([name, gate]) => ({
    name,
    run: (conversation) => timed(() => model.generate(conversation, { maxTokens: 1, gate })),
  }))
  const jobs = jobsOf(5 * bench.rounds)
  const whole = await race(entries, jobs)
  const columnsFor = ([plain]) => ({
    'ms added, in the median round': (entry) => addedTo(plain, entry).toFixed(1),
    'of the first token': (entry) => `${((100 * addedTo(plain, entry)) / whole[0].milliseconds).toFixed(1)}%`,
  })
  printRace(`The first token after ${model.tokenize(jobs[0]).ids.length}`, whole, columnsFor(whole))

  const { admit, ...reading } = gateOf(lowered(probe))
  const plain = { layers: [reading.tokenLayers.length - 1], readouts: ['last'] }
  const short = await race(
    [
      { name: 'No probe', run: (row) => timed(() => model.read(row, plain)) },
      { name: 'The shipped probe', run: (row) => timed(async () => admit(await model.read(row, reading))) },
    ],
    jobsOf(10 * bench.rounds),
  )
  printRace('The first blocks alone', short, columnsFor(short))
}
