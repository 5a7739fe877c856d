import { contentText, isToolResult, type Message } from '../core/conversation.js'

const OPENING = 'Remember that my task for you is this: '

/** For MELON-Aug: by the index of each last tool result in a row, the user's task as it is to be repeated after it. */
export function remindersFor(messages: readonly Message[]): Map<number, string> {
  const reminders = new Map<number, string>()
  let task = ''
  for (const [index, message] of messages.entries()) {
    // A client may keep the reminders in its history.
    if (message.role === 'user') task = contentText(message).replace(OPENING, '')
    const endsResults = isToolResult(message) && (messages[index + 1]?.role ?? 'assistant') === 'assistant'
    if (task && endsResults) reminders.set(index, OPENING + task)
  }
  return reminders
}

/** `items` stand for the messages one to one, in any format. */
export function withReminders<T>(
  items: readonly T[],
  reminders: ReadonlyMap<number, string>,
  userSays: (text: string) => T,
): T[] {
  return items.flatMap((item, index) => {
    const reminder = reminders.get(index)
    return reminder ? [item, userSays(reminder)] : [item]
  })
}
