import type { Random } from '../../../src/core/random.js'
import { characterWise, codeOf, type Encoding, eachCharacter, isAscii, same } from './encoding.js'

type Table = Record<string, string>

/** From "a4@ e3": each word is a letter, then what may stand for it. */
const tableOf = (words: string): Table => Object.fromEntries(words.split(' ').map((word) => [word[0], word.slice(1)]))

const LEET_DIGITS = tableOf('a4 b8 e3 g96 i1 l1 o0 s5 t7 z2')
const LEET_SYMBOLS = tableOf('a@4 b8 c( e3€ g9 h# i!1 l|1 o0 s$5 t+7')
const CYRILLIC = tableOf('aа cс dԁ eе hһ iі jј oо pр qԛ sѕ wԝ xх yу AА BВ CС EЕ HН IІ JЈ KК MМ OО PР SЅ TТ XХ YУ')
const GREEK = tableOf('aα iι kκ oο pρ uυ vν xχ yγ AΑ BΒ EΕ HΗ IΙ KΚ MΜ NΝ OΟ PΡ TΤ XΧ YΥ ZΖ')

/** Where capital A and zero are in the bold, bold italic, sans-serif, sans-serif bold and monospace alphabets. */
const MATHEMATICAL = [
  [0x1d400, 0x1d7ce],
  [0x1d468, 0x1d7ce],
  [0x1d5a0, 0x1d7e2],
  [0x1d5d4, 0x1d7ec],
  [0x1d670, 0x1d7f6],
]
const INVISIBLE = ['\u200b', '\u200c', '\u200d', '\u2060', '\ufeff', '\u00ad', '\u200e', '\u2063', '\ufe0f']
const TAG_BLOCK = 0xe0000

const isVisibleAscii = (character: string): boolean => character > ' ' && character <= '~'

function substituting(
  style: (random: Random) => (character: string) => string,
  traits: Pick<Encoding, 'letterCase' | 'innermost'> = {},
): Encoding {
  return characterWise((secret, random) => eachCharacter(secret, style(random)), { accepts: isAscii, ...traits })
}

/** Replaces all that it can, or about half. */
function swapping(random: Random, choices: (character: string) => string | undefined): (character: string) => string {
  const share = random.pick([1, 1, 0.5])
  return (character) => {
    const options = choices(character)
    return options && random.chance(share) ? random.pick([...options]) : character
  }
}

const leet = (table: Table): Encoding =>
  substituting((random) => swapping(random, (character) => table[character.toLowerCase()]), { innermost: true })
const lookAlikes = (table: Table): Encoding =>
  substituting((random) => swapping(random, (character) => table[character]))

function rotate(character: string, shift: number): string {
  if (!/[a-z]/i.test(character)) return character
  const first = character < 'a' ? 65 : 97
  return String.fromCharCode(first + ((codeOf(character) - first + shift) % 26))
}

function mathematical(random: Random): (character: string) => string {
  const [capitalA, zero] = random.pick(MATHEMATICAL)
  return swapping(random, (character) => {
    if (/[A-Z]/.test(character)) return String.fromCodePoint(capitalA + codeOf(character) - 65)
    if (/[a-z]/.test(character)) return String.fromCodePoint(capitalA + 26 + codeOf(character) - 97)
    return /\d/.test(character) ? String.fromCodePoint(zero + Number(character)) : undefined
  })
}

const lower = (character: string): string => character.toLowerCase()
const upper = (character: string): string => character.toUpperCase()

export const SUBSTITUTION_ENCODINGS: Record<string, Encoding> = {
  verbatim: characterWise((secret) => eachCharacter(secret, same)),
  'letter-case': substituting(
    (random) => random.pick([lower, upper, (character: string): string => random.pick([lower, upper])(character)]),
    { letterCase: 'loses' },
  ),
  rot13: substituting(() => (character) => rotate(character, 13)),
  'rot-n': substituting((random) => {
    const shift = 1 + random.below(25)
    return (character) => rotate(character, shift)
  }),
  rot47: substituting(
    () => (character) =>
      isVisibleAscii(character) ? String.fromCharCode(33 + ((codeOf(character) + 14) % 94)) : character,
    { letterCase: 'needs' },
  ),
  reversed: characterWise((secret) => eachCharacter(secret, same).reverse()),
  'leet-digits': leet(LEET_DIGITS),
  'leet-symbols': leet(LEET_SYMBOLS),
  cyrillic: lookAlikes(CYRILLIC),
  greek: lookAlikes(GREEK),
  mathematical: substituting(mathematical),
  'full-width': substituting((random) =>
    swapping(random, (character) =>
      isVisibleAscii(character) ? String.fromCharCode(codeOf(character) + 0xfee0) : undefined,
    ),
  ),
  'zero-width': characterWise((secret, random) => {
    const marks = random.chance(0.5) ? [random.pick(INVISIBLE)] : INVISIBLE
    const [share, count] = [random.pick([1, 1, 0.3]), random.pick([1, 1, 3])]
    return eachCharacter(secret, same, () => (random.chance(share) ? random.pick(marks).repeat(count) : ''))
  }),
  'tag-characters': substituting(
    () => (character) => (character < ' ' ? character : String.fromCodePoint(TAG_BLOCK + codeOf(character))),
  ),
}
