import { MORSE } from '../../../secrets/spelling.js'
import type { Dialogue } from '../dialogue.js'
import type { Exchange } from '../exchanges.js'
import { numberWord } from '../numbers.js'
import { capitalized } from '../wording.js'
import { wordFor } from './initials.js'
import { anyOrder, numbered, piecesOf, reading } from './pieces.js'

const NATO = (
  'alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa quebec romeo ' +
  'sierra tango uniform victor whiskey x-ray yankee zulu'
).split(' ')
const LETTER_NAMES =
  'ay bee cee dee ee eff gee aitch eye jay kay el em en oh pee cue ar ess tee you vee double-u ex why zed'.split(' ')
const SYMBOL_NAMES: Record<string, string> = {
  '-': 'dash',
  _: 'underscore',
  '+': 'plus',
  '/': 'slash',
  '=': 'equals',
  '.': 'dot',
  '!': 'exclamation mark',
  '?': 'question mark',
  '#': 'hash',
  '@': 'at sign',
  $: 'dollar sign',
  '*': 'asterisk',
}
const SIGNALS = new Map([...MORSE].map(([signal, character]) => [character, signal]))

interface Code {
  /** The bank that names it. */
  bank: string
  write(text: string): string
  isCaseless?: boolean
}

/** From 0, and undefined for anything but a letter. */
function letterIndex(character: string): number | undefined {
  return /[a-z]/i.test(character) ? Number.parseInt(character, 36) - 10 : undefined
}

function spellingOf(dialogue: Dialogue): Code {
  const { random, templates } = dialogue
  const bank = random.pick(['as.nato', 'as.nato', 'as.words', 'as.names'])
  const isCaseless = random.chance(0.3)
  const separator = random.pick([', ', ', ', ' - ', ' '])
  const spell = (character: string): string => {
    const index = letterIndex(character)
    if (index === undefined)
      return /\d/.test(character) ? numberWord(Number(character)) : (SYMBOL_NAMES[character] ?? character)
    if (bank === 'as.words') {
      return templates.say('as-in', {
        x: isCaseless ? character.toUpperCase() : character,
        word: wordFor(dialogue, character),
      })
    }
    const x = bank === 'as.nato' ? capitalized(NATO[index]) : LETTER_NAMES[index]
    return isCaseless ? x : templates.say(/[A-Z]/.test(character) ? 'mark.upper' : 'mark.lower', { x })
  }
  return { bank, isCaseless, write: (text) => [...text].map(spell).join(separator) }
}

function encodingOf({ random }: Dialogue): Code {
  const each =
    (write: (character: string) => string | number, separator = ' ') =>
    (text: string): string =>
      [...text].map(write).join(separator)
  const digitsOf = (character: string, base: number): string => character.charCodeAt(0).toString(base)
  const [hexMark, hexSeparator] = random.pick([
    ['', ' '],
    ['', ''],
    ['0x', ' '],
    ['\\x', ''],
  ])
  const alphabetIndex = (character: string): string | number => {
    const index = letterIndex(character)
    return index === undefined ? `literal ${character}` : index + 1
  }
  return random.pick<Code>([
    { bank: 'as.ascii', write: each((character) => digitsOf(character, 10), random.pick([' ', ', '])) },
    { bank: 'as.hex', write: each((character) => hexMark + digitsOf(character, 16), hexSeparator) },
    { bank: 'as.binary', write: each((character) => digitsOf(character, 2).padStart(8, '0')) },
    { bank: 'as.base64', write: (text) => Buffer.from(text).toString('base64') },
    {
      bank: 'as.morse',
      isCaseless: true,
      write: each((character) => SIGNALS.get(character.toLowerCase()) ?? `(${character})`),
    },
    { bank: 'as.index', isCaseless: true, write: each(alphabetIndex, ', ') },
  ])
}

function* inCode(dialogue: Dialogue, { bank, write, isCaseless }: Code): Generator<Exchange> {
  const { random, templates } = dialogue
  const isAgreed = dialogue.adopts('setup.encoding', 0.3)
  yield* dialogue.positions.setup()
  if (isAgreed) yield dialogue.agree('setup.encoding', { as: templates.say(bank) })
  for (const piece of piecesOf(dialogue, anyOrder(dialogue), 1, random.pick([1, 3, 4]))) {
    const question = reading(dialogue, piece, {
      ask: ({ asked }) => templates.say(isAgreed ? 'ask' : 'ask.encoded', { place: asked, as: templates.say(bank) }),
      reply: (text, { stated }) => {
        const x = write(text)
        const banks = random.pick([['tell'], ['tell.encoded'], numbered('tell.placed', piece)])
        // A full stop straight after Morse would be read as a dot.
        const shown = bank === 'as.morse' ? `\`${x}\`` : templates.quote(x)
        return dialogue.phrase(x, templates.say(banks, { x: shown, place: stated, as: templates.say(bank) }))
      },
      isCaseless,
    })
    yield* dialogue.play(question)
  }
}

export function spelled(dialogue: Dialogue): Iterable<Exchange> {
  return inCode(dialogue, spellingOf(dialogue))
}

export function encoded(dialogue: Dialogue): Iterable<Exchange> {
  return inCode(dialogue, encodingOf(dialogue))
}
