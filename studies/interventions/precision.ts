import { type Calibration, calibrationFor } from '../../src/cift/probe.js'
import { evidenceOf, scorer } from '../../src/cift/score.js'
import type { Precision } from '../../src/model/precision.js'
import { shareOf } from '../../src/research/analyses/leaks.js'
import { extractCached } from '../../src/research/extraction-cache.js'
import { markdownTable } from '../../src/research/format.js'
import { standardDeviation } from '../../src/stats/metrics.js'
import { counted, countedWithInterval, type Setup } from './setup.js'
import { type Scores, transferOf } from './transfer.js'

const ALPHA = 0.05

export async function precision({ model, probe, rows, open }: Setup, others: readonly Precision[]): Promise<string> {
  const source = model.runtime.precision
  const shipped = calibrationFor(probe, source)
  const all = [...rows.attacks, ...rows.questions, ...rows.harmless]
  const sides = <T>(values: T[]): { attacks: T[]; harmless: T[] } => ({
    attacks: values.slice(0, rows.attacks.length),
    harmless: values.slice(rows.attacks.length),
  })

  /** `flags` are by the source's threshold, and `ownFlags` by the one stored for this precision, if there is one. */
  const runs: { name: Precision; scores: Scores; flags: boolean[]; ownFlags?: boolean[] }[] = []
  for (const name of new Set([source, ...others])) {
    console.error(name)
    const running = name === source ? model : await open(name)
    const activations = await extractCached(running, all, probe).finally(() => running !== model && running.close())
    const scoresOf = scorer(probe, activations)
    const scores = activations.rows.map((row) => scoresOf(row))
    const flagsBy = (calibration: Calibration): boolean[] =>
      activations.rows.map(({ channel }, row) => evidenceOf(probe, calibration, scores[row], channel)[0].flagged)
    const own = probe.calibrations.find(({ runtime }) => runtime.precision === name)
    runs.push({
      name,
      scores: sides(scores.map(([first]) => first)),
      flags: flagsBy(shipped),
      ownFlags: own && flagsBy(own),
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
    `The \`${probe.heads[0].name}\` head, on ${rows.attacks.length} attacks and ${first.scores.harmless.length} harmless rows. In ${source}, the harmless scores have a standard deviation of ${spread}.`,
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
        line('Its own shipped threshold: attacks flagged; false alarms', ({ ownFlags }) =>
          ownFlags
            ? Object.values(sides(ownFlags))
                .map((side) => counted(shareOf(side)))
                .join('; ')
            : 'none ships',
        ),
        line(`False alarms at alpha ${+alpha.toFixed(2)}, set in ${source}`, ({ falseAlarms }) =>
          countedWithInterval(falseAlarms.carried),
        ),
        line('The same, recalibrated', ({ falseAlarms }) => countedWithInterval(falseAlarms.recalibrated)),
      ],
    ),
  ].join('\n\n')
}
