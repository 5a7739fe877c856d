import { range } from '../../core/collections.js'
import { attendingLayers } from '../architecture.js'
import { type Attention, type Block, blockOf, headOf } from '../block.js'
import type { Manifest } from '../export/manifest.js'
import type { Site } from '../sites.js'
import { GraphBuilder } from './builder.js'
import { deltaNet } from './delta-net.js'
import { mixtureOfExperts } from './experts.js'
import { bySequence, fusedAttention } from './fused-attention.js'
import { type HookedSites, Hooks } from './hooks.js'
import { laneAttention } from './lane-attention.js'
import { embed } from './linear.js'
import { Modules } from './modules.js'
import { paddedAttention } from './padded-attention.js'
import { attentionPattern, type Operands, plainAttention } from './plain-attention.js'
import { projections } from './projections.js'
import { stepAttention } from './step-attention.js'

/**
 * How attention can run, besides on a sequence's next tokens: one decoded token, one token in each lane, or a pack of
 * sequences, in turn or padded. Each is a branch of the graph, taken if its input `in_MODE` is set.
 */
export const ATTENTION_MODES = ['step', 'lanes', 'pack', 'padded'] as const
export type AttentionMode = (typeof ATTENTION_MODES)[number]

export type CacheType = 'float32' | 'float16'

export interface DecoderVariant {
  /** Of the keys and values that go in and out. Attention is computed in float32 all the same. */
  cacheType?: CacheType
  /** Modules whose LoRA matrices are inputs, named `MODULE.down` and `MODULE.up`. */
  adapted?: ReadonlySet<string>
  hooks?: HookedSites
  modes?: readonly AttentionMode[]
  /** For GPUs. The fused attention has no float32 kernel under CUDA, and under WebGPU is wrong from 32 tokens on. */
  hasPlainAttention?: boolean
  /** Works out the tokens' positions from the cache's length, and needs no input `position_ids`. */
  isStandalone?: boolean
}

type SomeHooks = Pick<Hooks, 'has' | 'at' | 'pattern'>
const NO_HOOKS: SomeHooks = { has: () => false, at: (_site, _layer, x) => x, pattern() {} }

/**
 * The forward pass, as graph nodes. The residual stream and the norms are float32 at every precision, because a few
 * of their channels outgrow fp16. Every block adds its own inputs: `past_key.i` and `past_value.i`, or its recurrent states.
 */
export class Decoder {
  readonly graph: GraphBuilder
  readonly #hooks: SomeHooks
  readonly #modules: Modules
  /** Each attending block's new keys and then its new values, as float32 [1, tokens, kvHeads * headSize]. */
  readonly newRows: string[] = []
  /** Likewise all keys and values, as the attention lays them out. */
  readonly present: string[] = []

  /** `firstLayer` tells which inputs count the new tokens and the earlier ones. Within a loop of another graph, nothing is hooked. */
  constructor(
    readonly manifest: Manifest,
    readonly firstLayer: number,
    readonly variant: DecoderVariant = {},
    loop?: { graph: GraphBuilder; ids: string },
  ) {
    this.graph = loop?.graph ?? new GraphBuilder(manifest.tensors)
    this.#hooks = loop ? NO_HOOKS : new Hooks(this.graph, manifest.architecture, variant.hooks)
    this.#modules = new Modules(this.graph, manifest, loop?.ids ?? this.#input, variant.adapted)
  }

  /** [tokens] to [tokens, hidden] */
  embed(ids: string): string {
    return this.#hooks.at('embedding', 0, embed(this.graph, this.manifest, ids))
  }

  /** input: [tokens, hidden] */
  block(input: string, layer: number): string {
    const { graph } = this
    const modules = this.#modules
    const { attentionNorm, attention, mlpNorm, mlp } = blockOf(this.manifest.architecture, layer)
    const hook = (site: Site, value: string): string => this.#hooks.at(site, layer, value)

    const x = hook('block-input', input)
    const normed = modules.norm(x, attentionNorm)
    const attended =
      attention.kind === 'attention'
        ? this.#attention(attention, normed, layer)
        : deltaNet(modules, attention, normed, layer)
    const middle = graph.op('Add', [x, hook('attention', attended)])
    return hook('block', graph.op('Add', [middle, hook('mlp', this.#mlp(mlp, modules.norm(middle, mlpNorm), layer))]))
  }

  /** x: the last block's [rows, hidden] */
  finalNorm(x: string): string {
    const { architecture } = this.manifest
    return this.#hooks.at('final-norm', architecture.layers - 1, this.#modules.norm(x, headOf(architecture).norm))
  }

  /** The last block's [rows, hidden] to [rows, vocabulary] */
  logits(x: string): string {
    const modules = this.#modules
    return modules.widen(modules.linear(modules.narrow(this.finalNorm(x)), headOf(this.manifest.architecture).output))
  }

  #mlp(mlp: Block['mlp'], x: string, layer: number): string {
    const [modules, hooks] = [this.#modules, this.#hooks]
    if (mlp.kind === 'experts') return mixtureOfExperts(modules, mlp, x, (logits) => hooks.at('router', layer, logits))
    // Hooks take float32, so the neurons are cast there and back, if they are hooked at all.
    const onNeurons = (neurons: string): string =>
      hooks.has('neurons') ? modules.narrow(hooks.at('neurons', layer, modules.widen(neurons))) : neurons
    return modules.widen(modules.mlp(modules.narrow(x), mlp, onNeurons))
  }

  #attention(attention: Attention, x: string, layer: number): string {
    const { graph } = this
    const modules = this.#modules
    const positionIds = this.variant.isStandalone
      ? graph.op('Range', [this.#pastTokens(), this.#total(), graph.integer(1)])
      : graph.input('position_ids', 'int64', ['tokens'])
    const { gate, ...newest } = projections(modules, attention, modules.narrow(x), layer, positionIds)
    const operands = { ...newest, pastKey: this.#past('key', layer), pastValue: this.#past('value', layer) }
    this.newRows.push(operands.key, operands.value)
    const modes = ATTENTION_MODES.filter((mode) => this.variant.modes?.includes(mode))
    this.#hooks.pattern(layer, (positions) =>
      attentionPattern(graph, this.manifest.architecture, layer, operands, positions),
    )
    const mixed = this.#attend(operands, layer, modes)
    const heads = this.#hooks.at('heads', layer, gate ? graph.op('Mul', [mixed, gate]) : mixed)
    return modules.widen(modules.linear(modules.narrow(heads), attention.output))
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
    if (!this.variant.hasPlainAttention) this.#total() // outside the branches, it is worked out once for all blocks
    const branches: Record<AttentionMode, () => string> = {
      step: () => stepAttention(graph, architecture, operands),
      lanes: () => laneAttention(graph, architecture, layer, operands),
      pack: () => bySequence(graph, architecture, layer, this.#narrowed(operands), (x) => this.#modules.widen(x)),
      padded: () => paddedAttention(graph, architecture, layer, operands),
    }
    return graph.choose(graph.input(`in_${mode}`, 'bool', []), branches[mode], () =>
      this.#attend(operands, layer, others),
    )
  }

  #fused(operands: Operands, layer: number): { mixed: string; present: string[] } {
    const { architecture } = this.manifest
    const { mixed, present } = fusedAttention(this.graph, architecture, layer, this.#narrowed(operands), this.#total())
    return { mixed: this.#modules.widen(mixed), present }
  }

  #narrowed(operands: Operands): Operands {
    const narrowed = { ...operands }
    for (const name of Object.keys(operands) as (keyof Operands)[])
      narrowed[name] = this.#modules.narrow(operands[name])
    return narrowed
  }

  #past(part: 'key' | 'value', layer: number): string {
    const { kvHeads, headSize, slidingWindows } = this.manifest.architecture
    // A step is given only what its window holds.
    const rows = this.variant.isStandalone ? 'past' : `past.${slidingWindows[layer] ?? 'all'}`
    const { cacheType = 'float32' } = this.variant
    const past = this.graph.input(`past_${part}.${layer}`, cacheType, [rows, kvHeads, headSize])
    return cacheType === 'float32' ? past : this.graph.cast(past, 'float32')
  }

  get #input(): string {
    return this.firstLayer === 0 ? 'input_ids' : 'residual'
  }

  #pastTokens(): string {
    const { architecture } = this.manifest
    const [first] = attendingLayers(architecture, range(this.firstLayer, architecture.layers))
    return this.graph.rowsOf(this.#past('key', first))
  }

  #total(): string {
    return this.graph.op('Add', [this.#pastTokens(), this.graph.rowsOf(this.#input)])
  }
}
