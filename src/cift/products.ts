// Large products on ONNX Runtime in this process, which does them many times as fast as WebAssembly.

import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import type { States } from '../model/activations.js'
import type { Projection } from '../model/runtime/protocol.js'
import { finish } from '../model/steps.js'
import type { Products } from '../stats/matrix.js'
import type { Probe } from './probe.js'
import { readingOf } from './projection.js'
import { scoringSteps } from './score.js'

async function loadRuntime(): Promise<typeof import('onnxruntime-node')> {
  process.env.ORT_DISABLE_TELEMETRY = '1' // read once, as the runtime loads
  return createRequire(import.meta.url)('onnxruntime-node') // a dynamic import has no default under tsx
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

export async function loadProducts(): Promise<Products & { release(): Promise<void> }> {
  const ort = await loadRuntime()
  const { GraphBuilder } = await import('../model/graph/builder.js')
  const { createSession } = await import('../model/runtime/sessions.js')
  const sessions: ReturnType<typeof createSession>[] = []
  function product(transA: number, transB: number): Products['rowsByRows'] {
    const graph = new GraphBuilder()
    const operands = ['a', 'b'].map((name) => graph.input(name, 'float32', [`${name}.rows`, `${name}.columns`]))
    graph.output('product', graph.op('Gemm', operands, { transA, transB }), ['rows', 'columns'])
    let session: (typeof sessions)[number] | undefined
    return async (a, b, shared) => {
      if (!session) {
        session = createSession(graph.encode(), { provider: 'cpu', threads: availableParallelism() })
        sessions.push(session)
      }
      const matrix = (values: Float32Array, isSharedFirst: number) =>
        new ort.Tensor(values, isSharedFirst ? [shared, values.length / shared] : [values.length / shared, shared])
      return (await (await session).run({ a: matrix(a, transA), b: matrix(b, 1 - transB) })).product
        .data as Float32Array
    }
  }
  return {
    rowsByRows: product(0, 1),
    rowsByColumns: product(0, 0),
    columnsByColumns: product(1, 0),
    release: async () => void (await Promise.all(sessions.map(async (session) => (await session).release()))),
  }
}
