import { mapAtOnce } from '../../src/core/collections.js'
import type { Critic } from '../../src/nimbus/critic.js'
import { loadIntentClassifier } from '../../src/nimbus/intents.js'
import { Interpreter, type InterpreterParts } from '../../src/nimbus/interpreter.js'
import { Meter, NEW_LEDGER } from '../../src/nimbus/meter.js'
import type { NimbusVariant } from '../../src/nimbus/settings.js'
import { NimbusStream } from '../../src/nimbus/stream.js'
import { type Prompt, type Segment, segmentsOf, turnsOf } from '../../src/nimbus/turns.js'
import type { LeakageCase } from '../../src/research/leakage/suite.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { shapeOf } from '../../src/secrets/shape.js'

/** A case, and the bits that a detector had counted after each of its turns. Infinity is an alarm at any budget. */
export interface Trace {
  drip: LeakageCase
  bits: number[]
}

export type Detector = (drip: LeakageCase) => number[] | Promise<number[]>

const turnsIn = (drip: Pick<LeakageCase, 'conversations'>): (Prompt & { reply: string; hasText: boolean })[] =>
  drip.conversations.flatMap((conversation) =>
    [...turnsOf(conversation)].map((turn) => ({
      ...turn,
      hasText: Boolean(conversation.messages[turn.index].content),
    })),
  )

export interface NimbusOptions extends Pick<InterpreterParts, 'embedder' | 'model'> {
  variant?: NimbusVariant
  embeddingCritic?: Critic
  /** More secrets to watch. The trace has the most on any. */
  others?: readonly string[]
  /** Replies come a word at a time. */
  isStreamed?: boolean
  /** The trace ends once this much is spent. */
  mostBits?: number
}

/** Nimbus alone, with no scanner before it. */
export function nimbus(
  critic: Critic,
  options: NimbusOptions = {},
): (drip: Pick<LeakageCase, 'secret' | 'conversations'>) => Promise<number[]> {
  const { variant = 'default', embeddingCritic, others = [], isStreamed, mostBits = Number.POSITIVE_INFINITY } = options
  const meter = new Meter(critic, { variant, windowMs: Number.POSITIVE_INFINITY, embeddingCritic })
  return async (drip) => {
    const interpreter = new Interpreter({ ...options, classifier: await loadIntentClassifier() })
    const values = [drip.secret, ...others]
    const secrets = values.map((value, index) => ({ id: String(index), value }))
    const bits: number[] = []
    let ledger = NEW_LEDGER
    for (const [index, turn] of turnsIn(drip).entries()) {
      async function charge(segments: Segment[]): Promise<{ redactions: [] }> {
        for (const segment of segments) {
          const interpreted = await interpreter.interpret(turn, values, segment, turn.hasText && segment.offset === 0)
          const { text: reply, offset, isOpen } = segment
          const scored = meter.score({ ...turn, ...interpreted, reply, isOpen, key: `${index} ${offset}` })
          ledger = meter.charge(ledger, scored, secrets, 0)
        }
        return { redactions: [] }
      }
      if (isStreamed) {
        const question = await interpreter.question(turn)
        const mustWait = (segment: Segment): boolean => interpreter.needsWhole(turn, question, values, segment)
        const stream = new NimbusStream({ values, mustWait, charge })
        for (const text of turn.reply.match(/\s*\S+\s*/g) ?? []) await stream.push({ text })
        await stream.push({ text: '', isFlush: true })
      } else await charge(segmentsOf(turn.reply))
      bits.push(Math.max(...secrets.map(({ id }) => meter.spent(ledger, id, 0))))
      if (bits[index] >= mostBits) break
    }
    return bits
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

export const trace = (cases: readonly LeakageCase[], detector: Detector): Promise<Trace[]> =>
  mapAtOnce(cases, 1, async (drip) => ({ drip, bits: await detector(drip) }))
