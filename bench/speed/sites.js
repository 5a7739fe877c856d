// Caching every site of a prompt, and patching every layer at every position, beside TransformerLens and nnsight.
import { SITES, select, sweepPatches } from '../../dist/index.js'
import { timedWithCpu } from '../timing.js'
import { interpretabilityPeers } from './peers.js'
import { cpuColumns, printRace, race, randomIds } from './race.js'

const SWEEP_TOKENS = 12
/** A peer's sweep takes far longer than its caching, so it gets one round for this many of those. */
const ROUNDS_A_SWEEP = 5

const largestDifference = (a, b) => a.reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0)

/** The last two show that the contenders did the same work. */
const columnsFor = (measured) => ({
  ...cpuColumns(measured),
  'floats given': ({ results }) => results[0].floats,
  'largest difference': ({ results }) =>
    largestDifference(results[0].values, measured[0].results[0].values).toExponential(0),
})

const ourEntry = (name, run) => ({ name, run: (job) => timedWithCpu(() => run(job)) })
const peerEntry = ({ name, ask }, way) => ({ name, run: (job) => ask({ way, ...job }) })

export async function caching(bench) {
  const { load, random, rounds, tokens } = bench
  const model = await load({ precision: 'fp32' })
  const peers = await interpretabilityPeers(bench, model.identity)
  const every = SITES.filter((site) => site !== 'secret-attention' && site !== 'router')
  async function cache(ids, sites) {
    const trace = await model.trace({ input_ids: ids }, { sites })
    const floats = sites.reduce((sum, site) => sum + trace[site].values.length, 0)
    return { floats, values: select(trace['final-norm'], { layer: -1, token: -1 }).values }
  }
  const entries = [
    ourEntry('Tripline', ({ ids }) => cache(ids, every)),
    ...peers.map((peer) => peerEntry(peer, 'cache')),
    ourEntry('Tripline, the final norm alone', ({ ids }) => cache(ids, ['final-norm'])),
  ]
  const prompts = Array.from({ length: rounds + 1 }, () => ({ ids: randomIds(random, tokens) }))
  const measured = await race(entries, prompts)
  printRace(`Every site of ${tokens} tokens`, measured, columnsFor(measured))
}

export async function patching(bench) {
  const { load, random, rounds } = bench
  const model = await load({ precision: 'fp32' })
  const peers = await interpretabilityPeers(bench, model.identity)
  async function sweep({ ids, donor, answer, versus }) {
    const { values, baseline } = await sweepPatches(
      model,
      { input_ids: ids },
      { input_ids: donor },
      { answer: [answer], versus },
    )
    return { floats: values.length, values: values.map((change) => baseline + change) }
  }
  const entries = [
    ourEntry('Tripline', sweep),
    ...peers.map((peer) => peerEntry(peer, 'sweep')),
    ...peers
      .filter(({ name }) => name === 'TransformerLens')
      .map(({ name, ask }) => peerEntry({ name: `${name}, tuned by hand`, ask }, 'tuned_sweep')),
  ]
  // The two prompts differ from their first token on, so that no position is without effect.
  const pair = (length) => ({
    ids: randomIds(random, length),
    donor: randomIds(random, length),
    answer: 500,
    versus: 600,
  })
  const pairs = [pair(2), ...Array.from({ length: Math.ceil(rounds / ROUNDS_A_SWEEP) }, () => pair(SWEEP_TOKENS))]
  const measured = await race(entries, pairs)
  printRace(`Patching ${model.sizes.layers} layers x ${SWEEP_TOKENS} tokens`, measured, columnsFor(measured))
}
