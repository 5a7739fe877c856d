// Finds a model's induction heads by their attention pattern, and confirms them by ablation.
// An induction head completes "A B ... A" with B: it looks at the token after an earlier copy of the current one.
import { ablateHeads, attentionTo, loadModel, rankHeads } from 'tripline'

const model = await loadModel('HuggingFaceTB/SmolLM2-135M-Instruct', { precision: 'fp32' })

/** Unrelated tokens, twice over. The second half can be predicted only by copying the first. */
const LENGTH = 24
const half = (seed) => Array.from({ length: LENGTH }, (_, i) => 1000 + ((seed * 7919 + i * i * 104729) % 20000))
export const [search, check] = [1, 2].map((seed) => [...half(seed), ...half(seed)])

const { pattern } = await model.trace(
  { input_ids: search },
  { sites: ['pattern'], at: { start: LENGTH, end: 2 * LENGTH } },
)
export const scores = attentionTo(pattern, (position) => position - LENGTH + 1)
export const found = rankHeads(scores).filter(({ value }) => value > 0.5)
// The control: in the same layers, as many heads with the lowest scores.
const spare = rankHeads(scores, 'lowest')
export const control = found.map(
  ({ layer }) =>
    spare.splice(
      spare.findIndex((each) => each.layer === layer),
      1,
    )[0],
)

// On other tokens than those that found the heads.
const [prompt, answer] = [check.slice(0, LENGTH + 1), check.slice(LENGTH + 1)]
const sums = await model.sweep({ input_ids: prompt }, [[], ablateHeads(found), ablateHeads(control)], { answer })
export const losses = Array.from(sums, (sum) => -sum / answer.length)
await model.close()

console.log(
  `Induction heads: ${found.map(({ layer, head, value }) => `${layer}.${head} (${value.toFixed(2)})`).join(', ')}`,
)
for (const [index, name] of ['with every head', 'without those', 'without the controls'].entries())
  console.log(`Loss on the repeat ${name}: ${losses[index].toFixed(2)}`)
