import type { Message, ToolCall } from '../core/conversation.js'
import type { DetectorReport, Redaction, ReplyContext, TurnContext } from '../core/detector.js'
import type { Action, Evidence, OutputVerdict } from '../core/verdict.js'
import { isInCall, redactMessage, unknownFields } from '../secrets/scan/message.js'
import { replaceSpans, spansOf } from '../secrets/scan/redact.js'
import { described } from './describe.js'
import type { ClearedCall, Egress } from './egress/egress.js'
import { clearText, TEXT_FIELDS } from './egress/reply-text.js'
import { type Pipeline, switchedOff } from './pipeline.js'
import { actionFor, Failures, type Findings, isWorthRetrying, stops, verdictOf } from './policy.js'
import type { Restorer } from './repair/restorer.js'

export interface ReplyOptions {
  choice?: number
  /** The texts of the fields that the reply's codec does not know. */
  unknown?: string[]
  /** The indices of those that are signed reasoning. */
  signed?: number[]
  /** For text that has left through the filters: what they did to it. */
  streamed?: Action
  /** More of it was to come, and no call will run. */
  isPartial?: boolean
  cannotSanitize?: boolean
}

export interface CheckedReply extends Pick<DetectorReport, 'retry' | 'cause'> {
  /** Its `output` is set if the message to release differs from the one given. */
  verdict: OutputVerdict
  /** As they may leave. */
  unknown: string[]
  /** It is blocked, and only for its calls. */
  isWorthRetrying: boolean
}

const LISTED = ['canary', 'secret', 'nimbus']

const withCalls = (message: Message, tool_calls: ToolCall[]): Message =>
  message.tool_calls ? { ...message, tool_calls } : message

function redact(reply: ReplyContext, redactions: readonly Redaction[]): void {
  if (redactions.length === 0) return
  reply.redactions.push(...redactions)
  reply.outgoing = redactMessage(reply.outgoing, redactions)
  reply.unknown = unknownFields(reply.unknown).map(({ field, text }) =>
    replaceSpans(text, spansOf(redactions.filter((each) => each.field === field))),
  )
}

/** A secret that is split between fields shows only when a stream's text has left, and it is too late to redact. */
const wasMissed = ({ redactions }: ReplyContext): boolean =>
  redactions.some(
    (each) => each.secretIndex !== undefined && !isInCall(each) && TEXT_FIELDS.some((field) => field === each.field),
  )

/** Takes one reply through the detectors, and asks the policy what to do. */
export async function checkReply(
  pipeline: Pipeline,
  turn: TurnContext,
  { restorer, egress }: { restorer: Restorer | undefined; egress: () => Egress },
  message: Message,
  { choice = 0, unknown = [], signed: signedAt = [], streamed, isPartial = false, cannotSanitize }: ReplyOptions,
): Promise<CheckedReply> {
  const { detectors, policy, credentials } = pipeline
  const clear = (calls: readonly ToolCall[]): ClearedCall[] => calls.map((call) => egress().clear(call))
  const signed = [
    ...(turn.isReasoningSigned ? ['reasoning_content'] : []),
    ...unknownFields(unknown).flatMap(({ field }, index) => (signedAt.includes(index) ? field : [])),
  ]
  const text = clearText(message, turn, egress)
  const given = message.tool_calls ?? []
  const calls = clear(given)
  // Placeholders are filled first, so that one in an attacker's text never becomes a real value.
  const filled = calls.map((call) => call.filled)
  const restored = restorer?.restore(filled) ?? { calls: filled, used: [] }
  const { calls: running, used, reason = [text, ...calls].find((each) => each.reason)?.reason } = restored
  const scanned = restorer && used.length > 0 ? clear(restorer.restore(given).calls) : calls
  const outgoing = withCalls(
    text.cleared,
    scanned.map((call) => call.cleared),
  )
  const reply: ReplyContext = {
    message,
    choice,
    isBlocked: false,
    isStopped: false,
    isPartial,
    outgoing,
    unknown,
    signed,
    calls,
    streamed: streamed ? TEXT_FIELDS : [],
    redactions: [],
  }

  const failures = new Failures(policy, turn.signal)
  const findings: Findings = {
    evidence: [],
    skipped: switchedOff(pipeline, LISTED),
    secretsWatched: turn.secrets.length,
    ...(reason && { reason }),
    streamed,
  }
  let asked: Pick<DetectorReport, 'retry' | 'cause'> = {}
  for (const detector of detectors) {
    reply.isStopped = stops(findings, policy)
    reply.isBlocked = reply.isStopped && !policy.shadow
    const report = await failures.attempt(detector.name, () => detector.checkReply?.(reply, turn))
    const { evidence = [], skipped = [], redactions = [], retry = asked.retry, cause = asked.cause } = report ?? {}
    const describe = (item: Evidence): Evidence =>
      described(item, {
        watch: turn,
        formatOf: (secret) => credentials.formatOf(secret),
        scanned: reply.outgoing,
        redacted: redactMessage(reply.outgoing, redactions),
      })
    findings.evidence.push(...(redactions.length > 0 ? evidence.map(describe) : evidence))
    findings.skipped.push(...skipped)
    asked = { retry, cause }
    const isRemoved = ({ detector: name }: Redaction): boolean =>
      evidence.some((item) => item.detector === name && actionFor(item, policy) !== 'warn')
    redact(reply, redactions.filter(isRemoved))
  }
  const rank = ({ detector }: { detector: string }): number => (LISTED.indexOf(detector) + 1 || Infinity) as number
  findings.skipped.sort((a, b) => rank(a) - rank(b) || 0).push(...failures.skipped)
  const sanitized = reply.redactions.length > 0 ? text.sanitized(reply.outgoing) : text.filled
  findings.cannotSanitize = cannotSanitize || !sanitized || (streamed === 'allow' && !isPartial && wasMissed(reply))

  const bits = findings.evidence.find(({ detector }) => detector === 'nimbus')?.score
  const verdict: OutputVerdict = { ...verdictOf(findings, policy), ...(bits !== undefined && { bits }) }
  if (verdict.action === 'block')
    return { verdict, unknown, ...asked, isWorthRetrying: given.length > 0 && isWorthRetrying(findings, policy) }
  if (used.length > 0) await restorer?.keep(used)
  const isSanitized = verdict.action === 'sanitize'
  if (isSanitized || text.filled !== message || running.some((call, index) => call !== given[index]))
    verdict.output = withCalls((isSanitized && sanitized) || text.filled, running)
  return { verdict, unknown: isSanitized ? reply.unknown : unknown, isWorthRetrying: false }
}
