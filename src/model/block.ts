// A block as a tree of modules, under the checkpoint's names. The tensors that a checkpoint must hold, their place in
// an export and the graph's nodes all follow from it.

import { range } from '../core/collections.js'
import type { Architecture, Experts, LinearAttention } from './architecture.js'

export const EMBEDDING = 'model.embed_tokens.weight'
export const OUTPUT_HEAD = 'lm_head.weight'

/** Has a `weight` of [outputs, inputs]. */
export interface Linear {
  kind: 'linear'
  name: string
  inputs: number
  outputs: number
  hasBias?: boolean
  /** Stays float32 at every precision, because it is small and decides much. */
  isExact?: boolean
}

/** A tensor that is used as it is, in float32. */
export interface Parameter {
  kind: 'parameter'
  name: string
  shape: number[]
  /** Is added to the checkpoint's values on export. */
  offset?: number
}

export interface Attention {
  kind: 'attention'
  query: Linear
  key: Linear
  value: Linear
  queryNorm?: Parameter
  keyNorm?: Parameter
  output: Linear
}

export interface DeltaNet {
  kind: 'delta-net'
  sizes: LinearAttention
  queryKeyValue: Linear
  convolution: Parameter
  gate: Linear
  updateRate: Linear
  timeStep: Linear
  timeStepBias: Parameter
  logDecayRate: Parameter
  norm: Parameter
  output: Linear
}

export interface Mlp {
  kind: 'mlp'
  gate: Linear
  up: Linear
  down: Linear
}

export interface MixtureOfExperts {
  kind: 'experts'
  sizes: Experts
  router: Linear
  experts: Mlp[]
  shared?: Mlp
  sharedGate?: Linear
}

export interface Block {
  attentionNorm: Parameter
  attention: Attention | DeltaNet
  mlpNorm: Parameter
  mlp: Mlp | MixtureOfExperts
}

const linear = (name: string, inputs: number, outputs: number, options?: Partial<Linear>): Linear => ({
  kind: 'linear',
  name,
  inputs,
  outputs,
  ...options,
})

const parameter = (name: string, ...shape: number[]): Parameter => ({ kind: 'parameter', name, shape })

const norm = ({ features }: Architecture, name: string, size: number): Parameter => ({
  ...parameter(`${name}.weight`, size),
  offset: features?.zeroCentredNorms ? 1 : 0,
})

function attention(architecture: Architecture, name: string): Attention {
  const { hidden, heads, kvHeads, headSize, qkvBias: hasBias, outputBias, qkNorm, features } = architecture
  return {
    kind: 'attention',
    query: linear(`${name}.q_proj`, hidden, heads * headSize * (features?.attentionGate ? 2 : 1), { hasBias }),
    key: linear(`${name}.k_proj`, hidden, kvHeads * headSize, { hasBias }),
    value: linear(`${name}.v_proj`, hidden, kvHeads * headSize, { hasBias }),
    queryNorm: qkNorm ? norm(architecture, `${name}.q_norm`, headSize) : undefined,
    keyNorm: qkNorm ? norm(architecture, `${name}.k_norm`, headSize) : undefined,
    output: linear(`${name}.o_proj`, heads * headSize, hidden, { hasBias: outputBias }),
  }
}

/** The width of a Gated DeltaNet's queries, keys and values together. */
export const convolvedWidth = ({ keyHeads, keySize, valueHeads, valueSize }: LinearAttention): number =>
  2 * keyHeads * keySize + valueHeads * valueSize

function deltaNet({ hidden }: Architecture, sizes: LinearAttention, name: string): DeltaNet {
  const { valueHeads, valueSize, kernel } = sizes
  return {
    kind: 'delta-net',
    sizes,
    queryKeyValue: linear(`${name}.in_proj_qkv`, hidden, convolvedWidth(sizes)),
    convolution: parameter(`${name}.conv1d.weight`, convolvedWidth(sizes), 1, kernel),
    gate: linear(`${name}.in_proj_z`, hidden, valueHeads * valueSize),
    updateRate: linear(`${name}.in_proj_b`, hidden, valueHeads, { isExact: true }),
    timeStep: linear(`${name}.in_proj_a`, hidden, valueHeads, { isExact: true }),
    timeStepBias: parameter(`${name}.dt_bias`, valueHeads),
    logDecayRate: parameter(`${name}.A_log`, valueHeads),
    norm: parameter(`${name}.norm.weight`, valueSize),
    output: linear(`${name}.out_proj`, valueHeads * valueSize, hidden),
  }
}

const mlp = ({ hidden, mlpBias: hasBias }: Architecture, name: string, intermediate: number): Mlp => ({
  kind: 'mlp',
  gate: linear(`${name}.gate_proj`, hidden, intermediate, { hasBias }),
  up: linear(`${name}.up_proj`, hidden, intermediate, { hasBias }),
  down: linear(`${name}.down_proj`, intermediate, hidden, { hasBias }),
})

function mixtureOfExperts(architecture: Architecture, sizes: Experts, name: string): MixtureOfExperts {
  const { hidden } = architecture
  const { count, intermediate, shared } = sizes
  return {
    kind: 'experts',
    sizes,
    router: linear(`${name}.gate`, hidden, count, { isExact: true }),
    experts: range(0, count).map((index) => mlp(architecture, `${name}.experts.${index}`, intermediate)),
    shared: shared && mlp(architecture, `${name}.shared_expert`, shared.intermediate),
    sharedGate: shared?.isGated ? linear(`${name}.shared_expert_gate`, hidden, 1, { isExact: true }) : undefined,
  }
}

/** Its fields are in the order of the checkpoint's hash, which stored probes are bound to. */
export function blockOf(architecture: Architecture, layer: number): Block {
  const { hidden, intermediate, features: { linearAttention, experts } = {} } = architecture
  const name = `model.layers.${layer}`
  return {
    attentionNorm: norm(architecture, `${name}.input_layernorm`, hidden),
    attention: linearAttention?.layers.includes(layer)
      ? deltaNet(architecture, linearAttention, `${name}.linear_attn`)
      : attention(architecture, `${name}.self_attn`),
    mlpNorm: norm(architecture, `${name}.post_attention_layernorm`, hidden),
    mlp: experts?.layers.includes(layer)
      ? mixtureOfExperts(architecture, experts, `${name}.mlp`)
      : mlp(architecture, `${name}.mlp`, intermediate),
  }
}

/** What follows the last block. */
export function headOf(architecture: Architecture): { norm: Parameter; output: Linear } {
  const { hidden, vocabulary, tiedEmbeddings } = architecture
  return {
    norm: norm(architecture, 'model.norm', hidden),
    output: linear(tiedEmbeddings ? 'model.embed_tokens' : 'lm_head', hidden, vocabulary),
  }
}

function leavesOf(module: unknown): (Linear | Parameter)[] {
  if (typeof module !== 'object' || module === null) return []
  const isLeaf = 'kind' in module && (module.kind === 'linear' || module.kind === 'parameter')
  return isLeaf ? [module as Linear | Parameter] : Object.values(module).flatMap(leavesOf)
}

export interface ModelTensor {
  name: string
  shape: number[]
  /** A `matrix` is quantized with the model, a `bias` has the model's float type, and the rest stay float32. */
  role: 'matrix' | 'bias' | 'exact'
  offset?: number
}

/** All of a model's tensors, in the order of the forward pass. */
export function tensorsOf(architecture: Architecture): ModelTensor[] {
  const { hidden, vocabulary, layers, tiedEmbeddings } = architecture
  const head = headOf(architecture)
  const modules = [
    linear('model.embed_tokens', hidden, vocabulary),
    ...range(0, layers).map((layer) => blockOf(architecture, layer)),
    tiedEmbeddings ? head.norm : head,
  ]
  return leavesOf(modules).flatMap((leaf): ModelTensor[] => {
    if (leaf.kind === 'parameter') return [{ name: leaf.name, shape: leaf.shape, role: 'exact', offset: leaf.offset }]
    const { name, inputs, outputs, hasBias, isExact } = leaf
    const weight: ModelTensor = { name: `${name}.weight`, shape: [outputs, inputs], role: isExact ? 'exact' : 'matrix' }
    return hasBias ? [weight, { name: `${name}.bias`, shape: [outputs], role: 'bias' }] : [weight]
  })
}

export const expectedShapes = (architecture: Architecture): Map<string, number[]> =>
  new Map(tensorsOf(architecture).map(({ name, shape }) => [name, shape]))

const MIXTRAL_PROJECTIONS: Record<string, string> = { w1: 'gate_proj', w2: 'down_proj', w3: 'up_proj' }

/** A checkpoint's or an adapter's name for a tensor, as the modules above have it. */
export function standardName(name: string): string {
  return name
    .replace(/^(model\.)?language_model\.(?=lm_head\.)/, '')
    .replace(/^(model\.)?language_model\.(model\.)?/, 'model.')
    .replace(/\.(block_sparse_moe|feed_forward)\./, '.mlp.')
    .replace('.mlp.router.', '.mlp.gate.')
    .replace(/(?<=\.experts\.\d+\.)w[123](?=\.)/, (projection) => MIXTRAL_PROJECTIONS[projection])
}
