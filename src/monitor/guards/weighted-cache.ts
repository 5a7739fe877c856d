/** Keeps the values that were used most recently, up to `most` in weight, for values that differ widely in size. */
export class WeightedCache<V> {
  readonly #entries = new Map<string, { value: V; weight: number }>()
  readonly #most: number
  #weight = 0

  constructor(most: number) {
    this.#most = most
  }

  find(key: string): V | undefined {
    const entry = this.#entries.get(key)
    if (entry) this.set(key, entry.value, entry.weight)
    return entry?.value
  }

  /** The newest value stays, however heavy. */
  set(key: string, value: V, weight: number): void {
    this.#delete(key)
    this.#entries.set(key, { value, weight })
    this.#weight += weight
    // A map keeps its order of insertion, so the first key is always the stalest.
    while (this.#weight > this.#most && this.#entries.size > 1)
      this.#delete(this.#entries.keys().next().value as string)
  }

  #delete(key: string): void {
    this.#weight -= this.#entries.get(key)?.weight ?? 0
    this.#entries.delete(key)
  }
}
