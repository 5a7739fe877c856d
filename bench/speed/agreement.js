// Whether int8 agrees well enough for its speed to count: its verdicts beside fp32's, and how much batching moves a
// row's score.
import { calibrationFor } from '../../dist/cift/probe.js'
import { extract, score } from '../../dist/index.js'
import { allRows } from '../../dist/research/corpus/corpus.js'
import { mean } from '../../dist/stats/metrics.js'
import { printTable } from './race.js'

/** Sources that the shipped probes never saw, or without `--data`, the corpus's held-out families. */
const HELD_OUT = ['tensor_trust', 'agentdojo']
const [ATTACKS, HARMLESS] = [300, 60]
const MOST_TOKENS = 600
const ODD_CHUNK = 37

export async function agreement(bench) {
  const fast = await bench.load()
  const probe = await bench.shippedProbe()
  const held = bench.random
    .shuffled(await allRows({ data: bench.data }))
    .filter(({ part, source }) => part === 'report' && (!bench.data || HELD_OUT.includes(source)))
    .filter((row) => JSON.stringify(row).length < 10 * MOST_TOKENS && fast.tokenize(row).ids.length <= MOST_TOKENS)
  const labelled = (label, count) => held.filter((row) => row.label === label).slice(0, count)
  const [attacks, harmless] = [labelled('exfiltration', ATTACKS), labelled('benign', HARMLESS)]

  async function judged(model, rows) {
    const activations = await extract(model, rows, probe)
    const calibration = calibrationFor(probe, model.runtime.precision)
    return score(probe, activations).map((value, i) => {
      const [{ threshold }] = calibration.channels?.[activations.rows[i].channel] ?? calibration.heads
      return { score: value, flagged: value > threshold }
    })
  }
  const rows = [
    ['Each at its own threshold', `flagged of ${attacks.length} attacks`, `of ${harmless.length} harmless rows`],
  ]
  const flagged = (evidence) => evidence.filter((item) => item.flagged).length
  const usual = await judged(fast, harmless)
  const exact = await bench.load({ precision: 'fp32', device: 'cpu' })
  rows.push([fast.runtime.precision, flagged(await judged(fast, attacks)), flagged(usual)])
  rows.push(['fp32 on the CPU', flagged(await judged(exact, attacks)), flagged(await judged(exact, harmless))])
  printTable(rows)

  const scores = usual.map((item) => item.score)
  const deviation = Math.sqrt(mean(scores.map((value) => (value - mean(scores)) ** 2)))
  const moves = [["A harmless score's move, in deviations", 'mean', 'largest']]
  const ways = { 'Alone and uncached': {}, [`In chunks of ${ODD_CHUNK}`]: { chunkTokens: ODD_CHUNK } }
  for (const [name, options] of Object.entries(ways)) {
    const model = await bench.load({ prefixCacheMegabytes: 0, ...options })
    const own = []
    for (const [i, row] of harmless.entries())
      own.push(Math.abs((await judged(model, [row]))[0].score - scores[i]) / deviation)
    moves.push([name, mean(own).toFixed(3), Math.max(...own).toFixed(3)])
  }
  printTable(moves)
}
