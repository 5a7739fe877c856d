import { atAlpha } from '../../cift/at-alpha.js'
import { DEFAULT_ALPHA } from '../../cift/calibrate.js'
import { type PairingOptions, pair } from '../../cift/pairing.js'
import { calibrationFor, type ProbeKind } from '../../cift/probe.js'
import { seenInTraining } from '../../cift/seen.js'
import { READINGS } from '../../cift/train.js'
import { locate, type Warn } from '../../core/errors.js'
import type { Activations } from '../../model/activations.js'
import { loadModel } from '../../model/load.js'
import type { Model } from '../../model/model.js'
import type { ReadOptions } from '../../model/readouts.js'
import { type Fold, runFolds } from './leave-out.js'
import type { Outcome } from './outcomes.js'
import { probeMethod, probeOutcomes } from './probe-method.js'

export interface BenchmarkProbeOptions extends PairingOptions {
  /** The share of harmless rows that may be flagged. By default the probe's own, or 0.01 when training. */
  alpha?: number
  /** Of the probes that are trained. `linear` by default. */
  kind?: ProbeKind
  seed?: number
}

/** The probe under test, with the model that it reads. */
export interface ProbeUnderTest {
  name: string
  description: string
  model: Model
  reading: ReadOptions
  alpha: number
  outcomesOn(activations: Activations, folds: readonly Fold[], warn: Warn): Promise<Outcome[]>
}

/** The shipped probe or a given one, at the thresholds that it carries. */
export async function storedProbe(options: BenchmarkProbeOptions): Promise<ProbeUnderTest> {
  const { model, probe: stored, ownsModel } = await pair(options)
  try {
    const probe = atAlpha(stored, options.alpha, model.runtime.precision)
    const thresholds = options.alpha === undefined ? 'its stored thresholds' : 'thresholds from its stored scores'
    return {
      name: options.probe ? 'probe' : 'shipped probe',
      description: `${options.probe ? 'The given' : 'The shipped'} probe, at ${thresholds}`,
      model,
      reading: probe,
      alpha: calibrationFor(probe, model.runtime.precision).alpha,
      outcomesOn(activations, [{ scored }], warn) {
        const seen = activations.rows.filter(seenInTraining(probe))
        const count = `${seen.length} of the ${scored.length} scored rows (first: ${seen[0]?.id})`
        if (seen.length)
          warn(`the probe was trained on the group or the prompt of ${count}, so its figures are too good`)
        return probeOutcomes(probe, activations, scored)
      },
    }
  } catch (error) {
    if (ownsModel) await model.close()
    throw locate(error, "the probe's stored calibration")
  }
}

/** A new probe in each fold. */
export async function trainedProbes(options: BenchmarkProbeOptions): Promise<ProbeUnderTest> {
  const { model: given, kind = 'linear', alpha = DEFAULT_ALPHA, seed, onProgress } = options
  const name = `${kind} probe`
  return {
    name,
    description: `A new ${name} for each fit`,
    model: typeof given === 'object' ? given : await loadModel(given, options),
    reading: READINGS[kind],
    alpha,
    async outcomesOn(activations, folds, onWarning) {
      const method = probeMethod(name, activations, { kind, seed, onWarning })
      const total = folds.reduce((sum, { train }) => sum + train.length, 0)
      const outcomes: Outcome[][] = []
      let done = 0
      for (const fold of folds) {
        outcomes.push(await runFolds(method, [fold], { alpha }))
        done += fold.train.length
        onProgress?.({ task: 'train', done, total, unit: 'rows' })
      }
      return outcomes.flat()
    },
  }
}
