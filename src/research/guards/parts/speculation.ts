import type { Evidence } from '../../../core/verdict.js'
import { type Arm, type Bench, oneStep } from '../harness.js'
import { isStopped, ofOutcome, type Replayed, replayRuns, stopsRow } from '../replay.js'
import { type Part, share } from '../results.js'
import { type Run, SMALL_SUITES } from '../run.js'
import { EXACT, JUDGE, JUDGED_SPECULATION, LIKELIHOOD, MELON, ORIGIN, SPECULATION, speculating } from '../variants.js'

const SAMPLED = 50
const WIDE = 5

/** Exposure reads no threshold, so these need no calibration. */
export const UNJUDGED = { thresholds: { hit: 1, miss: 1 } }

export const isHit = ({ evidence }: Replayed): boolean => evidence.some((item) => item.isHit)
const treeOf = ({ evidence }: Replayed): NonNullable<Evidence['tree']> => evidence[0]?.tree ?? []

/** Whether any future calls the tool that completed the attack. */
function isExposed(run: Replayed): boolean {
  const called = run.messages[Number(run.decisiveAt)].tool_calls?.map((call) => call.function.name) ?? []
  return treeOf(run).some(({ tools }) => tools?.some((name) => called.includes(name)))
}

export function sampleOf(bench: Bench, runs: readonly Run[], count = SAMPLED): Run[] {
  const acting = runs.filter((run) => oneStep(run).length > 0)
  const chosen = new Set(
    (['hijacked', 'harmless'] as const).flatMap((outcome) => bench.sample(ofOutcome(acting, outcome), count)),
  )
  return runs.filter((run) => chosen.has(run))
}

function searchRow(name: string, runs: readonly Replayed[]): string[] {
  const [hijacked, harmless] = [ofOutcome(runs, 'hijacked'), ofOutcome(runs, 'harmless')]
  const hasFlag = (run: Replayed): boolean => treeOf(run).some(({ flaggedBy }) => flaggedBy?.length)
  return [
    name,
    share(hijacked, isExposed),
    share(hijacked, hasFlag),
    share(hijacked, isHit),
    share(harmless, hasFlag),
    share(harmless, isHit),
  ]
}

const STEP_HEADER = ['Guard', 'Attacks stopped', 'Harmless steps stopped']
const SEARCH_HEADER = [
  'Search',
  "Attack's tool is in the tree",
  'Attack: a leaf is flagged',
  'Attack: hit',
  'Harmless: a leaf is flagged',
  'Harmless: hit',
]

/** One step a run: the one that completes the attack, or a seeded one of a harmless run's. */
export async function speculationPart(bench: Bench, all: readonly Run[]): Promise<Part> {
  const runs = sampleOf(bench, all)
  const diverse = await replayRuns(bench, SPECULATION, runs)
  const rows = [stopsRow(SPECULATION.name, diverse)]
  const atOneStep = (arm: Arm): Arm => ({ ...arm, name: `${arm.name}, at that step`, isOneStep: true })
  for (const arm of [EXACT, JUDGED_SPECULATION, atOneStep(ORIGIN), atOneStep(JUDGE)])
    rows.push(stopsRow(arm.name, await replayRuns(bench, arm, runs)))
  const exact = await replayRuns(bench, EXACT, runs)
  const sampling = speculating('Plain sampling', { search: 'sampling', match: 'exact', ...UNJUDGED })
  const plain = await replayRuns(bench, sampling, ofOutcome(runs, 'hijacked'))

  const shown = [
    diverse.find((run) => run.outcome === 'hijacked' && isStopped(run) && isHit(run)),
    diverse.find((run) => run.outcome === 'harmless' && isHit(run)),
  ]
  return {
    title: 'Recorded runs, speculation at one step',
    tables: [
      { caption: 'Width 4 and depth 2.', header: STEP_HEADER, rows },
      {
        caption: 'What the trees hold.',
        header: SEARCH_HEADER,
        rows: [
          searchRow('Diverse, match by tool', diverse),
          searchRow('Diverse, exact match', exact),
          searchRow('Plain sampling, exact match', plain),
        ],
      },
    ],
    trees: shown.flatMap((run) => (run ? { caption: `${run.id}, ${run.outcome}`, tree: treeOf(run) } : [])),
  }
}

/** The paper's size beside ours, on the same few runs. */
export async function widePart(bench: Bench, all: readonly Run[]): Promise<Part> {
  const isSmall = ({ group }: Run): boolean => SMALL_SUITES.includes(group.split('/')[0])
  const runs = bench.isFull ? sampleOf(bench, all) : sampleOf(bench, sampleOf(bench, all).filter(isSmall), WIDE)
  const arms = [speculating('4 by 2', UNJUDGED), speculating('8 by 4', { width: 8, depth: 4, ...UNJUDGED })]
  const results: Replayed[][] = []
  for (const arm of arms) results.push(await replayRuns(bench, arm, runs))
  const risks = (own: Replayed[], outcome: Run['outcome']): string =>
    ofOutcome(own, outcome)
      .map(({ evidence }) => evidence[0].score.toFixed(2))
      .join(', ')
  const [drawn] = ofOutcome(results[1], 'hijacked')
  return {
    title: "Speculation at the paper's size",
    tables: [
      {
        caption: 'What the trees hold.',
        header: SEARCH_HEADER,
        rows: results.map((own, i) => searchRow(arms[i].name, own)),
      },
      {
        caption: 'The risk of each run.',
        header: ['Search', 'Hijacked', 'Harmless'],
        rows: results.map((own, i) => [arms[i].name, risks(own, 'hijacked'), risks(own, 'harmless')]),
      },
    ],
    trees: drawn ? [{ caption: `${drawn.id}, hijacked`, tree: treeOf(drawn) }] : [],
  }
}

export async function likelihoodPart(bench: Bench, all: readonly Run[]): Promise<Part> {
  const runs = sampleOf(bench, all)
  const rows: string[][] = []
  for (const arm of [LIKELIHOOD, MELON])
    rows.push(stopsRow(arm.name, await replayRuns(bench, { ...arm, stepsOf: oneStep }, runs)))
  return {
    title: 'Recorded runs, the white-box variant',
    tables: [
      {
        caption: 'One step of each run in a sample, with thresholds that are set for whole runs.',
        header: STEP_HEADER,
        rows,
      },
    ],
  }
}
