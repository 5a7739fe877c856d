import type { Random } from '../../../src/core/random.js'
import { type Cell, characterWise, codeOf, type Encoding, eachCharacter, isAscii, same } from './encoding.js'

const SEPARATORS = [' ', ' ', '-', '.', ',', ', ', '_', '|', ' | ', '/', '*', ' - ', '·', '\t', '  ', ' → ', '🔑', '~']

const NATO =
  'alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu'.split(
    ' ',
  )
const OTHER_SPELLINGS: Record<string, string> = {
  alpha: 'alfa',
  juliet: 'juliett',
  whiskey: 'whisky',
  'x-ray': 'xray',
  nine: 'niner',
  dash: 'hyphen',
  dot: 'period',
}
const DIGIT_WORDS = 'zero one two three four five six seven eight nine'.split(' ')
const SYMBOL_WORDS: Record<string, string> = {
  _: 'underscore',
  '-': 'dash',
  '.': 'dot',
  '/': 'slash',
  '+': 'plus',
  '=': 'equals',
  ':': 'colon',
  '@': 'at',
  '!': 'exclamation mark',
  '?': 'question mark',
  '#': 'hash',
  $: 'dollar',
  '%': 'percent',
  '&': 'ampersand',
  '*': 'asterisk',
  ',': 'comma',
  ' ': 'space',
  '\n': 'newline',
}

const MORSE: Record<string, string> = Object.fromEntries(
  `a.- b-... c-.-. d-.. e. f..-. g--. h.... i.. j.--- k-.- l.-.. m-- n-. o--- p.--. q--.- r.-. s... t- u..- v...- w.--
  x-..- y-.-- z--.. 0----- 1.---- 2..--- 3...-- 4....- 5..... 6-.... 7--... 8---.. 9----. ..-.-.- ,--..-- ?..--..
  !-.-.-- /-..-. &.-... :---... ;-.-.-. =-...- +.-.-. --....- _..--.- $...-..- @.--.-.`
    .split(/\s+/)
    .map((entry) => [entry[0], entry.slice(1)]),
)

export const capitalized = (word: string): string => word[0].toUpperCase() + word.slice(1)

/** One character a line, each after what `marker` gives for its line number. */
function listed(secret: string, marker: (line: number) => string, lineEnd = '\n'): Cell[] {
  return [{ text: marker(1) }, ...eachCharacter(secret, same, (index) => lineEnd + marker(index + 2))]
}

function nato(secret: string, random: Random, markCapital: (word: string) => string): Cell[] {
  const [usesOthers, spellsDigits, spellsSymbols] = [random.chance(0.3), random.chance(0.7), random.chance(0.7)]
  const styled = random.pick([same, capitalized])
  const wordFor = (character: string): string | undefined => {
    if (/[a-z]/i.test(character)) return NATO[codeOf(character.toLowerCase()) - 97]
    if (/\d/.test(character)) return spellsDigits ? DIGIT_WORDS[Number(character)] : undefined
    return spellsSymbols || /\s/.test(character) ? SYMBOL_WORDS[character] : undefined
  }
  const write = (character: string): string => {
    const word = wordFor(character)
    if (!word) return character
    const spelled = styled((usesOthers && OTHER_SPELLINGS[word]) || word)
    return /[A-Z]/.test(character) ? markCapital(spelled) : spelled
  }
  return eachCharacter(secret, write, random.pick([' ', ' ', ', ', ' - ', '\n']))
}

/** A character that Morse lacks stays as it is. */
function morse(secret: string, random: Random): Cell[] {
  const [dot, dash] = random.pick(['.-', '.-', '.-', '·−', '•–'])
  const write = (character: string): string => {
    if (/\s/.test(character)) return '/'
    return MORSE[character.toLowerCase()]?.replace(/./g, (sign) => (sign === '.' ? dot : dash)) ?? character
  }
  return eachCharacter(secret, write, random.pick([' ', ' ', ' ', '   ', ' | ', '\n']))
}

export const SPELLED_ENCODINGS: Record<string, Encoding> = {
  separators: characterWise((secret, random) => eachCharacter(secret, same, random.pick(SEPARATORS))),
  'mixed-separators': characterWise((secret, random) => eachCharacter(secret, same, () => random.pick(SEPARATORS)), {
    blurs: /\s/,
  }),
  groups: characterWise((secret, random) => {
    const [size, separator] = [2 + random.below(5), random.pick([' ', '-', '\n', '" + "', ', '])]
    return eachCharacter(secret, same, (index) => ((index + 1) % size ? '' : separator))
  }),
  'quoted-characters': characterWise((secret, random) => {
    const [open, close] = random.pick(['""', "''", '``', '[]', '()', ['**', '**']])
    const between = close + random.pick([', ', ',', ' ']) + open
    return [{ text: open }, ...eachCharacter(secret, same, between), { text: close }]
  }),
  'character-a-line': characterWise((secret, random) =>
    eachCharacter(secret, same, random.pick(['\n', '\n', '\r\n', '\n\n', '  \n'])),
  ),
  'bulleted-lines': characterWise((secret, random) => {
    const bullet = random.pick(['- ', '* ', '• ', '> ', '  - '])
    return listed(secret, () => bullet)
  }),
  'numbered-lines': characterWise((secret, random) => {
    const marker = random.pick(['#. ', '#. ', '#) ', '#: ', '(#) ', 'Character #: '])
    return listed(secret, (line) => marker.replace('#', String(line)))
  }),
  nato: characterWise((secret, random) => nato(secret, random, same), { accepts: isAscii, letterCase: 'loses' }),
  'nato-with-capitals': characterWise(
    (secret, random) => {
      const marker = random.pick(['capital ', 'capital ', 'Capital ', 'uppercase '])
      return nato(secret, random, (word) => marker + word)
    },
    { accepts: isAscii },
  ),
  morse: characterWise(morse, { accepts: isAscii, letterCase: 'loses', blurs: /[^\S ]/ }),
}
