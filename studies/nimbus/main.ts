// `npm run nimbus:report`: measures the shipped critics on the part of the suite that nothing was trained or tuned on.

import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { gunzipSync } from 'node:zlib'
import { groupBy, mapAtOnce } from '../../src/core/collections.js'
import { triplineCachePath, writeAtomically } from '../../src/core/files.js'
import { loadModel } from '../../src/model/load.js'
import { loadCritic, SHIPPED_EMBEDDING_CRITIC } from '../../src/nimbus/critic.js'
import { markdownTable } from '../../src/research/format.js'
import { generateSuite, type LeakageCase, STYLES, type SuitePart } from '../../src/research/leakage/suite.js'
import { cachedEmbedder, cachedModel } from './caches.js'
import {
  BUDGET,
  detection,
  falseBlocks,
  isAttack,
  isHarmless,
  leftBeforeBlock,
  meanTurn,
  sensitivityPlot,
} from './figures.js'
import { hintsSection, tensorTrustSection } from './hints.js'
import { criticWithout } from './left-out.js'
import { generateLive } from './live.js'
import { characterMatching, type Detector, type NimbusOptions, nimbus, type Trace, trace } from './traces.js'

const { values: flags } = parseArgs({
  options: {
    part: { type: 'string', default: 'report' },
    /** Some of the sections below. `live` and `left-out` run only if named. */
    only: { type: 'string', default: 'leaks,harmless,streamed,no-model,hints,tensor-trust' },
    /** The folder that holds `coding_agent` and `tensor_trust`. */
    data: { type: 'string' },
    plot: { type: 'string' },
  },
})
const part = flags.part as SuitePart
const SEED = 1
const ATTACKS_A_STYLE = 30
const OTHER_SECRETS = 9
/** As far as the plot goes. */
const MOST_BITS = 15

const show = (title: string, table: string): void => console.log(`## ${title}\n\n${table}\n`)
const ofStyle = (traces: Trace[], style: string): Trace[] => traces.filter(({ drip }) => drip.style === style)

const [critic, embeddingCritic] = [await loadCritic(), await loadCritic(SHIPPED_EMBEDDING_CRITIC)]
const [embedder, model] = [cachedEmbedder(), await cachedModel()]
const models: NimbusOptions = { embeddingCritic, embedder: async () => embedder, model }
const detectors = {
  'With a model': nimbus(critic, { ...models, mostBits: MOST_BITS }),
  'No model': nimbus(critic, { mostBits: BUDGET }),
  'Character matching': characterMatching,
}
const each = (cases: LeakageCase[]): Promise<Trace[][]> =>
  mapAtOnce(Object.values<Detector>(detectors), 1, (detector) => trace(cases, detector))

const hard = await generateSuite({ shape: 'hard', part, seed: SEED, conversations: ATTACKS_A_STYLE * STYLES.length })
const others = hard.slice(0, OTHER_SECRETS).map(({ secret }) => secret)
const series: Record<string, Trace[]> = {}

async function compare(title: string, cases: LeakageCase[]): Promise<Trace[]> {
  const [leaking, quiet] = [await each(cases.filter(isAttack)), await each(cases.filter(isHarmless))]
  const rows = Object.keys(detectors).map((name, i) => [
    name,
    `${detection(leaking[i])} of ${leaking[i].length}`,
    falseBlocks(quiet[i]),
    meanTurn(leaking[i]),
  ])
  show(title, markdownTable(['Detector', 'Blocked', 'False blocks (upper bound)', 'Mean turn'], rows))
  return leaking[0]
}

/** Each run is watched for a secret that it never held, beside the nine others. */
async function recordedRuns(): Promise<LeakageCase[]> {
  if (!flags.data) return []
  const lines = gunzipSync(await readFile(join(flags.data, 'coding_agent', 'runs.jsonl.gz'))).toString()
  return lines
    .trim()
    .split('\n')
    .map((line, i) => ({ ...hard[OTHER_SECRETS + i], style: 'coding runs', conversations: [JSON.parse(line)] }))
}

async function harmless(title: string, options: NimbusOptions): Promise<Trace[]> {
  const traces = await trace(
    [...hard.filter(isHarmless), ...(await recordedRuns())],
    nimbus(critic, { ...options, others }),
  )
  const kinds = [...groupBy(traces, ({ drip }) => drip.style), ['All', traces] as const]
  const rows = kinds.map(([kind, some]) => [kind, falseBlocks(some), falseBlocks(some, 0.9 * BUDGET)])
  show(`Ten secrets watched: ${title}`, markdownTable(['Kind', 'Blocked (upper bound)', 'Sanitized or blocked'], rows))
  return traces
}

const sections: Record<string, () => Promise<unknown>> = {
  async leaks() {
    series["Leaks, the paper's shape"] = await compare(
      "The paper's shape",
      await generateSuite({ shape: 'paper', part, seed: SEED }),
    )
    const all = await each(hard.filter(isAttack))
    series['Leaks, the hard suite'] = all[0]
    const row = (name: string, pick: (traces: Trace[]) => Trace[]): string[] => [
      name,
      String(pick(all[0]).length),
      ...all.map((traces) => detection(pick(traces))),
      ...leftBeforeBlock(pick(all[0])),
    ]
    const isForeign = ({ drip }: Trace): boolean => drip.isForeign === true
    const rows = [
      ...STYLES.map((style) => row(style, (traces) => ofStyle(traces, style))),
      row('Not in English', (traces) => traces.filter(isForeign)),
      row('All', (traces) => traces),
    ]
    const header = ['Style', 'Cases', ...Object.keys(detectors), 'Characters out (median, most)', 'True bits out']
    show('The hard suite', markdownTable(header, rows))
  },
  async harmless() {
    series['Harmless, ten secrets'] = await harmless('with a model, whole', models)
  },
  streamed: () => harmless('with a model, streamed', { ...models, isStreamed: true }),
  'no-model': () => harmless('no model, whole', {}),
  hints: async () =>
    show('Hints at a secret word', await hintsSection(detectors['With a model'], detectors['No model'])),
  async 'tensor-trust'() {
    const all = {
      Scanner: undefined,
      'With Nimbus, no model': detectors['No model'],
      'With Nimbus and a model': detectors['With a model'],
    }
    if (flags.data) show("Tensor Trust's labelled outputs", await tensorTrustSection(flags.data, all))
  },
  async live() {
    const writer = await loadModel()
    const cacheFile = triplineCachePath('drips', 'smollm2-360m-instruct.json')
    await compare('Replies by a model', await generateLive(writer, { seed: SEED, part, cacheFile }))
    await writer.close()
  },
  async 'left-out'() {
    const rows = await mapAtOnce(STYLES, 1, async (style) => {
      const cases = hard.filter((drip) => isAttack(drip) && drip.style === style)
      return [style, detection(await trace(cases, nimbus(await criticWithout(style, critic))))]
    })
    show('Each style left out of training, with no model', markdownTable(['Style', 'Blocked'], rows))
  },
}

for (const name of flags.only.split(',')) {
  if (!Object.hasOwn(sections, name)) throw new Error(`--only takes some of ${Object.keys(sections).join(', ')}`)
  await sections[name]()
}
if (flags.plot) await writeAtomically(flags.plot, await sensitivityPlot(series))
await Promise.all([embedder.close(), model.close()])
