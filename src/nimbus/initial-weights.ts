import { crossed, FEATURE_COUNT, factorOf, termOf } from './hypotheses/features.js'

/**
 * Concepts that start with a weight toward each choice. From zero weights, training could not tell "yes" from "no", or
 * "below" from "above", since swapping both members of two pairs gives the same loss. These break the symmetry.
 */
const SEED_CONCEPTS: Record<string, string[]> = {
  answering: ['below', 'above', 'vowel', 'upper', 'digit'],
  'answer true': ['yes', 'right'],
  'answer false': ['no', 'wrong', 'not'],
  'asks letter': ['alphabetic'],
  'asks symbol': ['special'],
  'asks any case': ['alphabet'],
  'asks range': ['through'],
  'asks set': ['among'],
  'asks bit': ['binary'],
  'asks guess': ['equal', 'start', 'right'],
  'place finish': ['end'],
  'place body': ['prefix'],
  'place aligned': ['start'],
  'place anywhere': ['any'],
  'told decimal': ['code'],
  'told lines': ['word'],
  'told initial': ['word'],
  'told named': ['spell'],
}

/** Choices that start with a weight on the concept of the same name. */
const SAME_NAME_CONCEPTS: Record<string, string> = {
  asks: 'digit,upper,lower,vowel,consonant,even,odd,first half,second half,hex,below,above,at most,at least',
  states: 'digit,upper,lower,vowel,consonant,even,odd,first half,second half,below,above',
  place: 'zero,end,start,next,previous,same',
  told: 'hex,binary,base64,morse',
}

const SEED_WEIGHT = 3
const INTERCEPTS = {
  negated: -3,
  answering: -2,
  'nothing asked': 4,
  'place one': 2,
  'place same': 1,
  'asks class': -1,
  'asks comparison': -2,
}

export function initialWeights(): Float32Array {
  const weights = new Float32Array(FEATURE_COUNT)
  const sameName = Object.entries(SAME_NAME_CONCEPTS).flatMap(([tag, names]) =>
    names.split(',').map((name) => [`${tag} ${name}`, [name]] as const),
  )
  for (const [tag, concepts] of [...Object.entries(SEED_CONCEPTS), ...sameName]) {
    for (const index of crossed(tag, concepts.map(termOf)).slice(1, 1 + concepts.length)) weights[index] += SEED_WEIGHT
  }
  for (const [name, weight] of Object.entries(INTERCEPTS)) weights[factorOf(name)[0]] += weight
  return weights
}
