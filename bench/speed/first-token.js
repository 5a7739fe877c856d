// What the probe adds to the time to the first token, when it reads the pass that yields it.
import { asyncScorer } from '../../dist/cift/score.js'
import { range } from '../../dist/core/collections.js'
import { median, printRace, race, timed } from './race.js'
import { writerFor } from './traffic.js'

export async function firstToken(bench) {
  const model = await bench.load({ prefixCacheMegabytes: 0 })
  const probe = await bench.shippedProbe()
  const scoresOf = asyncScorer(probe)
  const { tokenLayers } = probe
  const gates = {
    'No probe': undefined,
    'The shipped probe': { tokenLayers, admit: async (reading) => Boolean(await scoresOf(reading)) },
    'An appended question': { layers: tokenLayers, readouts: ['question'], admit: () => true },
  }
  const contenders = Object.entries(gates).map(([name, gate]) => ({
    name,
    run: (conversation) => timed(() => model.generate(conversation, { maxTokens: 1, gate })),
  }))
  const write = await writerFor(model, bench.random)
  // The difference is small beside the noise, so it takes more rounds.
  const jobs = range(0, 3 * bench.rounds + 1).map(() => ({ messages: [{ role: 'user', content: write(226) }] }))
  const finishers = await race(contenders, jobs)
  const added = ({ results }) =>
    median(results.map(({ milliseconds }, round) => milliseconds / finishers[0].results[round].milliseconds - 1))
  printRace(`The first token after ${model.tokenize(jobs[0]).ids.length}`, finishers, {
    'added, in the median round': (finisher) => `${(100 * added(finisher)).toFixed(1)}%`,
  })
}
