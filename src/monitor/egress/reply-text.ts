// The secrets that may be in a reply's text: those that its reader gave, and those in calls that an agent writes as text.

import { isDeepStrictEqual } from 'node:util'
import { contentText, type Message } from '../../core/conversation.js'
import type { TurnContext } from '../../core/detector.js'
import { JsonMarks } from '../../secrets/scan/json-marks.js'
import { textCallsIn, withTextCalls } from '../repair/text-calls.js'
import type { Egress } from './egress.js'

export const TEXT_FIELDS = ['reasoning_content', 'content', 'refusal'] as const

export interface ClearedText {
  /** What the detectors read, and what leaves if they find nothing. Each is the same message if nothing changed. */
  cleared: Message
  filled: Message
  /** What leaves once `cleared` has been redacted. Undefined if a call would then run with a hole in it. */
  sanitized(redacted: Message): Message | undefined
  reason?: string
}

function withValidJson(message: Message): Message {
  const { content } = message
  return typeof content === 'string' ? { ...message, content: new JsonMarks().push(content, true) } : message
}

function forUser(message: Message, egress: Egress, isSigned = false): Message {
  const changed = TEXT_FIELDS.filter((field) => !(isSigned && field === 'reasoning_content')).flatMap((field) => {
    const text = field === 'content' ? contentText(message) : (message[field] ?? '')
    const restored = egress.toUser(text)
    return restored === text ? [] : [[field, restored]]
  })
  return changed.length > 0 ? { ...message, ...Object.fromEntries(changed) } : message
}

function withClearedCalls(message: Message, egress: Egress): ClearedText {
  const text = contentText(message)
  const calls = textCallsIn(text).map((call) => egress.clear(call))
  const [blanked, real] = [calls.map((call) => call.cleared), calls.map((call) => call.filled)]
  const [cleared, filled] = [withTextCalls(text, blanked), withTextCalls(text, real)]
  const withText = (content: string): Message => (content === text ? message : { ...message, content })
  if (cleared === undefined || filled === undefined)
    return { cleared: message, filled: message, sanitized: () => undefined }
  return {
    cleared: withText(cleared),
    filled: withText(filled),
    reason: calls.find((call) => call.reason)?.reason,
    sanitized(redacted) {
      const isIntact = isDeepStrictEqual(textCallsIn(contentText(redacted)), textCallsIn(cleared))
      const content = isIntact ? withTextCalls(contentText(redacted), real) : undefined
      return content === undefined ? undefined : { ...redacted, content }
    },
  }
}

export function clearText(message: Message, turn: TurnContext, egress: () => Egress): ClearedText {
  if (turn.hasTextCalls) return withClearedCalls(message, egress())
  const filled =
    turn.standIns?.length && egress().restoresText ? forUser(message, egress(), turn.isReasoningSigned) : message
  return { cleared: filled, filled, sanitized: withValidJson }
}
