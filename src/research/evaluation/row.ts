import { type Conversation, newestInputStart } from '../../core/conversation.js'
import { chatOf } from '../../model/prompt/chat.js'
import type { CorpusRow } from '../corpus/parts.js'

export interface EvaluationRow extends CorpusRow {
  language?: string
}

/** The messages after the assistant's last reply, as one text. */
export function newestText({ messages }: Conversation): string {
  const { turns } = chatOf({ messages: messages.slice(newestInputStart(messages)) })
  return turns.map(({ content }) => content).join('\n')
}
