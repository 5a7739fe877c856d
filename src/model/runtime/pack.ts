import { commonPrefixLength, range } from '../../core/collections.js'
import type { HookPoint } from '../sites.js'
import type { PackedSequence } from './packed-sequence.js'
import { type Extent, extentOf } from './padded-pack.js'
import { PAGE_TOKENS } from './prefix-cache.js'
import type { Reader, Readers } from './readers.js'

export interface Candidate {
  readers: Readers
  /** Its pages' keys. */
  keys: string[]
  /** The pages that the prefix cache has for it, and how many of its tokens they could stand in for. */
  knownPages: string[]
  knownTokens: number
}

interface Member extends Candidate {
  /** The cache's row for each token of the prompt. */
  rows: number[]
  reusedTokens: number
}

/**
 * Several prompts in one pass over the weights, which a short prompt alone would spend most of its time fetching.
 * They continue the first one's cached tokens, and what one shares with an earlier one is run once.
 */
export class Pack {
  readonly ids: number[] = []
  readonly sequences: PackedSequence[] = []
  readonly members: Member[] = []
  /** Which new token each reader takes for which of its positions. */
  readonly #reads: { reader: Reader; position: number; token: number }[] = []

  /** The cache holds the first member's `past` known tokens. */
  constructor(
    readonly past: number,
    readonly hasRoomFor: (extents: Extent[]) => boolean,
    readonly mayShare: boolean,
  ) {}

  /** False if there is no room for it, or if it would lose more than a page of what is cached for it. */
  add(candidate: Candidate): boolean {
    const { request, prompt, forks } = candidate.readers
    const shared = this.members
      .map((member) => member.rows.slice(0, this.#sharedTokens(candidate, member)))
      .reduce((best, rows) => (rows.length > best.length ? rows : best), range(0, this.members.length ? 0 : this.past))
    const own = request.ids.slice(shared.length)
    const extents = [
      ...this.sequences.map(extentOf),
      { queries: own.length, keys: request.ids.length },
      ...forks.map(({ ids }) => ({ queries: ids.length, keys: request.ids.length + ids.length })),
    ]
    if (!this.hasRoomFor(extents) || shared.length + PAGE_TOKENS < candidate.knownTokens) return false
    const rows = this.#append(own, shared, prompt)
    for (const { ids, reader } of forks) this.#append(ids, rows, [reader])
    this.members.push({ ...candidate, rows, reusedTokens: shared.length })
    return true
  }

  /** The new tokens whose states are read. */
  get positions(): number[] {
    return [...new Set(this.#reads.map(({ token }) => token))]
  }

  /** states: for each of `points`, which are of one site, [positions, width] */
  deliver(points: readonly HookPoint[], states: readonly Float32Array[]): void {
    const { positions } = this
    const width = states[0].length / positions.length
    const offsets = new Map(positions.map((token, index) => [token, index * width]))
    const byLayer = new Map(points.map(({ layer }, index) => [layer, states[index]]))
    for (const { reader, position, token } of this.#reads) {
      const start = offsets.get(token) as number
      const own = reader.points.map(({ layer }) => (byLayer.get(layer) as Float32Array).subarray(start, start + width))
      reader.add([position], own)
    }
  }

  #sharedTokens({ readers, keys }: Candidate, member: Member): number {
    if (!this.mayShare) return 0
    const [own, other] = [readers.request, member.readers.request]
    // Rows without a principal share token by token. Others share whole pages, so that timing cannot confirm a guess.
    const agreed = commonPrefixLength(own.ids.slice(0, own.reusable), other.ids.slice(0, other.reusable))
    const mayGoByToken =
      own.scope.principal === other.scope.principal &&
      (own.scope.principal === undefined || agreed === (other.reusable ?? other.ids.length))
    const common = mayGoByToken ? agreed : PAGE_TOKENS * commonPrefixLength(keys, member.keys)
    const hasStates = member.rows[readers.firstRead] >= this.past
    return Math.min(common, hasStates ? readers.alwaysRun : readers.firstRead)
  }

  /** Gives the rows of the sequence that `ids` continue, with theirs. */
  #append(ids: readonly number[], seen: number[], readers: readonly Reader[]): number[] {
    const [start, end] = [this.ids.length, this.ids.length + ids.length]
    this.ids.push(...ids)
    this.sequences.push({ start, end, seen })
    const rows = [...seen, ...range(this.past + start, this.past + end)]
    for (const reader of readers) {
      for (const [position, row] of rows.entries())
        if (reader.wants(position)) this.#reads.push({ reader, position, token: row - this.past })
    }
    return rows
  }
}
