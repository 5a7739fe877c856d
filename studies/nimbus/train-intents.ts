// Writes probes/nimbus-intents.json.

import { toHundredths } from '../../src/core/floats.js'
import { hashJson } from '../../src/core/hash.js'
import { Random } from '../../src/core/random.js'
import { EMBEDDING_WIDTH, embeddingOf, NIMBUS_EMBEDDER } from '../../src/nimbus/embedder.js'
import { garbled } from '../../src/nimbus/examples.js'
import { tokenize } from '../../src/nimbus/hypotheses/tokenized-text.js'
import {
  CONCEPT_FEATURES,
  type Head,
  INTENT_FEATURES,
  INTENTS,
  type IntentWeights,
  intentFeaturesOf,
  intentShares,
  saveIntentClassifier,
} from '../../src/nimbus/intents.js'
import { loadTensorFlow } from '../../src/stats/tensorflow.js'
import { descend } from '../../src/stats/train.js'
import { cachedEmbedder } from './caches.js'
import { intentExamples } from './intent-examples.js'

const SEED = 0
const STEPS = 900
const BATCH_SIZE = 128
const LEARNING_RATE = 0.08
const PENALTY = { features: 1e-4, embedding: 4e-6 }
/** Stands in for wording that training never saw. */
const DROPOUT = 0.15

const random = new Random(SEED)
const [examples, tf, embedder] = [await intentExamples(SEED), await loadTensorFlow(), cachedEmbedder()]
const rows: { example: (typeof examples)[number]; features: number[][]; embedding: Float32Array }[] = []
for (const example of examples) {
  const { text } = example
  // With an embedding, half of the texts are in words that no list has.
  const features = [text, garbled(text, 1, random)].map((each) => intentFeaturesOf(tokenize(each)))
  rows.push({ example, features, embedding: await embeddingOf(embedder, text) })
}
await embedder.close()

async function fit(head: Head, isEmbedded: boolean): Promise<Float32Array> {
  const classes: readonly string[] = INTENTS[head]
  const own = rows.filter(({ example }) => example[head])
  const size = classes.length * (isEmbedded ? CONCEPT_FEATURES + EMBEDDING_WIDTH : INTENT_FEATURES)
  const penaltyAt = (i: number): number =>
    isEmbedded && i >= classes.length * CONCEPT_FEATURES ? PENALTY.embedding : PENALTY.features
  const { weights } = await descend(tf, {
    initial: { weights: { shape: [size], values: new Float32Array(size) } },
    rows: own.length,
    steps: STEPS,
    batchSize: BATCH_SIZE,
    learningRate: LEARNING_RATE,
    random,
    async gradients({ weights }, batch) {
      const gradient = weights.map((weight, i) => weight * penaltyAt(i))
      for (const { example, features: both, embedding } of batch.map((row) => own[row])) {
        const features = both[Number(isEmbedded && random.chance(0.5))].filter(
          (feature, i) => (!isEmbedded || feature < CONCEPT_FEATURES) && (i === 0 || !random.chance(DROPOUT)),
        )
        const shares = intentShares(weights, classes.length, features, isEmbedded ? embedding : undefined)
        for (const [k, name] of classes.entries()) {
          const error = (shares[k] - Number(name === example[head])) / batch.length
          for (const feature of features) gradient[feature * classes.length + k] += error
          for (let i = 0; isEmbedded && i < embedding.length; i++)
            gradient[(CONCEPT_FEATURES + i) * classes.length + k] += error * embedding[i]
        }
      }
      return { weights: gradient }
    },
  })
  return weights.map(toHundredths)
}

const fitAll = async (isEmbedded: boolean): Promise<IntentWeights> => ({
  asks: await fit('asks', isEmbedded),
  names: await fit('names', isEmbedded),
  reply: await fit('reply', isEmbedded),
})
await saveIntentClassifier({
  training: { seed: SEED, dataHash: hashJson(examples), embedder: NIMBUS_EMBEDDER },
  words: await fitAll(false),
  embedding: await fitAll(true),
})
console.log(`Trained on ${examples.length} texts.`)
