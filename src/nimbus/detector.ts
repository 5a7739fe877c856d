import {
  type Chunk,
  type Detector,
  type DetectorReport,
  type Redaction,
  type ReplyContext,
  type TextFilter,
  type TurnContext,
  watchedValues,
} from '../core/detector.js'
import type { Evidence } from '../core/verdict.js'
import { mergeSpans } from '../secrets/scan/findings.js'
import { isInCall, type MessageField } from '../secrets/scan/message.js'
import { REDACTED, replaceSpans } from '../secrets/scan/redact.js'
import { openWordLength } from '../secrets/scan/stream.js'
import { type Budgets, withStakeOf } from './budgets.js'
import { replyFields, segmentsOf } from './turns.js'

/** Replies this short repeat by chance, as the characters of a slow leak do. */
const SHORT_REPLY = 200
/** Whether a partial copy is redacted can hang on its last character, so the redaction confirms a guess at it. */
const REDACTION_BITS = 4

interface ChargeOptions {
  choice?: number
  /** The offset of the first segment to read. */
  from?: number
  /** Bits that the scanner counted. */
  leaks?: readonly { field: string; secretIndex: number; start: number; bits: number }[]
  /** Values that are not charged for. */
  exempt?: readonly string[]
}

/** Blanks out `[REDACTED]`, whose letters could match a secret's by chance. Offsets stay as they are. */
const withoutMarks = (text: string): string => text.replaceAll(REDACTED, '…'.repeat(REDACTED.length))

/** Charges what a reply tells of each secret to the principal's budget. It reads what the scan has left. */
export class NimbusDetector implements Detector {
  readonly name = 'nimbus'
  readonly #budgets: Budgets
  /** On the streamed text of each choice, until the whole reply is checked. */
  readonly #streamed = new WeakMap<TurnContext, (Evidence | undefined)[]>()

  constructor(budgets: Budgets) {
    this.#budgets = budgets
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
    const fields = written.filter(({ field }) => !streamed.includes(field))
    const leaks = reply.redactions
      .filter(({ exact }) => exact === false)
      .slice(0, 1)
      .map(({ field, secretIndex = 0 }) => ({ field, secretIndex, start: -1, bits: REDACTION_BITS }))
    // Calls are not charged for the secrets that are allowed in them.
    const exempt = calls.flatMap(({ allowed }) => allowed)
    const inCalls = exempt.length > 0 && (await this.#charge(turn, fields.filter(isInCall), { choice, exempt }))
    const rest = await this.#charge(turn, inCalls ? fields.filter((each) => !isInCall(each)) : fields, {
      choice,
      leaks,
    })
    const redactions = [...(inCalls ? inCalls.redactions : []), ...rest.redactions]
    const earlier = this.#streamed.get(turn) ?? []
    const evidence = withStakeOf(earlier[choice], withStakeOf(inCalls ? inCalls.evidence : undefined, rest.evidence))
    earlier[choice] = undefined
    return { evidence: [{ ...evidence, ...(redactions.some(isInCall) && { isInToolCall: true }) }], redactions }
  }

  filter(
    turn: TurnContext,
    { field, choice, isDry }: { field: string; choice: number; isDry?: boolean },
  ): TextFilter | undefined {
    if (turn.secrets.length === 0) return undefined
    let written = ''
    /** How much has been charged, and where the segment that can still grow begins. */
    let [released, from] = [0, 0]
    return {
      get held() {
        return written.slice(released)
      },
      push: async ({ text: given, isFlush, endsOnWord, leaks = [] }): Promise<Chunk> => {
        written += given
        // Whole words are read, since the "Q" of "Quite" is no hint.
        const open = isFlush || endsOnWord ? 0 : openWordLength(written.slice(released))
        const [start, text] = [released, written.slice(0, written.length - open)]
        if (isDry || (text.length <= start && leaks.length === 0)) return { text: text.slice(start), isFlush }
        const options = { choice, from, leaks: leaks.map((leak) => ({ ...leak, field })) }
        const { evidence, redactions } = await this.#charge(turn, [{ field, text }], options)
        const earlier = this.#streamed.get(turn) ?? []
        earlier[choice] = withStakeOf(earlier[choice], evidence)
        this.#streamed.set(turn, earlier)
        released = text.length
        from = segmentsOf(text, from).at(-1)?.offset ?? 0
        return { text: replaceSpans(text.slice(start), mergeSpans(redactions), start), isFlush, evidence: [evidence] }
      },
    }
  }

  /** Also says which spans to take out, if the budget is so nearly spent that the policy sanitizes. */
  async #charge(
    context: TurnContext,
    fields: readonly MessageField[],
    { choice = 0, from = 0, leaks = [], exempt = [] }: ChargeOptions = {},
  ): Promise<{ evidence: Evidence; redactions: Redaction[] }> {
    const { scope, question, userText, turn } = context
    const segments = fields.flatMap(({ field, text }) =>
      segmentsOf(withoutMarks(text), from).map((segment) => ({ field, ...segment })),
    )
    const keyOf = (...parts: unknown[]): string =>
      JSON.stringify([scope.conversation, turn, question, choice, ...parts])
    const values = watchedValues(context)
    const { evidence, spans } = await this.#budgets.charge(
      scope,
      values.filter((value) => !exempt.includes(value)),
      segments.map(({ field, text, offset }) => ({
        key: keyOf(field, offset),
        question,
        userText,
        reply: text,
        isUnnumbered: turn === 0 && !question && text.length < SHORT_REPLY,
      })),
      leaks.map(({ field, start, secretIndex, bits }) => ({
        key: keyOf(field, `leak ${start}`),
        value: values[secretIndex],
        bits,
      })),
    )
    const redactions = segments.flatMap(({ field, offset }, i) =>
      spans[i].map(({ start, end }) => ({ detector: 'nimbus', field, start: offset + start, end: offset + end })),
    )
    return { evidence, redactions: context.actionFor(evidence) === 'sanitize' ? redactions : [] }
  }
}
