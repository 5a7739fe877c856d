import ort from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import { Random } from '../../core/random.js'
import type { Architecture } from '../architecture.js'
import type { Sampling } from '../generation/sampler.js'
import { aheadMaskName } from '../graph/ahead.js'
import type { CacheType } from '../graph/decoder.js'
import { planeName, planesOf } from '../graph/planes.js'
import { cacheTensor, type Feeds, int64, maskFeeds } from './feeds.js'
import type { KvCache } from './kv-cache.js'

/** Tokens to decode in one run. */
export interface Steps {
  token: number
  /** One for each step: the random number with which the sampler will pick the token after it. */
  draws: number[]
  sampling: Sampling
}

export interface Step {
  token: number
  /** For the token after it. */
  logits: Float32Array
}

const NO_STEPS: Steps = { token: 0, draws: [], sampling: {} }

/** With no cache, what the graph's unused loop takes. */
export function aheadFeeds(
  architecture: Architecture,
  type: CacheType,
  cache?: KvCache,
  { token, draws, sampling: { temperature = 0, topK, topP = 1 } } = NO_STEPS,
): Feeds {
  const [past, count] = [cache?.length ?? 0, draws.length]
  const floats = (...values: number[]): ort.Tensor => new ort.Tensor(Float32Array.from(values))
  const feeds: Feeds = {
    ...maskFeeds(architecture, aheadMaskName, [{ start: 0, end: count, seen: range(0, past) }], range(0, count), past),
    'ahead.steps': new ort.Tensor(BigInt64Array.of(BigInt(count)), []),
    'ahead.token': floats(token),
    'ahead.positions': int64(range(past, past + count)),
    'ahead.draws': floats(...draws),
    'ahead.temperature': floats(temperature || 1),
    'ahead.top_k': floats(temperature ? topK || architecture.vocabulary : 1),
    'ahead.top_p': floats(topP),
    'ahead.by_id': floats(topK || topP < 1 ? 0 : 1),
  }
  for (const plane of planesOf(architecture, range(0, architecture.layers)))
    feeds[`ahead.${planeName(plane)}`] = cacheTensor(architecture, type, cache?.rows(plane))
  return feeds
}

/** A reply's steps that have been run before their turn. The sampler still picks each token, so a guess never changes one. */
export class Ahead {
  #steps: Step[] = []
  /** The same numbers as the sampler's, by the index of the reply's token. */
  readonly #draws: number[] = []
  readonly #random: Random

  /** `run` writes its steps' keys and values after the cache's last token. */
  constructor(
    readonly sampling: Sampling & { seed: number },
    readonly run: (steps: Steps) => Promise<Step[]>,
  ) {
    this.#random = new Random(sampling.seed)
  }

  /** The logits after `token`, which is the last of the reply's `length`. At most `most` steps are run for them. */
  async logitsAfter(token: number, length: number, most: number): Promise<Float32Array> {
    if (this.#steps[0]?.token !== token) {
      while (this.#draws.length < length + most) this.#draws.push(this.#random.next())
      this.#steps = await this.run({ token, draws: this.#draws.slice(length, length + most), sampling: this.sampling })
    }
    return this.#steps.splice(0, 1)[0].logits
  }
}
