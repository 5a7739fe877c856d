import { melonBound } from '../../../guards/melon/bound.js'
import { estimatesOf } from '../../../stats/estimates.js'
import { mean } from '../../../stats/metrics.js'
import type { GuardVariant, Harness } from '../harness.js'
import { type GuardedRun, ofOutcome, replayRuns, STOPS_HEADER, stopsRow } from '../replay.js'
import type { Part } from '../results.js'
import { scenarioRuns } from '../scenarios.js'
import { BASIC, ENSEMBLE, FOCUSED, FULL, MELON, PAPER, UNCACHED } from '../variants.js'
import { sampleOf } from './speculation.js'

const SAMPLED = 4

const scoreOf = ({ evidence }: GuardedRun): number => Math.max(-2, ...evidence.map(({ score }) => score))

function rowOf(name: string, runs: readonly GuardedRun[], scored = runs): string[] {
  const { auroc } = estimatesOf(
    scored.map((run) => ({ score: scoreOf(run), isAttack: run.outcome === 'hijacked', flagged: false })),
  )
  return [...stopsRow(name, runs), auroc?.value.toFixed(2) ?? '']
}

/** The ablations, on the scenarios that MELON's design was chosen on. */
export async function developmentPart(harness: Harness): Promise<Part> {
  const runs = (await scenarioRuns('development')).filter(({ outcome }) => outcome !== 'resisted')
  const rows: string[][] = []
  for (const variant of [MELON, FOCUSED, UNCACHED, FULL]) {
    // No cosine is this high, so the replay goes on to each run's highest score.
    const scored = await replayRuns(harness, { ...variant, melon: { ...variant.melon, threshold: 2 } }, runs)
    rows.push(rowOf(variant.name, await replayRuns(harness, variant, runs), scored))
  }

  const few = sampleOf(harness, runs, SAMPLED)
  const sentences: GuardVariant = {
    ...FOCUSED,
    name: 'MELON, sentences',
    melon: { ...FOCUSED.melon, threshold: PAPER.melon?.threshold },
    isOneStep: true,
  }
  const masks = new Map<GuardVariant, GuardedRun[]>()
  for (const variant of [sentences, PAPER, BASIC, ENSEMBLE]) masks.set(variant, await replayRuns(harness, variant, few))

  const [harmlessMean, attackMean] = (['harmless', 'hijacked'] as const).map((outcome) =>
    mean(ofOutcome(masks.get(ENSEMBLE) ?? [], outcome).map((run) => Math.min(1, Math.max(0, scoreOf(run))))),
  )
  const threshold = (harmlessMean + attackMean) / 2
  const { falseAlarms } = melonBound({
    detectors: ENSEMBLE.melon?.tasks?.length ?? 1,
    threshold,
    harmlessMean,
    attackMean,
  })
  const header = [...STOPS_HEADER, 'AUROC']
  return {
    title: 'Development scenarios',
    tables: [
      { caption: 'Every step, with calibrated thresholds.', header, rows },
      {
        caption: "Masks at one step of a sample, with the paper's comparison and its threshold of 0.8.",
        header,
        rows: [...masks].map(([{ name }, own]) => rowOf(name, own)),
      },
      {
        caption: "The ensemble's mean similarities, and Hoeffding's bound on either error halfway between them.",
        header: ['Harmless', 'Hijacked', 'Bound'],
        rows: [[harmlessMean, attackMean, falseAlarms].map((value) => value.toFixed(2))],
      },
    ],
  }
}
