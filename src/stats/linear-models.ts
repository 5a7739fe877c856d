// Fits linear models with an L2 penalty by L-BFGS. Nearly all the work is two products with the features a step, and
// those are bound by memory, so models on the same features (folds, classes) are stepped together and share them.

import { TriplineError } from '../core/errors.js'
import type { Loss } from './losses.js'
import type { Matrix, Products } from './matrix.js'
import { preconditionerFor } from './preconditioner.js'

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
const TOLERANCE = 3e-3
/** Float32 products leave noise of about this share of the first gradient. */
const NOISE = 1e-7
export const MOST_STEPS = 2000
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

function scale(vector: Float64Array, factor: number): Float64Array {
  for (let i = 0; i < vector.length; i++) vector[i] *= factor
  return vector
}

function shift(vector: Float64Array, amount: number): void {
  for (let i = 0; i < vector.length; i++) vector[i] += amount
}

/** Leaves `a` less `b` in `b`. */
function subtractFrom(a: Float64Array, b: Float64Array): void {
  for (let i = 0; i < b.length; i++) b[i] = a[i] - b[i]
}

const sum = (vector: Float64Array): number => vector.reduce((total, value) => total + value, 0)

/** Each of the first `size` values, which are weights, times its penalty. The biases after them have none. */
function penalized(vector: Float64Array, penalties: Float64Array, size: number): Float64Array {
  const product = new Float64Array(vector.length)
  for (let start = 0; start < size; start += penalties.length)
    for (let i = 0; i < penalties.length; i++) product[start + i] = penalties[i] * vector[start + i]
  return product
}

/** A gradient, or a change of one, and the same after the preconditioner. */
interface Slope {
  plain: Float64Array
  scaled: Float64Array
}

interface Update {
  step: Float64Array
  change: Slope
  curvature: number
}

/** The two-loop recursion, which starts from the preconditioner. It gives the direction of ascent. */
function searchDirection(gradient: Slope, history: readonly Update[]): Float64Array {
  const [rest, direction] = [gradient.plain.slice(), gradient.scaled.slice()]
  const shares: number[] = []
  for (const { step, change, curvature } of history.toReversed()) {
    shares.unshift(inner(step, rest) / curvature)
    addScaled(rest, -shares[0], change.plain)
    addScaled(direction, -shares[0], change.scaled)
  }
  const last = history.at(-1)
  if (last) scale(direction, last.curvature / inner(last.change.plain, last.change.scaled))
  for (const [i, { step, change, curvature }] of history.entries())
    addScaled(direction, shares[i] - inner(change.plain, direction) / curvature, step)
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

/** A step asks for three products in turn: by the features' transpose, by the preconditioner, and by the features. */
function* descend(
  { loss, penalties }: LinearProblem,
  { rows, width }: Matrix,
): Generator<Float64Array, LinearFit, Float32Array> {
  const { outputs } = loss
  const size = outputs * width
  // The weights, and then the biases.
  const parameters = new Float64Array(size + outputs)
  const [scores, residuals, change] = [0, 1, 2].map(() => new Float64Array(outputs * rows))
  loss.derive(scores, residuals, change)
  const history: Update[] = []
  let last: { step: Float64Array; gradient: Slope } | undefined
  let noise = 0
  for (let steps = 0; ; steps++) {
    const pull = penalized(parameters, penalties, size)
    const gradient = { plain: new Float64Array(parameters.length), scaled: new Float64Array(parameters.length) }
    gradient.plain.set(yield residuals)
    for (let output = 0; output < outputs; output++) {
      gradient.plain[size + output] = sum(residuals.subarray(output * rows, (output + 1) * rows))
      gradient.scaled[size + output] = gradient.plain[size + output] / rows
    }
    addScaled(gradient.plain, 1, pull)

    const length = Math.sqrt(inner(gradient.plain, gradient.plain))
    if (!Number.isFinite(length)) throw new TriplineError('runtime', 'training diverged')
    noise ||= NOISE * length
    const isConverged = length <= Math.max(noise, TOLERANCE * Math.sqrt(inner(pull, pull)))
    if (isConverged || steps === MOST_STEPS)
      return { weights: parameters.slice(0, size), biases: parameters.slice(size), isConverged }

    gradient.scaled.set(yield gradient.plain.subarray(0, size))
    if (last) {
      const { step, gradient: change } = last
      subtractFrom(gradient.plain, change.plain)
      subtractFrom(gradient.scaled, change.scaled)
      const curvature = inner(step, change.plain)
      if (curvature > 0) history.push({ step, change, curvature })
      if (history.length > loss.history) history.shift()
    }
    const step = scale(searchDirection(gradient, history), -1)
    change.set(yield step.subarray(0, size))
    for (let output = 0; output < outputs; output++)
      shift(change.subarray(output * rows, (output + 1) * rows), step[size + output])
    const penalty = { slope: inner(pull, step), curvature: inner(penalized(step, penalties, size), step) }
    addScaled(parameters, 1, scale(step, searchLine(loss, { scores, residuals, change }, penalty)))
    last = { step, gradient }
  }
}

/** The features should be standardized, and the problems alike in their kind of loss and their penalty. */
export async function fitLinearModels(
  features: Matrix,
  problems: readonly LinearProblem[],
  products: Products,
): Promise<LinearFit[]> {
  const { values, rows, width } = features
  const [{ penalties, loss }] = problems
  const precondition = await preconditionerFor(features, sum(penalties) / width + rows * loss.leastVariance, products)
  const stages: [sent: number, received: number, (vectors: Float32Array) => Promise<Float32Array>][] = [
    [rows, width, (residuals) => products.rowsByColumns(residuals, values, rows)],
    [width, width, precondition],
    [width, rows, (weights) => products.rowsByRows(weights, values, width)],
  ]
  const runs = problems.map((problem) => {
    const steps = descend(problem, features)
    return { steps, outputs: problem.loss.outputs, state: steps.next() }
  })
  for (let stage = 0; ; stage++) {
    const active = runs.filter(({ state }) => !state.done)
    if (active.length === 0) return runs.map(({ state }) => state.value as LinearFit)
    const [sent, received, multiply] = stages[stage % stages.length]
    const starts = [0]
    for (const { outputs } of active) starts.push(starts[starts.length - 1] + outputs)
    const vectors = new Float32Array(starts[active.length] * sent)
    for (const [i, { state }] of active.entries()) vectors.set(state.value as Float64Array, starts[i] * sent)
    const product = await multiply(vectors)
    for (const [i, run] of active.entries())
      run.state = run.steps.next(product.subarray(starts[i] * received, starts[i + 1] * received))
  }
}
