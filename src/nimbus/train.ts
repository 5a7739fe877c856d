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
import { assess, knownAfterTyping, type Memory, NO_MEMORY } from './assess.js'
import { betsOf, scoresOf } from './bets.js'
import { type Critic, NEGATIVES } from './critic.js'
import { CANDIDATES, type Example, exampleOf, forward } from './gradient.js'
import { hintedWeights } from './hints.js'
import { matchesOf } from './matches.js'
import { Prior } from './prior.js'
import { FEATURE_COUNT, FIRST_WORD_FEATURE } from './reading/features.js'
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
  { turns: 3000, epochs: 4 },
  { turns: 30_000, epochs: 4 },
]
const BATCH_SIZE = 96
const LEARNING_RATE = 0.05
const WEIGHT_DECAY = { concepts: 1.2e-5, words: 2e-4 }
/** Hiding features stands in for wording that has not been seen: some of all at each step, and every word at some. */
const DROPOUT = { each: 0.1, words: 0.5 }
/** Of one long conversation only so many turns are taken, and of a row's secrets so many. */
const MOST_TURNS = 40
const MOST_SECRETS = 3
const DULL_BITS = 0.02
const DULL_SHARE = 0.6
/** Answers that the critic so far gives less of its bets are left out, or they would be most of the work. */
const SMALLEST_BET = 2e-6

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
      const scores = scoresOf(weights, reading)
      const assessed = assess(reading, scores, prior, memory, userText)
      // Most turns are plainly nothing, and a sample of them teaches as much.
      if (Math.abs(assessed.bits) > DULL_BITS || random.chance(DULL_SHARE)) {
        const bets = betsOf(reading, scores)
        const isWorthwhile = (statement: number, place: number): boolean =>
          reading.statements[statement].span !== undefined ||
          bets.statements[statement] * bets.places[place] > SMALLEST_BET * (1 - bets.claims[0])
        const typed = knownAfterTyping(memory.known, userText, prior)
        const candidates = [secret, ...range(0, NEGATIVES).map(() => prior.negative(random, memory.known))]
        examples.push(
          exampleOf(reading, matchesOf(reading, { prior, knowledge: memory, typed, candidates, isWorthwhile })),
        )
      }
      memory = { ...assessed.memory, habits: {} }
    }
  }
  return examples
}

/**
 * InfoNCE, the cross-entropy of picking the secret from among its negatives. It cannot see a bet that all seventeen lose,
 * so the secret's own score is added, which is what InfoNCE becomes with endless negatives.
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
  const start = from?.weights ?? hintedWeights()
  const decay = start.map((_, index) => (index < FIRST_WORD_FEATURE ? WEIGHT_DECAY.concepts : WEIGHT_DECAY.words))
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
      const kept = start.map(() => Number(!random.chance(DROPOUT.each)))
      if (random.chance(DROPOUT.words)) kept.fill(0, FIRST_WORD_FEATURE)
      const thinned = tf.mul(parameters.weights, tf.tensor1d(kept))
      const drift = tf.sum(tf.mul(tf.tensor1d(decay), tf.square(tf.sub(parameters.weights, tf.tensor1d(start)))))
      return tf.add(
        contrastiveLoss(
          tf,
          thinned,
          batch.map((row) => examples[row]),
        ),
        drift,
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
