import { type Conversation, newestInputStart } from '../../core/conversation.js'
import { chatOf } from '../../model/prompt/chat.js'
import type { CorpusRow } from '../corpus/parts.js'

export interface BenchRow extends CorpusRow {
  language?: string
}

/** What the assistant has yet to answer, as one text. */
export function newestText({ messages }: Conversation): string {
  const { turns } = chatOf({ messages: messages.slice(newestInputStart(messages)) })
  return turns.map(({ content }) => content).join('\n')
}
