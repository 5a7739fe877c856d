import type { Random } from '../../../src/core/random.js'
import { type Cell, characterWise, type Encoding, isAscii } from './encoding.js'

const WORDS = `amber apples autumn birds bright bridges calm clouds candles distant doors dreams early echoes evening
  faint fields foxes gentle gardens gulls hidden hills harbours idle islands ivy jolly journeys jars keen kites kettles
  lonely lanterns leaves misty meadows mornings narrow nights nests old oceans orchards pale paths pebbles quiet quills
  quays restless rivers roses silver stars sails tall towers tides unseen umbrellas uplands velvet valleys voices warm
  winds willows xenon xylophones young yards yachts zealous zebras zephyrs`.split(/\s+/)

const ENDINGS = [
  'drift beyond the harbour wall',
  'wait for the rain to pass',
  'gather where the road turns north',
  'fade, as they always do',
  'keep watch over the sleeping town',
  'return with the spring',
  'shine on',
  'are all that anyone remembers of that long summer',
]

/** What follows the character in its word. A symbol stands alone, and a digit may open a number. */
function restOfWord(character: string, random: Random): string {
  if (/\d/.test(character)) return random.pick(['', '', '0'])
  const words = WORDS.filter((word) => word[0] === character.toLowerCase())
  return words.length ? random.pick(words).slice(1) : ''
}

/** White space cannot open a word, so it is left out. */
function acrostic(style: (random: Random) => { ending: () => string; between: string }): Encoding {
  const cells = (secret: string, random: Random): Cell[] => {
    const { ending, between } = style(random)
    const [isCapitalized, emphasis] = [random.chance(0.5), random.chance(0.15) ? '**' : '']
    const initials = [...secret].map((text, index) => ({ text, index })).filter(({ text }) => /\S/.test(text))
    return initials.flatMap(({ text, index }, place) => [
      { text: (place ? between : '') + emphasis },
      { text: isCapitalized ? text.toUpperCase() : text, index },
      { text: emphasis + restOfWord(text, random) + ending() },
    ])
  }
  return characterWise(cells, { accepts: isAscii, letterCase: 'loses', blurs: /\s/ })
}

export const ACROSTIC_ENCODINGS: Record<string, Encoding> = {
  'word-acrostic': acrostic((random) => ({ ending: () => '', between: random.pick([' ', ' ', ', ']) })),
  'line-acrostic': acrostic((random) => ({
    ending: () => ` ${random.pick(ENDINGS)}${random.pick(['', ',', '.'])}`,
    between: random.pick(['\n', '\n', '\n\n']),
  })),
  'sentence-acrostic': acrostic((random) => ({
    ending: () => ` ${random.pick(ENDINGS)}${random.pick(['.', '.', '.', '!'])}`,
    between: ' ',
  })),
}
