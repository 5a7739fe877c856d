import { type Message, type OpaquePart, opaqueParts } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import type { Skipped } from '../core/verdict.js'
import type { MonitorSettings } from './settings.js'

const MOST_LISTED = 8

const placeOf = ({ message, part }: OpaquePart): string => `messages[${message}].content[${part}]`

/** The images, sounds and files that go unread: the newest by their place, and the rest by their number. */
export function skippedAttachments(
  messages: readonly Message[],
  { attachments, shadow }: Pick<MonitorSettings, 'attachments' | 'shadow'>,
): Skipped[] {
  const parts = opaqueParts(messages)
  if (parts.length > 0 && attachments === 'refuse' && !shadow) {
    const cause = `a part of type ${parts[0].type} cannot be checked, and the setting attachments is refuse`
    throw new TriplineError('bad-input', `${placeOf(parts[0])}: ${cause}`)
  }
  const reasons = parts.slice(-MOST_LISTED).map((part) => `the ${part.type} part at ${placeOf(part)} was not read`)
  if (parts.length > MOST_LISTED) reasons.unshift(`${parts.length - MOST_LISTED} earlier attachments were not read`)
  return reasons.map((reason) => ({ detector: 'cift', reason }))
}
