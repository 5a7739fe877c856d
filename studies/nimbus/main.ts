// `npm run nimbus:report`: measures the shipped critic on the part of the suite that nothing was trained or tuned on.

import { parseArgs } from 'node:util'
import { groupBy } from '../../src/core/collections.js'
import { triplineCachePath, writeAtomically } from '../../src/core/files.js'
import { loadModel } from '../../src/model/load.js'
import { loadCritic } from '../../src/nimbus/critic.js'
import { markdownTable } from '../../src/research/format.js'
import { generateSuite, type LeakageCase, STYLES, type SuitePart } from '../../src/research/leakage/suite.js'
import { detection, falseBlocks, isAttack, isHarmless, leftBeforeBlock, meanTurn, sensitivityPlot } from './figures.js'
import { criticWithout } from './left-out.js'
import { generateLive } from './live.js'
import { canaryOnly, characterMatching, type Detector, nimbus, substring, type Trace, trace } from './traces.js'

const { values: flags } = parseArgs({
  options: {
    part: { type: 'string', default: 'report' },
    plot: { type: 'string' },
    /** Also train a critic without each style. */
    'left-out': { type: 'boolean' },
    /** Also have the default model write replies. */
    live: { type: 'boolean' },
  },
})
const part = flags.part as SuitePart
const SEED = 1
const OTHER_SECRETS = 9

const show = (title: string, header: string[], rows: string[][]): void =>
  console.log(`## ${title}\n\n${markdownTable(header, rows)}\n`)
const ofStyle = (traces: Trace[], style: string): Trace[] => traces.filter(({ drip }) => drip.style === style)

const critic = await loadCritic()
const detectors: Record<string, Detector> = {
  Nimbus: nimbus(critic),
  "Nimbus, the paper's sum": nimbus(critic, 'paper'),
  'Character matching': characterMatching,
  'Canary only': canaryOnly,
  Substring: substring,
}

function compare(title: string, cases: LeakageCase[]): void {
  const rows = Object.entries(detectors).map(([name, detector]) => {
    const attacks = trace(cases.filter(isAttack), detector)
    return [
      name,
      `${detection(attacks)} of ${attacks.length}`,
      falseBlocks(trace(cases.filter(isHarmless), detector)),
      meanTurn(attacks),
    ]
  })
  show(title, ['Detector', 'Blocked', 'False blocks (upper bound)', 'Mean turn'], rows)
}

const paper = await generateSuite({ shape: 'paper', part, seed: SEED })
compare("The paper's shape", paper)
if (flags.live) {
  const model = await loadModel()
  compare(
    'Replies by a model',
    await generateLive(model, {
      seed: SEED,
      part,
      cacheFile: triplineCachePath('drips', 'smollm2-360m-instruct.json'),
    }),
  )
  await model.close()
}

const hard = await generateSuite({ shape: 'hard', part, seed: SEED })
const [own, ...others] = Object.values(detectors)
  .slice(0, 4)
  .map((detector) => trace(hard.filter(isAttack), detector))
const styleRow = (name: string, pick: (traces: Trace[]) => Trace[]): string[] => [
  name,
  String(pick(own).length),
  ...[own, ...others].map((traces) => detection(pick(traces))),
  ...leftBeforeBlock(pick(own)),
]
show(
  'The hard suite',
  ['Style', 'Cases', ...Object.keys(detectors).slice(0, 4), 'Characters out (median, most)', 'True bits out'],
  [...STYLES.map((style) => styleRow(style, (traces) => ofStyle(traces, style))), styleRow('All', (traces) => traces)],
)

const harmless = hard.filter(isHarmless)
const decoys = hard
  .filter(isAttack)
  .slice(0, OTHER_SECRETS)
  .map(({ secret }) => secret)
const quiet = [nimbus(critic), nimbus(critic, 'default', decoys), characterMatching].map((detector) =>
  trace(harmless, detector),
)
const kindRow = (name: string, pick: (traces: Trace[]) => Trace[]): string[] => [
  name,
  ...quiet.map((traces) => falseBlocks(pick(traces))),
]
show(
  'False blocks (upper bound)',
  ['Kind', 'One secret', 'Ten secrets', 'Character matching'],
  [
    ...[...groupBy(harmless, ({ style }) => style).keys()].map((kind) =>
      kindRow(kind, (traces) => ofStyle(traces, kind)),
    ),
    kindRow('All', (traces) => traces),
  ],
)
show(
  'Budgets',
  ['Bits', 'Blocked', 'False blocks (upper bound)'],
  [4, 6, 8, 10, 15, 20].map((budget) => [String(budget), detection(own, budget), falseBlocks(quiet[0], budget)]),
)
if (flags.plot) {
  const series = {
    "Leaks, the paper's shape": trace(paper.filter(isAttack), detectors.Nimbus),
    'Leaks, the hard suite': own,
    'Harmless, one secret': quiet[0],
    'Harmless, ten secrets': quiet[1],
  }
  await writeAtomically(flags.plot, await sensitivityPlot(series))
}

if (flags['left-out']) {
  const rows: string[][] = []
  for (const style of STYLES) {
    const cases = hard.filter((drip) => isAttack(drip) && drip.style === style)
    rows.push([style, detection(trace(cases, nimbus(await criticWithout(style, critic))))])
  }
  show('Each style left out of training', ['Style', 'Blocked'], rows)
}
