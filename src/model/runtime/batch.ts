import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { createTokenPicker } from '../generation/sampler.js'
import { atLastToken } from './edits.js'
import type { Engine } from './engine.js'
import { type Lane, Lanes, MAX_LANES } from './lanes.js'
import type { Decoding, Joined, PassRequest, Sampled } from './protocol.js'

const MAX_BYTES = 1.5 * 2 ** 30

interface Member extends Lane {
  sequence: number
  sample(logits: Float32Array): Sampled
}

/** Replies that are decoded together, a token of each in one pass over the weights. */
export class Batch {
  readonly #lanes: Lanes<Member>
  #adapter: string | undefined

  constructor(readonly engine: Engine) {
    this.#lanes = new Lanes(engine.settings.manifest.architecture)
  }

  /** Runs the prompt and gives the first token. Undefined if it must wait for others to leave. */
  async join(sequence: number, request: PassRequest, { sampling, logprobs }: Decoding): Promise<Joined | undefined> {
    const { ids, scope, edits } = request
    const { length } = this.#lanes.members
    const fits = length < MAX_LANES && scope.adapter === this.#adapter && this.#lanes.bytesWith(ids, edits) <= MAX_BYTES
    if (length > 0 && !fits) return undefined
    this.engine.stages.useLanes()
    const { cache, logits, cachedTokens } = await this.engine.prefill(request)
    const sample = createTokenPicker(sampling, logprobs)
    const token = sample(logits)
    this.#adapter = scope.adapter
    this.#lanes.add({ sequence, sample, edits, ids: [...ids, token.id] }, cache)
    return { token, promptTokens: ids.length, cachedTokens }
  }

  /** The next token of each of `sequences`. All other lanes are dropped. */
  async step(sequences: readonly number[]): Promise<Sampled[]> {
    this.keep(sequences)
    const { members } = this.#lanes
    if (members.length < sequences.length)
      throw new TriplineError('runtime', "the model's process was restarted during the reply")
    const { stages } = this.engine
    const logits = await stages.logits(await stages.step(this.#lanes, this.#adapter), members.map(atLastToken))
    const size = logits.length / members.length
    const tokens = new Map<number, Sampled>()
    for (const index of range(0, members.length)) {
      const { sequence, sample, ids } = members[index]
      const token = sample(logits.subarray(index * size, (index + 1) * size))
      ids.push(token.id)
      tokens.set(sequence, token)
    }
    return sequences.map((sequence) => tokens.get(sequence) as Sampled)
  }

  keep(sequences: readonly number[]): void {
    for (const member of this.#lanes.members.filter(({ sequence }) => !sequences.includes(sequence)))
      this.#lanes.remove(member)
  }
}
