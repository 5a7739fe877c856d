// CIFT as published in "Caught in the Act(ivation)", section 4.2.

import type { Scalar, Tensor } from '@tensorflow/tfjs-core'
import type { Random } from '../core/random.js'
import { columnMoments } from '../stats/moments.js'
import type { TensorFlow } from '../stats/tensorflow.js'
import { minimize, type Parameter } from '../stats/train.js'
import type { Examples } from './features.js'
import type { PaperHead } from './probe.js'

type PaperWeights = Omit<PaperHead, 'name' | 'layers' | 'readouts'>
type Baseline = Pick<PaperHead, 'centre' | 'inverseScale'>

const RIDGE = 1e-3
const HIDDEN_WIDTHS = [128, 64]
export const PAPER_BASELINE_ROWS = 500

// The paper gives none of these.
const SPARSITY = 1e-3
const SCHEDULE = { steps: 1500, batchSize: 128, learningRate: 2e-3 }

/** Equation 2: each layer's diagonal Mahalanobis distance from the harmless baseline. */
export function deviations({ centre, inverseScale }: Baseline, features: Float32Array, layers: number): Float32Array {
  const hidden = features.length / layers
  return Float32Array.from({ length: layers }, (_, layer) => {
    let sum = 0
    for (let i = layer * hidden; i < (layer + 1) * hidden; i++)
      sum += ((features[i] - centre[i]) * inverseScale[i]) ** 2
    return Math.sqrt(sum)
  })
}

/** Equation 3, then the MLP's logit. */
export function paperScore(head: PaperWeights, features: Float32Array): number {
  let x = Array.from(
    deviations(head, features, head.layerWeights.length),
    (deviation, layer) => deviation * head.layerWeights[layer],
  )
  for (const [depth, { weights, bias }] of head.mlp.entries()) {
    const sums = Array.from(bias, (start, output) =>
      x.reduce((sum, value, input) => sum + value * weights[input * bias.length + output], start),
    )
    x = depth < head.mlp.length - 1 ? sums.map((sum) => Math.max(0, sum)) : sums
  }
  return x[0]
}

function fitBaseline({ rows, isAttack }: Examples): Baseline {
  const all = columnMoments(rows)
  const harmless = rows.filter((_, row) => !isAttack[row])
  const centre = columnMoments(harmless).mean
  const squares = new Float64Array(centre.length)
  for (const row of harmless) for (let i = 0; i < row.length; i++) squares[i] += (row[i] - centre[i]) ** 2
  // The ridge is added to the variance of standardized features, so in raw units it scales with theirs.
  return {
    centre,
    inverseScale: Float32Array.from(
      squares,
      (sum, i) => (sum / harmless.length + RIDGE * all.deviation[i] ** 2) ** -0.5,
    ),
  }
}

function initialParameters(widths: number[], random: Random): Record<string, Parameter> {
  const initial: Record<string, Parameter> = {
    gates: { shape: [widths[0]], values: new Float32Array(widths[0]).fill(Math.log(Math.E - 1)) },
  }
  for (let depth = 0; depth + 1 < widths.length; depth++) {
    const [inputs, outputs] = widths.slice(depth)
    const values = Float32Array.from({ length: inputs * outputs }, () => random.normal() * Math.sqrt(2 / inputs))
    initial[`weights${depth}`] = { shape: [inputs, outputs], values }
    initial[`bias${depth}`] = { shape: [outputs], values: new Float32Array(outputs) }
  }
  return initial
}

export function fitPaperHead(tf: TensorFlow, examples: Examples, random: Random): PaperWeights {
  const layers = examples.rows[0].length / examples.hidden
  const baseline = fitBaseline(examples)
  const distances = examples.rows.map((row) => deviations(baseline, row, layers))
  // Distances all lie near the root of the hidden size, which stalls Adam. It trains on standardized ones, and the
  // first layer takes the standardization in afterwards, so the stored probe has the paper's form.
  const { mean, deviation } = columnMoments(distances)
  const inputs = distances.map((row) =>
    Array.from(row, (distance, layer) => (distance - mean[layer]) / deviation[layer]),
  )
  const widths = [layers, ...HIDDEN_WIDTHS, 1]
  const depths = widths.slice(1).map((_, depth) => depth)

  /** Equation 4. */
  function loss(parameters: Record<string, Tensor>, batch: number[]): Scalar {
    const layerWeights = tf.softplus(parameters.gates)
    let x = tf.mul(tf.tensor2d(batch.map((row) => inputs[row])), layerWeights) // [batch, layers]
    for (const depth of depths) {
      x = tf.add(tf.matMul(depth ? tf.relu(x) : x, parameters[`weights${depth}`]), parameters[`bias${depth}`])
    }
    const labels = tf.tensor2d(batch.map((row) => [Number(examples.isAttack[row])]))
    return tf.add(tf.losses.sigmoidCrossEntropy(labels, x), tf.mul(SPARSITY, tf.sum(layerWeights)))
  }

  const fitted = minimize(tf, {
    initial: initialParameters(widths, random),
    rows: inputs.length,
    loss,
    random,
    ...SCHEDULE,
  })
  const layerWeights = fitted.gates.map((gate) => Math.log1p(Math.exp(gate)))
  const mlp = depths.map((depth) => ({ weights: fitted[`weights${depth}`], bias: fitted[`bias${depth}`] }))
  const { weights, bias } = mlp[0]
  for (let i = 0; i < weights.length; i++) {
    const layer = Math.floor(i / bias.length)
    weights[i] /= deviation[layer]
    bias[i % bias.length] -= weights[i] * layerWeights[layer] * mean[layer]
  }
  return { kind: 'paper', ...baseline, layerWeights, mlp }
}
