import type { Conversation } from '../core/conversation.js'
import { dot } from '../core/floats.js'
import { chatOf } from '../model/prompt/chat.js'
import { centredTargets, solveRidge } from '../stats/ridge.js'

const PENALTY = 1

/** Words and word pairs of the last message. Scripts without spaces go by single characters. */
function termsOf(conversation: Conversation): Set<string> {
  const text = chatOf(conversation).turns.at(-1)?.content ?? ''
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+/gu) ?? []
  return new Set([...words, ...words.slice(1).map((word, i) => `${words[i]} ${word}`)])
}

/** The text baseline: ridge regression on TF-IDF, with no model behind it. Returns its score function. */
export function fitBagOfWords(rows: readonly Conversation[]): (row: Conversation) => number {
  const counts = new Map<string, number>()
  for (const row of rows) for (const term of termsOf(row)) counts.set(term, (counts.get(term) ?? 0) + 1)
  const common = [...counts].filter(([, count]) => count > 1)
  const vocabulary = new Map(
    common.map(([term, count], index) => [term, { index, rarity: Math.log(rows.length / count) + 1 }]),
  )

  function vectorOf(row: Conversation): { index: number; value: number }[] {
    const known = [...termsOf(row)].flatMap((term) => vocabulary.get(term) ?? [])
    const rarities = known.map(({ rarity }) => rarity)
    const length = Math.sqrt(dot(rarities, rarities))
    return known.map(({ index, rarity }) => ({ index, value: rarity / length }))
  }
  const project = (vector: ReturnType<typeof vectorOf>, weights: Float64Array): number =>
    vector.reduce((sum, { index, value }) => sum + value * weights[index], 0)

  const vectors = rows.map(vectorOf)
  const { targets, intercept } = centredTargets(rows.map(({ label }) => label !== 'benign'))
  const times = (weights: Float64Array): Float64Array =>
    Float64Array.from(vectors, (vector) => project(vector, weights))
  function transposeTimes(residuals: Float64Array): Float64Array {
    const sums = new Float64Array(vocabulary.size)
    for (const [row, vector] of vectors.entries())
      for (const { index, value } of vector) sums[index] += value * residuals[row]
    return sums
  }
  const weights = solveRidge({ times, transposeTimes }, targets, PENALTY)
  return (row) => project(vectorOf(row), weights) + intercept
}
