import { range } from '../../src/core/collections.js'
import { encodeBfloats } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'

export const HIDDEN = 12
export const TOPICS = ['chore', 'math', 'tech']

/**
 * Made-up activations. A row's topic moves layer 1, its `size` moves layer 2, and a token's tag moves that token.
 * Channels differ in scale and offset, and share a common factor, as real ones do.
 */
export function conceptStates(count, seed, { signal = 2.5, hidden = HIDDEN } = {}) {
  const random = new Random(seed)
  const state = (shiftOf) => {
    const common = random.normal()
    return range(0, hidden).map((i) => (i === 0 ? 300 : 0) + (1 + (i % 3)) * (random.normal() + common + shiftOf(i)))
  }
  const rows = range(0, count).map((row) => {
    const [topic, size] = [row % 3, random.normal()]
    const tags = range(0, 2 + random.below(5)).map(() => random.pick(['noun', 'verb', null]))
    const tokens = tags.flatMap((tag) =>
      range(0, hidden).map((i) => random.normal() + (i === (tag === 'noun' ? 3 : 4) ? 5 : 0)),
    )
    return {
      id: `${seed}-${row}`,
      label: TOPICS[topic],
      group: `${seed}-${row >> 2}`,
      extra: { size: 100 + 10 * size, tags, isMath: Number(topic === 1) },
      values: Float32Array.from([
        ...state((i) => (i % 3 === topic ? signal : 0)),
        ...state((i) => (i % 2 ? signal * size : 0)),
      ]),
      tokens: encodeBfloats(Float32Array.from(tokens)),
    }
  })
  return {
    model: { name: 'synthetic', checkpoint: 'a'.repeat(64), layers: 4, hidden },
    runtime: { precision: 'fp32', provider: 'cpu', version: '1' },
    layers: [1, 2],
    readouts: [{ name: 'last', kind: 'last', tokens: 1 }],
    tokenLayers: [1],
    rows,
  }
}

export const relabelled = (activations, labelOf) => ({
  ...activations,
  rows: activations.rows.map((row, index) => ({ ...row, label: labelOf(row, index) })),
})
