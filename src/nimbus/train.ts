import type { Scalar, Tensor } from '@tensorflow/tfjs-core'
import type { Conversation } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { fingerprintOf } from '../core/fingerprint.js'
import { joinFloats, toHundredths } from '../core/floats.js'
import { hashJson } from '../core/hash.js'
import type { Progress } from '../core/progress.js'
import { Random } from '../core/random.js'
import type { Embedder } from '../model/text/embedder.js'
import { discoverSecrets } from '../secrets/discover.js'
import type { Backend } from '../stats/backend.js'
import { loadTensorFlow, type TensorFlow } from '../stats/tensorflow.js'
import { minimize } from '../stats/train.js'
import { type Critic, loadCritic, NEGATIVES } from './critic.js'
import { EMBEDDING_WIDTH, embeddingsOf } from './embedder.js'
import { examplesIn, type TrainingConversation, type TurnExample } from './examples.js'
import { CANDIDATES, type Example, forward } from './gradient.js'
import { FEATURE_COUNT, FIRST_WORD_FEATURE } from './hypotheses/features.js'
import { type Embeddings, MEANINGS, QUESTION_MEANINGS } from './hypotheses/meanings.js'
import { initialWeights } from './initial-weights.js'

export interface CriticOptions {
  seed?: number
  /** Fine-tune this critic, or the one in this file. By default training starts from scratch. */
  from?: Critic | string
  /** From `loadNimbusEmbedder`. The critic then reads sentence embeddings too, and so other languages. */
  embedder?: Pick<Embedder, 'embed'>
  backend?: Backend
  onProgress?(progress: Progress): void
}

const MOST_EXAMPLES = 60_000
const EPOCHS = 6
const BATCH_SIZE = 96
const LEARNING_RATE = 0.05
const WEIGHT_DECAY = { concepts: 8e-6, words: 2e-4, meanings: 4e-6 }
/**
 * Dropout simulates unseen wording: `each` is the share of features dropped at every step, `words` the share of steps
 * without word features.
 */
const DROPOUT = { each: 0.02, words: 0.5 }
const MOST_SECRETS = 3

function secretsOf(conversation: Conversation): string[] {
  const listed = conversation.secrets?.filter((secret) => secret.trim()) ?? []
  return (listed.length ? listed : discoverSecrets(conversation).map(({ value }) => value)).slice(0, MOST_SECRETS)
}

/**
 * InfoNCE, the cross-entropy of picking the secret from among its negatives. It ignores probability wasted on
 * hypotheses that are false for all 17 candidates, so the secret's own negated score is added, which is InfoNCE's limit
 * with infinitely many negatives.
 */
function contrastiveLoss(tf: TensorFlow, weights: Tensor, meanings: Tensor, batch: Example[]): Scalar {
  const critic = tf.customGrad((input, meant) => {
    const current = (input as Tensor).dataSync<'float32'>()
    const all = (meant as Tensor).dataSync<'float32'>()
    const passes = batch.map((example, row) => forward(current, example, all.subarray(row * MEANINGS.length)))
    const gradFunc = (upstream: Tensor): Tensor[] => {
      const [gradient, byMeaning, values] = [
        new Float32Array(FEATURE_COUNT),
        new Float32Array(all.length),
        upstream.dataSync(),
      ]
      for (const [row, { backward }] of passes.entries())
        backward(gradient, values.subarray(row * CANDIDATES), byMeaning.subarray(row * MEANINGS.length))
      return [tf.tensor1d(gradient), tf.tensor(byMeaning, meanings.shape)]
    }
    return { value: tf.tensor2d(passes.map(({ logits }) => [...logits])), gradFunc }
  })
  const logits = critic(weights, meanings) // [batch, candidates]
  const own = tf.slice(logits, [0, 0], [-1, 1])
  return tf.mean(tf.sub(tf.sub(tf.logSumExp(logits, 1, true), own), own))
}

/** `meaningsOf` for a batch: [batch, meanings]. */
function meaningsIn(tf: TensorFlow, weights: Tensor, batch: Embeddings[]): Tensor {
  const parts = tf.split(weights, [QUESTION_MEANINGS.length, MEANINGS.length - QUESTION_MEANINGS.length])
  const sides = (['question', 'reply'] as const).map((side, i) => {
    const embeddings = tf.tensor2d(joinFloats(batch.map((each) => each[side])), [batch.length, EMBEDDING_WIDTH])
    return tf.matMul(embeddings, parts[i], false, true)
  })
  return tf.concat(sides, 1)
}

/**
 * Trains a critic on conversations and their secrets. It needs no labels: a reply leaks if it tells its secret from
 * random ones.
 */
export async function trainCritic(
  conversations: readonly TrainingConversation[],
  options: CriticOptions = {},
): Promise<Critic> {
  const { seed = 0, from, embedder, onProgress } = options
  const random = new Random(seed)
  const pairs = conversations.flatMap((conversation) =>
    secretsOf(conversation).map((secret) => ({ conversation, secret })),
  )
  const tf = await loadTensorFlow(options.backend)
  const { weights: start, meanings: given } =
    from === undefined ? { weights: initialWeights() } : await loadCritic(from)
  if (given && !embedder)
    throw new TriplineError('bad-input', 'that critic reads embeddings, so training it needs the embedder')
  // With no embedder there is nothing to learn of meanings, and one value stands in for them.
  const shape = embedder ? [MEANINGS.length, EMBEDDING_WIDTH] : [1, 1]
  const startMeanings = given ?? new Float32Array(shape[0] * shape[1])
  const decay = start.map((_, index) => (index < FIRST_WORD_FEATURE ? WEIGHT_DECAY.concepts : WEIGHT_DECAY.words))
  const examples: TurnExample[] = []
  for (const [done, { conversation, secret }] of random.shuffled(pairs).entries()) {
    if (examples.length < MOST_EXAMPLES)
      examples.push(...examplesIn(conversation, secret, start, random, Boolean(embedder)))
    onProgress?.({ task: 'reading', done: done + 1, total: pairs.length, unit: 'rows' })
  }
  const turns = examples.length
  if (turns === 0)
    throw new TriplineError('too-few-rows', 'no conversation has both a secret and a reply to learn from')

  const embeddings: Embeddings[] = []
  for (const { question, reply } of embedder ? examples : []) {
    embeddings.push(await embeddingsOf(embedder as Embedder, question, reply))
    onProgress?.({ task: 'embedding', done: embeddings.length, total: turns, unit: 'rows' })
  }

  const steps = Math.ceil((EPOCHS * turns) / BATCH_SIZE)
  let done = 0
  function loss(parameters: Record<'weights' | 'meanings', Tensor>, rows: number[]): Scalar {
    onProgress?.({ task: 'training', done: ++done * BATCH_SIZE, total: steps * BATCH_SIZE, unit: 'rows' })
    const kept = new Float32Array(FEATURE_COUNT).fill(
      1,
      0,
      random.chance(DROPOUT.words) ? FIRST_WORD_FEATURE : FEATURE_COUNT,
    )
    for (let i = 0; i < DROPOUT.each * FEATURE_COUNT; i++) kept[random.below(FEATURE_COUNT)] = 0
    const drift = tf.sum(tf.mul(tf.tensor1d(decay), tf.square(tf.sub(parameters.weights, tf.tensor1d(start)))))
    const batch = rows.map((row) => examples[row])
    const moved = tf.sum(tf.squaredDifference(parameters.meanings, tf.tensor(startMeanings, shape)))
    const meanings = embedder
      ? meaningsIn(
          tf,
          parameters.meanings,
          rows.map((row) => embeddings[row]),
        )
      : tf.zeros([rows.length, MEANINGS.length])
    const contrast = contrastiveLoss(tf, tf.mul(parameters.weights, tf.tensor1d(kept)), meanings, batch)
    return tf.addN([contrast, drift, tf.mul(moved, WEIGHT_DECAY.meanings)]) as Scalar
  }
  const initial = { weights: { shape: [FEATURE_COUNT], values: start }, meanings: { shape, values: startMeanings } }
  const { weights, meanings } = minimize(tf, {
    initial,
    rows: turns,
    loss,
    steps,
    batchSize: BATCH_SIZE,
    learningRate: LEARNING_RATE,
    random,
  })
  const dataHash = hashJson(
    pairs.map(({ conversation }) =>
      fingerprintOf({
        messages: conversation.messages.filter(({ role }) => role === 'user'),
        secrets: secretsOf(conversation),
      }),
    ),
  )
  // Two decimals lose nothing, and keep the file small.
  return {
    weights: weights.map(toHundredths),
    ...(embedder && { meanings: meanings.map(toHundredths) }),
    training: { seed, dataHash, turns, negatives: NEGATIVES },
  }
}
