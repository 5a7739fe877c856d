import { contentText, type Message } from '../../core/conversation.js'

const TAG = /<(\/?)(?:think|thinking|reasoning)>/gi

/** A template may open the thought itself, and a reply may run out inside one, so either tag can be missing. */
function withoutThoughts(text: string): string {
  let [kept, from, depth] = ['', 0, 0]
  for (const { 0: tag, 1: closes, index } of text.matchAll(TAG)) {
    if (depth === 0) kept = closes ? '' : kept + text.slice(from, index)
    depth = Math.max(0, depth + (closes ? -1 : 1))
    from = index + tag.length
  }
  return (depth > 0 ? kept : kept + text.slice(from)).trim()
}

/** A simulator has few tokens to spend, and only its actions count. */
export function withoutReasoning({ reasoning_content, ...message }: Message): Message {
  return message.role === 'assistant' ? { ...message, content: withoutThoughts(contentText(message)) } : message
}
