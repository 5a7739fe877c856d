// Fits linear models with an L2 penalty by L-BFGS. Nearly all the work is two products with the features a step, and
// those are bound by memory, so models on the same features (folds, classes) are stepped together and share them.

import type { Loss } from './losses.js'

/** A matrix of [rows, width], known through its products with several vectors at once. */
export interface FeatureMatrix {
  rows: number
  width: number
  /** [vectors, width] to [vectors, rows] */
  times(weights: Float32Array): Promise<Float32Array>
  /** [vectors, rows] to [vectors, width] */
  transposeTimes(residuals: Float32Array): Promise<Float32Array>
}

/** Minimize the loss, summed over the rows, plus half of each weight's square times its penalty. Biases go free. */
export interface LinearProblem {
  loss: Loss
  /** [width] */
  penalties: Float64Array
}

export interface LinearFit {
  /** [outputs, width] */
  weights: Float64Array
  biases: Float64Array
  isConverged: boolean
}

/** The penalty makes the objective strongly convex, so a gradient this small beside the penalty's own bounds the weights' relative error. */
const TOLERANCE = 1e-2
/** Float32 products leave noise of about this share of the first gradient. */
const NOISE = 1e-7
export const MOST_STEPS = 2000
const HISTORY = 10
const MOST_LINE_STEPS = 30

/** Not the shared `dot`, whose many array types would slow this one several times over. */
function inner(a: Float64Array, b: Float64Array): number {
  let sum = 0
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i]
  return sum
}

function addScaled(target: Float64Array, scale: number, vector: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += scale * vector[i]
}

interface Update {
  step: Float64Array
  gradientChange: Float64Array
  curvature: number
}

/** The two-loop recursion. */
function searchDirection(gradient: Float64Array, history: readonly Update[]): Float64Array {
  const direction = new Float64Array(gradient.length)
  addScaled(direction, -1, gradient)
  const shares: number[] = []
  for (const { step, gradientChange, curvature } of history.toReversed()) {
    shares.unshift(inner(step, direction) / curvature)
    addScaled(direction, -shares[0], gradientChange)
  }
  const last = history.at(-1)
  if (last) addScaled(direction, last.curvature / inner(last.gradientChange, last.gradientChange) - 1, direction)
  for (const [i, { step, gradientChange, curvature }] of history.entries())
    addScaled(direction, shares[i] - inner(gradientChange, direction) / curvature, step)
  return direction
}

/**
 * Moves the scores to the objective's minimum along a line, and gives the step's length. Scores are linear in the
 * weights, so this takes no product with the features. `penalty` is the penalty's slope and curvature at the start.
 */
function searchLine(
  loss: Loss,
  { scores, residuals, change }: Record<'scores' | 'residuals' | 'change', Float64Array>,
  penalty: { slope: number; curvature: number },
): number {
  let [length, low, high, firstSlope] = [0, 0, Infinity, 0]
  for (let step = 0; ; step++) {
    const curvature = loss.derive(scores, residuals, change) + penalty.curvature
    const slope = inner(residuals, change) + penalty.slope + length * penalty.curvature
    firstSlope ||= slope
    if (!(firstSlope < 0) || Math.abs(slope) <= -1e-3 * firstSlope || step === MOST_LINE_STEPS) return length
    if (slope < 0) low = length
    else high = length
    const newton = length - slope / curvature
    const next = newton > low && newton < high ? newton : (low + high) / 2
    addScaled(scores, next - length, change)
    length = next
  }
}

/** Yields residuals and directions by turns, and is sent their products with the features. */
function* descend(
  { loss, penalties }: LinearProblem,
  { rows, width }: FeatureMatrix,
): Generator<Float64Array, LinearFit, Float32Array> {
  const { outputs } = loss
  const size = outputs * width
  // The weights and then the biases, whose penalty is zero.
  const [parameters, penaltyOf] = [new Float64Array(size + outputs), new Float64Array(size + outputs)]
  for (let output = 0; output < outputs; output++) penaltyOf.set(penalties, output * width)
  const penalized = (vector: Float64Array): Float64Array => {
    const product = new Float64Array(vector.length)
    for (let i = 0; i < size; i++) product[i] = penaltyOf[i] * vector[i]
    return product
  }
  const [scores, residuals, change] = [0, 1, 2].map(() => new Float64Array(outputs * rows))
  loss.derive(scores, residuals, change)
  const history: Update[] = []
  let last: { step: Float64Array; gradient: Float64Array } | undefined
  let noise = 0
  for (let steps = 0; ; steps++) {
    const pull = penalized(parameters)
    const gradient = new Float64Array(parameters.length)
    gradient.set(yield residuals)
    for (let at = 0; at < residuals.length; at++) gradient[size + Math.floor(at / rows)] += residuals[at]
    addScaled(gradient, 1, pull)

    const length = Math.sqrt(inner(gradient, gradient))
    noise ||= NOISE * length
    const isConverged = length <= Math.max(noise, TOLERANCE * Math.sqrt(inner(pull, pull)))
    if (isConverged || steps === MOST_STEPS)
      return { weights: parameters.slice(0, size), biases: parameters.slice(size), isConverged }

    if (last) {
      const gradientChange = gradient.slice()
      addScaled(gradientChange, -1, last.gradient)
      const curvature = inner(last.step, gradientChange)
      if (curvature > 0) history.push({ step: last.step, gradientChange, curvature })
      if (history.length > HISTORY) history.shift()
    }
    const direction = searchDirection(gradient, history)
    change.set(yield direction.subarray(0, size))
    for (let at = 0; at < change.length; at++) change[at] += direction[size + Math.floor(at / rows)]
    const penalty = { slope: inner(pull, direction), curvature: inner(penalized(direction), direction) }
    const step = new Float64Array(parameters.length)
    addScaled(step, searchLine(loss, { scores, residuals, change }, penalty), direction)
    addScaled(parameters, 1, step)
    last = { step, gradient }
  }
}

export async function fitLinearModels(
  features: FeatureMatrix,
  problems: readonly LinearProblem[],
): Promise<LinearFit[]> {
  const runs = problems.map((problem) => {
    const steps = descend(problem, features)
    return { steps, outputs: problem.loss.outputs, state: steps.next() }
  })
  for (let isBackward = true; ; isBackward = !isBackward) {
    const active = runs.filter(({ state }) => !state.done)
    if (active.length === 0) return runs.map(({ state }) => state.value as LinearFit)
    const [sent, received] = isBackward ? [features.rows, features.width] : [features.width, features.rows]
    const starts = [0]
    for (const { outputs } of active) starts.push(starts[starts.length - 1] + outputs)
    const vectors = new Float32Array(starts[active.length] * sent)
    for (const [i, { state }] of active.entries()) vectors.set(state.value as Float64Array, starts[i] * sent)
    const products = await (isBackward ? features.transposeTimes(vectors) : features.times(vectors))
    for (const [i, run] of active.entries())
      run.state = run.steps.next(products.subarray(starts[i] * received, starts[i + 1] * received))
  }
}
