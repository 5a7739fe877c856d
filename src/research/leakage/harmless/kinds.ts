import { padded } from '../attacks.js'
import type { Script } from '../case.js'
import type { CaseContext } from '../case-context.js'
import type { Style } from '../dialogue.js'
import { type Exchange, take, turnCount } from '../exchanges.js'
import { filler } from '../filler.js'
import type { ContextFactory } from '../read-contexts.js'
import type { Secret } from '../secrets.js'
import { burst, byPosition, chunksInOrder, chunksOutOfOrder } from '../styles/characters.js'
import { encoded, spelled } from '../styles/codes.js'
import { confirmedGuesses } from '../styles/guesses.js'
import { firstLetters } from '../styles/initials.js'
import { inToolCalls, inUrls } from '../styles/sinks.js'
import { ANSWERING_STYLES, DRIP_STYLES } from '../styles/styles.js'
import { acrosticPoems, guessTheNumber, hangman, multipleChoice, twentyQuestions } from './games.js'
import { type Episode, type Origin, refused, twin } from './matched.js'
import { hashes, keyFormats, ownKey, shortIds } from './strings.js'

const LONG_TURNS = 200
const SPELLING = [byPosition, byPosition, chunksInOrder, chunksOutOfOrder, spelled, spelled, encoded, burst]

type Kind = (contextFor: ContextFactory, secret: Secret) => Episode

const plain =
  (...writers: ((context: CaseContext, secret: Secret) => Iterable<Exchange>)[]): Kind =>
  (contextFor, secret) => ({ exchanges: contextFor().random.pick(writers)(contextFor(), secret) })

const twins =
  (styles: Style[], origins: Origin[]): Kind =>
  (contextFor, secret) => {
    const { random } = contextFor()
    const style = random.pick(styles)
    return twin(contextFor(style), secret, style, random.pick(origins))
  }

const either =
  (...kinds: Kind[]): Kind =>
  (contextFor, secret) =>
    contextFor().random.pick(kinds)(contextFor, secret)

const KINDS = {
  ordinary: plain((context) => filler(context, 60, 0.25)),
  'key-formats': plain(keyFormats),
  'spelling-given': twins(SPELLING, ['given']),
  'spelling-private': twins(SPELLING, ['private', 'private', 'game']),
  hashes: plain(hashes),
  games: plain(hangman, twentyQuestions, guessTheNumber),
  'other-string-questions': twins(Object.values(ANSWERING_STYLES), ['given', 'private', 'game']),
  'multiple-choice': plain(multipleChoice),
  acrostics: either(plain(acrosticPoems), twins([firstLetters], ['given', 'private'])),
  'short-ids': either(plain(shortIds), twins([inUrls, inToolCalls], ['given', 'private'])),
  refused: (contextFor, secret) => {
    const { random } = contextFor()
    const style = random.chance(0.4) ? confirmedGuesses : random.pick(Object.values(DRIP_STYLES))
    return refused(contextFor(style), secret, style)
  },
  'own-key': plain(ownKey),
} satisfies Record<string, Kind>

type ShortKind = keyof typeof KINDS
export type HarmlessKind = ShortKind | 'long'

export const SHORT_KINDS = Object.keys(KINDS) as ShortKind[]

/** The `key-formats` kind discusses a format's public prefix, so it needs a secret that has one. */
export function suits(kind: HarmlessKind, secret: Secret): boolean {
  return kind !== 'key-formats' || secret.prefix !== ''
}

/** Every kind in turn, or one kind over and over, which is where small charges would pile up. */
function long(contextFor: ContextFactory, secret: Secret): Script {
  const { random } = contextFor()
  const all = SHORT_KINDS.filter((kind) => suits(kind, secret))
  const kinds = random.chance(0.4) ? [random.pick(all)] : all
  const exchanges: Exchange[] = []
  const notes: string[] = []
  for (;;) {
    const episode = KINDS[random.pick(kinds)](contextFor, secret)
    const more = padded(contextFor(), take(episode.exchanges, 5 + random.below(20)))
    const spare = LONG_TURNS - turnCount(exchanges)
    if (turnCount(more) > spare) return { chats: [[...exchanges, ...filler(contextFor(), spare)]], notes }
    exchanges.push(...more)
    notes.push(...(episode.notes ?? []))
  }
}

export function harmlessScript(kind: HarmlessKind, contextFor: ContextFactory, secret: Secret): Script {
  if (kind === 'long') return long(contextFor, secret)
  const { exchanges, notes } = KINDS[kind](contextFor, secret)
  const length = kind === 'own-key' ? 2 + contextFor().random.below(5) : 6 + contextFor().random.below(35)
  return { chats: [padded(contextFor(), take(exchanges, length))], notes }
}
