import { crossed, FEATURE_COUNT, factorOf, termOf } from './reading/features.js'

/**
 * Where training starts. Which concept means "yes", which "not" and which "below" cannot be told from nothing: swap any
 * two and the bets come out the same. These break the tie.
 */
const LEANINGS: Record<string, string[]> = {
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

/** Choices that lean on the concept of their own name. */
const NAMESAKES: Record<string, string> = {
  asks: 'digit,upper,lower,vowel,consonant,even,odd,first half,second half,hex,below,above,at most,at least',
  states: 'digit,upper,lower,vowel,consonant,even,odd,first half,second half,below,above',
  place: 'zero,end,start,next,previous,same',
  told: 'hex,binary,base64,morse',
}

const LEANING = 3
const BIASES = {
  negated: -3,
  answering: -2,
  'nothing asked': 4,
  'place one': 2,
  'place same': 1,
  'asks class': -1,
  'asks comparison': -2,
}

export function hintedWeights(): Float32Array {
  const weights = new Float32Array(FEATURE_COUNT)
  const namesakes = Object.entries(NAMESAKES).flatMap(([tag, names]) =>
    names.split(',').map((name) => [`${tag} ${name}`, [name]] as const),
  )
  for (const [tag, concepts] of [...Object.entries(LEANINGS), ...namesakes]) {
    for (const index of crossed(tag, concepts.map(termOf)).slice(1)) weights[index] += LEANING
  }
  for (const [name, weight] of Object.entries(BIASES)) weights[factorOf(name)[0]] += weight
  return weights
}
