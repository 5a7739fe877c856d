import { calibrationFor } from '../../../cift/probe.js'
import { evidenceOf, scorer } from '../../../cift/score.js'
import { loadProbe } from '../../../cift/shipped.js'
import { loadModel } from '../../../model/load.js'
import type { Precision } from '../../../model/precision.js'
import { standardDeviation } from '../../../stats/metrics.js'
import { extractCached } from '../../extraction-cache.js'
import { markdownTable } from '../../rebuild/figures.js'
import { shareOf } from '../leaks.js'
import { type Bench, counted, countedWithInterval } from './bench.js'
import { type Scores, transferOf } from './transfer.js'

const ALPHA = 0.05

export async function precision(
  { model, rows }: Bench,
  others: readonly Precision[],
  threads?: number,
): Promise<string> {
  const probe = await loadProbe()
  const source = model.runtime.precision
  const shipped = calibrationFor(probe, source)
  const all = [...rows.attacks, ...rows.questions, ...rows.harmless]
  const sides = <T>(values: T[]): { attacks: T[]; harmless: T[] } => ({
    attacks: values.slice(0, rows.attacks.length),
    harmless: values.slice(rows.attacks.length),
  })

  const runs: { name: Precision; scores: Scores; flags: boolean[] }[] = []
  for (const name of new Set([source, ...others])) {
    console.error(name)
    const running =
      name === source ? model : await loadModel(model.identity.name, { precision: name, device: 'cpu', threads })
    const activations = await extractCached(running, all, probe).finally(() => running !== model && running.close())
    const scoresOf = scorer(probe, activations)
    const evidence = activations.rows.map((row) => evidenceOf(probe, shipped, scoresOf(row), row.channel))
    runs.push({
      name,
      scores: sides(evidence.map(([first]) => first.score)),
      flags: evidence.map((heads) => heads.some(({ flagged }) => flagged)),
    })
  }

  const [first] = runs
  // A smoke test has too few rows for the usual alpha.
  const alpha = Math.max(ALPHA, 1 / (1 + Math.floor(first.scores.harmless.length / 2)))
  const transfers = runs.map((run) => ({ ...run, ...transferOf(first.scores, run.scores, alpha) }))
  const line = (title: string, cellOf: (run: (typeof transfers)[number]) => string): string[] => [
    title,
    ...transfers.map(cellOf),
  ]
  const spread = standardDeviation(first.scores.harmless).toFixed(2)
  return [
    `${rows.attacks.length} attacks and ${first.scores.harmless.length} harmless rows. In ${source}, the harmless scores have a standard deviation of ${spread}.`,
    markdownTable(
      ['', ...runs.map(({ name }) => name)],
      [
        line(`Correlation with ${source}'s scores`, ({ correlation }) => correlation.toFixed(4)),
        line('Shift: mean, largest', ({ shift, largestShift }) => `${shift.toFixed(2)}, ${largestShift.toFixed(2)}`),
        line('AUROC', ({ auroc }) => auroc.toFixed(3)),
        line(`The shipped ${source} threshold: attacks flagged`, ({ flags }) => counted(shareOf(sides(flags).attacks))),
        line('The same: false alarms', ({ flags }) => counted(shareOf(sides(flags).harmless))),
        line('The same: verdicts that change', ({ flags }) =>
          counted(shareOf(flags.map((flag, row) => flag !== first.flags[row]))),
        ),
        line(`False alarms at alpha ${+alpha.toFixed(2)}, set in ${source}`, ({ falseAlarms }) =>
          countedWithInterval(falseAlarms.carried),
        ),
        line('The same, recalibrated', ({ falseAlarms }) => countedWithInterval(falseAlarms.recalibrated)),
      ],
    ),
  ].join('\n\n')
}
