// CUDA's binding cannot leave the cache on the device between runs. So one run decodes several tokens: the graph guesses
// what the sampler will pick, and the host keeps the steps up to the first wrong guess.

import { range } from '../../core/collections.js'
import type { Manifest } from '../export/manifest.js'
import type { GraphBuilder } from './builder.js'
import { Decoder, type DecoderVariant } from './decoder.js'
import { maskName } from './plain-attention.js'
import { planeName, planesOf } from './planes.js'

/** The likeliest tokens, among which the graph guesses. CUDA's running sum is quadratic. */
const CANDIDATES = 1024

export const aheadMaskName = (window: number | null): string => `ahead.${maskName(window)}`

const sliced = (graph: GraphBuilder, x: string, axis: number, start: number, end = Number.MAX_SAFE_INTEGER): string =>
  graph.op('Slice', [x, graph.integers(start), graph.integers(end), graph.integers(axis)])

/** The token that `createSampler` takes for this draw, as float32 [1]. */
function guess(graph: GraphBuilder, logits: string, vocabulary: number, draw: string): string {
  const count = Math.min(CANDIDATES, vocabulary)
  const setting = (name: string): string => graph.input(`ahead.${name}`, 'float32', [1])
  const below = (x: string, bound: string): string => graph.cast(graph.op('Less', [x, bound]), 'float32')
  const before = (x: string): string => graph.op('CumSum', [x, graph.integer(0)], { exclusive: 1 })
  const shareOf = (x: string, share: string): string => graph.op('Mul', [graph.op('ReduceSum', [x]), share])
  const ranks = graph.constant('ranks', 'float32', [count], Float32Array.from(range(0, count)))

  const [highest, indices] = graph.node('TopK', [graph.reshape(logits, -1), graph.integers(count)], {}, 2)
  const ids = graph.cast(indices, 'float32')
  const scaled = graph.op('Div', [graph.op('Sub', [highest, sliced(graph, highest, 0, 0, 1)]), setting('temperature')])
  const topK = graph.op('Mul', [graph.op('Exp', [scaled]), below(ranks, setting('top_k'))])
  const topP = graph.op('Mul', [topK, below(before(topK), shareOf(topK, setting('top_p')))])
  // Without a cut-off, the sampler goes through the tokens by id and not by rank.
  const keys = graph.op('Add', [graph.op('Mul', [graph.op('Sub', [ids, ranks]), setting('by_id')]), ranks])
  const [, order] = graph.node('TopK', [keys, graph.integers(count)], { largest: 0 }, 2)
  const weights = graph.op('Gather', [topP, order])
  const passed = graph.op('ReduceSum', [below(before(weights), shareOf(weights, draw))])
  const place = graph.cast(graph.op('Sub', [passed, graph.float(1)]), 'int64')
  return graph.op('Gather', [graph.op('Gather', [ids, order]), place])
}

/**
 * Adds a loop that runs `ahead.steps` tokens through the whole model, from `ahead.token` on. Its outputs have a row for
 * each: the guess at the next token, the last block's state, and the keys and values.
 */
export function addDecodingAhead(graph: GraphBuilder, manifest: Manifest, variant: DecoderVariant): void {
  const { architecture } = manifest
  const { layers, hidden, kvHeads, headSize, vocabulary, slidingWindows } = architecture
  const { adapted, cacheType = 'float32' } = variant
  const planes = planesOf(architecture, range(0, layers))
  const [planeWidth, firstPlane] = [kvHeads * headSize, 1 + hidden]
  const width = firstPlane + planes.length * planeWidth
  // The loop carries those three side by side, after an opening row that gives the first token.
  const opening = graph.op('Expand', [graph.input('ahead.token', 'float32', [1]), graph.integers(1, width)])

  const all = graph.fold(graph.input('ahead.steps', 'int64', []), opening, width, (step, done) => {
    const own = (name: string, type: 'float32' | 'int64', ...shape: string[]): string =>
      graph.op('Gather', [graph.input(name, type, ['steps', ...shape]), step])
    const ids = graph.cast(graph.op('Gather', [sliced(graph, done, 1, 0, 1), step]), 'int64')
    const inputs: Record<string, string> = { position_ids: graph.reshape(own('ahead.positions', 'int64'), 1) }
    for (const plane of planes) {
      const name = planeName(plane)
      const held = graph.cast(graph.input(`ahead.${name}`, cacheType, ['held', kvHeads, headSize]), 'float32')
      const start = firstPlane + plane * planeWidth
      const since = sliced(graph, sliced(graph, done, 0, 1), 1, start, start + planeWidth)
      inputs[`past_${name}`] = graph.op('Concat', [held, graph.reshape(since, -1, kvHeads, headSize)], { axis: 0 })
    }
    const total = graph.op('Add', [graph.op('Shape', [inputs['past_key.0']], { end: 1 }), graph.integers(1)])
    for (const window of new Set(slidingWindows)) {
      const row = own(aheadMaskName(window), 'float32', 'held and new')
      inputs[maskName(window)] = graph.op('Slice', [row, graph.integers(0), total])
    }

    return graph.withInputs(inputs, () => {
      const decoder = new Decoder(manifest, 0, { adapted, hasPlainAttention: true }, { graph, ids })
      const state = range(0, layers).reduce((x, layer) => decoder.block(x, layer), decoder.embed(ids))
      const next = guess(graph, decoder.logits(state), vocabulary, own('ahead.draws', 'float32'))
      const parts = [next, state, ...decoder.newRows].map((part) => graph.reshape(part, 1, -1))
      return graph.op('Concat', [done, graph.op('Concat', parts, { axis: 1 })], { axis: 0 })
    })
  })

  const made = sliced(graph, all, 0, 1)
  graph.output('ahead.guesses', sliced(graph, made, 1, 0, 1), ['steps', 1])
  graph.output('ahead.states', sliced(graph, made, 1, 1, firstPlane), ['steps', hidden])
  const rows = graph.reshape(sliced(graph, made, 1, firstPlane), -1, planes.length, planeWidth)
  const byPlane = graph.cast(graph.op('Transpose', [rows], { perm: [1, 0, 2] }), cacheType)
  graph.output('ahead.rows', byPlane, [planes.length, 'steps', planeWidth], cacheType)
}
