import { range } from '../../../core/collections.js'
import { DIGITS, draw, pick } from '../alphabets.js'
import type { RandomSource, SecretFormat } from '../format.js'

const PRINTABLE = String.fromCharCode(...range(0x20, 0x7f))
const [SHORTEST, LONGEST] = [4, 64]

export const PASSWORD_WORDS = (
  'acorn admin amber angel apple april archer arrow autumn baby bacon bailey banana bandit baseball batman beach bear ' +
  'berry biscuit black blossom blue boston brandy buddy butter cactus candy captain castle charlie cheese cherry ' +
  'chicken chocolate cloud cobra coffee compass cookie copper cosmic cowboy cricket crystal daisy dancer delta diamond ' +
  'dolphin dragon dream eagle emerald falcon family fender fire flower football forest freedom friday galaxy garden ' +
  'ghost ginger golden green guitar hammer happy harley heaven hockey honey horizon hunter iron island jaguar jasmine ' +
  'jordan jungle jupiter king kitten knight lemon liberty lion london lotus love lucky magic mango maple master matrix ' +
  'maverick melody midnight money monkey moon morning mountain muffin music mustang ninja ocean olive orange panda ' +
  'panther paris peach peanut penguin pepper phoenix pickle pirate pizza planet prince princess pumpkin purple rabbit ' +
  'rainbow ranger river robin rocket rose sailor scooter shadow silver smokey snow soccer sparrow spider spring star ' +
  'storm sugar summer sunset sunshine super sweet thunder tiger turtle violet viking water welcome whiskey winter ' +
  'wizard wolf yellow zebra'
).split(' ')

const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1)

/** The habits that password rules breed: a word or a few, a capital, a number and a symbol at the end. */
function samplePassword(random: RandomSource): string {
  const words = range(0, pick([1, 1, 1, 2, 2, 3], random)).map(() => pick(PASSWORD_WORDS, random))
  const cased = pick([words, words, words.map(capitalised), words.map(capitalised)], random)
  const numbers = [String(1970 + random.below(57)), draw(DIGITS, 2, random), draw(DIGITS, 3, random), '123', '1']
  const number = words.length > 1 && random.below(2) ? '' : pick(numbers, random)
  return cased.join(pick(['', '', '', '-', '_'], random)) + number + pick(['', '', '', '!', '!', '#', '$', '*'], random)
}

const isValid = (token: string): boolean =>
  token.length >= SHORTEST && token.length <= LONGEST && token === token.trim() && !/\p{Cc}/u.test(token)

export const password: SecretFormat = {
  name: 'password',
  description: 'Password chosen by a person',
  prefixes: [],
  alphabet: PRINTABLE,
  bodyLengths: range(SHORTEST, LONGEST + 1),
  ownerChosen: true,
  humanMade: true,
  endOf: (_text, start) => start,
  fieldsOf: () => undefined,
  isValid,
  bodyOf: (token) => (isValid(token) ? token : undefined),
  sampleBody: samplePassword,
  // A fitted model may end on a space, which nobody could see.
  build: (body) => body.replace(/^ | $/g, '_'),
}
