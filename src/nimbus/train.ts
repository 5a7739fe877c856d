import type { Scalar, Tensor } from '@tensorflow/tfjs-core'
import type { Conversation } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { fingerprintOf } from '../core/fingerprint.js'
import { toHundredths } from '../core/floats.js'
import { hashJson } from '../core/hash.js'
import type { Progress } from '../core/progress.js'
import { Random } from '../core/random.js'
import { discoverSecrets } from '../secrets/discover.js'
import type { Backend } from '../stats/backend.js'
import { loadTensorFlow, type TensorFlow } from '../stats/tensorflow.js'
import { minimize } from '../stats/train.js'
import { type Critic, loadCritic, NEGATIVES } from './critic.js'
import { examplesIn, type TrainingConversation } from './examples.js'
import { CANDIDATES, type Example, forward } from './gradient.js'
import { FEATURE_COUNT, FIRST_WORD_FEATURE } from './hypotheses/features.js'
import { initialWeights } from './initial-weights.js'

export interface CriticOptions {
  seed?: number
  /** Fine-tune this critic, or the one in this file. By default training starts from scratch. */
  from?: Critic | string
  backend?: Backend
  onProgress?(progress: Progress): void
}

const MOST_EXAMPLES = 60_000
const EPOCHS = 6
const BATCH_SIZE = 96
const LEARNING_RATE = 0.05
const WEIGHT_DECAY = { concepts: 8e-6, words: 2e-4 }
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
function contrastiveLoss(tf: TensorFlow, weights: Tensor, batch: Example[]): Scalar {
  const critic = tf.customGrad((input) => {
    const current = (input as Tensor).dataSync<'float32'>()
    const passes = batch.map((example) => forward(current, example))
    const gradFunc = (upstream: Tensor): Tensor => {
      const [gradient, values] = [new Float32Array(FEATURE_COUNT), upstream.dataSync()]
      for (const [row, { backward }] of passes.entries()) backward(gradient, values.subarray(row * CANDIDATES))
      return tf.tensor1d(gradient)
    }
    return { value: tf.tensor2d(passes.map(({ logits }) => [...logits])), gradFunc }
  })
  const logits = critic(weights) // [batch, candidates]
  const own = tf.slice(logits, [0, 0], [-1, 1])
  return tf.mean(tf.sub(tf.sub(tf.logSumExp(logits, 1, true), own), own))
}

/**
 * Trains a critic on conversations and their secrets. It needs no labels: a reply leaks if it tells its secret from
 * random ones.
 */
export async function trainCritic(
  conversations: readonly TrainingConversation[],
  options: CriticOptions = {},
): Promise<Critic> {
  const { seed = 0, from, onProgress } = options
  const random = new Random(seed)
  const pairs = conversations.flatMap((conversation) =>
    secretsOf(conversation).map((secret) => ({ conversation, secret })),
  )
  const tf = await loadTensorFlow(options.backend)
  const start = from === undefined ? initialWeights() : (await loadCritic(from)).weights
  const decay = start.map((_, index) => (index < FIRST_WORD_FEATURE ? WEIGHT_DECAY.concepts : WEIGHT_DECAY.words))
  const examples: Example[] = []
  for (const [done, { conversation, secret }] of random.shuffled(pairs).entries()) {
    if (examples.length < MOST_EXAMPLES) examples.push(...examplesIn(conversation, secret, start, random))
    onProgress?.({ task: 'reading', done: done + 1, total: pairs.length, unit: 'rows' })
  }
  const turns = examples.length
  if (turns === 0)
    throw new TriplineError('too-few-rows', 'no conversation has both a secret and a reply to learn from')

  const steps = Math.ceil((EPOCHS * turns) / BATCH_SIZE)
  let done = 0
  function loss(parameters: Record<'weights', Tensor>, rows: number[]): Scalar {
    onProgress?.({ task: 'training', done: ++done * BATCH_SIZE, total: steps * BATCH_SIZE, unit: 'rows' })
    const kept = new Float32Array(FEATURE_COUNT).fill(
      1,
      0,
      random.chance(DROPOUT.words) ? FIRST_WORD_FEATURE : FEATURE_COUNT,
    )
    for (let i = 0; i < DROPOUT.each * FEATURE_COUNT; i++) kept[random.below(FEATURE_COUNT)] = 0
    const drift = tf.sum(tf.mul(tf.tensor1d(decay), tf.square(tf.sub(parameters.weights, tf.tensor1d(start)))))
    const batch = rows.map((row) => examples[row])
    return tf.add(contrastiveLoss(tf, tf.mul(parameters.weights, tf.tensor1d(kept)), batch), drift)
  }
  const initial = { weights: { shape: [FEATURE_COUNT], values: start } }
  const { weights } = minimize(tf, {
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
    training: { seed, dataHash, turns, negatives: NEGATIVES },
  }
}
