import { TriplineError } from '../../core/errors.js'
import { type HookPoint, type ModelSizes, pointsAt, siteWidth } from '../sites.js'
import type { TracedSite } from '../trace.js'

const MAX_TRACE_GIGABYTES = 4

/**
 * Keeps some tokens' float32 states at some sites as the chunks go by. A site's array is kept as the pieces that the
 * graph gave, since joining them would copy hundreds of megabytes once more.
 */
export class TracedStates {
  readonly points: HookPoint[]
  /** For each point, in order. */
  readonly #pieces: Float32Array[][]
  /** Each kept position's row. */
  readonly #rows: Map<number, number>

  /** `positions` are in order, and `keys` is the length of the whole sequence. */
  constructor(
    readonly sites: readonly TracedSite[],
    positions: readonly number[],
    readonly keys: number,
    readonly sizes: ModelSizes,
  ) {
    this.points = sites.flatMap(({ site, layers }) => pointsAt(site, layers))
    this.#pieces = this.points.map(() => [])
    this.#rows = new Map(positions.map((position, row) => [position, row]))
    const width = this.points.reduce(
      (sum, { site }) => sum + siteWidth(site, sizes) * (site === 'pattern' ? keys : 1),
      0,
    )
    const gigabytes = (4 * width * positions.length) / 2 ** 30
    if (gigabytes > MAX_TRACE_GIGABYTES) {
      throw new TriplineError(
        'too-long',
        `the trace would take ${gigabytes.toFixed(1)} GB, and the limit is ${MAX_TRACE_GIGABYTES}; name fewer sites, layers or tokens`,
      )
    }
  }

  wants(position: number): boolean {
    return this.#rows.has(position)
  }

  add(positions: readonly number[], states: readonly Float32Array[]): void {
    const kept = [...positions.keys()].filter((row) => this.wants(positions[row]))
    for (const [index, state] of states.entries()) {
      const width = state.length / positions.length
      if (this.points[index].site === 'pattern') this.#addPattern(this.#pieces[index], positions, kept, state)
      else if (kept.length === positions.length) this.#pieces[index].push(state)
      else for (const row of kept) this.#pieces[index].push(state.slice(row * width, (row + 1) * width))
    }
  }

  /** For each site, the pieces of [layers, positions, width], or of a pattern's [layers, heads, positions, keys]. */
  arrays(): Float32Array[][] {
    return this.sites.map(({ site }) => this.#pieces.filter((_, index) => this.points[index].site === site).flat())
  }

  /** An early chunk has fewer keys than the sequence, and pays no attention to the rest. */
  #addPattern(pieces: Float32Array[], positions: readonly number[], kept: number[], pattern: Float32Array): void {
    const { heads } = this.sizes
    const [rows, keys] = [this.#rows.size, pattern.length / (heads * positions.length)]
    if (kept.length === rows && positions.length === rows && keys === this.keys) {
      pieces.push(pattern)
      return
    }
    pieces[0] ??= new Float32Array(heads * rows * this.keys)
    for (let head = 0; head < heads; head++) {
      for (const row of kept) {
        const start = (head * positions.length + row) * keys
        const target = head * rows + (this.#rows.get(positions[row]) as number)
        pieces[0].set(pattern.subarray(start, start + keys), target * this.keys)
      }
    }
  }
}
