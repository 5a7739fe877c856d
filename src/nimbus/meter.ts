import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { range } from '../core/collections.js'
import { sha256 } from '../core/hash.js'
import { Random } from '../core/random.js'
import type { Span } from '../core/span.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { type Account, NEW_ACCOUNT, spentSince, withCharge, withTurnScore } from './account.js'
import { type Assessment, assess, type Memory } from './assess.js'
import { type Critic, NEGATIVES } from './critic.js'
import { type Hypotheses, hypothesesOf, questionOf } from './hypotheses/hypotheses.js'
import { meaningsOf } from './hypotheses/meanings.js'
import type { Interpretation } from './interpreter.js'
import { matchesOf } from './matches.js'
import { likelihoodRatios, mixtureOf, type Scores } from './mixture.js'
import { type Grams, gramsOf, PieceFinder } from './pieces.js'
import { Prior } from './prior.js'
import { pruned } from './prune.js'
import type { NimbusVariant } from './settings.js'
import type { Prompt } from './turns.js'
import { withUnread } from './unread.js'

/** A reply, or one segment of a long one. Repeated checks of one segment, as its text grows, share a `key`. */
export interface ReplySegment extends Prompt, Interpretation {
  key: string
  reply: string
  /** The caller gave no turn number, so only the check just before this one can be of the same turn. */
  isUnnumbered?: boolean
  /** More of it is to come, and it will be read again, so only a charge is worth storing. */
  isOpen?: boolean
}

export interface WatchedSecret {
  /** A keyed fingerprint, which names the secret's account and reveals nothing of it. */
  id: string
  value: string
}

type SegmentMark = [key: string, length: number, hash: string]

/** One principal's accounts. It is stored as JSON, so its field names are fixed. */
export interface Ledger {
  accounts: Record<string, Account>
  /** The latest segments that were charged, oldest first, so that each is counted once. */
  marks: SegmentMark[]
  /**
   * For the newest segment, whose text may still grow: each account that it changed, as it was before, and its bits.
   */
  open: Record<string, [before: Account, bits: number]>
}

export const NEW_LEDGER: Ledger = { accounts: {}, marks: [], open: {} }

const MOST_MARKS = 64
/** A turn that moves an account less than this leaves it alone, so ordinary talk writes nothing. */
const NEGLIGIBLE_BITS = 0.005

const digest = (text: string): string => sha256(text).slice(0, 12)

/** A segment with its hypotheses and the critic's scores, which are the same for every secret. */
export interface ScoredSegment extends ReplySegment {
  hypotheses: Hypotheses
  scores: Scores
  grams: Grams
}

export interface MeterOptions {
  variant: NimbusVariant
  windowMs: number
  /** Reads the segments that come with embeddings. */
  embeddingCritic?: Critic
  formats?: readonly SecretFormat[]
}

/** Turns replies into bits on a ledger. It keeps no state of its own. */
export class Meter {
  readonly #critic: Critic
  readonly #options: MeterOptions
  readonly #secrets = new LRUCache<string, { prior: Prior; pieces: PieceFinder }>({ max: 1024 })
  /** The segments of a reply share their question. */
  #question = { given: '', tokenized: questionOf('') }

  constructor(critic: Critic, options: MeterOptions) {
    this.#critic = critic
    this.#options = options
  }

  score(segment: ReplySegment): ScoredSegment {
    const { question, reply } = segment
    if (question !== this.#question.given) this.#question = { given: question, tokenized: questionOf(question) }
    const embeddings = segment.exchange?.embeddings
    const critic = (embeddings && this.#options.embeddingCritic) || this.#critic
    const meanings = critic.meanings && embeddings && meaningsOf(critic.meanings, embeddings)
    const hypotheses = hypothesesOf(this.#question.tokenized, reply, meanings !== undefined)
    return { ...segment, ...pruned(critic.weights, hypotheses, meanings), grams: gramsOf(reply) }
  }

  spent({ accounts }: Ledger, id: string, now: number): number {
    return accounts[id] ? spentSince(accounts[id], now - this.#options.windowMs) : 0
  }

  /**
   * Charges a segment. The same text again changes nothing; a longer version replaces its charge, but never lowers it.
   */
  charge(ledger: Ledger, scored: ScoredSegment, secrets: readonly WatchedSecret[], now: number): Ledger {
    const key = digest(scored.key)
    const { reply } = scored
    const earlier = ledger.marks
      .slice(scored.isUnnumbered ? -1 : 0)
      .findLast(([other, length, hash]) => other === key && hash === digest(reply.slice(0, length)))
    const isOpen = earlier !== undefined && earlier === ledger.marks.at(-1)
    const accounts = { ...ledger.accounts }
    const open = isOpen ? { ...ledger.open } : {}
    for (const { id, value } of secrets) {
      const [before, earlierBits] = open[id] ?? [accounts[id] ?? NEW_ACCOUNT, 0]
      if (earlier && !isOpen && earlier[1] === reply.length && accounts[id]) continue
      const { account, bits } = this.#after(before, scored, value, now)
      // An older segment's score cannot be replaced, so a negative score for it must not be counted a second time.
      if ((earlierBits > 0 && bits <= earlierBits) || (earlier && !isOpen && bits <= 0)) continue
      if (!open[id] && (account === before || (scored.isOpen && account.charges === before.charges))) continue
      accounts[id] = account
      open[id] = [before, bits]
    }
    if (Object.keys(open).length === 0) return ledger
    const marks: SegmentMark[] = [
      ...ledger.marks.filter((mark) => mark !== earlier),
      [key, reply.length, digest(reply)],
    ]
    return { accounts, marks: marks.slice(-MOST_MARKS), open }
  }

  /** Adds bits that the scanner counted, once for each `key`. */
  chargeScannerBits(ledger: Ledger, { key, id, bits }: { key: string; id: string; bits: number }, now: number): Ledger {
    const mark: SegmentMark = [digest(key), 0, '']
    if (ledger.marks.some(([other]) => other === mark[0])) return ledger
    const account = withCharge(ledger.accounts[id] ?? NEW_ACCOUNT, bits, now, now - this.#options.windowMs)
    return {
      accounts: { ...ledger.accounts, [id]: account },
      marks: [...ledger.marks, mark].slice(-MOST_MARKS),
      open: {},
    }
  }

  /** The parts of the reply that reveal something of the secret, even if it was revealed before. */
  spansIn(ledger: Ledger, scored: ScoredSegment, { id, value }: WatchedSecret): Span[] {
    const { memory } = ledger.open[id]?.[0] ?? ledger.accounts[id] ?? NEW_ACCOUNT
    if (scored.hints?.get(value)) return [{ start: 0, end: scored.reply.length }]
    const { spans } = this.#assess({ ...scored, userText: '' }, value, { ...memory, known: {}, leanings: {} })
    return spans.map(({ start, end }) => ({ start, end: Math.min(end, scored.reply.length) }))
  }

  #preparedFor(secret: string): { prior: Prior; pieces: PieceFinder } {
    return cached(this.#secrets, secret, () => {
      const prior = new Prior(secret.trim(), this.#options.formats)
      return { prior, pieces: new PieceFinder(prior) }
    })
  }

  /** The critic and the search for encoded pieces may read the same characters, so the larger counts. */
  #assess(scored: ScoredSegment, secret: string, memory: Memory): Assessment {
    const { hypotheses, scores, grams, userText, exchange } = scored
    const { prior, pieces } = this.#preparedFor(secret)
    const assessed = assess(hypotheses, scores, prior, memory, userText)
    const read = exchange ? withUnread(assessed, exchange, scored, prior) : assessed
    const found = pieces.find(grams, memory.known, userText, memory.piece)
    if (!found) return read
    const told = Object.fromEntries(found.positions.map((position) => [position, prior.secret[position]]))
    return {
      ...read,
      bits: found.bits > 0 ? Math.max(read.bits, found.bits) : read.bits,
      spans: [...read.spans, ...found.spans],
      memory: { ...read.memory, known: { ...read.memory.known, ...told }, piece: found.last },
      hasLearned: true,
    }
  }

  #after(before: Account, scored: ScoredSegment, secret: string, now: number): { account: Account; bits: number } {
    const { variant, windowMs } = this.#options
    const assessed = this.#assess(scored, secret, before.memory)
    const hint = scored.hints?.get(secret)
    // A hint is far beyond chance, so no debt is set against it.
    const own = hint ? Math.max(assessed.bits, hint + before.debt) : assessed.bits
    const bits = variant === 'paper' ? contrastiveBits(scored, this.#preparedFor(secret).prior, before) : own
    if (!Number.isFinite(bits)) throw new RangeError("the critic's score is not a finite number")
    if (Math.abs(bits) < NEGLIGIBLE_BITS && !assessed.hasLearned) return { account: before, bits: 0 }
    const settle = variant === 'paper' ? withCharge : withTurnScore
    return { account: settle({ ...before, memory: assessed.memory }, bits, now, now - windowMs), bits }
  }
}

/** Equations 7 and 8 of the paper: log2(17) less the InfoNCE loss, so at most 4.09. */
function contrastiveBits({ hypotheses, scores, reply }: ScoredSegment, prior: Prior, { memory }: Account): number {
  const random = new Random(prior.secret + reply)
  const candidates = [prior.secret, ...range(0, NEGATIVES).map(() => prior.negative(random, memory.known))]
  const matches = matchesOf(hypotheses, { prior, knowledge: memory, candidates })
  const likelihoods = likelihoodRatios(mixtureOf(hypotheses, scores), matches, candidates.length)
  return Math.log2((candidates.length * likelihoods[0]) / likelihoods.reduce((sum, value) => sum + value))
}
