// The exact sampler of Canonne, Kamath and Steinke, "The Discrete Gaussian for Differential Privacy". It uses whole
// numbers only, because the gaps between floating-point Laplace draws reveal the count that they were added to.

import type { RandomSource } from '../secrets/formats/format.js'

/** Epsilon is rounded down to a whole number of these parts. */
const PARTS = 1e6

/** True with probability exp(-numerator / denominator), for a fraction up to 1. */
function survives(numerator: number, denominator: number, random: RandomSource): boolean {
  let step = 1
  while (random.below(denominator) < numerator && random.below(step) === 0) step++
  return step % 2 === 1
}

/** A whole number x, with probability in proportion to exp(-|x| epsilon / sensitivity). */
export function discreteLaplace(sensitivity: number, epsilon: number, random: RandomSource): number {
  const [numerator, denominator] = [sensitivity * PARTS, Math.floor(epsilon * PARTS)]
  for (;;) {
    const remainder = random.below(numerator)
    if (!survives(remainder, numerator, random)) continue
    let whole = 0
    while (survives(1, 1, random)) whole++
    const geometric = remainder + whole * numerator
    const size = (geometric - (geometric % denominator)) / denominator
    if (random.below(2)) return size
    // Zero must not come from both signs.
    if (size > 0) return -size
  }
}

export function laplaceVariance(scale: number): number {
  const decay = Math.exp(-1 / scale)
  return (2 * decay) / (1 - decay) ** 2
}
