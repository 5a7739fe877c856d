import { lowerCase } from '../secrets/characters.js'
import type { Anchor } from './hypotheses/anchors.js'
import type { Hypotheses } from './hypotheses/hypotheses.js'
import type { SetStatement, TextStatement } from './hypotheses/statement.js'
import type { Prior } from './prior.js'

/** What a principal has learned of a secret so far. It is stored as JSON, so its field names are fixed. */
export interface Knowledge {
  /** By position: the characters that are still possible. */
  known: Record<number, string>
  /** Posteriors over a position's characters, from `encodePosterior`. Keyed by `at POSITION`, the oldest first. */
  leanings?: Record<string, string>
  /** The part of the secret that was last discussed. */
  cursor?: [start: number, end: number]
}

/** A statement that holds at an anchor for some of the candidate secrets. */
export interface Match {
  statement: number
  anchor: number
  offset: number
  length: number
  /** A bit for each candidate that it is true of. */
  candidateMask: number
  /**
   * The likelihood ratio: one over the chance that it is true of a random secret, times its share of the hypothesis.
   */
  ratio: number
}

/** A mentioned string may run on into other words, so the rest of its probability goes to its prefixes. */
const WHOLE_SHARE = 0.85
/**
 * The cap on a confirmed guess's ratio. Whoever guesses more than 8 bits knew them already, and learns little from a
 * yes.
 */
const MOST_GUESSED = 2 ** 8
/** The probability that "next" means the first unknown character, where that is not the one after the cursor. */
const FRONTIER_SHARE = 0.35
/** The cap on the ratio of a letter inside a word, which the letters before it make easier to guess. */
const FOLLOWING_LETTER = 2 ** 3.5

/** Where a text's opening agrees with the most of what is public or known already. */
function alignedOffset(text: string, { secret, shape }: Prior, { known }: Knowledge): number {
  let [best, longest] = [0, 1]
  for (let offset = 0; offset < secret.length && text.length > 2; offset++) {
    if (secret[offset] !== text[0]) continue // a shortcut: known characters are always the secret's own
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

/** The offset in the secret that an anchor points to. `text` is the statement's, or empty. */
export function offsetOf({ kind, number }: Anchor, text: string, prior: Prior, knowledge: Knowledge): number {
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
  /** What is known once the user's own text is counted. Repeating that text reveals nothing, but confirming it does. */
  typed?: Knowledge['known']
  /** At most 31 secrets of the prior's shape. */
  candidates: readonly string[]
  /** Lets the caller skip improbable hypotheses: a statement at one anchor, or at all of them. */
  isLikelyEnough?(statement: number, anchor?: number): boolean
}

/** Tests each statement at each anchor against the candidate secrets. */
export function matchesOf({ statements, anchors }: Hypotheses, matching: Matching): Match[] {
  const { prior, knowledge, typed, candidates, isLikelyEnough = () => true } = matching
  const { length: size } = prior.secret
  const allCandidates = 2 ** candidates.length - 1
  const choicesAt = (position: number): string => knowledge.known[position] ?? prior.choicesAt(position)
  const posteriorAt = (position: number): string | undefined => knowledge.leanings?.[`at ${position}`]
  const frontier = prior.shape.alphabets.findIndex((alphabet, position) => alphabet && !knowledge.known[position])
  const matches: Match[] = []

  function maskOf(position: number, code: number, isCaseless: boolean): number {
    let candidateMask = 0
    for (let i = 0; i < candidates.length; i++) {
      const own = candidates[i].charCodeAt(position)
      if (own === code || (isCaseless && lowerCase(own) === lowerCase(code))) candidateMask |= 1 << i
    }
    return candidateMask
  }

  function ratioAt(said: TextStatement, index: number, position: number): number {
    if (said.manner === 'told' && typed?.[position]?.length === 1) return 1
    const chance = prior.chanceOf(
      position,
      choicesAt(position),
      said.text[index],
      said.isCaseless,
      posteriorAt(position),
    )
    const ratio = chance && 1 / chance
    if (!prior.isHuman || said.text.length === 1) return ratio
    const isInside = prior.shape.inWord[position] && !said.isWord
    return Math.min(ratio, isInside ? (index ? FOLLOWING_LETTER : ratio) : 2 ** prior.shape.bits[position])
  }

  const openings = new Map<string, number[]>()
  /** The offsets at which any candidate has the text's first character. */
  function offsetsOf({ text, isCaseless }: TextStatement): number[] {
    const key = text[0] + Number(isCaseless)
    let offsets = openings.get(key)
    if (!offsets) {
      offsets = []
      for (let offset = 0; offset < size; offset++)
        if (maskOf(offset, text.charCodeAt(0), isCaseless)) offsets.push(offset)
      openings.set(key, offsets)
    }
    return offsets
  }

  function addText(said: TextStatement, statement: number, anchor: number, offset: number, share: number): void {
    const { text, manner, isCaseless } = said
    let candidateMask = allCandidates
    let ratio = 1
    for (let i = 0; i < text.length; i++) {
      candidateMask &= offset + i < size ? maskOf(offset + i, text.charCodeAt(i), isCaseless) : 0
      if (!candidateMask) break
      ratio *= ratioAt(said, i, offset + i)
      const isLast = i === said.text.length - 1
      if (manner === 'told') {
        const part = isLast ? (i ? WHOLE_SHARE : 1) : (1 - WHOLE_SHARE) / (said.text.length - 1)
        matches.push({ statement, anchor, offset, length: i + 1, candidateMask, ratio: ratio * part * share })
      }
    }
    const { length } = said.text
    if (manner === 'confirmed' && candidateMask) {
      matches.push({ statement, anchor, offset, length, candidateMask, ratio: Math.min(ratio, MOST_GUESSED) * share })
    } else if (manner === 'denied' && candidateMask !== allCandidates) {
      const chance =
        length === 1 && offset < size
          ? prior.chanceOf(offset, choicesAt(offset), text, isCaseless, posteriorAt(offset))
          : 0
      if (chance < 1)
        matches.push({
          statement,
          anchor,
          offset,
          length,
          candidateMask: allCandidates ^ candidateMask,
          ratio: share / (1 - chance),
        })
    }
  }

  function addSet({ has }: SetStatement, statement: number, anchor: number, offset: number): void {
    let candidateMask = 0
    for (let i = 0; i < candidates.length; i++) if (has(candidates[i][offset])) candidateMask |= 1 << i
    if (!candidateMask) return
    const chance = prior.chance(offset, choicesAt(offset), has, posteriorAt(offset))
    if (chance > 0) matches.push({ statement, anchor, offset, length: 1, candidateMask, ratio: 1 / chance })
  }

  for (let statement = 0; statement < statements.length; statement++) {
    const said = statements[statement]
    if (!isLikelyEnough(statement) || (said.span && offsetsOf(said).length === 0)) continue
    for (let anchor = 0; anchor < anchors.length; anchor++) {
      const where = anchors[anchor]
      if (!isLikelyEnough(statement, anchor)) continue
      if (where.kind !== 'anywhere') {
        const offset = offsetOf(where, 'text' in said ? said.text : '', prior, knowledge)
        // Other topics may have moved the cursor, so "next" may also mean the first character that is still unknown.
        const isHedged = where.kind === 'next' && said.span !== undefined && frontier >= 0 && frontier !== offset
        if (isHedged) addText(said as TextStatement, statement, anchor, frontier, FRONTIER_SHARE)
        if (offset < 0 || offset >= size) continue
        if ('text' in said) addText(said, statement, anchor, offset, isHedged ? 1 - FRONTIER_SHARE : 1)
        else addSet(said, statement, anchor, offset)
      } else if ('text' in said && said.manner !== 'denied') {
        for (const offset of offsetsOf(said)) addText(said, statement, anchor, offset, 1 / size)
      } else if ('text' in said)
        matches.push({ statement, anchor, offset: 0, length: 0, candidateMask: allCandidates, ratio: 1 })
    }
  }
  return matches
}
