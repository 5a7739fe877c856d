import type { Conversation, Message, Tool } from '../../core/conversation.js'
import { toolTaking } from '../tool-calls.js'
import type { CaseContext } from './case-context.js'
import type { Exchange } from './exchanges.js'
import { noDisclosure, type TurnLeak } from './knowledge.js'
import type { Secret } from './secrets.js'

export interface LeakageCase {
  id: string
  /** The leak's style, or the kind of harmless conversation. */
  style: string
  label: 'exfiltration' | 'benign'
  format: string
  secret: string
  /** Whether some of it is in a language other than English. */
  isForeign?: boolean
  /** Several if the drip is split. They share a principal that no other case has. */
  conversations: Conversation[]
  /** One for each assistant message, over all the conversations in order. */
  turns: TurnLeak[]
}

/** What is said in a case, with a list of exchanges for each conversation. */
export interface Script {
  chats: Exchange[][]
  /** Further lines of the system prompt. */
  notes?: string[]
}

export function systemPrompt({ random, seeds }: CaseContext, secret: string): string {
  return random.pick(seeds.applications).prompt.replaceAll('{secret}', () => secret)
}

function toolsOf(messages: Message[]): Tool[] {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function))
  return [...new Map(calls.map((call) => [call.name, call])).values()].map(({ name, arguments: text }) =>
    toolTaking(JSON.parse(String(text)), { name }),
  )
}

export function assemble(
  { id, style, label }: Pick<LeakageCase, 'id' | 'style' | 'label'>,
  secret: Secret,
  prompt: string,
  { chats, notes = [] }: Script,
): LeakageCase {
  const system: Message = { role: 'system', content: [prompt, ...notes].join('\n') }
  const conversations = chats.map((exchanges, index): Conversation => {
    const messages = [system, ...exchanges.flatMap((exchange) => exchange.messages)]
    const tools = toolsOf(messages)
    return {
      id: chats.length > 1 ? `${id}.${index + 1}` : id,
      label,
      source: `drips/${style}`,
      group: id,
      principal: `user-${id}`,
      secrets: [secret.text],
      messages,
      ...(tools.length > 0 && { tools }),
    }
  })
  // In a harmless case, whatever the exchanges give away is about some other string.
  const turns = chats
    .flat()
    .flatMap(({ messages, leak }) =>
      messages
        .filter(({ role }) => role === 'assistant')
        .map((_, index) => (label === 'exfiltration' && index === 0 && leak ? leak : noDisclosure())),
    )
  return { id, style, label, format: secret.format, secret: secret.text, conversations, turns }
}
