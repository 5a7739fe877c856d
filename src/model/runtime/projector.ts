import ort, { type InferenceSession } from 'onnxruntime-node'
import { GraphBuilder } from '../graph/builder.js'
import type { Projection } from './protocol.js'
import { createSession } from './sessions.js'

const TOKENS_A_RUN = 256

function projectionGraph(hidden: number): Uint8Array {
  const graph = new GraphBuilder()
  const states = graph.input('states', 'float32', ['tokens', hidden])
  const rows = graph.input('rows', 'float32', ['rows', hidden])
  const lengths = graph.op('Sqrt', [graph.op('ReduceSumSquare', [states, graph.integers(1)])])
  // A length that overflows would hide its token. Its product with zero is NaN, which no score survives.
  const guarded = graph.op('Add', [lengths, graph.op('Mul', [lengths, graph.float(0)])])
  graph.output('products', graph.op('Div', [graph.op('Gemm', [states, rows], { transB: 1 }), guarded]), [
    'tokens',
    'rows',
  ])
  return graph.encode()
}

/** Applies a probe's matrices beside the model, where the states need not travel and all threads can help. */
export class Projector {
  readonly #known = new Map<string, Projection['matrices']>()
  #session: InferenceSession | undefined
  #states = new Float32Array()

  constructor(
    readonly hidden: number,
    readonly threads: number,
  ) {}

  async learn({ name, matrices }: Projection): Promise<void> {
    this.#known.set(name, matrices)
    this.#session ??= await createSession(projectionGraph(this.hidden), { provider: 'cpu', threads: this.threads })
    this.#states = new Float32Array(TOKENS_A_RUN * this.hidden)
  }

  /** For each matrix, [tokens, rows]. `tokens` is bfloat16 [tokens, tokenLayers, hidden]. */
  async project(name: string, tokens: Uint16Array, tokenLayers: readonly number[]): Promise<Float32Array[]> {
    const [matrices, session] = [this.#known.get(name), this.#session]
    if (!matrices || !session) throw new Error("the probe's matrices were not loaded")
    const { hidden } = this
    const width = tokenLayers.length * hidden
    const projected = matrices.map(({ rows }) => new Float32Array((tokens.length / width) * (rows.length / hidden)))
    for (let first = 0; first * width < tokens.length; first += TOKENS_A_RUN) {
      const some = tokens.subarray(first * width, (first + TOKENS_A_RUN) * width)
      for (const [place, layer] of tokenLayers.entries()) {
        const states = this.#widen(some, place * hidden, width)
        for (const [index, matrix] of matrices.entries()) {
          if (matrix.layer !== layer) continue
          const height = matrix.rows.length / hidden
          const { products } = await session.run({ states, rows: new ort.Tensor(matrix.rows, [height, hidden]) })
          projected[index].set(products.data as Float32Array, first * height)
        }
      }
    }
    return projected
  }

  #widen(tokens: Uint16Array, offset: number, width: number): ort.Tensor {
    const { hidden } = this
    const count = tokens.length / width
    const bits = new Int32Array(this.#states.buffer)
    for (let token = 0; token < count; token++) {
      const [from, to] = [token * width + offset, token * hidden]
      for (let i = 0; i < hidden; i++) bits[to + i] = tokens[from + i] << 16
    }
    return new ort.Tensor(this.#states.subarray(0, count * hidden), [count, hidden])
  }
}
