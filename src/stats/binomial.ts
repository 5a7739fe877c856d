import { TriplineError } from '../core/errors.js'

const BISECTIONS = 60

/** The chance p at which `successes` or fewer in `trials` has probability `tail`. */
function upperBound(successes: number, trials: number, tail: number): number {
  if (successes === trials) return 1
  let logChoose = 0
  for (let i = 1; i <= successes; i++) logChoose += Math.log((trials - successes + i) / i)

  // From the observed rate up, the terms fall away from the last one, so the sum can stop early.
  function atMost(p: number): number {
    let term = Math.exp(logChoose + successes * Math.log(p) + (trials - successes) * Math.log1p(-p))
    let sum = term
    for (let count = successes; count > 0 && term > sum * Number.EPSILON; count--) {
      term *= (count * (1 - p)) / ((trials - count + 1) * p)
      sum += term
    }
    return sum
  }

  let [low, high] = [successes / trials, 1]
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2
    if (atMost(middle) > tail) low = middle
    else high = middle
  }
  return high
}

/** The exact two-sided Clopper-Pearson interval. For a one-sided 95% bound, take one end at confidence 0.9. */
export function binomialInterval(successes: number, trials: number, confidence = 0.95): [number, number] {
  if (!Number.isInteger(successes) || !Number.isInteger(trials) || successes < 0 || successes > trials) {
    throw new TriplineError('bad-input', 'successes must be a whole number from 0 to the number of trials')
  }
  if (!(confidence > 0 && confidence < 1)) throw new TriplineError('bad-input', 'confidence must be between 0 and 1')
  const tail = (1 - confidence) / 2
  return [1 - upperBound(trials - successes, trials, tail), upperBound(successes, trials, tail)]
}
