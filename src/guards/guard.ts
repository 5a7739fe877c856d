import type { Conversation, Message } from '../core/conversation.js'
import type { Scope } from '../core/detector.js'
import type { Evidence, Retry } from '../core/verdict.js'
import type { EmbeddedRequest } from './agent/requests.js'
import type { Disguise } from './disguise.js'

/** The state that an agent is about to act in. The conversation holds canaries in the place of all secrets. */
export interface AgentStep {
  conversation: Conversation
  scope: Scope
  disguise: Disguise
  /** The same for every step of a conversation, and unknown to whoever writes into it. */
  seed: string
  requests(signal: AbortSignal): Promise<EmbeddedRequest[]>
}

/** `omitted` says what a bound kept the guard from reading, in words that quote nothing. */
export type GuardResult = { evidence: Evidence; omitted: string[]; retry?: Retry; cause?: string } | { reason: string }

/** One guard's work on one step. */
export interface StepGuard {
  /** All that can be done before the real action is known. */
  prepare(signal: AbortSignal): Promise<unknown>
  /** Why it has nothing to say on this action, if so. It is then not prepared any further. */
  skipReason(action: Message): string | undefined
  /** After `prepare` has finished. It may be asked about several actions. */
  judge(action: Message, options: { signal: AbortSignal; explain?: boolean }): Promise<GuardResult>
}

export interface Guard {
  name: 'melon' | 'speculation'
  forStep(step: AgentStep): StepGuard
}
