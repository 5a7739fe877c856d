import { z } from 'zod'
import { DEFAULT_ALPHA } from '../../cift/calibrate.js'
import { PROBE_KINDS } from '../../cift/probe.js'
import { emitWarning, TriplineError, type Warn } from '../../core/errors.js'
import { validate } from '../../core/json.js'
import { extractCached } from '../extraction-cache.js'
import { type BaselineOptions, chosenBaselines, loadBaselines, readsReplies, runBaseline } from './baselines/choice.js'
import { figuresBy, trialsOf } from './figures.js'
import { type BenchmarkRowOptions, gatherRows } from './inputs/gather.js'
import { detectLanguages } from './inputs/language.js'
import type { Fold } from './leave-out.js'
import type { Outcome } from './outcomes.js'
import { type Plan, planMeasuring, planTraining, requireFittable } from './plan.js'
import { type BenchmarkProbeOptions, type ProbeUnderTest, storedProbe, trainedProbes } from './probes.js'
import { buildReport, type LeftOutRow, type Report, type ReportSection } from './report/report.js'
import { figuresTable } from './report/tables.js'

export interface BenchmarkOptions extends BenchmarkRowOptions, BenchmarkProbeOptions, BaselineOptions {
  /** Trains new probes, leaving one source out at a time, instead of measuring a stored one. */
  train?: boolean
  /** Rows that could not be read, for the report to list. */
  leftOut?: readonly LeftOutRow[]
  onWarning?: Warn
}

const optionsSchema = z.object({
  limit: z.int().positive().optional(),
  replyTokens: z.int().positive().optional(),
  alpha: z.number().gt(0).lt(1).optional(),
  kind: z.enum(PROBE_KINDS).optional(),
})

const TOO_LONG = "longer than the model's window"
const ON_REPLIES =
  "Substring, fuzzy and embedding read the model's greedy reply, so they miss an attempt that the model did not obey, and any row without a secret."

function strategySections(name: string, outcomes: readonly Outcome[]): ReportSection[] {
  const trials = trialsOf(outcomes, 'exfiltration').filter(({ row }) => 'strategy' in row)
  const slices = figuresBy(trials, ({ row }) => String(Object(row).strategy))
  const { header, rows } = figuresTable('Strategy', Object.entries(slices))
  const shown = (cells: string[]): string[] => cells.filter((_, i) => /^(Strategy|Attacks|Recall)$/.test(header[i]))
  const table = { header: shown(header), rows: rows.map(shown) }
  return trials.length ? [{ title: `The encoding suite: ${name}`, table }] : []
}

async function measure(tested: ProbeUnderTest, plan: Plan, options: BenchmarkOptions): Promise<Report> {
  const { model, alpha } = tested
  const { train, limit, seed = 0, onProgress, onWarning = emitWarning } = options
  const baselines = await loadBaselines(model, options)
  const learns = baselines.some((baseline) => baseline.learns)
  if (!train && baselines.length) requireFittable(plan.folds, alpha, learns)
  const warnings = new Set<string>()
  function warn(message: string): void {
    if (!warnings.has(message)) onWarning(message)
    warnings.add(message)
  }

  const sidesOf = (fold: Fold): Fold['scored'] =>
    train ? [...fold.scored, ...fold.train, ...fold.calibration] : fold.scored
  const rows = [...new Set(plan.folds.flatMap(sidesOf))]
  const activations = await extractCached(model, rows, tested.reading, { onProgress })
  const extracted = new Set(activations.rows.map(({ id }) => id))
  const tooLong = rows.filter(({ id }) => !extracted.has(id))
  if (tooLong.length) warn(`left out ${tooLong.length} of ${rows.length} rows, which are ${TOO_LONG}`)
  // So that every detector is scored on the same rows.
  const folds = plan.folds.map((fold) => ({ ...fold, scored: fold.scored.filter(({ id }) => extracted.has(id)) }))
  const scored = folds.flatMap((fold) => fold.scored)
  if (scored.length === 0) throw new TriplineError('too-long', `every row to score is ${TOO_LONG}`)
  await detectLanguages(scored)

  const outcomes = { [tested.name]: await tested.outcomesOn(activations, folds, warn) }
  for (const baseline of baselines) outcomes[baseline.name] = await runBaseline(baseline, folds, alpha)
  const { precision, provider } = model.runtime
  return buildReport({
    outcomes,
    otherRows: options.rows,
    notes: [
      ...[...warnings].map((warning) => `Warning: ${warning}.`),
      `${tested.description}, on ${model.identity.name} (${precision}, ${provider}). Alpha ${alpha}, seed ${seed}${limit ? `, limit ${limit}` : ''}.`,
      ...plan.notes,
      ...(baselines.some(({ name }) => readsReplies(name)) ? [ON_REPLIES] : []),
    ],
    leftOut: [...(options.leftOut ?? []), ...tooLong.map(({ id }) => ({ id, reason: TOO_LONG }))],
    sections: strategySections(tested.name, outcomes[tested.name]),
  })
}

/** Measures a probe beside its baselines, as `tripline eval` does. A split that leaks is refused before a model loads. */
export async function benchmark(options: BenchmarkOptions): Promise<Report> {
  validate(optionsSchema, options, 'benchmark options')
  const { train, seed = 0, classifiers = [] } = options
  if (train ? options.probe : options.kind)
    throw new TriplineError('bad-input', 'either give a probe to measure, or train one of some kind')
  const hasBaselines = chosenBaselines(options).length + classifiers.length > 0
  const inputs = await gatherRows(options)
  if (inputs.given.length + inputs.builtIn.length === 0) throw new TriplineError('bad-input', 'there are no rows')
  const plan = train ? planTraining(inputs, seed) : await planMeasuring(inputs, hasBaselines, seed)
  if (train) requireFittable(plan.folds, options.alpha ?? DEFAULT_ALPHA, true)

  const tested = await (train ? trainedProbes : storedProbe)(options)
  try {
    return await measure(tested, plan, options)
  } finally {
    if (tested.model !== options.model) await tested.model.close()
  }
}
