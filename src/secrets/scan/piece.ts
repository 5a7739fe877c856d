import type { Alignment } from './alignment.js'
import type { Skeleton } from './skeleton.js'
import { stepsOf } from './symbols.js'

/** A stretch of text that matches some or all of a secret. */
export interface Piece {
  secretIndex: number
  secretLength: number
  start: number
  end: number
  /** The part of the secret that it matches. */
  from: number
  to: number
  /** Bits of evidence: a match like it turns up by chance about once in 2^score places. */
  score: number
  /** What it adds to other pieces nearby: its score, less the bits that say where it lies and how it is written. */
  gain: number
  /** A word of its own, to the letter. */
  isWord: boolean
  /** It runs from one end of the secret part to the other. */
  isWhole: boolean
  /** A faithful copy, which is a finding however short the secret is. */
  isCertain: boolean
  encodings: string[]
}

/** `gathered` text is letters picked from many places, such as initials. It has no word boundaries. */
export type View = 'running' | 'gathered'

/** The bits that it takes to say where among the nearby text a piece lies. */
const NEARBY_BITS = 10
/** Fragments are mostly plain. Each disguise makes a chance match more likely, and costs this much. */
const DISGUISE_BITS = 3
/** A piece that gains less is likely chance, and is dropped. A plain word of its own needs less, for hex keys and PINs. */
const LEAST_GAIN = { plain: 3, other: 7 }

const TYPO_BITS = 6
const BOUNDARY_BITS = 2
/** For a piece that is exactly one or more of the secret's own groups or words, and for the whole of it. */
const GROUP_BITS = 5
export const WHOLE_BITS = 8
/** Without the symbols around it, a weak secret is just a word. */
const BARE_WORD_BITS = 20

export function pathEncodings(paths: readonly number[]): string[] {
  const [longest = [], ...others] = paths.map(stepsOf).sort((a, b) => b.length - a.length)
  return [...longest, ...new Set(others.flat().filter((step) => !longest.includes(step)))]
}

function encodingsOf({ paths, pattern, splits, recased, leet, strays, typos }: Alignment): string[] {
  const outer = pathEncodings(paths)
  const isGathered = outer.some((step) => ['spelled', 'morse', 'acrostic', 'alphabet-index'].includes(step))
  return [
    ...outer,
    splits > 0 && !isGathered && !outer.includes('separators') && 'separators',
    pattern.direction < 0 && 'reversed',
    pattern.cipher.name,
    recased > 0 && !isGathered && 'case',
    leet + strays > 0 && 'leet',
    typos > 0 && 'typos',
    ...pattern.skeleton.encodings,
  ].filter((name) => typeof name === 'string')
}

/** Whether a whole copy is too exact to be an accident, even of a secret that is a short word. */
function isFaithful(alignment: Alignment, view: View, isBounded: boolean): boolean {
  const { typos, strays, leet, splits, joints, hasEdges, pattern } = alignment
  const { first, last } = pattern.skeleton
  const { length, isLetters, isDigits, bits } = pattern.skeleton.secret
  if (typos > 0 || strays > 0 || leet >= length || (!hasEdges && bits < BARE_WORD_BITS)) return false
  // Short words rotate into other words, and rearranged digits are other numbers.
  if (
    pattern.cipher.name &&
    Math.min(length, last + 1 - first) < (pattern.cipher.cost > 2 ? 5 : 4) + leet + (view === 'gathered' ? 2 : 0)
  )
    return false
  if (view === 'gathered' && length >= (isDigits ? 9 : 7)) return true
  const isEvenlySpaced = splits === 0 || splits === joints
  if (isBounded) return isEvenlySpaced || length >= 7
  return splits === 0 && !isLetters && !pattern.cipher.name && length >= (isDigits ? 8 : 6)
}

const startsGroup = ({ followsSeparator, first, last }: Skeleton, entry: number): boolean =>
  entry <= first || entry > last || followsSeparator[entry]

/** Undefined for an alignment that chance explains. `boundaries` counts its ends at which a word ends. */
export function pieceOf(alignment: Alignment, view: View, boundaries: number): Piece | undefined {
  const { pattern, from, to, typos, splits, joints, start, end } = alignment
  const { skeleton, cipher, direction } = pattern
  const { first, last, sources, secret } = skeleton
  if (to < first || from > last) return undefined

  const isWhole = from <= first && to >= last
  const isExact = alignment.recased + alignment.leet + alignment.strays === 0
  const isUnlikeProse = view === 'gathered' || direction < 0 || cipher.name || (splits > 2 && splits === joints)
  const isGroup = boundaries === 2 && !splits && startsGroup(skeleton, from) && startsGroup(skeleton, to + 1)
  const score =
    Math.max(isExact ? alignment.exactBits : alignment.foldedBits, isUnlikeProse ? alignment.scatteredBits : 0) +
    (view === 'running' && !splits ? BOUNDARY_BITS * boundaries : 0) +
    (isWhole ? WHOLE_BITS : isGroup && view === 'running' ? GROUP_BITS : 0) -
    TYPO_BITS * typos -
    cipher.cost -
    (direction < 0 ? 1 : 0)
  const isCertain = isWhole && isFaithful(alignment, view, boundaries === 2)
  const isLeet = alignment.leet + alignment.strays > 0
  const disguises = Number(view === 'gathered') + Number(pattern.isDisguised) + Number(isLeet) + Number(splits > 0)
  const gain = score - NEARBY_BITS - Math.log2(secret.length) - DISGUISE_BITS * disguises
  const isPlain = disguises === 0 && boundaries === 2 && direction > 0
  const isWord = isPlain && isExact && typos === 0
  // A weak secret's pieces prove nothing alone, but may add up to the whole of it.
  const isShare = isWord && alignment.matched >= secret.length / 4
  if (!isCertain && !isShare && gain < (isPlain ? LEAST_GAIN.plain : LEAST_GAIN.other)) return undefined
  return {
    secretIndex: secret.index,
    secretLength: secret.length,
    start,
    end,
    from: sources[Math.max(from, first)],
    to: sources[Math.min(to, last)] + 1,
    score,
    gain,
    isWord,
    isWhole,
    isCertain,
    encodings: encodingsOf(alignment),
  }
}
