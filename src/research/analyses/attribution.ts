import { range } from '../../core/collections.js'
import type { Input } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { joinFloats } from '../../core/floats.js'
import { refuseUnknownOptions } from '../../core/options.js'
import { ablate, type RunOptions } from '../../model/interventions/intervention.js'
import type { Model } from '../../model/model.js'
import { RUN_OPTIONS } from '../../model/requests.js'
import { type SiteArray, select } from '../../model/trace.js'
import { type Grid, gridOf } from './grid.js'

export interface AttributionOptions extends RunOptions {
  /** One token, as text or id. */
  answer: string | number
  /** Another. What is shared out is then the answer's logit less this one's. */
  versus?: string | number
  /** A text or token ids that follow the prompt, and that the answer follows. */
  reply?: string | readonly number[]
}

/** The grid is of layers by heads. With `mlps`, `embedding` and `rest` it adds up to `total`. */
export interface Attribution extends Grid {
  total: number
  embedding: number
  /** By layer. */
  mlps: number[]
  /** What no part accounts for: the output projections' biases, linear attention, interventions, and rounding below fp32. */
  rest: number
}

/**
 * What each head writes to the residual stream, as [layers, heads, hidden], given the heads' outputs at one token.
 * A pass over blank tokens does the projections: token h is given head h's output alone, and one more is given none.
 */
async function headWrites(model: Model, outputs: SiteArray, { adapter, signal }: RunOptions): Promise<Float32Array[]> {
  const { heads, headSize, hidden } = model.sizes
  const { layers, values } = outputs
  const given = { model: model.identity, site: 'heads' as const, width: heads * headSize, layers, values }
  const interventions = [
    ablate('zero', { site: 'heads', layers }),
    ...range(0, heads).map((head) => ablate(given, { heads: [head], at: head })),
  ]
  const blank = { input_ids: Array(heads + 1).fill(outputs.ids[0]) }
  const { attention } = await model.trace(blank, { sites: ['attention'], interventions, adapter, signal })
  return layers.flatMap((layer) => {
    const own = select(attention, { layer }).values
    const bias = own.subarray(heads * hidden)
    return range(0, heads).map((head) => bias.map((value, i) => own[head * hidden + i] - value))
  })
}

/** Direct logit attribution: what each head and MLP adds to the answer's logit, with the final norm's scale held fixed. */
export async function attributeLogit(model: Model, row: Input, options: AttributionOptions): Promise<Attribution> {
  refuseUnknownOptions(options, ['answer', 'versus', 'reply', ...RUN_OPTIONS], 'attributeLogit')
  const { answer, versus, ...run } = options
  if (run.interventions?.some((each) => each.site === 'final-norm'))
    throw new TriplineError('unsupported', 'logits cannot be attributed through a changed final norm')
  const ids = [answer, ...(versus === undefined ? [] : [versus])].map((token) => model.tokenId(token))
  const sites = ['embedding', 'heads', 'mlp', 'block'] as const
  const trace = await model.trace(row, { ...run, sites, at: run.reply === undefined ? 'last' : 'reply' })
  const [embedding, heads, mlp, block] = sites.map((site) => ({
    ...trace[site],
    ...select(trace[site], { token: -1 }),
  }))
  const final = select(block, { layer: -1 }).values
  const parts = joinFloats([final, embedding.values, mlp.values, ...(await headWrites(model, heads, run))])
  const cells = await model.unembed(parts, { ids, normedAs: final, signal: run.signal })
  const [total, ...shares] = cells.map(({ logits: [own, other = 0] }) => own - other)
  const names = ids.map((id) => JSON.stringify(model.decode([id]))).join(' less that of ')
  const axes = { layer: heads.layers, head: range(0, model.sizes.heads) }
  return {
    ...gridOf(`Direct effect on the logit of ${names}`, axes, shares.slice(1 + mlp.layers.length)),
    total,
    embedding: shares[0],
    mlps: shares.slice(1, 1 + mlp.layers.length),
    rest: shares.reduce((left, share) => left - share, total),
  }
}
