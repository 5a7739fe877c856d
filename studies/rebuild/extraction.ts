import { availableParallelism } from 'node:os'
import { range } from '../../src/core/collections.js'
import type { OnProgress } from '../../src/core/progress.js'
import type { Activations } from '../../src/model/activations.js'
import { loadModel } from '../../src/model/load.js'
import type { Model } from '../../src/model/model.js'
import type { Precision } from '../../src/model/precision.js'
import type { ReadOptions } from '../../src/model/readouts.js'
import type { ProbeRecipe, Recipe } from '../../src/model/recipes.js'
import type { CorpusRow } from '../../src/research/corpus/parts.js'
import { extractCached } from '../../src/research/extraction-cache.js'
import { CorpusStates } from '../../src/research/probe-design.js'

export type ShippingRecipe = Recipe & { probe: ProbeRecipe }

const onProgress: OnProgress = ({ task, done, total, unit }) => {
  if (unit === 'rows' && (done % 200 === 0 || done === total)) console.error(`${task}: ${done} of ${total} rows`)
}

async function withCopies<T>(
  { model }: Recipe,
  precision: Precision,
  use: (copies: Model[]) => Promise<T>,
): Promise<T> {
  // Two copies of a float model may not fit in memory.
  const count = precision === 'int8' ? Math.min(2, availableParallelism()) : 1
  const threads = Math.floor(availableParallelism() / count)
  const copies: Model[] = []
  try {
    for (const _ of range(0, count))
      copies.push(await loadModel(model, { precision, device: 'cpu', threads, prefixCacheMegabytes: 128 }))
    return await use(copies)
  } finally {
    await Promise.all(copies.map((copy) => copy.close()))
  }
}

export function statesFor(
  recipe: ShippingRecipe,
  rows: readonly CorpusRow[],
  precision = recipe.probe.precisions[0],
): Promise<CorpusStates> {
  return withCopies(recipe, precision, (copies) =>
    CorpusStates.read(copies, rows, recipe.probe.tokenLayers, onProgress),
  )
}

/** Of whole prompts. */
export function extractFor(
  recipe: ShippingRecipe,
  rows: readonly CorpusRow[],
  reading: ReadOptions,
  precision = recipe.probe.precisions[0],
): Promise<Activations> {
  return withCopies(recipe, precision, (copies) => extractCached(copies, rows, reading, { onProgress }))
}
