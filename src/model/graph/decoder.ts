import { ropeName } from '../export/layout.js'
import type { Manifest } from '../export/manifest.js'
import type { Precision, Provider } from '../precision.js'
import { GraphBuilder } from './builder.js'
import { laneAttention } from './lane-attention.js'
import { linear } from './linear.js'
import { plainAttention } from './plain-attention.js'

export interface DecoderVariant {
  mayRunOnGpu: boolean
  /** Modules whose LoRA matrices are inputs, named `MODULE.down` and `MODULE.up`. */
  adapted?: ReadonlySet<string>
  /** With `in_lanes` set, the tokens are each the newest of a sequence. `places` then gives their positions. */
  hasLanes?: boolean
  hasPlainAttention?: boolean
}

/** CUDA has the fused attention for half precision only. In float32 it would run on the host, with no word said. */
export const variantFor = (provider: Provider, precision: Precision): DecoderVariant => ({
  mayRunOnGpu: provider !== 'cpu',
  hasPlainAttention: provider === 'cuda' && precision !== 'fp16',
})

/**
 * The forward pass, as graph nodes. The residual stream and the norms are float32 at every precision, because a few
 * of their channels outgrow fp16. Every block adds its own inputs (`past_key.i`, `past_value.i`) and outputs.
 */
export class Decoder {
  readonly graph: GraphBuilder

  constructor(
    readonly manifest: Manifest,
    readonly variant: DecoderVariant = { mayRunOnGpu: true },
  ) {
    this.graph = new GraphBuilder(manifest.tensors)
  }

  /** x: [tokens, hidden]. `firstLayer` names the cache input that tells how many tokens came before. */
  block(x: string, layer: number, firstLayer: number): string {
    const { graph } = this
    const name = `model.layers.${layer}`
    const attended = this.#attention(this.#narrow(this.#norm(x, `${name}.input_layernorm`)), layer, firstLayer)
    const middle = graph.op('Add', [x, this.#widen(attended)])
    const transformed = this.#mlp(this.#narrow(this.#norm(middle, `${name}.post_attention_layernorm`)), `${name}.mlp`)
    return graph.op('Add', [middle, this.#widen(transformed)])
  }

  /** [rows, hidden] to [rows, vocabulary] */
  logits(x: string): string {
    const { tiedEmbeddings, hidden } = this.manifest.architecture
    const normed = this.#narrow(this.#norm(x, 'model.norm'))
    return this.#widen(this.#linear(normed, tiedEmbeddings ? 'model.embed_tokens' : 'lm_head', hidden))
  }

  #mlp(x: string, name: string): string {
    const { graph } = this
    const { hidden, intermediate } = this.manifest.architecture
    const gate = this.#linear(x, `${name}.gate_proj`, hidden)
    const silu = graph.op('Mul', [gate, graph.op('Sigmoid', [gate])])
    return this.#linear(
      graph.op('Mul', [silu, this.#linear(x, `${name}.up_proj`, hidden)]),
      `${name}.down_proj`,
      intermediate,
    )
  }

  #attention(x: string, layer: number, firstLayer: number): string {
    const { graph } = this
    const { hidden, heads, kvHeads, headSize, qkNorm } = this.manifest.architecture
    const name = `model.layers.${layer}.self_attn`
    const { hasLanes } = this.variant
    const positions = hasLanes
      ? graph.reshape(graph.input('places', 'int64', ['tokens']), 1, -1)
      : this.#lengths(firstLayer).positions

    // [1, tokens, count * headSize]
    const rotated = (part: 'q' | 'k', count: number): string => {
      let y = this.#linear(x, `${name}.${part}_proj`, hidden)
      if (qkNorm) y = this.#narrow(this.#norm(this.#widen(graph.reshape(y, -1, headSize)), `${name}.${part}_norm`))
      const tables = [graph.weight(ropeName('cos')), graph.weight(ropeName('sin'))]
      return graph.op('com.microsoft.RotaryEmbedding', [
        graph.reshape(y, 1, -1, count * headSize),
        positions,
        ...tables,
      ])
    }
    const [query, key] = [rotated('q', heads), rotated('k', kvHeads)]
    const value = graph.reshape(this.#linear(x, `${name}.v_proj`, hidden), 1, -1, kvHeads * headSize)

    // Only the new rows leave the graph: copying the whole cache out would cost more than the cache saves.
    for (const [part, rows] of Object.entries({ key, value })) {
      graph.output(`${part}.${layer}`, this.#widen(graph.reshape(rows, -1, kvHeads, headSize)), [
        'tokens',
        kvHeads,
        headSize,
      ])
    }
    const inSequence = (): string => this.#sequenceAttention([query, key, value], layer, firstLayer)
    const inLanes = (): string =>
      laneAttention(graph, this.manifest.architecture, layer, {
        query: this.#widen(query),
        key: this.#widen(key),
        value: this.#widen(value),
      })
    const mixed = hasLanes
      ? this.#narrow(graph.choose(graph.input('in_lanes', 'bool', []), inLanes, () => this.#widen(inSequence())))
      : inSequence()
    return this.#linear(mixed, `${name}.o_proj`, heads * headSize)
  }

  /** [tokens, heads * headSize], for consecutive tokens. */
  #sequenceAttention(newest: string[], layer: number, firstLayer: number): string {
    const { graph } = this
    const { heads, kvHeads, headSize, slidingWindows } = this.manifest.architecture
    const { positions, lastPosition, total } = this.#lengths(firstLayer)
    if (this.variant.hasPlainAttention) {
      const [query, key, value] = newest.map((part) => this.#widen(part))
      const [pastKey, pastValue] = [this.#past('key', layer), this.#past('value', layer)]
      const operands = { query, key, value, pastKey, pastValue, positions, total }
      return this.#narrow(plainAttention(graph, this.manifest.architecture, layer, operands))
    }
    // [1, kvHeads, past, headSize]
    const past = (['key', 'value'] as const).map((part) =>
      graph.op('Unsqueeze', [
        graph.op('Transpose', [this.#narrow(this.#past(part, layer))], { perm: [1, 0, 2] }),
        graph.integers(0),
      ]),
    )
    const attributes = { num_heads: heads, kv_num_heads: kvHeads, local_window_size: slidingWindows[layer] ?? -1 }
    const [mixed, ...present] = graph.node(
      'com.microsoft.GroupQueryAttention',
      [...newest, ...past, lastPosition, graph.cast(total, 'int32')],
      attributes,
      3,
    )
    // GPU kernels let the planner put the longer cache in the shorter one's buffer, unless it is an output.
    if (this.variant.mayRunOnGpu) {
      const type = this.manifest.precision === 'fp16' ? 'float16' : 'float32'
      for (const [i, part] of ['key', 'value'].entries()) {
        graph.output(`present_${part}.${layer}`, present[i], [1, kvHeads, 'total', headSize], type)
      }
    }
    return graph.reshape(mixed, -1, heads * headSize)
  }

  #past(part: 'key' | 'value', layer: number): string {
    const { kvHeads, headSize } = this.manifest.architecture
    return this.graph.input(`past_${part}.${layer}`, 'float32', ['past', kvHeads, headSize])
  }

  #lengths(firstLayer: number): { positions: string; lastPosition: string; total: string } {
    const { graph } = this
    const rowsOf = (value: string): string => graph.op('Gather', [graph.op('Shape', [value]), graph.integer(0)])
    const past = rowsOf(this.#past('key', firstLayer))
    const total = graph.op('Add', [past, rowsOf(firstLayer === 0 ? 'input_ids' : 'residual')])
    return {
      positions: graph.reshape(graph.op('Range', [past, total, graph.integer(1)]), 1, -1),
      lastPosition: graph.cast(graph.op('Sub', [total, graph.integers(1)]), 'int32'),
      total,
    }
  }

  #linear(x: string, name: string, inputs: number): string {
    const { graph } = this
    const base = linear(graph, this.manifest, x, name, inputs)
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
