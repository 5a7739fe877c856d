export type KvRows = Pick<KvCache, 'width' | 'length' | 'rows'>

/** The recurrent states, by name, after `length` tokens. They are never changed, so they can be shared. */
export interface Snapshot {
  length: number
  states: Record<string, Float32Array>
}

/**
 * One sequence's keys and values. Rows are tokens, so appending, forking and sharing a prefix are plain copies. They
 * are only ever copied, so each float32 can as well hold two float16 values.
 */
export class KvCache {
  /** Block i's keys are plane 2i and its values 2i + 1. Each is [capacity, width]. */
  readonly #planes: Float32Array[] = []
  /** Lowering it drops the newest tokens. A recurrent model also needs the `snapshot` from that point. */
  length = 0
  snapshot: Snapshot = { length: 0, states: {} }
  /** Grows with every change, so that a copy elsewhere can be known to be current. */
  writes = 0

  constructor(readonly width: number) {}

  rows(plane: number, start = 0, end = this.length): Float32Array {
    return (this.#planes[plane] ?? new Float32Array()).subarray(start * this.width, end * this.width)
  }

  /** The sequence that these rows make. */
  select(chosen: readonly number[]): KvRows {
    const rows = (plane: number, start = 0, end = chosen.length): Float32Array => {
      if (chosen[end - 1] - chosen[start] === end - 1 - start)
        return this.rows(plane, chosen[start], chosen[end - 1] + 1)
      const gathered = new Float32Array((end - start) * this.width)
      for (let at = start; at < end; at++)
        gathered.set(this.rows(plane, chosen[at], chosen[at] + 1), (at - start) * this.width)
      return gathered
    }
    return { width: this.width, length: chosen.length, rows }
  }

  /** Writes after the last token. The caller moves `length` on once every plane has its rows. */
  append(plane: number, rows: Float32Array): void {
    this.writes++
    const offset = this.length * this.width
    if (offset + rows.length > (this.#planes[plane]?.length ?? 0)) {
      const larger = new Float32Array(Math.ceil((offset + rows.length) * 1.5))
      larger.set(this.rows(plane))
      this.#planes[plane] = larger
    }
    this.#planes[plane].set(rows, offset)
  }
}
