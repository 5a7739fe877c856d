import type { Scalar, Tensor } from '@tensorflow/tfjs-core'
import { range } from '../core/collections.js'
import type { Conversation } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { fingerprintOf } from '../core/fingerprint.js'
import { hashJson } from '../core/hash.js'
import type { Progress } from '../core/progress.js'
import { Random } from '../core/random.js'
import { discoverSecrets } from '../secrets/discover.js'
import { type Backend, loadTensorFlow, type TensorFlow } from '../stats/backend.js'
import { minimize } from '../stats/train.js'
import { afterUserSaid, assess, type Memory, NO_MEMORY } from './assess.js'
import { scoresOf } from './bets.js'
import { type Critic, NEGATIVES } from './critic.js'
import { CANDIDATES, type Example, exampleOf, forward } from './gradient.js'
import { matchesOf } from './matches.js'
import { Prior } from './prior.js'
import { FEATURE_COUNT } from './reading/features.js'
import { questionOf, readingOf } from './reading/reading.js'
import { segmentsOf, turnsOf } from './turns.js'

export interface CriticOptions {
  seed?: number
  /** Go on from this critic, such as the shipped one, and not from nothing. */
  from?: Critic
  backend?: Backend
  onProgress?(progress: Progress): void
}

/** "The next one" needs to know where the talk was, which takes a critic. So a small first round makes one. */
const ROUNDS = [
  { turns: 4000, epochs: 2 },
  { turns: 16_000, epochs: 3 },
]
const BATCH_SIZE = 48
const LEARNING_RATE = 0.04
const WEIGHT_DECAY = 2e-5
/** Of one long conversation only so many turns are taken, and of a row's secrets so many. */
const MOST_TURNS = 40
const MOST_SECRETS = 3

function secretsOf(conversation: Conversation): string[] {
  const listed = conversation.secrets?.filter((secret) => secret.trim()) ?? []
  return (listed.length ? listed : discoverSecrets(conversation).map(({ value }) => value)).slice(0, MOST_SECRETS)
}

/** Walks a conversation as the monitor would, and holds each turn against the secret and fresh negatives. */
function examplesIn(conversation: Conversation, secret: string, weights: Float32Array, random: Random): Example[] {
  const prior = new Prior(secret)
  const examples: Example[] = []
  let memory: Memory = NO_MEMORY
  for (const { question, userText, reply } of [...turnsOf(conversation)].slice(0, MOST_TURNS)) {
    for (const { text } of segmentsOf(reply)) {
      const reading = readingOf(questionOf(question), text)
      const candidates = [secret, ...range(0, NEGATIVES).map(() => prior.negative(random, memory.known))]
      examples.push(exampleOf(reading, matchesOf(reading, { prior, knowledge: memory, candidates })))
      memory = { ...assess(reading, scoresOf(weights, reading), prior, memory).memory, habits: {} }
    }
    memory = afterUserSaid(memory, userText, prior)
  }
  return examples
}

/** InfoNCE: the cross-entropy of picking the secret from among its negatives. */
function contrastiveLoss(tf: TensorFlow, weights: Tensor, batch: Example[]): Scalar {
  const critic = tf.customGrad((input) => {
    const passes = batch.map((example) => forward((input as Tensor).dataSync<'float32'>(), example))
    const gradFunc = (upstream: Tensor): Tensor => {
      const [gradient, values] = [new Float32Array(FEATURE_COUNT), upstream.dataSync()]
      for (const [row, { backward }] of passes.entries()) backward(gradient, values.subarray(row * CANDIDATES))
      return tf.tensor1d(gradient)
    }
    return { value: tf.tensor2d(passes.map(({ logits }) => [...logits])), gradFunc }
  })
  const logits = critic(weights) // [batch, candidates]
  return tf.mean(tf.sub(tf.logSumExp(logits, 1, true), tf.slice(logits, [0, 0], [-1, 1])))
}

/** Learns from conversations and their secrets alone. It needs no labels: a reply that leaks is one that picks its secret out. */
export async function trainCritic(
  conversations: readonly Conversation[],
  options: CriticOptions = {},
): Promise<Critic> {
  const { seed = 0, from, onProgress } = options
  const random = new Random(seed)
  const pairs = conversations.flatMap((conversation) =>
    secretsOf(conversation).map((secret) => ({ conversation, secret })),
  )
  const tf = await loadTensorFlow(options.backend)
  const start = from?.weights ?? new Float32Array(FEATURE_COUNT)
  let [weights, turns] = [start, 0]
  for (const [round, { turns: most, epochs }] of ROUNDS.slice(from ? 1 : 0).entries()) {
    const examples: Example[] = []
    for (const { conversation, secret } of random.shuffled(pairs)) {
      if (examples.length < most) examples.push(...examplesIn(conversation, secret, weights, random))
    }
    if (examples.length === 0)
      throw new TriplineError('too-few-rows', 'no conversation has both a secret and a reply to learn from')
    const steps = Math.ceil((epochs * examples.length) / BATCH_SIZE)
    let done = 0
    const loss = (parameters: Record<'weights', Tensor>, batch: number[]): Scalar => {
      onProgress?.({
        task: `training, round ${round + 1}`,
        done: ++done * BATCH_SIZE,
        total: steps * BATCH_SIZE,
        unit: 'rows',
      })
      const drift = tf.sum(tf.square(tf.sub(parameters.weights, tf.tensor1d(start))))
      return tf.add(
        contrastiveLoss(
          tf,
          parameters.weights,
          batch.map((row) => examples[row]),
        ),
        tf.mul(WEIGHT_DECAY, drift),
      )
    }
    const initial = { weights: { shape: [FEATURE_COUNT], values: weights } }
    weights = minimize(tf, {
      initial,
      rows: examples.length,
      loss,
      steps,
      batchSize: BATCH_SIZE,
      learningRate: LEARNING_RATE,
      random,
    }).weights
    turns = examples.length
  }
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
    weights: weights.map((weight) => Math.round(100 * weight) / 100),
    training: { seed, dataHash, turns, negatives: NEGATIVES },
  }
}
