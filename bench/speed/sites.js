import { SITES, select, sweepPatches } from '../../dist/index.js'
import { interpretabilityPeers } from './peers.js'
import { printRace, race, randomIds, timed } from './race.js'

const SWEEP_TOKENS = 12
/** A peer's sweep takes far longer than its caching, so it gets one round for this many of those. */
const ROUNDS_A_SWEEP = 5

const largestDifference = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0)

/** Shows that the contenders did the same work. */
const agreement = (finishers) => ({
  'floats given': ({ results }) => results[0].floats,
  'largest difference': ({ results }) =>
    largestDifference(results[0].values, finishers[0].results[0].values).toExponential(0),
})

/** Caching every site of a prompt, and patching every layer at every position, beside TransformerLens and nnsight. */
export async function sites(bench) {
  const { load, random, rounds, tokens } = bench
  const model = await load({ precision: 'fp32' })
  const peers = await interpretabilityPeers(bench, model.identity)
  const contenders = (way, run) => [
    { name: 'Tripline', run: (job) => timed(() => run(job)) },
    ...peers.map(({ name, ask }) => ({ name, run: (job) => ask({ way, ...job }) })),
  ]

  const every = SITES.filter((site) => site !== 'secret-attention' && site !== 'router')
  async function cache({ ids }) {
    const trace = await model.trace({ input_ids: ids }, { sites: every })
    const floats = every.reduce((sum, site) => sum + trace[site].values.length, 0)
    return { floats, values: select(trace['final-norm'], { layer: -1, token: -1 }).values }
  }
  const prompts = Array.from({ length: rounds + 1 }, () => ({ ids: randomIds(random, tokens) }))
  const cached = await race(contenders('cache', cache), prompts)
  printRace(`Every site of ${tokens} tokens`, cached, agreement(cached))

  // The two prompts differ from their first token on, so that no position is without effect.
  const pair = (length) => ({
    ids: randomIds(random, length),
    donor: randomIds(random, length),
    answer: 500,
    versus: 600,
  })
  async function sweep({ ids, donor, answer, versus }) {
    const { values } = await sweepPatches(model, { input_ids: ids }, { input_ids: donor }, { answer: [answer], versus })
    return { floats: values.length, values }
  }
  const pairs = [pair(2), ...Array.from({ length: Math.ceil(rounds / ROUNDS_A_SWEEP) }, () => pair(SWEEP_TOKENS))]
  const tuned = peers
    .filter(({ name }) => name === 'TransformerLens')
    .map(({ name, ask }) => ({ name: `${name}, tuned by hand`, run: (job) => ask({ way: 'tuned_sweep', ...job }) }))
  const swept = await race([...contenders('sweep', sweep), ...tuned], pairs)
  printRace(`Patching ${model.sizes.layers} layers x ${SWEEP_TOKENS} tokens`, swept, agreement(swept))
}
