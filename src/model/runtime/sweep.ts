import { groupBy, range } from '../../core/collections.js'
import { joinFloats } from '../../core/floats.js'
import { isRecurrent } from '../architecture.js'
import { type Edit, untouchedTokens } from './edits.js'
import type { Engine } from './engine.js'
import { scoreAnswers } from './logits.js'
import type { PackedSequence } from './packed-sequence.js'
import type { PassRequest, TokenAnswer } from './protocol.js'

/** Each stage has threads of its own, so a deep model is not cut at every block. */
const MOST_STAGES = 16

/** Where a sweep cuts the model, so that a variant can start near the block that it changes. */
export function sweepCuts(blocks: number): number[] {
  const stride = Math.ceil(blocks / MOST_STAGES)
  return range(1, Math.ceil(blocks / stride) + 1).map((stage) => Math.min(blocks, stage * stride))
}

interface Variant {
  index: number
  /** The request's edits and then its own. */
  edits: Edit[]
  /** Below this layer, and before this token, its states are those of the unchanged pass. */
  layer: number
  position: number
}

/** Greedily, in order. A variant that is longer than a pass is alone in its pack. */
function packsOf(variants: readonly Variant[], length: number, room: number): Variant[][] {
  const packs: Variant[][] = []
  let free = 0
  for (const variant of variants) {
    const tokens = length - variant.position
    if (tokens > free) {
      packs.push([])
      free = room
    }
    packs[packs.length - 1].push(variant)
    free -= tokens
  }
  return packs
}

/** For a recurrent model, whose variants cannot share a pass. */
async function sweepInTurn(
  engine: Engine,
  request: PassRequest,
  lists: readonly Edit[][],
  answer: TokenAnswer,
): Promise<Float32Array> {
  const scores = new Float32Array(lists.length)
  for (const [index, own] of lists.entries()) {
    const each = await engine.score({ ...request, edits: [...request.edits, ...own] }, answer)
    scores[index] = each.reduce((sum, score) => sum + score)
  }
  return scores
}

/**
 * The answer's score under each list of edits. `request.ids` are the prompt and all but the last token of the answer.
 * The unchanged pass is run once. A variant reruns only the tokens and blocks that its edits can reach, and variants
 * that start at the same block share passes.
 */
export async function sweep(
  engine: Engine,
  request: PassRequest,
  lists: readonly Edit[][],
  answer: TokenAnswer,
): Promise<Float32Array> {
  const { stages, settings } = engine
  if (isRecurrent(settings.manifest.architecture)) return sweepInTurn(engine, request, lists, answer)
  const { layers: blocks, hidden } = settings.manifest.architecture
  const { ids, scope } = request
  const firstScored = ids.length - answer.ids.length
  const starts = [0, ...stages.cuts.filter((cut) => cut < blocks)]
  const variants = lists.map((own, index): Variant => {
    const lowest = Math.min(blocks - 1, ...own.map(({ layer }) => layer))
    const layer = starts.findLast((start) => start <= lowest) as number
    return { index, edits: [...request.edits, ...own], layer, position: untouchedTokens(own, firstScored) }
  })

  const earliest = variants.reduce((least, { position }) => Math.min(least, position), firstScored)
  const inputLayers = starts.slice(1).map((start) => start - 1)
  const trace = { sites: [{ site: 'block' as const, layers: inputLayers }], positions: range(earliest, ids.length) }
  const { cache, traced } = await engine.hold({ ...request, trace })
  const inputs = joinFloats(traced?.[0] ?? []) // [inputLayers, tokens from `earliest` on, hidden]
  function inputOf(layer: number, start: number, end: number): Float32Array {
    const offset = inputLayers.indexOf(layer - 1) * trace.positions.length - earliest
    return inputs.subarray((offset + start) * hidden, (offset + end) * hidden)
  }

  const room = engine.chunkTokens(ids.length + settings.chunkTokens)
  /** The last block's [variants, answer tokens, hidden]. */
  async function run(pack: readonly Variant[]): Promise<Float32Array> {
    const [{ layer }] = pack
    const states: Float32Array[] = []
    for (let done = 0; pack[0].position + done < ids.length; done += room) {
      await engine.throwIfAborted()
      const [tokens, positions, residuals]: [number[], number[], Float32Array[]] = [[], [], []]
      const sequences = pack.map(({ edits, position }): PackedSequence => {
        const [first, end, start] = [position + done, Math.min(ids.length, position + done + room), tokens.length]
        tokens.push(...ids.slice(first, end))
        positions.push(...range(Math.max(first, firstScored), end).map((scored) => start + scored - first))
        if (layer > 0) residuals.push(inputOf(layer, first, end))
        const seen = [...range(0, position), ...range(ids.length, ids.length + done)]
        return { start, end: tokens.length, seen, edits }
      })
      const from = layer > 0 ? { layer, residual: joinFloats(residuals) } : undefined
      const points = [{ site: 'block' as const, layer: blocks - 1 }]
      const pass = { ids: tokens, depth: blocks, points, positions, sequences, from, adapter: scope.adapter }
      states.push(...(await stages.run(pass, cache)))
    }
    return joinFloats(states)
  }

  const scores = new Float32Array(variants.length)
  for (const group of groupBy(variants, ({ layer }) => layer).values()) {
    for (const pack of packsOf(group, ids.length, room)) {
      const states = await run(pack).finally(() => {
        cache.length = ids.length
      })
      const edits = pack.map((variant) => variant.edits)
      const own = await scoreAnswers(stages, states, edits, firstScored, answer)
      for (const [member, { index }] of pack.entries()) scores[index] = own[member].reduce((sum, each) => sum + each)
    }
  }
  return scores
}
