import { TriplineError } from '../../core/errors.js'
import { Random } from '../../core/random.js'

export interface Sampling {
  /** 0, the default, always takes the likeliest token. */
  temperature?: number
  topK?: number
  topP?: number
  seed?: number
}

export function likeliest(logits: Float32Array): number {
  let best = 0
  for (let token = 0; token < logits.length; token++) {
    if (!Number.isFinite(logits[token]))
      throw new TriplineError('bad-activations', "the model's logits hold NaN or infinity")
    if (logits[token] > logits[best]) best = token
  }
  return best
}

/** Temperature, then top-k, then top-p, in the order that Transformers applies them. */
export function createSampler({
  temperature = 0,
  topK,
  topP = 1,
  seed = Math.random(),
}: Sampling): (logits: Float32Array) => number {
  const random = new Random(seed)
  return (logits) => {
    const best = likeliest(logits)
    if (temperature === 0) return best
    let candidates: { token: number; weight: number }[] = []
    for (let token = 0; token < logits.length; token++) {
      const weight = Math.exp((logits[token] - logits[best]) / temperature)
      if (weight > 1e-9) candidates.push({ token, weight }) // spares sorting a whole vocabulary
    }
    if (topK || topP < 1) candidates = candidates.sort((a, b) => b.weight - a.weight).slice(0, topK || undefined)
    const total = candidates.reduce((sum, { weight }) => sum + weight, 0)
    let kept = 0
    for (const { weight } of candidates) if (kept < topP * total) kept += weight
    let remaining = random.next() * kept
    for (const { token, weight } of candidates) {
      remaining -= weight
      if (remaining < 0) return token
    }
    return best
  }
}

/** The log of the sum of the logits' exponentials. */
export function logNormalizer(logits: Float32Array): number {
  const most = logits[likeliest(logits)]
  let total = 0
  for (let i = 0; i < logits.length; i++) total += Math.exp(logits[i] - most)
  return most + Math.log(total)
}

export const logProbability = (logits: Float32Array, token: number): number => logits[token] - logNormalizer(logits)

/** A sampler that can also say how likely its token was. */
export function createTokenPicker(
  sampling: Sampling,
  logprobs = false,
): (logits: Float32Array) => { id: number; logProbability?: number } {
  const sample = createSampler(sampling)
  return (logits) => {
    const id = sample(logits)
    return logprobs ? { id, logProbability: logProbability(logits, id) } : { id }
  }
}
