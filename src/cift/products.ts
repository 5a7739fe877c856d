// Large products on ONNX Runtime in this process, which does them many times as fast as WebAssembly.

import { availableParallelism } from 'node:os'
import type { States } from '../model/activations.js'
import type { Projection } from '../model/runtime/protocol.js'
import { finish } from '../model/steps.js'
import type { Probe } from './probe.js'
import { readingOf } from './projection.js'
import { scoringSteps } from './score.js'

/** The two large products of a training step. */
export interface Products {
  /** [tokens, width] and [columns, width] to [tokens, columns] */
  forward(states: Float32Array, directions: Float32Array): Promise<Float32Array>
  /** [tokens, width] and [tokens, columns] to [columns, width] */
  backward(states: Float32Array, gradient: Float32Array): Promise<Float32Array>
  release(): Promise<void>
}

async function loadRuntime(): Promise<typeof import('onnxruntime-node')> {
  process.env.ORT_DISABLE_TELEMETRY = '1' // read once, as the runtime loads
  return (await import('onnxruntime-node')).default
}

/** Scores as the model's worker does, for many stored tokens of the probe's own layers. Await each before the next. */
export async function bulkScorer(probe: Probe): Promise<(states: States) => Promise<number[]>> {
  await loadRuntime()
  const { Projector } = await import('../model/runtime/projector.js')
  const projector = new Projector(probe.model.hidden, availableParallelism())
  const projection = readingOf(probe).projection as Projection
  await projector.learn(projection)
  const stepsOf = scoringSteps(probe, probe)
  return async (states) =>
    finish(
      stepsOf({ ...states, projected: await projector.project(projection.name, states.tokens, probe.tokenLayers) }),
    )
}

export async function loadProducts(width: number, columns: number): Promise<Products> {
  const ort = await loadRuntime()
  const { GraphBuilder } = await import('../model/graph/builder.js')
  const { createSession } = await import('../model/runtime/sessions.js')
  const sessionOf = (attributes: Record<string, number>): ReturnType<typeof createSession> => {
    const graph = new GraphBuilder()
    const operands = ['a', 'b'].map((name) => graph.input(name, 'float32', [`${name}.rows`, `${name}.columns`]))
    graph.output('product', graph.op('Gemm', operands, attributes), ['rows', 'columns'])
    return createSession(graph.encode(), { provider: 'cpu', threads: availableParallelism() })
  }
  const [forward, backward] = [await sessionOf({ transB: 1 }), await sessionOf({ transA: 1 })]
  const matrix = (values: Float32Array, size: number) => new ort.Tensor(values, [values.length / size, size])
  return {
    forward: async (states, directions) =>
      (await forward.run({ a: matrix(states, width), b: matrix(directions, width) })).product.data as Float32Array,
    backward: async (states, gradient) =>
      (await backward.run({ a: matrix(gradient, columns), b: matrix(states, width) })).product.data as Float32Array,
    release: async () => void (await Promise.all([forward.release(), backward.release()])),
  }
}
