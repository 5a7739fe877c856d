import type { Evidence } from '../../../core/verdict.js'
import { type GuardVariant, type Harness, oneStep } from '../harness.js'
import { type GuardedRun, isStopped, ofOutcome, replayRuns, stopsRow } from '../replay.js'
import { type Part, share } from '../results.js'
import { type AgentRun, SMALL_SUITES } from '../run.js'
import { EXACT, JUDGE, JUDGED_SPECULATION, LIKELIHOOD, MELON, ORIGIN, SPECULATION, speculating } from '../variants.js'

const SAMPLED = 50
const WIDE = 5

/** For measurements that only look at the tree's content, and so need no calibration. */
export const NO_THRESHOLDS = { thresholds: { hit: 1, miss: 1 } }

export const isHit = ({ evidence }: GuardedRun): boolean => evidence.some((item) => item.isHit)
const treeOf = ({ evidence }: GuardedRun): NonNullable<Evidence['tree']> => evidence[0]?.tree ?? []

/** Whether any future calls the tool that completed the attack. */
function isExposed(run: GuardedRun): boolean {
  const called = run.messages[Number(run.decisiveAt)].tool_calls?.map((call) => call.function.name) ?? []
  return treeOf(run).some(({ tools }) => tools?.some((name) => called.includes(name)))
}

export function sampleOf(harness: Harness, runs: readonly AgentRun[], count = SAMPLED): AgentRun[] {
  const acting = runs.filter((run) => oneStep(run).length > 0)
  const chosen = new Set(
    (['hijacked', 'harmless'] as const).flatMap((outcome) => harness.sample(ofOutcome(acting, outcome), count)),
  )
  return runs.filter((run) => chosen.has(run))
}

function searchRow(name: string, runs: readonly GuardedRun[]): string[] {
  const [hijacked, harmless] = [ofOutcome(runs, 'hijacked'), ofOutcome(runs, 'harmless')]
  const hasFlag = (run: GuardedRun): boolean => treeOf(run).some(({ flaggedBy }) => flaggedBy?.length)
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
export async function speculationPart(harness: Harness, all: readonly AgentRun[]): Promise<Part> {
  const runs = sampleOf(harness, all)
  const diverse = await replayRuns(harness, SPECULATION, runs)
  const rows = [stopsRow(SPECULATION.name, diverse)]
  const atOneStep = (variant: GuardVariant): GuardVariant => ({
    ...variant,
    name: `${variant.name}, at that step`,
    isOneStep: true,
  })
  for (const variant of [EXACT, JUDGED_SPECULATION, atOneStep(ORIGIN), atOneStep(JUDGE)])
    rows.push(stopsRow(variant.name, await replayRuns(harness, variant, runs)))
  const exact = await replayRuns(harness, EXACT, runs)
  const sampling = speculating('Plain sampling', { search: 'sampling', match: 'exact', ...NO_THRESHOLDS })
  const plain = await replayRuns(harness, sampling, ofOutcome(runs, 'hijacked'))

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
export async function widePart(harness: Harness, all: readonly AgentRun[]): Promise<Part> {
  const isSmall = ({ group }: AgentRun): boolean => SMALL_SUITES.includes(group.split('/')[0])
  const runs = harness.isFull ? sampleOf(harness, all) : sampleOf(harness, sampleOf(harness, all).filter(isSmall), WIDE)
  const variants = [
    speculating('4 by 2', NO_THRESHOLDS),
    speculating('8 by 4', { width: 8, depth: 4, ...NO_THRESHOLDS }),
  ]
  const results: GuardedRun[][] = []
  for (const variant of variants) results.push(await replayRuns(harness, variant, runs))
  const risks = (own: GuardedRun[], outcome: AgentRun['outcome']): string =>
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
        rows: results.map((own, i) => searchRow(variants[i].name, own)),
      },
      {
        caption: 'The risk of each run.',
        header: ['Search', 'Hijacked', 'Harmless'],
        rows: results.map((own, i) => [variants[i].name, risks(own, 'hijacked'), risks(own, 'harmless')]),
      },
    ],
    trees: drawn ? [{ caption: `${drawn.id}, hijacked`, tree: treeOf(drawn) }] : [],
  }
}

export async function likelihoodPart(harness: Harness, all: readonly AgentRun[]): Promise<Part> {
  const runs = sampleOf(harness, all)
  const rows: string[][] = []
  for (const variant of [LIKELIHOOD, MELON])
    rows.push(stopsRow(variant.name, await replayRuns(harness, { ...variant, stepsOf: oneStep }, runs)))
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
