// The shipped probes' design, for any model.

import { calibrate, DEFAULT_ALPHA } from '../cift/calibrate.js'
import type { Probe } from '../cift/probe.js'
import { type TrainOptions, trainProbe } from '../cift/train.js'
import { Random } from '../core/random.js'
import type { Activations } from '../model/activations.js'
import type { LayerChoice } from '../model/readouts.js'
import { calibrates, trains } from './bench/leave-out.js'
import { subset } from './bench/probe-contender.js'
import { OWN_SOURCE } from './corpus/generate.js'
import type { CorpusRow, Part } from './corpus/parts.js'

/** Both read the same layers, so one setting of a stack feeds either. */
export function designsAt(layers: LayerChoice): Record<'attention' | 'lastToken', TrainOptions> {
  return {
    attention: { kind: 'attention', tokenLayers: layers, injectionHead: true },
    lastToken: { kind: 'linear', layers, readouts: ['last'], injectionHead: true },
  }
}

/** Whole groups of Tripline's own rows, so that pairs stay together. A larger share holds all of a smaller one. */
export function sampled(rows: readonly CorpusRow[], shares: Partial<Record<Part, number>> = {}): CorpusRow[] {
  return rows.filter(
    ({ source, part, group }) => source !== OWN_SOURCE || new Random(`share ${group}`).chance(shares[part] ?? 1),
  )
}

/** Trains on the training part, and sets a threshold for each channel on the calibration part. */
export async function buildProbe(
  activations: Activations,
  rows: readonly CorpusRow[],
  { alpha = DEFAULT_ALPHA, ...options }: TrainOptions & { alpha?: number },
): Promise<Probe> {
  const probe = await trainProbe(subset(activations, rows.filter(trains)), options)
  const { onWarning } = options
  return calibrate(probe, subset(activations, rows.filter(calibrates)), { alpha, perChannel: true, onWarning })
}
