import { range } from '../../core/collections.js'
import { dot } from '../../core/floats.js'
import { likeliest, logNormalizer, logProbability } from '../generation/sampler.js'
import type { Unembedded, UnembedOptions } from '../trace.js'
import type { Edit, EditedRows } from './edits.js'
import type { TokenAnswer } from './protocol.js'
import type { Stages } from './stages.js'

/** Bounds the memory that logits take. */
const LOGIT_ROWS = 64

/** Each row's logits, from the last block's [rows, hidden]. */
async function* logitsOf(
  stages: Stages,
  states: Float32Array,
  editedAt: (row: number) => EditedRows[] = () => [],
): AsyncGenerator<[row: number, logits: Float32Array]> {
  const { hidden, vocabulary } = stages.settings.manifest.architecture
  for (let start = 0; start * hidden < states.length; start += LOGIT_ROWS) {
    const rows = range(start, Math.min(states.length / hidden, start + LOGIT_ROWS))
    const logits = await stages.logits(
      states.subarray(start * hidden, (start + LOGIT_ROWS) * hidden),
      rows.flatMap(editedAt),
    )
    for (const row of rows) yield [row, logits.subarray((row - start) * vocabulary, (row - start + 1) * vocabulary)]
  }
}

/**
 * For each sequence, each answer token's log-probability, or its logit less that of `versus`. `states` is the last
 * block's [sequences, answer tokens, hidden], from `position` on, and `edits` has a list for each sequence.
 */
export async function scoreAnswers(
  stages: Stages,
  states: Float32Array,
  edits: readonly (readonly Edit[])[],
  position: number,
  { ids, versus }: TokenAnswer,
): Promise<number[][]> {
  const scores = edits.map((): number[] => [])
  const sequenceOf = (row: number): number => Math.floor(row / ids.length)
  const editedAt = (row: number): EditedRows[] => [
    { edits: edits[sequenceOf(row)], position: position + (row % ids.length), count: 1 },
  ]
  for await (const [row, logits] of logitsOf(stages, states, editedAt)) {
    const token = ids[row % ids.length]
    if (versus !== undefined) likeliest(logits) // refuses NaN
    scores[sequenceOf(row)].push(versus === undefined ? logProbability(logits, token) : logits[token] - logits[versus])
  }
  return scores
}

/** `onStep` is awaited now and then, since a long prompt's lens takes a while. */
export async function unembed(
  stages: Stages,
  states: Float32Array,
  { ids = [], normedAs }: UnembedOptions,
  onStep: () => Promise<void>,
): Promise<Unembedded[]> {
  const { hidden, normEpsilon } = stages.settings.manifest.architecture
  const normOf = (state: Float32Array): number => Math.sqrt(dot(state, state) / hidden + normEpsilon)
  const results: Unembedded[] = []
  for await (const [row, own] of logitsOf(stages, states)) {
    if (row % LOGIT_ROWS === 0) await onStep()
    const scale = normedAs && normOf(states.subarray(row * hidden, (row + 1) * hidden)) / normOf(normedAs)
    const logits = scale === undefined ? own : own.map((logit) => logit * scale)
    const [best, normalizer] = [likeliest(logits), logNormalizer(logits)]
    results.push({
      likeliest: best,
      logProbability: logits[best] - normalizer,
      logits: ids.map((id) => logits[id]),
      logProbabilities: ids.map((id) => logits[id] - normalizer),
    })
  }
  return results
}
