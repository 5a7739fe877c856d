import { availableParallelism } from 'node:os'
import { range } from '../../core/collections.js'
import type { OnProgress } from '../../core/progress.js'
import type { Activations } from '../../model/activations.js'
import { loadModel } from '../../model/load.js'
import type { Model } from '../../model/model.js'
import type { Precision } from '../../model/precision.js'
import type { ReadOptions } from '../../model/readouts.js'
import type { ProbeRecipe, Recipe } from '../../model/recipes.js'
import type { CorpusRow } from '../corpus/parts.js'
import { extractCached } from '../extraction-cache.js'

export type ShippingRecipe = Recipe & { probe: ProbeRecipe }

const COPIES = Math.min(2, availableParallelism())

const onProgress: OnProgress = ({ task, done, total, unit }) => {
  if (unit === 'rows' && (done % 200 === 0 || done === total)) console.error(`${task}: ${done} of ${total} rows`)
}

/** One pass serves the shipped probes and those that they are compared with. */
function sharedReading({ probe: { tokenLayers, layers } }: ShippingRecipe): ReadOptions {
  return { tokenLayers, layers, readouts: ['last', 'mean', 'max', 'change'] }
}

export function openModel({ model, probe }: ShippingRecipe, precision = probe.precisions[0]): Promise<Model> {
  const threads = Math.floor(availableParallelism() / COPIES)
  return loadModel(model, { precision, device: 'cpu', threads, prefixCacheMegabytes: 512 })
}

export async function extractFor(
  recipe: ShippingRecipe,
  rows: readonly CorpusRow[],
  precision?: Precision,
): Promise<Activations> {
  const copies: Model[] = []
  try {
    for (const _ of range(0, COPIES)) copies.push(await openModel(recipe, precision))
    return await extractCached(copies, rows, sharedReading(recipe), { onProgress })
  } finally {
    await Promise.all(copies.map((copy) => copy.close()))
  }
}
