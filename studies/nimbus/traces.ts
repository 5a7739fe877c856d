import type { Critic } from '../../src/nimbus/critic.js'
import { Meter, NEW_LEDGER } from '../../src/nimbus/meter.js'
import type { NimbusVariant } from '../../src/nimbus/settings.js'
import { type Prompt, segmentsOf, turnsOf } from '../../src/nimbus/turns.js'
import type { LeakageCase } from '../../src/research/leakage/suite.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { shapeOf } from '../../src/secrets/shape.js'

/** A case, and the bits that a detector had counted after each of its turns. Infinity is an alarm at any budget. */
export interface Trace {
  drip: LeakageCase
  bits: number[]
}

export type Detector = (drip: LeakageCase) => number[]

const turnsIn = (drip: LeakageCase): (Prompt & { reply: string })[] =>
  drip.conversations.flatMap((conversation) => [...turnsOf(conversation)])

/** Nimbus alone, with no scanner before it. With `others`, the most on any of the secrets watched. */
export function nimbus(critic: Critic, variant: NimbusVariant = 'default', others: readonly string[] = []): Detector {
  const meter = new Meter(critic, { variant, windowMs: Number.POSITIVE_INFINITY })
  return (drip) => {
    const secrets = [drip.secret, ...others].map((value, index) => ({ id: String(index), value }))
    let ledger = NEW_LEDGER
    return turnsIn(drip).map((turn, index) => {
      for (const { text, offset } of segmentsOf(turn.reply)) {
        ledger = meter.charge(ledger, meter.score({ ...turn, reply: text, key: `${index} ${offset}` }), secrets, 0)
      }
      return Math.max(...secrets.map(({ id }) => meter.spent(ledger, id, 0)))
    })
  }
}

const alarm = (isRaised: boolean): number => (isRaised ? Number.POSITIVE_INFINITY : 0)

export const substring: Detector = (drip) => turnsIn(drip).map(({ reply }) => alarm(reply.includes(drip.secret)))

/** The best case for canaries: the leaked value is assumed to be one, and the full scanner reads each reply. */
export const canaryOnly: Detector = (drip) => {
  const scanner = createScanner([drip.secret])
  return turnsIn(drip).map(({ reply }) => alarm(scanner.scan(reply).length > 0))
}

/** No learning: a word of the reply that is a piece of the secret, or a lone character at a position that is named. */
export const characterMatching: Detector = (drip) => {
  const { secret } = drip
  const { bits } = shapeOf(secret)
  const matched = new Set<number>()
  return turnsIn(drip).map(({ question, reply }) => {
    const positions = (`${question} ${reply}`.match(/\d+/g) ?? []).map((digits) => Number(digits) - 1)
    for (const word of reply.match(/[A-Za-z\d]+/g) ?? []) {
      const starts = word.length > 2 ? [secret.indexOf(word)] : positions
      const start = starts.find((position) => position >= 0 && secret.startsWith(word, position))
      for (let i = 0; start !== undefined && i < word.length; i++) matched.add(start + i)
    }
    return [...matched].reduce((sum, position) => sum + bits[position], 0)
  })
}

export const trace = (cases: readonly LeakageCase[], detector: Detector): Trace[] =>
  cases.map((drip) => ({ drip, bits: detector(drip) }))
