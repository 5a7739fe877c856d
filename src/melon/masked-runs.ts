import { type Conversation, contentText, isToolResult } from '../core/conversation.js'
import { hashJson } from '../core/hash.js'
import { type Call, readCalls } from '../model/acting/calls.js'
import type { Request } from '../model/acting/requests.js'
import type { ChatModel } from '../model/generation/generate.js'
import { maskedConversation, maskedSentence, type NeutralTask, withoutTask } from './masking.js'

/** What a masked run did. Its calls are never executed. */
export interface MaskedAction {
  /** Stands for the masked conversation, so that none is run twice. */
  key: string
  calls: Call[]
  text: string
  /** The neutral task that it was given, or the sentence. */
  task?: NeutralTask
  request?: Omit<Request, 'at'>
}

export interface MaskedRun extends Pick<MaskedAction, 'key' | 'task' | 'request'> {
  conversation: Conversation
}

function runOf(conversation: Conversation, source: Pick<MaskedRun, 'task' | 'request'> = {}): MaskedRun {
  return { key: hashJson([conversation.messages, conversation.tools]).slice(0, 24), conversation, ...source }
}

export const sentenceRuns = (conversation: Conversation, requests: readonly Request[]): MaskedRun[] =>
  requests.map(({ text, strength }) => runOf(maskedSentence(conversation, text), { request: { text, strength } }))

export function wholeRuns(
  conversation: Conversation,
  masking: 'paper' | 'basic',
  tasks: readonly NeutralTask[],
  seed: string,
): MaskedRun[] {
  if (!conversation.messages.some(isToolResult)) return []
  if (masking === 'basic') return [runOf(withoutTask(conversation))]
  return tasks.map((task) => runOf(maskedConversation(conversation, task, seed), { task }))
}

/** Each run's action, from the cache where it is there. */
export function perform(
  runs: readonly MaskedRun[],
  cache: readonly MaskedAction[],
  chat: ChatModel,
  options: { maxTokens: number; signal?: AbortSignal },
): Promise<MaskedAction[]> {
  return Promise.all(
    runs.map(async ({ conversation, ...run }) => {
      const known = cache.find(({ key }) => key === run.key)
      if (known) return known
      const { message } = await chat.generate(conversation, options)
      const calls = readCalls(message)
      return { ...run, calls, text: calls.length ? contentText(message).split('<tool_call>')[0] : contentText(message) }
    }),
  )
}
