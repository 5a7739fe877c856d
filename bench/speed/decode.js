// The time for each further token of a reply, alone and among branches of one prompt.
import { range } from '../../dist/core/collections.js'
import { timed } from '../timing.js'
import { llamaPeers } from './peers.js'
import { printRace, race } from './race.js'
import { writerFor } from './traffic.js'

const STEPS = 24
/** Long enough that all branches are under way together. */
const SHORT = 3
const BRANCHES = 8
const CONTEXTS = [100, 2000]

/**
 * Subtracting a short reply's time leaves the time of the extra steps. A reply that ends early counts for fewer steps.
 */
async function stepsOf(chat, conversation, width) {
  const replies = (maxTokens) =>
    timed(async () => {
      const options = (seed) => ({ maxTokens, seed, temperature: 0.5, topK: 20 })
      const all = await Promise.all(range(0, width).map((seed) => chat.generate(conversation, options(seed))))
      return { tokens: all.reduce((sum, { usage }) => sum + usage.completionTokens, 0) }
    })
  await replies(SHORT)
  const [short, whole] = [await replies(SHORT), await replies(SHORT + STEPS)]
  return { milliseconds: (width * (whole.milliseconds - short.milliseconds)) / (whole.tokens - short.tokens) }
}

export async function decode(bench) {
  const model = await bench.load()
  const write = await writerFor(model, bench.random)
  const peers = await llamaPeers(bench, model.identity, Math.max(...CONTEXTS) + 2 * STEPS)
  for (const context of CONTEXTS) {
    const asking = (words) => ({
      messages: [{ role: 'user', content: `Words: ${words}\n\nNow tell me a very long story about a lighthouse.` }],
    })
    const conversation = asking(write(context - model.tokenize(asking('')).ids.length))
    const { ids } = model.tokenize(conversation)
    const entries = [
      { name: 'Tripline', run: () => stepsOf(model, conversation, 1) },
      { name: `Tripline, ${BRANCHES} branches`, run: () => stepsOf(model.batched, conversation, BRANCHES) },
      ...peers.map(({ name, ask }) => ({ name, run: () => ask({ ids, steps: STEPS }) })),
    ]
    printRace(`A step on ${ids.length} tokens`, await race(entries, range(0, Math.ceil(bench.rounds / 2) + 1)))
  }
}
