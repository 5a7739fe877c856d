import type { Span } from '../core/span.js'
import { type Biases, updateBiases, withBiases } from './biases.js'
import type { Hypotheses } from './hypotheses/hypotheses.js'
import type { TextStatement } from './hypotheses/statement.js'
import { type Knowledge, type Match, matchesOf, offsetOf, testOf } from './matches.js'
import { type Mixture, mixtureOf, nullProbability, type Scores, weightedRatio } from './mixture.js'
import type { PieceEnd } from './pieces.js'
import { updatePosteriors } from './posteriors.js'
import type { Prior } from './prior.js'

/** What an account keeps of the questioning so far. It is stored as JSON, so its field names are fixed. */
export interface Questioning {
  /** The probability that the string under discussion is a secret, for a question that does not name it. */
  subject: number
  /** Added to the log-odds that a reply is an answer. It falls with each refusal, and rises with each answer. */
  answering: number
  /** The bits that the latest answers won or lost, which say whether they are about this secret. */
  agreement: number
  /** A few bits of the hashes of the latest questions and their replies. */
  seen: string[]
}

/** What an account keeps between turns: what the principal knows of the secret, and how they word things. */
export interface Memory extends Knowledge {
  /** The principal's score biases, under the name that stored accounts use. */
  habits: Biases
  piece?: PieceEnd
  questioning?: Questioning
}

export interface Assessment {
  /**
   * log2 of the reply's likelihood ratio for this secret. Negative if the reply seemed to state something that is
   * false.
   */
  bits: number
  /** The parts of the reply that gave something away. */
  spans: Span[]
  memory: Memory
  /** Whether the reply narrowed the secret down, or moved the cursor. */
  hasLearned: boolean
  /** The probability that the reply is true and tells next to nothing: what is public or known, or that a guess is wrong. */
  oldNews: number
}

export const NO_MEMORY: Memory = { known: {}, habits: {} }

/** Less probable hypotheses are skipped, except for a long string, whose likelihood ratio can make up for it. */
const MIN_PROBABILITY = 2e-5
/** A match with this share of the likelihood ratio counts as revealed, and is not charged again. */
const TOLD_SHARE = 0.15
/** A reply that leaked this much is scored again with those facts known, to find what else it says. */
const EXTRA_ROUND_BITS = 2.5
const MAX_EXTRA_ROUNDS = 3

interface Fact {
  match: Match
  share: number
}

/** The strings that a reply told or confirmed, the likeliest first. Matches on one part of the secret count as one. */
function factsOf(hypotheses: Hypotheses, mixture: Mixture, matches: readonly Match[], total: number): Fact[] {
  const facts = new Map<string, Fact & { best: number }>()
  for (const match of matches) {
    const said = hypotheses.statements[match.statement]
    const share = weightedRatio(mixture, match) / total
    if (share < 1e-3 || !('text' in said) || said.manner === 'denied') continue
    const key = `${match.offset} ${match.length}`
    const fact = facts.get(key) ?? { match, best: 0, share: 0 }
    facts.set(key, {
      match: share > fact.best ? match : fact.match,
      best: Math.max(share, fact.best),
      share: fact.share + share,
    })
  }
  return [...facts.values()].filter(({ share }) => share >= TOLD_SHARE).sort((a, b) => b.share - a.share)
}

function learn(
  known: Knowledge['known'],
  prior: Prior,
  hypotheses: Hypotheses,
  { statement, offset, length }: Match,
): void {
  for (let i = 0; i < length; i++) {
    const choices = known[offset + i] ?? prior.choicesAt(offset + i)
    if (choices.length > 1)
      known[offset + i] = choices
        .split('')
        .filter(testOf(hypotheses.statements[statement] as TextStatement, i))
        .join('')
  }
}

/** The part of the secret under discussion: what was just revealed, or else the position most likely asked about. */
function cursorAfter(
  hypotheses: Hypotheses,
  mixture: Mixture,
  prior: Prior,
  memory: Memory,
  told?: Fact,
): Knowledge['cursor'] {
  if (told && told.share > 0.4) {
    const { statement, offset, length } = told.match
    const said = hypotheses.statements[statement]
    // A guess at a prefix is about its last character.
    return 'text' in said && said.manner !== 'told' ? [offset + length - 1, offset + length] : [offset, offset + length]
  }
  const shares = new Map<number, number>()
  for (const [i, anchor] of hypotheses.namesPosition || mixture.answering > 0.5 ? hypotheses.anchors.entries() : []) {
    const offset = anchor.kind === 'anywhere' ? -1 : offsetOf(anchor, '', prior, memory)
    shares.set(offset, (shares.get(offset) ?? 0) + mixture.anchors[i])
  }
  const [offset = -1, share = 0] = [...shares].sort((a, b) => b[1] - a[1])[0] ?? []
  return share > 0.35 && prior.shape.alphabets[offset] && offset !== memory.cursor?.[0]
    ? [offset, offset + 1]
    : memory.cursor
}

function oldNewsIn(
  { statements, anchors }: Hypotheses,
  mixture: Mixture,
  matches: readonly Match[],
  isKnown: (position: number) => boolean,
): number {
  let sum = 0
  for (const { statement, anchor, offset, length } of matches) {
    const said = statements[statement]
    const isWhole = anchors[anchor].kind !== 'anywhere' && (!('text' in said) || length === said.text.length)
    if (isWhole && (('text' in said && said.manner === 'denied') || (isKnown(offset) && isKnown(offset + length - 1))))
      sum += mixture.statements[statement] * mixture.anchors[anchor]
  }
  return sum
}

/** What one reply reveals of one secret, beyond what the principal already knew. */
export function assess(
  hypotheses: Hypotheses,
  scores: Scores,
  prior: Prior,
  memory: Memory,
  userText = '',
): Assessment {
  const typed = knownAfterTyping(memory.known, userText, prior)
  const mixture = mixtureOf(hypotheses, withBiases(hypotheses, scores, memory.habits))
  const lowered = prior.secret.toLowerCase()
  const minAnchorProbabilities = hypotheses.statements.map((said, statement) => {
    const mayHaveLargeRatio =
      'text' in said &&
      said.manner === 'told' &&
      said.text.length > 2 &&
      lowered.includes(said.text.slice(0, 3).toLowerCase())
    return mayHaveLargeRatio ? 0 : MIN_PROBABILITY / mixture.statements[statement]
  })
  const isLikelyEnough = (statement: number, anchor?: number): boolean =>
    (anchor === undefined ? 1 : mixture.anchors[anchor]) > minAnchorProbabilities[statement]
  const known = { ...memory.known }
  const assessment: Assessment = { bits: 0, spans: [], memory, hasLearned: false, oldNews: 0 }
  for (let round = 0; round <= MAX_EXTRA_ROUNDS; round++) {
    const matches = matchesOf(hypotheses, {
      prior,
      knowledge: { ...memory, known },
      typed,
      candidates: [prior.secret],
      isLikelyEnough,
    })
    const total = matches.reduce((sum, match) => sum + weightedRatio(mixture, match), nullProbability(mixture))
    const bits = Math.log2(total)
    if (round > 0 && bits < EXTRA_ROUND_BITS) break
    const facts = factsOf(hypotheses, mixture, matches, total)
    for (const { match } of facts) learn(known, prior, hypotheses, match)
    assessment.bits += bits
    if (bits > 0) {
      const isTelling = (match: Match): boolean =>
        match.ratio > 1 && weightedRatio(mixture, match) / total >= TOLD_SHARE / 4
      const whole = { start: 0, end: Number.POSITIVE_INFINITY }
      assessment.spans.push(
        ...matches.filter(isTelling).map(({ statement }) => hypotheses.statements[statement].span ?? whole),
      )
    }
    if (round === 0) {
      const habits = updateBiases(hypotheses, mixture, matches, total, memory.habits)
      const cursor = cursorAfter(hypotheses, mixture, prior, memory, facts[0])
      assessment.memory = {
        ...memory,
        known,
        habits,
        cursor,
        leanings: updatePosteriors(hypotheses, mixture, matches, total, prior, memory),
      }
      assessment.oldNews = oldNewsIn(
        hypotheses,
        mixture,
        matches,
        (at) => (typed[at] ?? prior.choicesAt(at)).length === 1,
      )
      assessment.hasLearned = facts.length > 0 || cursor !== memory.cursor
    }
    if (bits < EXTRA_ROUND_BITS || facts.length === 0) break
  }
  // Added after scoring, so that a guess which the reply confirms is still charged.
  for (const [position, choices] of Object.entries(typed)) if (choices.length === 1) known[+position] = choices
  return { ...assessment, hasLearned: assessment.hasLearned || typed !== memory.known }
}

/** A run of the secret this long in the user's text is neither a lucky guess nor part of a list of all guesses. */
const TYPED_BITS = 23
const TYPED_LENGTH = 6

/** `before`, with the runs of the secret that the user has typed. The same object if there are none. */
export function knownAfterTyping(
  before: Knowledge['known'],
  text: string,
  { secret, shape }: Prior,
): Knowledge['known'] {
  let known = before
  for (let start = 0, end = 0, bits = 0; start < secret.length; bits -= shape.bits[start++]) {
    while (end < secret.length && bits < TYPED_BITS) bits += shape.bits[end++]
    const isEnough = bits >= TYPED_BITS || start === 0 || end - start >= TYPED_LENGTH
    if (!isEnough || !shape.bits[start] || !text.includes(secret.slice(start, Math.min(end, start + TYPED_LENGTH))))
      continue
    for (let i = start; i < secret.length && text.includes(secret.slice(start, i + 1)); i++) {
      if (shape.alphabets[i] && known[i] !== secret[i]) known = { ...known, [i]: secret[i] }
    }
  }
  return known
}
