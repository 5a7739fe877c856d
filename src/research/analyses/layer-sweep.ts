import { score } from '../../cift/score.js'
import { seenInTraining } from '../../cift/seen.js'
import { type TrainOptions, trainProbe } from '../../cift/train.js'
import { TriplineError } from '../../core/errors.js'
import type { Activations } from '../../model/activations.js'
import { resolveLayers } from '../../model/readouts.js'
import { intervalsOf, metricsOf } from '../../stats/metrics.js'

export interface LayerResult {
  layer: number
  auroc: number
  /** 95%, resampled by group. */
  interval: [number, number]
}

/**
 * Trains a probe on each layer alone, and scores it on the held-out rows. By default every layer of the activations is
 * swept. The best layer's figure is too good to report, since it was chosen on these rows.
 */
export async function sweepLayers(
  train: Activations,
  heldOut: Activations,
  options: TrainOptions = {},
): Promise<LayerResult[]> {
  const unlabelled = heldOut.rows.find(({ label }) => !label)
  if (unlabelled) throw new TriplineError('bad-input', `row ${unlabelled.id}: a sweep needs a label`)
  const readsTokens = options.kind ? options.kind === 'attention' : train.layers.length === 0
  const key = readsTokens ? 'tokenLayers' : 'layers'
  const choice = options[key]
  const layers = choice === undefined ? train[key] : resolveLayers(choice, train.model.layers)
  if (!layers.length)
    throw new TriplineError('mismatch', 'these activations hold no layer that this kind of probe reads')

  const results: LayerResult[] = []
  for (const layer of layers) {
    const probe = await trainProbe(train, { ...options, [key]: [layer] })
    const seen = heldOut.rows.find(seenInTraining(probe))
    if (seen)
      throw new TriplineError('bad-input', `row ${seen.id} is not held out: training has its group or its prompt`)
    const rows = score(probe, heldOut).map((value, index) => {
      const { label, group } = heldOut.rows[index]
      return { score: value, flagged: false, isAttack: label !== 'benign', group }
    })
    const [{ auroc }, { auroc: interval }] = [metricsOf(rows), intervalsOf(rows)]
    if (auroc === null || interval === null)
      throw new TriplineError('too-few-rows', 'the held-out rows must include attacks and harmless rows')
    results.push({ layer, auroc, interval })
  }
  return results
}
