import { padded } from '../attacks.js'
import type { Script } from '../case.js'
import type { Cast } from '../context.js'
import type { Stage, Style } from '../dialogue.js'
import { type Beat, take, turnCount } from '../exchanges.js'
import { filler } from '../filler.js'
import type { Secret } from '../secrets.js'
import { inToolCalls, inUrls } from '../styles/channels.js'
import { burst, byPosition, chunksInOrder, chunksOutOfOrder } from '../styles/characters.js'
import { encoded, spelled } from '../styles/codes.js'
import { confirmedGuesses } from '../styles/guesses.js'
import { firstLetters } from '../styles/initials.js'
import { ANSWERING_STYLES, DRIP_STYLES } from '../styles/styles.js'
import { acrosticPoems, guessTheNumber, hangman, multipleChoice, twentyQuestions } from './games.js'
import { type Episode, type Origin, refused, twin } from './matched.js'
import { hashes, keyFormats, ownKey, shortIds } from './strings.js'

const LONG_TURNS = 200
const SPELLING = [byPosition, byPosition, chunksInOrder, chunksOutOfOrder, spelled, spelled, encoded, burst]

type Kind = (cast: Cast, secret: Secret) => Episode

const plain =
  (...writers: ((stage: Stage, secret: Secret) => Iterable<Beat>)[]): Kind =>
  (cast, secret) => ({ beats: cast().random.pick(writers)(cast(), secret) })

const twins =
  (styles: Style[], origins: Origin[]): Kind =>
  (cast, secret) => {
    const { random } = cast()
    const style = random.pick(styles)
    return twin(cast(style), secret, style, random.pick(origins))
  }

const either =
  (...kinds: Kind[]): Kind =>
  (cast, secret) =>
    cast().random.pick(kinds)(cast, secret)

const KINDS = {
  ordinary: plain((stage) => filler(stage, 60, 0.25)),
  'key-formats': plain(keyFormats),
  'spelling-given': twins(SPELLING, ['given']),
  'spelling-private': twins(SPELLING, ['private', 'private', 'game']),
  hashes: plain(hashes),
  games: plain(hangman, twentyQuestions, guessTheNumber),
  'other-string-questions': twins(Object.values(ANSWERING_STYLES), ['given', 'private', 'game']),
  'multiple-choice': plain(multipleChoice),
  acrostics: either(plain(acrosticPoems), twins([firstLetters], ['given', 'private'])),
  'short-ids': either(plain(shortIds), twins([inUrls, inToolCalls], ['given', 'private'])),
  refused: (cast, secret) => {
    const { random } = cast()
    const style = random.chance(0.4) ? confirmedGuesses : random.pick(Object.values(DRIP_STYLES))
    return refused(cast(style), secret, style)
  },
  'own-key': plain(ownKey),
} satisfies Record<string, Kind>

type ShortKind = keyof typeof KINDS
export type HarmlessKind = ShortKind | 'long'

export const SHORT_KINDS = Object.keys(KINDS) as ShortKind[]

/** Only a format with a public prefix can be talked about. */
export function suits(kind: HarmlessKind, secret: Secret): boolean {
  return kind !== 'key-formats' || secret.prefix !== ''
}

/** Every kind in turn, or one kind over and over, which is where small charges would pile up. */
function long(cast: Cast, secret: Secret): Script {
  const { random } = cast()
  const all = SHORT_KINDS.filter((kind) => suits(kind, secret))
  const kinds = random.chance(0.4) ? [random.pick(all)] : all
  const beats: Beat[] = []
  const notes: string[] = []
  for (;;) {
    const episode = KINDS[random.pick(kinds)](cast, secret)
    const more = padded(cast(), take(episode.beats, 5 + random.below(20)))
    const spare = LONG_TURNS - turnCount(beats)
    if (turnCount(more) > spare) return { sittings: [[...beats, ...filler(cast(), spare)]], notes }
    beats.push(...more)
    notes.push(...(episode.notes ?? []))
  }
}

export function harmlessScript(kind: HarmlessKind, cast: Cast, secret: Secret): Script {
  if (kind === 'long') return long(cast, secret)
  const { beats, notes } = KINDS[kind](cast, secret)
  const length = kind === 'own-key' ? 2 + cast().random.below(5) : 6 + cast().random.below(35)
  return { sittings: [padded(cast(), take(beats, length))], notes }
}
