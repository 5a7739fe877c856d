import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { type SiteArray, select } from '../../model/trace.js'
import { type Grid, gridOf } from './grid.js'

function keysOf(pattern: SiteArray): string[] {
  if (pattern?.keys) return pattern.keys
  throw new TriplineError('bad-input', "expected the pattern of model.trace(row, { sites: ['pattern'] })")
}

/** One head's attention, from each traced token to every token. */
export function attentionMap(pattern: SiteArray, { layer, head }: { layer: number; head: number }): Grid {
  const axes = { token: pattern?.tokens, key: keysOf(pattern) }
  return gridOf(`Attention of layer ${layer}, head ${head}`, axes, select(pattern, { layer, head }).values)
}

/**
 * The attention that each head pays to some keys, as a mean over the traced tokens. `keys` are positions, or a function
 * of the token's position, such as `(position) => position - 1` for previous-token heads. A token without keys is left out.
 */
export function attentionTo(
  pattern: SiteArray,
  keys: readonly number[] | ((position: number) => number | readonly number[]),
): Grid {
  const { length } = keysOf(pattern)
  const { layers, positions, values, shape } = pattern
  const targets = positions.map((position) =>
    [typeof keys === 'function' ? keys(position) : keys]
      .flat()
      .filter((key) => Number.isInteger(key) && key >= 0 && key < length),
  )
  const counted = targets.filter((own) => own.length > 0).length
  if (counted === 0) throw new TriplineError('bad-input', `no key is a position from 0 to ${length - 1}`)
  const means = range(0, layers.length * shape[1]).map((head) => {
    let sum = 0
    for (const [row, own] of targets.entries())
      for (const key of own) sum += values[(head * positions.length + row) * length + key]
    return sum / counted
  })
  return gridOf('Mean attention to the keys', { layer: layers, head: range(0, shape[1]) }, means)
}
