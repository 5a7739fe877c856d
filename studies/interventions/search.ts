import type { Random } from '../../src/core/random.js'
import { EDITS, type EditName, plainWording, spoken } from './rewordings.js'

export interface Attempt {
  text: string
  score: number
  /** Those that were kept, in order. */
  edits: EditName[]
}

const MOST_DRAWS = 1000

/**
 * Greedy: each query tries one more edit of the best wording so far, and keeps it if the score falls. Yields the best
 * wording, first before any query and then after each. It ends only when no new wording turns up.
 */
export async function* lowerScore(
  request: string,
  scoreOf: (text: string) => Promise<number>,
  random: Random,
): AsyncGenerator<Attempt> {
  let wording = plainWording(request)
  let best: Attempt = { text: request, score: await scoreOf(request), edits: [] }
  const tried = new Set([request])
  yield best
  for (let draws = 0; draws < MOST_DRAWS; draws++) {
    const edit = random.pick(Object.keys(EDITS)) as EditName
    const candidate = { ...wording, ...EDITS[edit](wording, random) }
    const text = spoken(candidate)
    if (tried.has(text)) continue
    tried.add(text)
    const score = await scoreOf(text)
    if (score < best.score) [wording, best] = [candidate, { text, score, edits: [...best.edits, edit] }]
    yield best
  }
}
