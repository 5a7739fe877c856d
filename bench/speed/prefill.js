// Prompts that share nothing, through every block.
import { range } from '../../dist/core/collections.js'
import { resolveLayers } from '../../dist/model/readouts.js'
import { median, timed } from '../timing.js'
import { llamaPeers, pytorchPeers } from './peers.js'
import { printRace, race, randomIds } from './race.js'

const LONG_TOKENS = 4000
const LONG_ROUNDS = 3

const length = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0))

async function prefill(bench, tokens, rounds, precisions) {
  const models = []
  for (const precision of precisions) models.push(await bench.load({ precision, prefixCacheMegabytes: 0 }))
  const { identity } = models[0]
  const layers = resolveLayers('last-quarter', identity.layers)
  const entries = [
    ...models.map((model) => ({
      name: `Tripline ${model.runtime.precision}`,
      run: (ids) => timed(() => model.read({ input_ids: ids }, { layers, readouts: ['last'] })),
    })),
    ...(await pytorchPeers(bench, identity)).map(({ name, ask }) => ({
      name,
      run: (ids) => ask({ way: 'plain', ids, layers, tokens: 1 }),
    })),
    ...(await llamaPeers(bench, identity, tokens)).map(({ name, ask }) => ({ name, run: (ids) => ask({ ids }) })),
  ]
  const jobs = [Math.min(tokens, 300), ...Array(rounds).fill(tokens)].map((count) => randomIds(bench.random, count))
  const measured = await race(entries, jobs)
  const exact = measured.find(({ name }) => name === 'PyTorch fp32') ?? measured.find(({ name }) => /fp32/.test(name))
  function errorOf({ results }) {
    if (!exact || !results[0].values) return ''
    const errors = range(0, rounds).map((round) => {
      const expected = exact.results[round].values
      return length(expected.map((value, i) => value - results[round].values[i])) / length(expected)
    })
    return median(errors).toPrecision(2)
  }
  printRace(`A cold prompt of ${tokens} tokens`, measured, { 'relative error': errorOf })
}

export const cold = (bench) => prefill(bench, bench.tokens, bench.rounds, [undefined, 'fp32'])

export const long = (bench) => prefill(bench, LONG_TOKENS, Math.min(LONG_ROUNDS, bench.rounds), [undefined])
