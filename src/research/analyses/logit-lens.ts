import type { Input } from '../../core/conversation.js'
import { refuseUnknownOptions } from '../../core/options.js'
import type { RunOptions } from '../../model/interventions/intervention.js'
import type { Place } from '../../model/interventions/places.js'
import type { Model } from '../../model/model.js'
import type { LayerChoice } from '../../model/readouts.js'
import { RUN_OPTIONS } from '../../model/requests.js'
import { type Grid, gridOf } from './grid.js'

export interface LensOptions extends RunOptions {
  /** `all` by default. */
  layers?: LayerChoice
  /** A text or token ids to run after the prompt. */
  reply?: string | readonly number[]
  /** By default the newest input and all that follows it. */
  at?: Place | readonly Place[]
  /** One token, as text or id. The grid then holds its probability, and not the likeliest token's. */
  answer?: string | number
}

/**
 * What each layer would predict after each token, were it the last layer. The grid's `notes` are the likeliest tokens,
 * and its values their probabilities.
 */
export async function logitLens(model: Model, row: Input, options: LensOptions = {}): Promise<Grid> {
  refuseUnknownOptions(options, ['layers', 'reply', 'at', 'answer', ...RUN_OPTIONS], 'logitLens')
  const { answer, at = ['input', 'suffix', 'reply'], ...tracing } = options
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
