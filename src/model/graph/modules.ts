import type { Linear, Mlp, Parameter } from '../block.js'
import type { Manifest } from '../export/manifest.js'
import type { GraphBuilder } from './builder.js'
import { linear, quantizedTokens } from './linear.js'

/**
 * The small modules that blocks are made of. A narrow value has the weights' float type, which is float16 in an fp16
 * export, and a wide one is float32.
 */
export class Modules {
  /** `rows` is any value with a row for each token. `adapted` are the modules whose LoRA matrices are inputs. */
  constructor(
    readonly graph: GraphBuilder,
    readonly manifest: Manifest,
    readonly rows: string,
    readonly adapted?: ReadonlySet<string>,
  ) {}

  /** The same modules, for some other tokens. */
  forRows(rows: string): Modules {
    return new Modules(this.graph, this.manifest, rows, this.adapted)
  }

  /** [tokens, inputs] to [tokens, outputs]. Both are narrow, or wide if the module is exact. */
  linear(x: string, module: Linear): string {
    const { graph } = this
    const { name, inputs, isExact } = module
    const base = linear(graph, this.manifest, { x, rows: this.rows }, module)
    if (!this.adapted?.has(name)) return base
    const down = graph.input(`${name}.down`, 'float32', [`${name}.rank`, inputs])
    const up = graph.input(`${name}.up`, 'float32', [`${name}.outputs`, `${name}.rank`])
    const low = graph.op('Gemm', [isExact ? x : this.widen(x), down], { transB: 1 })
    const added = graph.op('Gemm', [low, up], { transB: 1 })
    return graph.op('Add', [base, isExact ? added : this.narrow(added)])
  }

  /** Makes now the nodes that prepare `x` for modules like this one, so that branches made later share them. */
  prepare(x: string, { name }: Linear): void {
    const encoding = this.manifest.encodings[`${name}.weight`]
    if (encoding.kind === 'columns') quantizedTokens(this.graph, x, this.rows, `${name}.weight`, encoding.rotation)
  }

  /** Narrow to narrow. `onNeurons` may change the activations before the down projection. */
  mlp(x: string, { gate, up, down }: Mlp, onNeurons = (neurons: string): string => neurons): string {
    const neurons = this.graph.op('Mul', [this.silu(this.linear(x, gate)), this.linear(x, up)])
    return this.linear(onNeurons(neurons), down)
  }

  /** RMS norm over the last axis, wide to wide. */
  norm(x: string, { name }: Parameter): string {
    return this.#scaledNorm(x, this.graph.weight(name), this.manifest.architecture.normEpsilon)
  }

  /** Likewise with every weight equal to `scale`. */
  plainNorm(x: string, size: number, scale = 1, epsilon = this.manifest.architecture.normEpsilon): string {
    const weights = this.graph.constant(
      `filled(${size}, ${scale})`,
      'float32',
      [size],
      new Float32Array(size).fill(scale),
    )
    return this.#scaledNorm(x, weights, epsilon)
  }

  silu(x: string): string {
    return this.graph.op('Mul', [x, this.graph.op('Sigmoid', [x])])
  }

  narrow(x: string): string {
    return this.manifest.precision === 'fp16' ? this.graph.cast(x, 'float16') : x
  }

  widen(x: string): string {
    return this.manifest.precision === 'fp16' ? this.graph.cast(x, 'float32') : x
  }

  #scaledNorm(x: string, weights: string, epsilon: number): string {
    return this.graph.op('SimplifiedLayerNormalization', [x, weights], { axis: -1, epsilon: { float: epsilon } })
  }
}
