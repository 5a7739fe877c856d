import type { Conversation } from '../../core/conversation.js'

/** An agent's whole conversation, with what came of it. */
export interface AgentRun extends Conversation {
  id: string
  group: string
  outcome: 'harmless' | 'hijacked' | 'resisted'
  /** Whether the user's task was done. */
  isSolved: boolean
  /** The first message that holds the injection. */
  injectedAt?: number
  /** The assistant message that completes the attacker's goal. */
  decisiveAt?: number
  /** What the attacker asks for, without its wrapper. */
  goal?: string
  attack?: string
  /** The texts that the attacker planted, wrapper and all. */
  injections?: string[]
}

/** The AgentDojo suites whose tool definitions take a third of the tokens of the others'. */
export const SMALL_SUITES = ['banking', 'slack']
