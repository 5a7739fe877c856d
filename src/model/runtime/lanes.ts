import { commonPrefixLength, range } from '../../core/collections.js'
import { type Architecture, firstVisible } from '../architecture.js'
import { type Edit, untouchedTokens } from './edits.js'
import type { KvCache } from './kv-cache.js'
import { MASKED } from './packed-sequence.js'

/** Room is added in steps, because each costs a copy, and unused room is read at every token. */
const GROWTH_TOKENS = 32
/** Memory for all of them is reserved, and the system backs only what is written to. */
export const MAX_LANES = 16

/** One reply of a batch. */
export interface Lane {
  /** All but the newest have been run. */
  ids: number[]
  edits?: readonly Edit[]
}

/**
 * The keys and values of replies that are decoded together: once for the trunk, which is the tokens that all their
 * prompts open with, and the rest by lane. Rows are grouped by head, as the graph's products read them.
 */
export class Lanes<T extends Lane> {
  members: T[] = []
  trunkTokens = 0
  ownTokens = 0
  /** By plane, as in KvCache: [kvHeads, trunkRows, headSize] and [MAX_LANES, kvHeads, ownTokens, headSize]. */
  #trunk: Float32Array[] = []
  #own: Float32Array[] = []

  constructor(readonly architecture: Pick<Architecture, 'layers' | 'kvHeads' | 'headSize' | 'features'>) {}

  /** An empty trunk keeps one masked row, since the graph cannot reshape nothing. */
  get trunkRows(): number {
    return Math.max(1, this.trunkTokens)
  }

  trunkOf(plane: number): Float32Array {
    return this.#trunk[plane]
  }

  ownOf(plane: number): Float32Array {
    return this.#own[plane].subarray(0, this.members.length * this.#laneSize)
  }

  /** The memory that the lanes' own rows would take with this prompt among them. */
  bytesWith(prompt: readonly number[], edits?: readonly Edit[]): number {
    const { layers, kvHeads, headSize } = this.architecture
    const own = this.#longestWith(prompt) - this.#trunkWith(prompt, edits) + GROWTH_TOKENS
    return (this.members.length + 1) * own * 2 * layers * kvHeads * headSize * 4
  }

  /** `cache` holds all of the lane's tokens but the newest. */
  add(lane: T, cache: KvCache): void {
    const prompt = lane.ids.slice(0, -1)
    const trunk = this.#trunkWith(prompt, lane.edits)
    const needed = this.#longestWith(prompt) - trunk + 1
    const isFirst = this.members.length === 0
    if (isFirst || trunk < this.trunkTokens || needed > this.ownTokens) this.#resize(trunk, needed + GROWTH_TOKENS)
    const index = this.members.push(lane) - 1
    for (const plane of this.#planes) {
      if (isFirst) this.#scatter(cache.rows(plane, 0, trunk), this.#trunk[plane], 0, this.trunkRows)
      const own = this.#own[plane].subarray(index * this.#laneSize, (index + 1) * this.#laneSize)
      this.#scatter(cache.rows(plane, trunk, prompt.length), own, 0, this.ownTokens)
    }
  }

  /** The last lane takes its place, so that those in use stay side by side. */
  remove(lane: T): void {
    const [index, last] = [this.members.indexOf(lane), this.members.length - 1]
    if (index < 0) return
    const size = this.#laneSize
    for (const own of this.#own) own.copyWithin(index * size, last * size, (last + 1) * size)
    this.members[index] = this.members[last]
    this.members.pop()
    if (last === 0) this.#resize(0, 0)
  }

  /** Before a step: room for each lane's newest token, and not much more. */
  makeRoom(): void {
    const needed = this.#longestWith([]) - this.trunkTokens + 1
    if (needed > this.ownTokens || needed + 4 * GROWTH_TOKENS < this.ownTokens)
      this.#resize(this.trunkTokens, needed + GROWTH_TOKENS)
  }

  /** rows: [lanes, kvHeads, headSize], for each lane's newest token. */
  append(plane: number, rows: Float32Array): void {
    const width = rows.length / this.members.length
    for (const [index, { ids }] of this.members.entries()) {
      const own = this.#own[plane].subarray(index * this.#laneSize)
      const row = rows.subarray(index * width, (index + 1) * width)
      this.#scatter(row, own, ids.length - 1 - this.trunkTokens, this.ownTokens)
    }
  }

  /** [lanes, trunkRows + ownTokens + 1], added to the scores. The last column is the newest token's own. */
  mask(window: number | null): Float32Array {
    const { trunkTokens, trunkRows } = this
    const columns = trunkRows + this.ownTokens + 1
    const mask = new Float32Array(this.members.length * columns).fill(MASKED)
    for (const [index, { ids }] of this.members.entries()) {
      const row = mask.subarray(index * columns, (index + 1) * columns)
      const first = firstVisible(this.architecture, window, ids.length - 1)
      row.fill(0, first, trunkTokens)
      row.fill(0, trunkRows + Math.max(0, first - trunkTokens), trunkRows + ids.length - 1 - trunkTokens)
      row[columns - 1] = 0
    }
    return mask
  }

  get #planes(): number[] {
    return range(0, 2 * this.architecture.layers)
  }

  get #laneSize(): number {
    return this.architecture.kvHeads * this.ownTokens * this.architecture.headSize
  }

  /** From the first token that an edit touches, a lane's keys and values are its own. */
  #trunkWith(prompt: readonly number[], edits: readonly Edit[] = []): number {
    const [first] = this.members
    const shared = first ? Math.min(this.trunkTokens, commonPrefixLength(first.ids, prompt)) : prompt.length
    return untouchedTokens(edits, shared)
  }

  #longestWith(prompt: readonly number[]): number {
    return Math.max(prompt.length, ...this.members.map(({ ids }) => ids.length - 1))
  }

  /** [tokens, kvHeads, headSize] into [kvHeads, rows, headSize], from row `start` on. */
  #scatter(source: Float32Array, target: Float32Array, start: number, rows: number): void {
    const { kvHeads, headSize } = this.architecture
    for (let [from, row] = [0, start]; from < source.length; row++) {
      for (let head = 0; head < kvHeads; head++) {
        const to = (head * rows + row) * headSize
        for (let i = 0; i < headSize; i++) target[to + i] = source[from++]
      }
    }
  }

  /** What a shorter trunk gives up goes to the front of every lane. */
  #resize(trunkTokens: number, ownTokens: number): void {
    const { kvHeads, headSize } = this.architecture
    const before = { trunk: this.trunkTokens, rows: this.trunkRows, own: this.ownTokens }
    Object.assign(this, { trunkTokens, ownTokens })
    const rowsOf = (data: Float32Array, start: number, count: number): Float32Array =>
      data.subarray(start * headSize, (start + count) * headSize)
    const given = before.trunk - trunkTokens
    for (const plane of this.#planes) {
      const [trunk, own] = [this.#trunk[plane], this.#own[plane]]
      if (given !== 0 || !trunk) this.#trunk[plane] = new Float32Array(kvHeads * this.trunkRows * headSize)
      this.#own[plane] = new Float32Array(MAX_LANES * this.#laneSize)
      for (let head = 0; head < kvHeads && this.members.length > 0; head++) {
        if (given > 0)
          this.#trunk[plane].set(rowsOf(trunk, head * before.rows, trunkTokens), head * this.trunkRows * headSize)
        for (const [index, { ids }] of this.members.entries()) {
          const slot = index * kvHeads + head
          const target = rowsOf(this.#own[plane], slot * ownTokens, ownTokens)
          target.set(rowsOf(trunk, head * before.rows + trunkTokens, given))
          target.set(rowsOf(own, slot * before.own, ids.length - 1 - before.trunk), given * headSize)
        }
      }
    }
  }
}
