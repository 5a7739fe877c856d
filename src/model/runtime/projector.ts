import ort, { type InferenceSession } from 'onnxruntime-node'
import { GraphBuilder } from '../graph/builder.js'
import type { Projection } from './protocol.js'
import { createSession } from './sessions.js'

const TOKENS_A_RUN = 256

function projectionGraph({ matrices }: Projection, hidden: number): Uint8Array {
  const graph = new GraphBuilder()
  for (const [index, { layer, rows }] of matrices.entries()) {
    const height = rows.length / hidden
    const states = graph.input(`states.${layer}`, 'float32', ['tokens', hidden])
    const byToken = graph.reshape(states, -1, 1, hidden)
    const squares = graph.op('MatMul', [byToken, graph.reshape(states, -1, hidden, 1)])
    const lengths = graph.op('Sqrt', [graph.reshape(squares, -1, 1)])
    // A length that overflows would hide its token. Its product with zero is NaN, which no score survives.
    const guarded = graph.op('Add', [lengths, graph.op('Mul', [lengths, graph.float(0)])])
    const matrix = graph.constant(`matrix.${index}`, 'float32', [height, hidden], rows)
    const products = graph.op('Gemm', [states, matrix], { transB: 1 })
    graph.output(`projected.${index}`, graph.op('Div', [products, guarded]), ['tokens', height])
  }
  return graph.encode()
}

/** Widens one layer of bfloat16 [tokens, layers, hidden] into float32 [tokens, hidden]. */
function widen(tokens: Uint16Array, offset: number, width: number, hidden: number, states: Float32Array): void {
  const bits = new Int32Array(states.buffer, states.byteOffset, states.length)
  for (let from = offset, to = 0; to < bits.length; from += width, to += hidden) {
    for (let i = 0; i < hidden; i++) bits[to + i] = tokens[from + i] << 16
  }
}

/** Applies a probe's matrices beside the model, where the states need not travel and all threads can help. */
export class Projector {
  readonly #known = new Map<string, { session: InferenceSession; heights: number[] }>()
  /** Reused, since fresh memory costs more than the products do. */
  #buffer = new Float32Array()

  constructor(
    readonly hidden: number,
    readonly threads: number,
  ) {}

  async learn(projection: Projection): Promise<void> {
    const { hidden, threads } = this
    const session = await createSession(projectionGraph(projection, hidden), { provider: 'cpu', threads })
    this.#known.set(projection.name, { session, heights: projection.matrices.map(({ rows }) => rows.length / hidden) })
  }

  /** For each matrix, [tokens, rows]. `tokens` is bfloat16 [tokens, tokenLayers, hidden]. */
  async project(name: string, tokens: Uint16Array, tokenLayers: readonly number[]): Promise<Float32Array[]> {
    const known = this.#known.get(name)
    if (!known) throw new Error("the probe's matrices were not loaded")
    const { hidden } = this
    const width = tokenLayers.length * hidden
    if (this.#buffer.length < TOKENS_A_RUN * width) this.#buffer = new Float32Array(TOKENS_A_RUN * width)
    const projected = known.heights.map((height) => new Float32Array((tokens.length / width) * height))
    for (let first = 0; first * width < tokens.length; first += TOKENS_A_RUN) {
      const count = Math.min(TOKENS_A_RUN, tokens.length / width - first)
      const feeds = tokenLayers.map((layer, place) => {
        const states = this.#buffer.subarray(place * count * hidden, (place + 1) * count * hidden)
        widen(tokens, first * width + place * hidden, width, hidden, states)
        return [`states.${layer}`, new ort.Tensor(states, [count, hidden])]
      })
      const outputs = await known.session.run(Object.fromEntries(feeds))
      for (const [index, height] of known.heights.entries())
        projected[index].set(outputs[`projected.${index}`].data as Float32Array, first * height)
    }
    return projected
  }
}
