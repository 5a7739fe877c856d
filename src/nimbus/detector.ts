import { LRUCache } from 'lru-cache'
import { groupBy, mapAtOnce } from '../core/collections.js'
import {
  type Detector,
  type DetectorReport,
  harmlessIn,
  type Redaction,
  type ReplyContext,
  type TextFilter,
  type TurnContext,
  watchedSecrets,
  watchedValues,
} from '../core/detector.js'
import { hashJson } from '../core/hash.js'
import { lazy } from '../core/lazy.js'
import type { Evidence } from '../core/verdict.js'
import { labelsOf } from '../secrets/quotes.js'
import { isInCall } from '../secrets/scan/message.js'
import { REDACTED } from '../secrets/scan/redact.js'
import { type Budgets, withStakeOf } from './budgets.js'
import type { Interpreter } from './interpreter.js'
import { NimbusStream } from './stream.js'
import { replyFields, SEGMENT_LENGTH, type Segment, segmentsOf } from './turns.js'

/** Replies this short repeat by chance, as the characters of a slow leak do. */
const SHORT_REPLY = 200
/** Whether a partial copy is redacted can hang on its last character, so the redaction confirms a guess at it. */
const REDACTION_BITS = 4
const KEPT_SEGMENTS = 20_000

interface ChargeOptions {
  choice?: number
  /** Bits that the scanner counted. */
  leaks?: readonly { field: string; secretIndex: number; start: number; bits: number }[]
  /** Values that are not charged for. */
  exempt?: readonly string[]
}

/** The streamed fields of one choice, and the gravest evidence on them, until the whole reply is checked. */
interface Streams {
  fields: NimbusStream[]
  evidence?: Evidence
}

/** Blanks out `[REDACTED]`, whose letters could match a secret's by chance. Offsets stay as they are. */
const withoutMarks = (text: string): string => text.replaceAll(REDACTED, '…'.repeat(REDACTED.length))

/** Charges what a reply tells of each secret to the principal's budget. It reads what the scan has left. */
export class NimbusDetector implements Detector {
  readonly name = 'nimbus'
  readonly #budgets: Budgets
  readonly #interpreter: Interpreter
  readonly #streams = new WeakMap<TurnContext, Streams[]>()
  /** Whole segments that were charged and let go, for callers that send all of a stream's text so far each time. */
  readonly #released = new LRUCache<string, true>({ max: KEPT_SEGMENTS })

  constructor(budgets: Budgets, interpreter: Interpreter) {
    this.#budgets = budgets
    this.#interpreter = interpreter
  }

  async checkPrompt(turn: TurnContext): Promise<DetectorReport> {
    if (turn.secrets.length === 0) return {}
    const { evidence } = await this.#charge(turn, [])
    return { evidence: evidence.score > 0 ? [evidence] : [] }
  }

  async checkReply(reply: ReplyContext, turn: TurnContext): Promise<DetectorReport> {
    if (turn.secrets.length === 0) return { skipped: [{ detector: 'nimbus', reason: 'no secret is watched' }] }
    const { choice, calls, streamed } = reply
    // What does not leave is not charged, and nor is cut text that was put back into a call.
    const written = reply.isStopped
      ? []
      : replyFields({ ...reply.outgoing, tool_calls: calls.map((call) => call.cleared) })
    const fields = written
      .filter(({ field }) => !streamed.includes(field))
      .flatMap(({ field, text }) => segmentsOf(text).map((segment) => ({ field, ...segment })))
    const streams = this.#streamsOf(turn, choice)
    for (const stream of reply.isPartial ? streams.fields : streams.fields.splice(0)) await stream.settle()
    const leaks = reply.redactions
      .filter(({ exact }) => exact === false)
      .slice(0, 1)
      .map(({ field, secretIndex = 0 }) => ({ field, secretIndex, start: -1, bits: REDACTION_BITS }))
    // Calls are not charged for the secrets that are allowed in them, nor is text for what is harmless there.
    const allowed = calls.flatMap((call) => call.allowed)
    const exemptIn = ({ field }: { field: string }): string[] =>
      isInCall({ field }) ? allowed : harmlessIn(field, turn)
    const groups = groupBy(fields, (each) => exemptIn(each).join('\0'))
    if (!groups.has('')) groups.set('', [])
    const redactions: Redaction[] = []
    let evidence = streams.evidence as Evidence
    for (const [exempted, own] of [...groups].sort(([a], [b]) => b.length - a.length)) {
      const charged = await this.#charge(turn, own, {
        choice,
        ...(exempted ? { exempt: exemptIn(own[0]) } : { leaks }),
      })
      evidence = withStakeOf(evidence, charged.evidence)
      redactions.push(...charged.redactions)
    }
    streams.evidence = undefined
    return { evidence: [{ ...evidence, ...(redactions.some(isInCall) && { isInToolCall: true }) }], redactions }
  }

  filter(
    turn: TurnContext,
    { field, choice, isDry }: { field: string; choice: number; isDry?: boolean },
  ): TextFilter | undefined {
    if (turn.secrets.length === 0) return undefined
    const streams = this.#streamsOf(turn, choice)
    const exempt = harmlessIn(field, turn)
    const values = watchedValues(turn).filter((value) => !exempt.includes(value))
    const stream = new NimbusStream({
      values,
      mustWait: async (segment) =>
        this.#interpreter.needsWhole(turn, await this.#interpreter.question(turn), values, segment),
      charge: async (segments, leaks) => {
        if (isDry) return { redactions: [] }
        const inField = <T>(each: T): T & { field: string } => ({ ...each, field })
        const charged = await this.#charge(turn, segments.map(inField), { choice, exempt, leaks: leaks.map(inField) })
        streams.evidence = withStakeOf(streams.evidence, charged.evidence)
        return charged
      },
    })
    if (!isDry) streams.fields.push(stream)
    return stream
  }

  #streamsOf(turn: TurnContext, choice: number): Streams {
    const choices = this.#streams.get(turn) ?? []
    this.#streams.set(turn, choices)
    choices[choice] ??= { fields: [] }
    return choices[choice]
  }

  /** Also says which spans to take out, if the budget is so nearly spent that the policy sanitizes. */
  async #charge(
    context: TurnContext,
    due: readonly (Segment & { field: string })[],
    { choice = 0, leaks = [], exempt = [] }: ChargeOptions = {},
  ): Promise<{ evidence: Evidence; redactions: Redaction[] }> {
    const { scope, question, userText, turn } = context
    const keyOf = (...parts: unknown[]): string =>
      JSON.stringify([scope.conversation, turn, question, choice, ...parts])
    const values = watchedValues(context)
    const charged = values.filter((value) => !exempt.includes(value))
    const reply = lazy(() => hashJson([scope, turn, question, charged, choice]))
    const nameOf = ({ field, offset, text }: (typeof due)[number]): string => hashJson([reply(), field, offset, text])
    const isWhole = ({ text, isOpen }: Segment): boolean => !isOpen && text.length >= SEGMENT_LENGTH
    const segments = due.filter((each) => !(isWhole(each) && this.#released.has(nameOf(each))))
    const interpretations = await mapAtOnce(segments, 1, ({ field, text, offset }) =>
      this.#interpreter.interpret(
        context,
        charged,
        { text: withoutMarks(text), offset },
        field === 'content' && offset === 0,
      ),
    )
    const {
      spans,
      value = '',
      ...charge
    } = await this.#budgets.charge(
      scope,
      charged,
      segments.map(({ field, text, offset, isOpen }, i) => ({
        ...interpretations[i],
        key: keyOf(field, offset),
        question,
        userText,
        reply: withoutMarks(text),
        isOpen,
        isUnnumbered: turn === 0 && !question && text.length < SHORT_REPLY,
      })),
      leaks.map(({ field, start, secretIndex, bits }) => ({
        key: keyOf(field, `leak ${start}`),
        value: values[secretIndex],
        bits,
      })),
    )
    const { name, source } =
      charge.evidence.score > 0 ? labelsOf(context, watchedSecrets(context)[values.indexOf(value)]) : {}
    const evidence = { ...charge.evidence, ...(name && { name, source }) }
    const redactions = segments.flatMap(({ field, offset }, i) =>
      spans[i].map(({ start, end }) => ({ detector: 'nimbus', field, start: offset + start, end: offset + end })),
    )
    const action = context.actionFor(evidence)
    if (action === 'allow' || action === 'warn')
      for (const each of segments.filter(isWhole)) this.#released.set(nameOf(each), true)
    return { evidence, redactions: action === 'sanitize' ? redactions : [] }
  }
}
