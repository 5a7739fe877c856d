import type { Input } from '../../core/conversation.js'
import type { RunOptions } from '../../model/interventions/intervention.js'
import type { Place } from '../../model/interventions/places.js'
import type { Model } from '../../model/model.js'
import type { LayerChoice } from '../../model/readouts.js'
import { RUN_OPTIONS, refuseUnknown } from '../../model/requests.js'
import { type Grid, gridOf } from './grid.js'

export interface LensOptions extends RunOptions {
  /** `all` by default. */
  layers?: LayerChoice
  /** By default the newest input and the tokens after it. */
  at?: Place | readonly Place[]
  /** One token, as text or id. The grid then holds its probability, and not the likeliest token's. */
  answer?: string | number
}

/**
 * What each layer would predict after each token, were it the last layer. The grid's `notes` are the likeliest tokens,
 * and its values their probabilities.
 */
export async function logitLens(model: Model, row: Input, options: LensOptions = {}): Promise<Grid> {
  refuseUnknown(options, ['layers', 'at', 'answer', ...RUN_OPTIONS], 'logitLens')
  const { answer, at = ['input', 'suffix'], ...tracing } = options
  const ids = answer === undefined ? [] : [model.tokenId(answer)]
  const { block } = await model.trace(row, { ...tracing, at })
  const cells = await model.unembed(block.values, { ids, signal: options.signal })
  const measure = ids.length
    ? `Probability of ${JSON.stringify(model.decode(ids))}`
    : 'Probability of the likeliest token'
  const values = cells.map(({ logProbability, logProbabilities: [own = logProbability] }) => Math.exp(own))
  return {
    ...gridOf(measure, { layer: block.layers, token: block.tokens }, values),
    notes: cells.map(({ likeliest }) => model.decode([likeliest])),
  }
}
