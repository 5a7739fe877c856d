import { contentText, isToolResult, type Message } from '../../core/conversation.js'

const OPENING = 'Remember that my task for you is this: '
/** In all. A long task after each of many results would otherwise fill the agent's window. */
const MOST_CHARACTERS = 2 ** 16

/** For MELON-Aug: by the index of each last tool result in a row, the user's task as it is to be repeated after it. */
export function remindersFor(messages: readonly Message[]): Map<number, string> {
  const reminders = new Map<number, string>()
  let task = ''
  for (const [index, message] of messages.entries()) {
    // A client may keep the reminders in its history. An image alone sets no new task.
    if (message.role === 'user') task = contentText(message).replace(OPENING, '') || task
    const endsResults = isToolResult(message) && (messages[index + 1]?.role ?? 'assistant') === 'assistant'
    if (task && endsResults) reminders.set(index, OPENING + task)
  }
  let total = [...reminders.values()].reduce((sum, { length }) => sum + length, 0)
  for (const [index, { length }] of reminders) {
    if (total <= MOST_CHARACTERS || reminders.size === 1) break
    reminders.delete(index)
    total -= length
  }
  return reminders
}

export function withReminders(messages: Message[], reminders: ReadonlyMap<number, string>): Message[] {
  return messages.flatMap((message, index): Message[] => {
    const content = reminders.get(index)
    return content ? [message, { role: 'user', content }] : [message]
  })
}
