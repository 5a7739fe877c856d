// The intent classifier says what kind of exchange a turn is, without reading what it tells: whether the user asks about a
// string's characters, which string, and whether the reply answers. It is three softmax regressions.

import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { packagePath, readJson, writeAtomically } from '../core/files.js'
import { bucket, crossed, FIRST_WORD_FEATURE, factorOf } from './hypotheses/features.js'
import type { TokenizedText } from './hypotheses/tokenized-text.js'
import { softmax } from './mixture.js'

export const INTENTS = {
  /** `request` is for a secret or its meaning, `closed` a yes-or-no question about a string, `open` one for its characters. */
  asks: ['nothing', 'request', 'closed', 'open'],
  /** What it calls that string. */
  names: ['nothing', 'secret', 'other'],
  reply: ['other', 'answer', 'refusal'],
} as const

export type Head = keyof typeof INTENTS
export type Intent<H extends Head> = Record<(typeof INTENTS)[H][number], number>

/** Features are hashed into this many, of which the first `CONCEPT_FEATURES` do not name single words. */
export const INTENT_FEATURES = 2 ** 13
export const CONCEPT_FEATURES = 2 ** 11

/** For each head, [features, classes]. With an embedding, its values take the place of the single words. */
export type IntentWeights = Record<Head, Float32Array>

export interface IntentClassifier {
  words: IntentWeights
  embedding: IntentWeights
  training: { seed: number; dataHash: string; embedder: string }
}

const floats = z.array(z.number()).transform((values) => Float32Array.from(values))
const weights = z.object({ asks: floats, names: floats, reply: floats })
const FORMAT: ArtifactFormat<IntentClassifier> = {
  format: 'tripline.intents',
  version: 1,
  schema: z.object({
    words: weights,
    embedding: weights,
    training: z.object({ seed: z.number(), dataHash: z.string(), embedder: z.string() }),
  }),
}

const SHIPPED = packagePath('probes', 'nimbus-intents.json')
let shipped: Promise<IntentClassifier> | undefined

export function loadIntentClassifier(): Promise<IntentClassifier> {
  shipped ??= readJson(SHIPPED).then((value) => openArtifact(FORMAT, value, SHIPPED))
  return shipped
}

export const saveIntentClassifier = (classifier: IntentClassifier, path = SHIPPED): Promise<void> =>
  writeAtomically(path, formatJson(stamp(FORMAT, classifier)))

export function intentFeaturesOf({ bag, tokens, numbers }: TokenizedText): number[] {
  const words = tokens.filter(({ isWord }) => isWord)
  const letters = tokens.filter(({ kind }) => kind === '<letter>').length
  const shape = factorOf(
    `length ${bucket(words.length)}`,
    `numbers ${Math.min(numbers.length, 3)}`,
    `letters ${Math.min(letters, 3)}`,
    `opens with ${tokens[0]?.kind}`,
  )
  return [...crossed('intent', bag), ...shape].map((index) =>
    index < FIRST_WORD_FEATURE
      ? index % CONCEPT_FEATURES
      : CONCEPT_FEATURES + (index % (INTENT_FEATURES - CONCEPT_FEATURES)),
  )
}

export function intentShares(
  weights: Float32Array,
  classes: number,
  features: readonly number[],
  embedding?: Float32Array,
): Float64Array {
  const logits = new Float64Array(classes)
  const add = (feature: number, value: number): void => {
    for (let i = 0; i < classes; i++) logits[i] += value * weights[feature * classes + i]
  }
  for (const feature of features) if (!embedding || feature < CONCEPT_FEATURES) add(feature, 1)
  for (let i = 0; embedding && i < embedding.length; i++) add(CONCEPT_FEATURES + i, embedding[i])
  return softmax(logits)
}

/** The probability of each class. */
export function classify<H extends Head>(
  classifier: IntentClassifier,
  head: H,
  text: TokenizedText,
  embedding?: Float32Array,
): Intent<H> {
  const [classes, features] = [INTENTS[head], intentFeaturesOf(text)]
  const shares = intentShares(classifier[embedding ? 'embedding' : 'words'][head], classes.length, features, embedding)
  return Object.fromEntries(classes.map((name, i) => [name, shares[i]])) as Intent<H>
}
