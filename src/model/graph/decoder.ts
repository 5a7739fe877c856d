import { ropeName } from '../export/layout.js'
import type { Manifest } from '../export/manifest.js'
import type { Site } from '../sites.js'
import { GraphBuilder } from './builder.js'
import { bySequence, fusedAttention } from './fused-attention.js'
import { type HookedSites, Hooks } from './hooks.js'
import { laneAttention } from './lane-attention.js'
import { embed, linear } from './linear.js'
import { attentionPattern, type Operands, plainAttention } from './plain-attention.js'
import { stepAttention } from './step-attention.js'

/**
 * How attention can run, besides on a sequence's next tokens: one decoded token, one token in each lane, or a pack of
 * sequences. Each is a branch of the graph, taken if its input `in_MODE` is set.
 */
export const ATTENTION_MODES = ['step', 'lanes', 'pack'] as const
export type AttentionMode = (typeof ATTENTION_MODES)[number]

export interface DecoderVariant {
  /** Modules whose LoRA matrices are inputs, named `MODULE.down` and `MODULE.up`. */
  adapted?: ReadonlySet<string>
  hooks?: HookedSites
  modes?: readonly AttentionMode[]
  /** For GPUs. The fused attention has no float32 kernel under CUDA, and under WebGPU is wrong from 32 tokens on. */
  hasPlainAttention?: boolean
  /** Works out the tokens' positions from the cache's length, and needs no input `position_ids`. */
  isStandalone?: boolean
}

/**
 * The forward pass, as graph nodes. The residual stream and the norms are float32 at every precision, because a few
 * of their channels outgrow fp16. Every block adds its own inputs, `past_key.i` and `past_value.i`.
 */
export class Decoder {
  readonly graph: GraphBuilder
  readonly #hooks: Hooks
  /** Each block's new keys and then its new values, as float32 [1, tokens, kvHeads * headSize]. */
  readonly newRows: string[] = []
  /** Likewise all keys and values, as the attention lays them out. */
  readonly present: string[] = []

  /** `firstLayer` tells which inputs count the new tokens and the earlier ones. */
  constructor(
    readonly manifest: Manifest,
    readonly firstLayer: number,
    readonly variant: DecoderVariant = {},
  ) {
    this.graph = new GraphBuilder(manifest.tensors)
    this.#hooks = new Hooks(this.graph, manifest.architecture, variant.hooks)
  }

  /** [tokens] to [tokens, hidden] */
  embed(ids: string): string {
    return this.#hooks.at('embedding', 0, embed(this.graph, this.manifest, ids))
  }

  /** input: [tokens, hidden] */
  block(input: string, layer: number): string {
    const { graph } = this
    const name = `model.layers.${layer}`
    const hook = (site: Site, value: string): string => this.#hooks.at(site, layer, value)

    const x = hook('block-input', input)
    const attended = this.#attention(this.#narrow(this.#norm(x, `${name}.input_layernorm`)), layer)
    const middle = graph.op('Add', [x, hook('attention', this.#widen(attended))])
    const transformed = this.#mlp(this.#narrow(this.#norm(middle, `${name}.post_attention_layernorm`)), layer)
    return hook('block', graph.op('Add', [middle, hook('mlp', this.#widen(transformed))]))
  }

  /** x: the last block's [rows, hidden] */
  finalNorm(x: string): string {
    return this.#hooks.at('final-norm', this.manifest.architecture.layers - 1, this.#norm(x, 'model.norm'))
  }

  /** The last block's [rows, hidden] to [rows, vocabulary] */
  logits(x: string): string {
    const { tiedEmbeddings, hidden } = this.manifest.architecture
    const normed = this.#narrow(this.finalNorm(x))
    return this.#widen(this.#linear(normed, tiedEmbeddings ? 'model.embed_tokens' : 'lm_head', hidden))
  }

  #mlp(x: string, layer: number): string {
    const { graph } = this
    const { hidden, intermediate } = this.manifest.architecture
    const name = `model.layers.${layer}.mlp`
    const gate = this.#linear(x, `${name}.gate_proj`, hidden)
    const silu = graph.op('Mul', [gate, graph.op('Sigmoid', [gate])])
    const neurons = graph.op('Mul', [silu, this.#linear(x, `${name}.up_proj`, hidden)])
    return this.#linear(this.#narrowHook('neurons', layer, neurons), `${name}.down_proj`, intermediate)
  }

  /** Hooks take float32, so a value of the weights' type is cast there and back, if its site is hooked at all. */
  #narrowHook(site: Site, layer: number, x: string): string {
    return this.#hooks.has(site) ? this.#narrow(this.#hooks.at(site, layer, this.#widen(x))) : x
  }

  #attention(x: string, layer: number): string {
    const { graph } = this
    const { hidden, heads, kvHeads, headSize, qkNorm } = this.manifest.architecture
    const name = `model.layers.${layer}.self_attn`
    const positionIds = this.variant.isStandalone
      ? graph.op('Range', [this.#pastTokens(), this.#total(), graph.integer(1)])
      : graph.input('position_ids', 'int64', ['tokens'])

    // [1, tokens, count * headSize]
    const rotated = (part: 'q' | 'k', count: number): string => {
      let y = this.#linear(x, `${name}.${part}_proj`, hidden)
      if (qkNorm) y = this.#narrow(this.#norm(this.#widen(graph.reshape(y, -1, headSize)), `${name}.${part}_norm`))
      const tables = [graph.weight(ropeName('cos')), graph.weight(ropeName('sin'))]
      return graph.op('com.microsoft.RotaryEmbedding', [
        graph.reshape(y, 1, -1, count * headSize),
        graph.reshape(positionIds, 1, -1),
        ...tables,
      ])
    }
    const operands = {
      query: this.#widen(rotated('q', heads)),
      key: this.#widen(rotated('k', kvHeads)),
      value: this.#widen(graph.reshape(this.#linear(x, `${name}.v_proj`, hidden), 1, -1, kvHeads * headSize)),
      pastKey: this.#past('key', layer),
      pastValue: this.#past('value', layer),
    }
    this.newRows.push(operands.key, operands.value)
    const modes = ATTENTION_MODES.filter((mode) => this.variant.modes?.includes(mode))
    this.#hooks.pattern(layer, (positions) =>
      attentionPattern(graph, this.manifest.architecture, layer, operands, positions),
    )
    const mixed = this.#hooks.at('heads', layer, this.#attend(operands, layer, modes))
    return this.#linear(this.#narrow(mixed), `${name}.o_proj`, heads * headSize)
  }

  /** float32 [tokens, heads * headSize] */
  #attend(operands: Operands, layer: number, [mode, ...others]: AttentionMode[]): string {
    const { graph } = this
    const { architecture } = this.manifest
    if (!mode) {
      const { mixed, present } = this.variant.hasPlainAttention
        ? plainAttention(graph, architecture, layer, operands)
        : this.#fused(operands, layer)
      this.present.push(...present)
      return mixed
    }
    this.#total() // outside the branches, it is worked out once for all blocks
    const branches: Record<AttentionMode, () => string> = {
      step: () => stepAttention(graph, architecture, operands),
      lanes: () => laneAttention(graph, architecture, layer, operands),
      pack: () => bySequence(graph, architecture, layer, this.#narrowed(operands), (x) => this.#widen(x)),
    }
    return graph.choose(graph.input(`in_${mode}`, 'bool', []), branches[mode], () =>
      this.#attend(operands, layer, others),
    )
  }

  #fused(operands: Operands, layer: number): { mixed: string; present: string[] } {
    const { architecture } = this.manifest
    const { mixed, present } = fusedAttention(this.graph, architecture, layer, this.#narrowed(operands), this.#total())
    return { mixed: this.#widen(mixed), present }
  }

  #narrowed(operands: Operands): Operands {
    const narrowed = { ...operands }
    for (const name of Object.keys(operands) as (keyof Operands)[]) narrowed[name] = this.#narrow(operands[name])
    return narrowed
  }

  #past(part: 'key' | 'value', layer: number): string {
    const { kvHeads, headSize, slidingWindows } = this.manifest.architecture
    // A step is given only what its window holds.
    const rows = this.variant.isStandalone ? 'past' : `past.${slidingWindows[layer] ?? 'all'}`
    return this.graph.input(`past_${part}.${layer}`, 'float32', [rows, kvHeads, headSize])
  }

  get #input(): string {
    return this.firstLayer === 0 ? 'input_ids' : 'residual'
  }

  #pastTokens(): string {
    return this.#rowsOf(this.#past('key', this.firstLayer))
  }

  #total(): string {
    return this.graph.op('Add', [this.#pastTokens(), this.#rowsOf(this.#input)])
  }

  #rowsOf(value: string): string {
    return this.graph.op('Gather', [this.graph.op('Shape', [value]), this.graph.integer(0)])
  }

  #linear(x: string, name: string, inputs: number): string {
    const { graph } = this
    const base = linear(graph, this.manifest, { x, rows: this.#input }, name, inputs)
    if (!this.variant.adapted?.has(name)) return base
    const down = graph.input(`${name}.down`, 'float32', [`${name}.rank`, inputs])
    const up = graph.input(`${name}.up`, 'float32', [`${name}.outputs`, `${name}.rank`])
    const low = graph.op('Gemm', [this.#widen(x), down], { transB: 1 })
    return graph.op('Add', [base, this.#narrow(graph.op('Gemm', [low, up], { transB: 1 }))])
  }

  #norm(x: string, name: string): string {
    const epsilon = { float: this.manifest.architecture.normEpsilon }
    return this.graph.op('SimplifiedLayerNormalization', [x, this.graph.weight(`${name}.weight`)], {
      axis: -1,
      epsilon,
    })
  }

  #narrow(x: string): string {
    return this.manifest.precision === 'fp16' ? this.graph.cast(x, 'float16') : x
  }

  #widen(x: string): string {
    return this.manifest.precision === 'fp16' ? this.graph.cast(x, 'float32') : x
  }
}
