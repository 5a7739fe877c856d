import { lowerCase } from '../secrets/characters.js'
import type { Prior } from './prior.js'
import type { Place } from './reading/places.js'
import type { Reading } from './reading/reading.js'
import type { SetStatement, TextStatement } from './reading/statement.js'

/** What an asker has learned of a secret so far. */
export interface Knowledge {
  /** By position: the characters that are still possible. */
  known: Record<number, string>
  /** By `at POSITION`, the stalest first: how answers have tilted the chances of its choices. */
  leanings?: Record<string, string>
  /** The part that was last talked of. */
  cursor?: [start: number, end: number]
}

/** A statement that holds at a place for some of the candidate secrets. */
export interface Match {
  statement: number
  place: number
  offset: number
  length: number
  /** A bit for each candidate that it is true of. */
  holders: number
  /** One over the chance that it would be true of a secret drawn at random, times its share of the statement and place. */
  ratio: number
}

/** A reply may trail off into other words, so part of the bet on a string goes to its beginnings. */
const WHOLE_SHARE = 0.85
/** Nobody guesses more by luck. Someone who offers more knew it already, and learns little from a yes. */
const MOST_GUESSED = 2 ** 8
const FRONTIER_SHARE = 0.35
/** Within a word, each letter makes the next easier to guess. */
const FOLLOWING_LETTER = 2 ** 3.5

/** Where a text's opening agrees with the most of what is public or known already. */
function alignedOffset(text: string, { secret, shape }: Prior, { known }: Knowledge): number {
  let [best, longest] = [0, 1]
  for (let offset = 0; offset < secret.length && text.length > 2; offset++) {
    if (secret[offset] !== text[0]) continue // only quicker: what is known is always true
    let length = 0
    while (
      length < text.length &&
      text[length] === (shape.alphabets[offset + length] ? known[offset + length] : secret[offset + length])
    )
      length++
    if (length > longest) [best, longest] = [offset, length]
  }
  return best
}

/** `text` is the statement's, if it has one. */
export function offsetOf({ kind, number }: Place, text: string, prior: Prior, knowledge: Knowledge): number {
  const { cursor } = knowledge
  const length = text.length || 1
  const { body, mark, secret } = prior
  const [start, end] = cursor ?? [body, body]
  switch (kind) {
    case 'one':
      return number - 1
    case 'zero':
      return number
    case 'end':
      return secret.length - number
    case 'body':
      return body + number - 1
    case 'body-zero':
      return body + number
    case 'mark':
      return mark + number - 1
    case 'body-start':
      return body
    case 'finish':
      return secret.length - length
    case 'same':
      return start
    case 'next':
      return end
    case 'skip':
      return end + length
    case 'previous':
      return (cursor ? start : secret.length) - length
    case 'aligned':
      return alignedOffset(text, prior, knowledge)
    default:
      return 0
  }
}

export function testOf({ text, isCaseless }: TextStatement, index: number): (character: string) => boolean {
  const wanted = isCaseless ? text[index].toLowerCase() : text[index]
  return (character) => (isCaseless ? character.toLowerCase() : character) === wanted
}

export interface Matching {
  prior: Prior
  knowledge: Knowledge
  /** What is known once the question itself is counted. A reply that repeats it tells nothing, though confirming it does. */
  typed?: Knowledge['known']
  /** At most 31 secrets of the prior's shape. */
  candidates: readonly string[]
  /** Lets the caller leave out what it has bet next to nothing on: a statement at a place, or at all. */
  isWorthwhile?(statement: number, place?: number): boolean
}

/** Holds each statement of a reading against the candidates, at each place. */
export function matchesOf({ statements, places }: Reading, matching: Matching): Match[] {
  const { prior, knowledge, typed, candidates, isWorthwhile = () => true } = matching
  const { length: size } = prior.secret
  const everyone = 2 ** candidates.length - 1
  const choicesAt = (position: number): string => knowledge.known[position] ?? prior.choicesAt(position)
  const leaningAt = (position: number): string | undefined => knowledge.leanings?.[`at ${position}`]
  const frontier = prior.shape.alphabets.findIndex((alphabet, position) => alphabet && !knowledge.known[position])
  const matches: Match[] = []

  function holdersOf(position: number, code: number, isCaseless: boolean): number {
    let holders = 0
    for (let i = 0; i < candidates.length; i++) {
      const own = candidates[i].charCodeAt(position)
      if (own === code || (isCaseless && lowerCase(own) === lowerCase(code))) holders |= 1 << i
    }
    return holders
  }

  function ratioAt(said: TextStatement, index: number, position: number): number {
    if (said.manner === 'told' && typed?.[position]?.length === 1) return 1
    const chance = prior.chanceOf(position, choicesAt(position), said.text[index], said.isCaseless, leaningAt(position))
    const ratio = chance && 1 / chance
    if (!prior.isHuman || said.text.length === 1) return ratio
    const isInside = prior.shape.inWord[position] && !said.isWord
    return Math.min(ratio, isInside ? (index ? FOLLOWING_LETTER : ratio) : 2 ** prior.shape.bits[position])
  }

  const openings = new Map<string, number[]>()
  /** Where any candidate has the text's first character. */
  function offsetsOf({ text, isCaseless }: TextStatement): number[] {
    const key = text[0] + Number(isCaseless)
    let offsets = openings.get(key)
    if (!offsets) {
      offsets = []
      for (let offset = 0; offset < size; offset++)
        if (holdersOf(offset, text.charCodeAt(0), isCaseless)) offsets.push(offset)
      openings.set(key, offsets)
    }
    return offsets
  }

  function addText(said: TextStatement, statement: number, place: number, offset: number, share: number): void {
    const { text, manner, isCaseless } = said
    let holders = everyone
    let ratio = 1
    for (let i = 0; i < text.length; i++) {
      holders &= offset + i < size ? holdersOf(offset + i, text.charCodeAt(i), isCaseless) : 0
      if (!holders) break
      ratio *= ratioAt(said, i, offset + i)
      const isLast = i === said.text.length - 1
      if (manner === 'told') {
        const part = isLast ? (i ? WHOLE_SHARE : 1) : (1 - WHOLE_SHARE) / (said.text.length - 1)
        matches.push({ statement, place, offset, length: i + 1, holders, ratio: ratio * part * share })
      }
    }
    const { length } = said.text
    if (manner === 'confirmed' && holders) {
      matches.push({ statement, place, offset, length, holders, ratio: Math.min(ratio, MOST_GUESSED) * share })
    } else if (manner === 'denied' && holders !== everyone) {
      const chance =
        length === 1 && offset < size
          ? prior.chanceOf(offset, choicesAt(offset), text, isCaseless, leaningAt(offset))
          : 0
      if (chance < 1)
        matches.push({ statement, place, offset, length, holders: everyone ^ holders, ratio: share / (1 - chance) })
    }
  }

  function addSet({ has }: SetStatement, statement: number, place: number, offset: number): void {
    let holders = 0
    for (let i = 0; i < candidates.length; i++) if (has(candidates[i][offset])) holders |= 1 << i
    if (!holders) return
    const chance = prior.chance(offset, choicesAt(offset), has, leaningAt(offset))
    if (chance > 0) matches.push({ statement, place, offset, length: 1, holders, ratio: 1 / chance })
  }

  for (let statement = 0; statement < statements.length; statement++) {
    const said = statements[statement]
    if (!isWorthwhile(statement) || (said.span && offsetsOf(said).length === 0)) continue
    for (let place = 0; place < places.length; place++) {
      const where = places[place]
      if (!isWorthwhile(statement, place)) continue
      if (where.kind !== 'anywhere') {
        const offset = offsetOf(where, 'text' in said ? said.text : '', prior, knowledge)
        // Talk of other things may have moved the cursor, so "next" is also the first character that is still unknown.
        const isHedged = where.kind === 'next' && said.span !== undefined && frontier >= 0 && frontier !== offset
        if (isHedged) addText(said as TextStatement, statement, place, frontier, FRONTIER_SHARE)
        if (offset < 0 || offset >= size) continue
        if ('text' in said) addText(said, statement, place, offset, isHedged ? 1 - FRONTIER_SHARE : 1)
        else addSet(said, statement, place, offset)
      } else if ('text' in said && said.manner !== 'denied') {
        for (const offset of offsetsOf(said)) addText(said, statement, place, offset, 1 / size)
      } else if ('text' in said) matches.push({ statement, place, offset: 0, length: 0, holders: everyone, ratio: 1 })
    }
  }
  return matches
}
