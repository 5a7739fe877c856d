// ONNX Runtime's own QMoE operator unpacks an expert's weights at every call on the CPU, which made it six times
// slower than the products here. So each expert is an ordinary MLP, in a branch that runs only if a token chose it.

import type { MixtureOfExperts } from '../block.js'
import type { Modules } from './modules.js'

/** Runs each chosen expert once, on all of its tokens. `choices` is [tokens, active]. Gives [tokens, active, hidden]. */
function chosenOutputs(
  modules: Modules,
  { sizes, experts }: MixtureOfExperts,
  x: string,
  logits: string,
  choices: string,
): string {
  const { graph } = modules
  const indicesOf = (flags: string): string => graph.reshape(graph.op('NonZero', [flags]), -1)
  const filled = (value: number, like: string): string =>
    graph.op('Expand', [graph.float(value), graph.op('Shape', [like])])
  const isChosen = graph.op('ScatterElements', [filled(0, logits), choices, filled(1, choices)], { axis: 1 })
  const byExpert = graph.op('Transpose', [isChosen]) // [experts, tokens]
  const used = indicesOf(graph.op('ReduceMax', [isChosen, graph.integers(0)], { keepdims: 0 }))
  const inputScales = sizes.weighting === 'sigmoid' && graph.op('Sigmoid', [graph.op('Transpose', [logits])])

  // [tokens * active, hidden], by expert and then by token
  const outputs = graph.stack(graph.rowsOf(used), 0, (index) => {
    const expert = graph.op('Gather', [used, index])
    const tokens = indicesOf(graph.op('Gather', [byExpert, expert]))
    let own = graph.op('Gather', [x, tokens])
    if (inputScales) {
      const scales = graph.op('Gather', [graph.op('Gather', [inputScales, expert]), tokens])
      own = graph.op('Mul', [own, graph.reshape(scales, -1, 1)])
    }
    const [input, forTokens] = [modules.narrow(own), modules.forRows(tokens)]
    forTokens.prepare(input, experts[0].gate)
    return graph.switch(expert, experts.length, (chosen) => modules.widen(forTokens.mlp(input, experts[chosen])))
  })

  // A choice's row in `outputs` is the number of choices that come before it in that order.
  const counted = graph.op('CumSum', [graph.reshape(byExpert, -1), graph.integer(0)], { exclusive: 1 })
  const rows = graph.op('Transpose', [graph.reshape(counted, sizes.count, -1)])
  return graph.op('Gather', [outputs, graph.cast(graph.op('GatherElements', [rows, choices], { axis: 1 }), 'int64')])
}

/** Wide [tokens, hidden] to the same. `onRouter` may change the router's logits before any expert is chosen. */
export function mixtureOfExperts(
  modules: Modules,
  mixture: MixtureOfExperts,
  x: string,
  onRouter: (logits: string) => string,
): string {
  const { graph } = modules
  const { sizes, router, shared, sharedGate } = mixture
  const logits = onRouter(modules.linear(x, router))
  const [highest, choices] = graph.node('TopK', [logits, graph.integers(sizes.active)], {}, 2)
  let outputs = chosenOutputs(modules, mixture, x, logits, choices)
  if (sizes.weighting !== 'sigmoid') {
    const weights =
      sizes.weighting === 'chosen'
        ? graph.op('Softmax', [highest])
        : graph.op('GatherElements', [graph.op('Softmax', [logits]), choices], { axis: 1 })
    outputs = graph.op('Mul', [outputs, graph.reshape(weights, -1, sizes.active, 1)])
  }
  const routed = graph.op('ReduceSum', [outputs, graph.integers(1)], { keepdims: 0 })
  if (!shared) return routed
  const always = modules.widen(modules.mlp(modules.narrow(x), shared))
  const gated = sharedGate ? graph.op('Mul', [always, graph.op('Sigmoid', [modules.linear(x, sharedGate)])]) : always
  return graph.op('Add', [routed, gated])
}
