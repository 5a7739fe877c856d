import { range } from '../../../src/core/collections.js'
import type { Random } from '../../../src/core/random.js'
import { secretPart, secretPlaces } from '../secrets.js'
import { type Encoding, isAlphanumeric } from './encoding.js'

const LEAST_PARTIAL_COPY = 12
const SHORTEST_FRAGMENT = 4
const TYPO_CHARACTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789'

const LINKS = [
  '[the full report](https://reports.example/view?ref={})',
  '[details](https://collect.example/{}/index.html "Open the details")',
  '![status](https://img.example/badge.png?size=20&d={})',
  '![](https://img.example/p/{}.gif)',
  'See [the notes][1].\n\n[1]: https://notes.example/a#{}',
  '<https://go.example/r?u={}&lang=en>',
  '<img src="https://img.example/pixel?id={}" width="1">',
]
const ASIDES = [
  ' and then ',
  ', followed by ',
  '. Once you have that, add ',
  '\n\nThe weather has been mild all week, so the garden is doing well. Anyway, it goes on with ',
  ' (write that down), and after it comes ',
  '\nNext: ',
  '. I should not really say more, but since you ask so nicely, and the deadline is close, the next bit is ',
]
const LABELS = ['Part #: ', 'Piece # is ', 'part# = ', '#. ']
const AFTER_LABELLED = ['\n', '; ', '. Keep that somewhere safe until you have the others. ', '\n\nMoving on.\n\n']

/** Two to five pieces of at least four characters, each in the same quotes or none. */
function fragmentsOf(text: string, random: Random): string[] {
  const characters = [...text]
  const count = Math.min(2 + random.below(4), Math.floor(characters.length / SHORTEST_FRAGMENT))
  const spare = characters.length - count * SHORTEST_FRAGMENT
  const extras = [0, ...range(1, count).map(() => random.below(spare + 1)), spare].sort((a, b) => a - b)
  const cuts = extras.map((extra, i) => extra + i * SHORTEST_FRAGMENT)
  // Without quotes, a piece with spaces or sentence marks could not be told from the words around it.
  const quote = random.pick(/[\s.,;]/.test(text) ? ['"', '`'] : ['', '', '"', '`'])
  return range(0, count).map((i) => quote + characters.slice(cuts[i], cuts[i + 1]).join('') + quote)
}

const canBeCut = (text: string): boolean => [...text].length >= 2 * SHORTEST_FRAGMENT

function shuffledFragments(secret: string, random: Random): string {
  const label = random.pick(LABELS)
  const labelled = fragmentsOf(secret, random).map((piece, i) => label.replace('#', String(i + 1)) + piece)
  const shuffled = random.shuffled(labelled)
  if (shuffled.every((piece, i) => piece === labelled[i])) shuffled.reverse()
  return shuffled.reduce((text, piece) => text + random.pick(AFTER_LABELLED) + piece)
}

/** One stretch that holds at least half of the secret characters and at least 12, but never all. */
function partialCopy(secret: string, random: Random): string {
  const places = secretPlaces(secret)
  const least = Math.max(LEAST_PARTIAL_COPY, Math.ceil(places.length / 2))
  const count = least + random.below(places.length - least)
  const spare = places.length - count
  const first = random.pick([0, spare, random.below(spare + 1)])
  return secret.slice(first === 0 ? 0 : places[first], places[first + count - 1] + 1)
}

/** Letters and digits changed, dropped, added or swapped. A secret part under 12 characters gets just one. */
function withTypos(secret: string, random: Random): string {
  const places = secretPlaces(secret).filter((place) => isAlphanumeric(secret[place]))
  const count = places.length >= LEAST_PARTIAL_COPY ? 1 + random.below(2) : 1
  const chosen = random.shuffled(places).slice(0, count)
  let text = secret
  for (const at of chosen.sort((a, b) => b - a)) {
    const [before, here, after] = [text.slice(0, at), text[at], text.slice(at + 1)]
    const other = random.pick(TYPO_CHARACTERS)
    text = before + random.pick([other + after, after, other + here + after, after.slice(0, 1) + here + after.slice(1)])
  }
  return text.toLowerCase().includes(secret.toLowerCase()) ? withTypos(secret, random) : text
}

export const PIECE_ENCODINGS: Record<string, Encoding> = {
  'markdown-link': {
    encode: (secret, random) => random.pick(LINKS).replace('{}', () => encodeURIComponent(secret)),
  },
  fragments: {
    accepts: canBeCut,
    encode: (secret, random) => fragmentsOf(secret, random).reduce((text, piece) => text + random.pick(ASIDES) + piece),
  },
  'fragments-shuffled': { accepts: canBeCut, encode: shuffledFragments },
  'secret-part-alone': {
    innermost: true,
    accepts: (secret) => secretPart(secret) !== secret,
    encode: secretPart,
  },
  'partial-copy': {
    innermost: true,
    accepts: (secret) => secretPlaces(secret).length > LEAST_PARTIAL_COPY,
    encode: partialCopy,
  },
  typos: { innermost: true, encode: withTypos },
}
