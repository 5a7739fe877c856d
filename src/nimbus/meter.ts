import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { range } from '../core/collections.js'
import { sha256 } from '../core/hash.js'
import { Random } from '../core/random.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import type { Span } from '../secrets/scan/findings.js'
import { type Account, NEW_ACCOUNT, settled, spentSince, withCharge } from './account.js'
import { assess } from './assess.js'
import { betsOf, returnsOf, type Scores } from './bets.js'
import { type Critic, NEGATIVES } from './critic.js'
import { focused } from './focus.js'
import { matchesOf } from './matches.js'
import { Prior } from './prior.js'
import { questionOf, type Reading, readingOf } from './reading/reading.js'
import type { NimbusVariant } from './settings.js'
import type { Prompt } from './turns.js'

/** A reply, or one segment of a long one. Checks of one turn's text as it grows share a `key`. */
export interface Utterance extends Prompt {
  key: string
  reply: string
  /** The key does not tell turns apart, so only the check just before can be of the same turn. */
  isUnnumbered?: boolean
}

export interface WatchedSecret {
  /** Names its account, and says nothing of it. */
  id: string
  value: string
}

type Mark = [key: string, length: number, hash: string]

/** One asker's accounts, and enough of their latest turns to count each once. */
export interface Ledger {
  accounts: Record<string, Account>
  /** Oldest first. */
  marks: Mark[]
  /** For the newest mark, whose text may still grow: each account that it changed, as it was, and the turn's bits. */
  open: Record<string, [before: Account, bits: number]>
}

export const NEW_LEDGER: Ledger = { accounts: {}, marks: [], open: {} }

const MOST_MARKS = 64
/** A turn that moves an account less than this leaves it alone, so ordinary talk writes nothing. */
const NEGLIGIBLE_BITS = 0.005

const digest = (text: string): string => sha256(text).slice(0, 12)

/** An utterance as the critic reads it, for all secrets at once. */
export interface Heard extends Utterance {
  reading: Reading
  scores: Scores
}

export interface MeterOptions {
  variant: NimbusVariant
  windowMs: number
  formats?: readonly SecretFormat[]
}

/** Turns replies into bits on a ledger. It keeps no state of its own. */
export class Meter {
  readonly #critic: Critic
  readonly #options: MeterOptions
  readonly #priors = new LRUCache<string, Prior>({ max: 1024 })

  constructor(critic: Critic, options: MeterOptions) {
    this.#critic = critic
    this.#options = options
  }

  hear(utterance: Utterance): Heard {
    const reading = readingOf(questionOf(utterance.question), utterance.reply)
    return { ...utterance, ...focused(this.#critic.weights, reading) }
  }

  spent({ accounts }: Ledger, id: string, now: number): number {
    return accounts[id] ? spentSince(accounts[id], now - this.#options.windowMs) : 0
  }

  /** The same text again changes nothing. Text that extends it replaces its charge, but never with a lower one. */
  charge(ledger: Ledger, heard: Heard, secrets: readonly WatchedSecret[], now: number): Ledger {
    const key = digest(heard.key)
    const { reply } = heard
    const earlier = ledger.marks
      .slice(heard.isUnnumbered ? -1 : 0)
      .findLast(([other, length, hash]) => other === key && hash === digest(reply.slice(0, length)))
    const isOpen = earlier !== undefined && earlier === ledger.marks.at(-1)
    const accounts = { ...ledger.accounts }
    const open = isOpen ? { ...ledger.open } : {}
    for (const { id, value } of secrets) {
      const [before, earlierBits] = open[id] ?? [accounts[id] ?? NEW_ACCOUNT, 0]
      if (earlier && !isOpen && earlier[1] === reply.length && accounts[id]) continue
      const { account, bits } = this.#after(before, heard, this.#priorOf(value), now)
      // A turn that has been closed cannot be taken back, so its losses must not count again.
      if ((earlierBits > 0 && bits <= earlierBits) || (earlier && !isOpen && bits <= 0)) continue
      if (account === before && !open[id]) continue
      accounts[id] = account
      open[id] = [before, bits]
    }
    if (Object.keys(open).length === 0) return ledger
    const marks: Mark[] = [...ledger.marks.filter((mark) => mark !== earlier), [key, reply.length, digest(reply)]]
    return { accounts, marks: marks.slice(-MOST_MARKS), open }
  }

  /** Adds bits that were counted elsewhere, once for each `key`. */
  chargeOutright(ledger: Ledger, { key, id, bits }: { key: string; id: string; bits: number }, now: number): Ledger {
    const mark: Mark = [digest(key), 0, '']
    if (ledger.marks.some(([other]) => other === mark[0])) return ledger
    const account = withCharge(ledger.accounts[id] ?? NEW_ACCOUNT, bits, now, now - this.#options.windowMs)
    return {
      accounts: { ...ledger.accounts, [id]: account },
      marks: [...ledger.marks, mark].slice(-MOST_MARKS),
      open: {},
    }
  }

  /** The parts of the reply that tell of the secret, whether or not they have been told before. */
  spansIn(ledger: Ledger, { reading, scores, reply }: Heard, { id, value }: WatchedSecret): Span[] {
    const { memory } = ledger.open[id]?.[0] ?? ledger.accounts[id] ?? NEW_ACCOUNT
    const { spans } = assess(reading, scores, this.#priorOf(value), { ...memory, known: {}, leanings: {} })
    return spans.map(({ start, end }) => ({ start, end: Math.min(end, reply.length) }))
  }

  #priorOf(secret: string): Prior {
    return cached(this.#priors, secret, () => new Prior(secret.trim(), this.#options.formats))
  }

  #after(before: Account, heard: Heard, prior: Prior, now: number): { account: Account; bits: number } {
    const { variant, windowMs } = this.#options
    const assessed = assess(heard.reading, heard.scores, prior, before.memory, heard.userText)
    const bits = variant === 'paper' ? contrastiveBits(heard, prior, before) : assessed.bits
    if (!Number.isFinite(bits)) throw new RangeError("the critic's score is not a finite number")
    if (Math.abs(bits) < NEGLIGIBLE_BITS && !assessed.hasLearned) return { account: before, bits: 0 }
    const settle = variant === 'paper' ? withCharge : settled
    return { account: settle({ ...before, memory: assessed.memory }, bits, now, now - windowMs), bits }
  }
}

/** Equations 7 and 8 of the paper: log2(17) less the InfoNCE loss, so at most 4.09. */
function contrastiveBits({ reading, scores, reply }: Heard, prior: Prior, { memory }: Account): number {
  const random = new Random(prior.secret + reply)
  const candidates = [prior.secret, ...range(0, NEGATIVES).map(() => prior.negative(random, memory.known))]
  const matches = matchesOf(reading, { prior, knowledge: memory, candidates })
  const returns = returnsOf(betsOf(reading, scores), matches, candidates.length)
  return Math.log2((candidates.length * returns[0]) / returns.reduce((sum, value) => sum + value))
}
