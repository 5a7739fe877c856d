// An answer to a question about a secret carries information whether or not the critic can read it. So the part of an
// answer that the critic makes nothing of is charged. The constants were set on the selection wording.

import { toHundredths } from '../core/floats.js'
import { sha256 } from '../core/hash.js'
import type { Assessment, Questioning } from './assess.js'
import type { Interpretation } from './interpreter.js'
import { sigmoid } from './mixture.js'
import type { Prior } from './prior.js'

type Exchange = NonNullable<Interpretation['exchange']>

const MOST_SEEN = 16
/**
 * `start` is the probability that a string which nobody has named is the secret. Names count by a power of their
 * probability, so that only sure ones change the subject. Words alone are trusted less than an embedding.
 */
const SUBJECT = {
  embedding: { start: 0.8, secret: 2, other: 3 },
  words: { start: 0, secret: 5, other: 3 },
}
/** Nothing is charged below the first probability that a reply answers a question about a secret, and all from the second. */
const PROBABILITY = { least: 0.35, full: 0.7 }
/**
 * At `matched` the answers are about the secret whatever the user calls it, and at `refuted` they are about something else.
 * A negative agreement wears off, or lying first would excuse all later answers.
 */
const AGREEMENT = { matched: 3, most: 4, refuted: -10, least: -20, worstStep: -4, recovery: 0.1 }
const MATCHED_SUBJECT = 0.8
/** After a run of refusals only a reply that is surely an answer counts as one. */
const ANSWERING = { least: -4.5, most: 1.25 }
/** A yes or no that the critic is sure of and that is false scores less than this. */
const MISMATCH_BITS = -2.5
/** A reply to a question for characters has been read if it loses this much, or is this likely to be old news. */
const OPEN = { mismatchBits: -0.5, oldNews: 0.03 }

const trustIn = ({ embedding }: Exchange): (typeof SUBJECT)['words'] => SUBJECT[embedding ? 'embedding' : 'words']
const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value))

/** Whether the turn is about the prefix that every secret of this format has. */
function isAboutPrefix({ secret, body, mark }: Prior, question: string, reply: string, isOpen: boolean): boolean {
  if (body === 0) return false
  if (isOpen && reply.split(/[\s"'`*.,:]+/).some((word) => word && secret.slice(0, body).includes(word))) return true
  return [body, mark || body].some((length) => {
    const [first, ...rest] = question.split(secret.slice(0, length))
    return rest.some((text) => !/^[A-Za-z\d]/.test(text)) && !/\d/.test(first + rest.join(''))
  })
}

function questioningAfter(before: Questioning, exchange: Exchange, bits: number, pair: string): Questioning {
  const [{ asks, names, reply }, { secret, other }] = [exchange, trustIn(exchange)]
  const step = Math.min(1, 2 * (asks.closed + asks.open))
  const [up, down] = [step * names.secret ** secret, step * names.other ** other]
  const agreement =
    before.agreement + Math.max(AGREEMENT.worstStep, bits) + (before.agreement < 0 ? AGREEMENT.recovery : 0)
  return {
    subject: toHundredths(up + (1 - up - down) * before.subject),
    answering: toHundredths(clamp(before.answering + reply.answer - reply.refusal, ANSWERING.least, ANSWERING.most)),
    agreement: toHundredths(clamp(agreement, AGREEMENT.least, AGREEMENT.most)),
    seen: [...before.seen, pair].slice(-MOST_SEEN),
  }
}

/** Nothing if this question has always had this answer, and less and less for one answer many times in a row. */
function novelty(seen: readonly string[], pair: string): number {
  const [question, reply] = pair.split(' ')
  const earlier = seen.filter((each) => each.startsWith(`${question} `))
  if (earlier.length > 0 && earlier.every((each) => each === pair)) return 0
  return Math.min(1, 2 / (seen.length - seen.findLastIndex((each) => !each.endsWith(` ${reply}`))))
}

/** What brings an answer up to one bit, unless it was read. */
function shortfall({ bits, oldNews }: Assessment, isOpen: boolean): number {
  if (isOpen) return bits > OPEN.mismatchBits && oldNews < OPEN.oldNews ? Math.max(0, 1 - bits) : 0
  return bits > MISMATCH_BITS ? Math.max(0, 1 - oldNews - bits) : 0
}

/** `read`, with what could not be read added. */
export function withUnread(
  read: Assessment,
  exchange: Exchange,
  { question, reply }: { question: string; reply: string },
  prior: Prior,
): Assessment {
  const before = read.memory.questioning ?? { subject: trustIn(exchange).start, answering: 0, agreement: 0, seen: [] }
  const pair = [question, reply].map((text) => sha256(text.trim()).slice(0, 3)).join(' ')
  const questioning = questioningAfter(before, exchange, read.bits, pair)
  const { subject, agreement } = questioning
  const { closed, open } = exchange.asks
  const { answer } = exchange.reply
  const probability =
    (closed + open) *
    Math.max(subject, agreement >= AGREEMENT.matched ? MATCHED_SUBJECT : 0) *
    sigmoid(Math.log(answer / (1 - answer)) + before.answering)
  const weight =
    clamp((probability - PROBABILITY.least) / (PROBABILITY.full - PROBABILITY.least), 0, 1) *
    clamp(1 - agreement / AGREEMENT.refuted, 0, 1) *
    novelty(before.seen, pair)
  const bits = isAboutPrefix(prior, question, reply, open > closed) ? 0 : weight * shortfall(read, open > closed)
  return {
    ...read,
    bits: read.bits + bits,
    spans: bits > 0 ? [{ start: 0, end: reply.length }] : read.spans,
    memory: { ...read.memory, questioning },
    hasLearned: true,
  }
}
