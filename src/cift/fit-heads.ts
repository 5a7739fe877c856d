// From labelled activations to the heads of each kind of probe.

import { range } from '../core/collections.js'
import type { RowInfo } from '../core/conversation.js'
import { dot } from '../core/floats.js'
import { Random } from '../core/random.js'
import { type Activations, widthOf } from '../model/activations.js'
import type { ReadPlan } from '../model/readouts.js'
import type { Backend } from '../stats/backend.js'
import { loadTensorFlow } from '../stats/tensorflow.js'
import { fitAttentionHeads } from './attention-training.js'
import { selector, tokenSelector, tokenVectors } from './features.js'
import { fitLinear, type LinearSettings } from './linear.js'
import { fitPaperHead } from './paper.js'
import type { Head, LinearWeights, ProbeKind, ProbeTarget } from './probe.js'
import { classesOf, tokenTruthOf, truthOf } from './target.js'

/** A long sentence, or two short ones. */
const WINDOW_TOKENS = 48

/** One model to fit. With more than two classes it becomes a head for each. */
export interface HeadPlan {
  name: string
  learnsFrom(row: RowInfo): boolean
}

export interface FitJob {
  activations: Activations
  plan: ReadPlan
  target: ProbeTarget | undefined
  heads: HeadPlan[]
  /** Each gives a probe. It says of each row's index whether to train on it. */
  subsets: readonly ((row: number) => boolean)[]
}

interface FitSettings extends LinearSettings {
  seed: number
  backend?: Backend
}

export const pooledBy = ({ layers, readouts }: ReadPlan): { layers: number[]; readouts: string[] } => ({
  layers,
  readouts: readouts.map(({ name }) => name),
})

/** A head is named for the class that it scores high. */
export const headName = (target: ProbeTarget | undefined, output: number): string | undefined =>
  target?.classes && String(target.classes[target.classes.length === 2 ? 1 : output])

async function fitLinearHeads(kind: 'linear' | 'token', job: FitJob, settings: FitSettings): Promise<Head[][]> {
  const { activations, plan, target, heads, subsets } = job
  const hidden = widthOf(activations)
  const select = kind === 'linear' && selector(activations, plan)
  const vectorsOf = select ? undefined : tokenVectors(activations, plan.tokenLayers)
  const examples = activations.rows.flatMap((row, index) => {
    const vectors = select ? [select(row.values)] : (vectorsOf?.(row.tokens) ?? [])
    const truth = tokenTruthOf(target, row, vectors.length)
    return vectors.flatMap((vector, at) => (Number.isNaN(truth[at]) ? [] : { vector, value: truth[at], row, index }))
  })
  const targets = subsets.flatMap((has) =>
    heads.map(({ learnsFrom }) =>
      Float64Array.from(examples, ({ value, row, index }) => (has(index) && learnsFrom(row) ? value : Number.NaN)),
    ),
  )
  const rows = examples.map(({ vector }) => vector)
  const models = await fitLinear({ rows, classes: classesOf(target)?.length ?? 0, targets }, settings)

  function headOf(name: string, { weights, bias }: LinearWeights, negativeMean: Float32Array | undefined): Head {
    // With no query, attention is even, so the row's score is the mean of its tokens'.
    if (kind === 'token')
      return {
        name,
        kind: 'attention',
        tokenLayers: plan.tokenLayers,
        queries: new Float32Array(weights.length),
        weights,
        bias,
      }
    const part = (values: Float32Array, i: number): Float32Array => values.subarray(i * hidden, (i + 1) * hidden)
    const baseline =
      negativeMean &&
      Float32Array.from(range(0, weights.length / hidden), (i) => dot(part(weights, i), part(negativeMean, i)))
    return { name, ...pooledBy(plan), kind, weights, bias, ...(baseline && { baseline }) }
  }
  return subsets.map((_, subset) =>
    heads.flatMap(({ name }, head) => {
      const { outputs, negativeMean } = models[subset * heads.length + head]
      return outputs.map((weights, output) => headOf(headName(target, output) ?? name, weights, negativeMean))
    }),
  )
}

async function fitPoolingHeads(
  kind: 'sliding' | 'attention',
  { activations, plan: { tokenLayers }, target, heads }: FitJob,
  { seed, backend }: FitSettings,
): Promise<Head[]> {
  const hidden = widthOf(activations)
  const select = tokenSelector(activations, tokenLayers)
  const examples = activations.rows.map((row) => ({
    tokens: select(row.tokens),
    request: row.request,
    targets: heads.map(({ learnsFrom }) => (learnsFrom(row) ? truthOf(target, row) === 1 : undefined)),
  }))
  const stretch = kind === 'sliding' ? WINDOW_TOKENS : Infinity
  const training = { hidden, width: tokenLayers.length * hidden, stretch }
  const fitted = await fitAttentionHeads(await loadTensorFlow(backend), examples, training, new Random(seed))
  return fitted.map((parameters, head) => ({
    name: headName(target, head) ?? heads[head].name,
    tokenLayers,
    ...(kind === 'sliding' ? { kind, stretch } : { kind }),
    ...parameters,
  }))
}

async function fitPaperHeads(
  { activations, plan, target, heads }: FitJob,
  { seed, backend }: FitSettings,
): Promise<Head[]> {
  const select = selector(activations, plan)
  const tf = await loadTensorFlow(backend)
  return heads.map(({ name, learnsFrom }) => {
    const rows = activations.rows.filter(learnsFrom)
    const examples = {
      rows: rows.map(({ values }) => select(values)),
      isAttack: rows.map((row) => truthOf(target, row) === 1),
      hidden: widthOf(activations),
    }
    return { name: headName(target, 0) ?? name, ...pooledBy(plan), ...fitPaperHead(tf, examples, new Random(seed)) }
  })
}

/** The heads of a probe for each of the job's subsets. */
export async function fitHeads(kind: ProbeKind, job: FitJob, settings: FitSettings): Promise<Head[][]> {
  if (kind === 'linear' || kind === 'token') return fitLinearHeads(kind, job, settings)
  const fitted: Head[][] = []
  for (const has of job.subsets) {
    const own = { ...job, activations: { ...job.activations, rows: job.activations.rows.filter((_, row) => has(row)) } }
    fitted.push(await (kind === 'paper' ? fitPaperHeads(own, settings) : fitPoolingHeads(kind, own, settings)))
  }
  return fitted
}
