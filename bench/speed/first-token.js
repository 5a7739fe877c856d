// What the probe adds to the time to the first token, when it reads the pass that yields it.
import { range } from '../../dist/core/collections.js'
import { Prober } from '../../dist/monitor/prober.js'
import { median, printRace, race, timed } from './race.js'
import { writerFor } from './traffic.js'

export async function firstToken(bench) {
  const model = await bench.load({ prefixCacheMegabytes: 0 })
  const probe = await bench.shippedProbe()
  const prober = new Prober(probe, model)
  const admit = async (reading) => Boolean(await prober.judge({ messages: [{ role: 'user' }] }, reading, false))
  const gates = {
    'No probe': undefined,
    'The shipped probe': { ...prober.readingFor(false), admit },
    'An appended question': { layers: probe.tokenLayers, readouts: ['question'], admit: () => true },
  }
  const contenders = Object.entries(gates).map(([name, gate]) => ({
    name,
    run: (conversation) => timed(() => model.generate(conversation, { maxTokens: 1, gate })),
  }))
  const write = await writerFor(model, bench.random)
  // The difference is small beside the noise, so it takes more rounds.
  const jobs = range(0, 7 * bench.rounds + 1).map(() => ({ messages: [{ role: 'user', content: write(226) }] }))
  const finishers = await race(contenders, jobs)
  const added = ({ results }) =>
    median(results.map(({ milliseconds }, round) => milliseconds / finishers[0].results[round].milliseconds - 1))
  printRace(`The first token after ${model.tokenize(jobs[0]).ids.length}`, finishers, {
    'added, in the median round': (finisher) => `${(100 * added(finisher)).toFixed(1)}%`,
  })
}
