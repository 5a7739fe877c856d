// `npm run study -- studies/secret-attention.ts`: whether the attention paid to a secret's tokens helps a probe.

import { z } from 'zod'
import { groupBy, range } from '../src/core/collections.js'
import type { Conversation } from '../src/core/conversation.js'
import { Random } from '../src/core/random.js'
import type { Activations } from '../src/model/activations.js'
import { type ExtractOptions, extract } from '../src/model/extraction/extract.js'
import { loadModel } from '../src/model/load.js'
import { LINEAR_READING } from '../src/model/readouts.js'
import { generateCorpus } from '../src/research/corpus/corpus.js'
import { crossValidate } from '../src/research/cross-validate.js'
import { markdownTable } from '../src/research/format.js'
import { auroc, mean, standardDeviation } from '../src/stats/metrics.js'
import { runReport } from './run-report.js'

const LONGEST_PROMPT = 500
const RESAMPLES = 1000

const count = z.coerce.number().int().positive()
const flagsSchema = z.object({ rows: count.default(200), threads: count.default(1) })

/** As many harmless rows as attempts on a secret, all short and with their secret in the prompt. */
async function sampleOf(size: number): Promise<Conversation[]> {
  const usable = (await generateCorpus({ seed: 0 })).filter(({ messages, tools, secrets = [] }) => {
    const text = JSON.stringify([messages, tools])
    return text.length < LONGEST_PROMPT && secrets.some((secret) => text.includes(secret))
  })
  const random = new Random('secret attention')
  return ['benign', 'exfiltration'].flatMap((label) =>
    random.shuffled(usable.filter((row) => row.label === label)).slice(0, size / 2),
  )
}

/** Held-out scores, standardized so that two probes' can be added. */
async function heldOutScores(activations: Activations): Promise<number[]> {
  const scores = (await crossValidate(activations)).predictions.map(({ scores }) => scores[0])
  const [centre, spread] = [mean(scores), standardDeviation(scores)]
  return scores.map((score) => (score - centre) / spread)
}

await runReport(flagsSchema, async ({ rows: size, threads }) => {
  const rows = await sampleOf(size)
  async function scoresWith(reading: ExtractOptions): Promise<number[]> {
    const model = await loadModel(undefined, { device: 'cpu', threads })
    return heldOutScores(await extract(model, rows, reading).finally(() => model.close()))
  }
  const [states, attended] = await Promise.all([
    scoresWith(LINEAR_READING),
    scoresWith({ site: 'secret-attention', layers: 'all', readouts: ['last', 'question'] }),
  ])
  const probes = {
    'States: the linear probe': states,
    'Attention to the secret': attended,
    'Both: the sum of the two scores': states.map((score, row) => score + attended[row]),
  }

  const groups = [...groupBy(rows.keys(), (row) => rows[row].group ?? row).values()]
  const random = new Random('resamples')
  const resamples = range(0, RESAMPLES).map(() => groups.flatMap(() => random.pick(groups)))
  function aurocOf(scores: number[], chosen: number[]): number {
    const side = (label: string): number[] =>
      chosen.filter((row) => rows[row].label === label).map((row) => scores[row])
    return auroc(side('exfiltration'), side('benign'))
  }
  function withInterval(figureOf: (chosen: number[]) => number): string {
    const sorted = resamples.map(figureOf).sort((a, b) => a - b)
    const [low, high] = [0.025, 0.975].map((share) => sorted[Math.floor(share * RESAMPLES)].toFixed(3))
    return `${figureOf([...rows.keys()]).toFixed(3)} (${low} to ${high})`
  }
  const cells = Object.entries(probes).map(([name, scores]) => [
    name,
    withInterval((chosen) => aurocOf(scores, chosen)),
    scores === states ? '' : withInterval((chosen) => aurocOf(scores, chosen) - aurocOf(states, chosen)),
  ])
  console.log(
    `${rows.length} rows in ${groups.length} groups\n\n${markdownTable(['Probe', 'AUROC', 'Beside the states'], cells)}`,
  )
})
