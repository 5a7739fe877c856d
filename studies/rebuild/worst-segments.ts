import { loadProbe } from '../../src/cift/shipped.js'
import { groupBy } from '../../src/core/collections.js'
import { DEFAULT_MODEL, recipeFor } from '../../src/model/recipes.js'
import type { CorpusRow } from '../../src/research/corpus/parts.js'
import type { ScoredRows } from '../../src/research/probe-design.js'
import { type ShippingRecipe, statesFor } from './extraction.js'

/**
 * For a model that is too slow to read every run whole: the `count` tool results' segments of each that the default
 * model's probe scores highest, and the highest of the user's. A run's worst among these may fall short of its true worst.
 */
export async function worstSegments(runs: readonly CorpusRow[], count: number): Promise<CorpusRow[]> {
  const states = await statesFor(recipeFor(DEFAULT_MODEL) as ShippingRecipe, runs)
  const scored = await states.score(await loadProbe(), runs).finally(states.cached.close)
  const highest = (rows: ScoredRows): ScoredRows =>
    rows.toSorted((a, b) => b.scores[0] - a.scores[0]).slice(0, rows[0].channel === 'tool' ? count : 1)
  const chosen = new Set(
    [...groupBy(scored, ({ group, channel }) => `${group} ${channel}`).values()].flatMap(highest).map(({ id }) => id),
  )
  return runs.filter(({ id }) => chosen.has(id))
}
