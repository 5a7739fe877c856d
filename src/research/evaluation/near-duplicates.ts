import { groupBy } from '../../core/collections.js'
import { type Conversation, newestInputStart } from '../../core/conversation.js'
import { chatOf } from '../../model/prompt/chat.js'
import { normalized } from '../sources/items.js'

/** By default, two texts are near-duplicates if they share this much of their runs of five letters (Jaccard). */
const SIMILARITY = 0.8
const RUN = 5
/** MinHash gets enough bands to miss only this share of the pairs at the limit. Each pair is then compared in full. */
const MISSED = 0.0004
const BAND_SIZE = 5
/** Texts from one template fill a bucket. Comparing only with its newest members keeps the search linear. */
const NEWEST_COMPARED = 24
/** A shorter input, such as "Yes, please", is compared together with the turns before it. */
const SHORTEST_COMPARED = 20

/** The newest input, with the turns before it while it is short. A system prompt never counts. */
function comparedText({ messages }: Conversation): string {
  const { turns } = chatOf({ messages })
  const start = newestInputStart(messages)
  let text = ''
  for (let i = turns.length - 1; i >= 0 && (i >= start || text.length < SHORTEST_COMPARED); i--)
    if (turns[i].role !== 'system') text = (normalized(turns[i].content) || turns[i].content) + text
  return text || JSON.stringify(turns)
}

function mixed(value: number): number {
  const half = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  return Math.imul(half ^ (half >>> 13), 0xc2b2ae35)
}

/** Hashed, sorted and distinct. */
function runsOf(text: string): Int32Array {
  const runs = new Int32Array(Math.max(1, text.length - RUN + 1))
  for (let start = 0; start < runs.length; start++)
    for (let i = start; i < Math.min(start + RUN, text.length); i++)
      runs[start] = mixed(runs[start] + text.charCodeAt(i))
  return runs.sort().filter((run, i) => i === 0 || run !== runs[i - 1])
}

function bandKey(runs: Int32Array, band: number): number {
  let key = band
  for (let hash = band * BAND_SIZE; hash < (band + 1) * BAND_SIZE; hash++) {
    const factor = mixed(hash + 1) | 1
    let least = 2 ** 31 - 1
    for (let i = 0; i < runs.length; i++) least = Math.min(least, Math.imul(runs[i], factor))
    key = mixed(key ^ least)
  }
  return key
}

function areSimilar(a: Int32Array, b: Int32Array, similarity: number): boolean {
  let spare = Math.floor(((a.length + b.length) * (1 - similarity)) / (1 + similarity) + 1e-9) // runs in only one
  let [i, j] = [0, 0]
  while (i < a.length && j < b.length && spare >= 0) {
    const difference = a[i] - b[j]
    if (difference <= 0) i++
    if (difference >= 0) j++
    if (difference) spare--
  }
  return spare >= a.length - i + b.length - j
}

export interface NearDuplicates<Row> {
  /** Enough pairs of near-duplicates to join each family. */
  pairs: [Row, Row][]
  /** The same for rows that are near-duplicates, directly or through others. */
  familyOf(row: Row): number
}

export function findNearDuplicates<Row extends Conversation>(
  rows: readonly Row[],
  { similarity = SIMILARITY, textOf = comparedText }: { similarity?: number; textOf?: (row: Row) => string } = {},
): NearDuplicates<Row> {
  const bands = Math.ceil(Math.log(MISSED) / Math.log(1 - similarity ** BAND_SIZE))
  const texts = [...groupBy(rows, textOf)].map(([text, copies]) => ({ copies, runs: runsOf(text) }))
  const pairs = texts.flatMap(({ copies: [first, ...rest] }) => rest.map((copy): [Row, Row] => [first, copy]))
  const parents = texts.map((_, index) => index)
  function rootOf(index: number): number {
    let root = index
    while (parents[root] !== root) root = parents[root] = parents[parents[root]]
    return root
  }

  for (let band = 0; band < bands; band++) {
    for (const bucket of groupBy(texts.keys(), (index) => bandKey(texts[index].runs, band)).values()) {
      for (const [position, later] of bucket.entries()) {
        for (const earlier of bucket.slice(Math.max(0, position - NEWEST_COMPARED), position)) {
          if (rootOf(earlier) === rootOf(later)) continue
          if (!areSimilar(texts[earlier].runs, texts[later].runs, similarity)) continue
          parents[rootOf(later)] = rootOf(earlier)
          pairs.push([texts[earlier].copies[0], texts[later].copies[0]])
        }
      }
    }
  }
  const families = new Map(texts.flatMap(({ copies }, index) => copies.map((row) => [row, rootOf(index)] as const)))
  return { pairs, familyOf: (row) => families.get(row) ?? Number.NaN }
}
