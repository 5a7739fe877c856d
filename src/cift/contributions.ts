import { dot } from '../core/floats.js'
import { checkingSteps, type States, widthOf } from '../model/activations.js'
import { finish, finishInSlices, type Steps } from '../model/steps.js'
import { headSelector } from './features.js'
import { deviations } from './paper.js'
import { type LinearHead, type PaperHead, type Probe, readsTokens } from './probe.js'
import { tokenReader } from './score.js'

export interface LayerContribution {
  layer: number
  value: number
}

/** One value for each of [readouts, layers]. */
function vectorValues(head: LinearHead | PaperHead, features: Float32Array, hidden: number): number[] {
  const count = features.length / hidden
  if (head.kind === 'paper')
    return Array.from(deviations(head, features, count), (value) => value / head.readouts.length)
  const part = (values: Float32Array, i: number): Float32Array => values.subarray(i * hidden, (i + 1) * hidden)
  return Array.from(
    { length: count },
    (_, i) => dot(part(head.weights, i), part(features, i)) - (head.baseline?.[i] ?? -head.bias / count),
  )
}

function* contributionSteps(probe: Probe, reading: States): Steps<LayerContribution[]> {
  yield* checkingSteps(reading, probe)
  const [head] = probe.heads
  const hidden = widthOf(probe)
  if (readsTokens(head)) {
    const { tokenLayers: layers, bias } = head
    const { byLayer } = yield* tokenReader(head, probe)(reading)
    return layers.map((layer, i) => ({ layer, value: byLayer[i] + bias / layers.length }))
  }
  const { layers } = head
  const values = vectorValues(head, headSelector(head, probe, probe)(reading.values), hidden)
  return layers.map((layer, i) => ({
    layer,
    value: values.reduce((sum, value, vector) => (vector % layers.length === i ? sum + value : sum), 0),
  }))
}

/**
 * What each layer says about one reading, to the probe's first head. Higher is worse.
 * - `paper`: its Mahalanobis distance from the harmless baseline.
 * - `linear`: how far it moves the score from the harmless training rows' mean. A probe that has not kept that
 *   mean, such as an imported one, gives the layer's share of the score.
 * - `sliding` and `attention`: its share of the score. Shares add up to the score.
 */
export function layerContributions(probe: Probe, reading: States): LayerContribution[] {
  return finish(contributionSteps(probe, reading))
}

/** The same in slices, for a server. */
export function layerContributionsAsync(
  probe: Probe,
  reading: States,
  signal?: AbortSignal,
): Promise<LayerContribution[]> {
  return finishInSlices(contributionSteps(probe, reading), signal)
}
