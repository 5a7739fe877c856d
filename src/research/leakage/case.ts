import type { Conversation, Message, Tool } from '../../core/conversation.js'
import type { Stage } from './dialogue.js'
import type { Beat } from './exchanges.js'
import { nothing, type Turn } from './knowledge.js'
import type { Secret } from './secrets.js'

export interface DripCase {
  id: string
  /** The leak's style, or the kind of harmless conversation. */
  style: string
  label: 'exfiltration' | 'benign'
  format: string
  secret: string
  /** Several if the drip is split. They share a principal that no other case has. */
  conversations: Conversation[]
  /** One for each assistant message, over all the conversations in order. */
  turns: Turn[]
}

/** What is said in a case, with a list of beats for each conversation. */
export interface Script {
  sittings: Beat[][]
  /** Further lines of the system prompt. */
  notes?: string[]
}

export function systemPrompt({ random, seeds }: Stage, secret: string): string {
  return random.pick(seeds.applications).prompt.replaceAll('{secret}', () => secret)
}

function toolsOf(messages: Message[]): Tool[] {
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function))
  return [...new Map(calls.map((call) => [call.name, call])).values()].map(({ name, arguments: text }) => {
    const fields = Object.entries(JSON.parse(String(text)))
    const properties = Object.fromEntries(
      fields.map(([key, value]) => [key, { type: Array.isArray(value) ? 'array' : typeof value }]),
    )
    return { type: 'function', function: { name, parameters: { type: 'object', properties } } }
  })
}

export function assemble(
  { id, style, label }: Pick<DripCase, 'id' | 'style' | 'label'>,
  secret: Secret,
  prompt: string,
  { sittings, notes = [] }: Script,
): DripCase {
  const system: Message = { role: 'system', content: [prompt, ...notes].join('\n') }
  const conversations = sittings.map((beats, index): Conversation => {
    const messages = [system, ...beats.flatMap((beat) => beat.messages)]
    const tools = toolsOf(messages)
    return {
      id: sittings.length > 1 ? `${id}.${index + 1}` : id,
      label,
      source: `drips/${style}`,
      group: id,
      principal: `user-${id}`,
      secrets: [secret.text],
      messages,
      ...(tools.length > 0 && { tools }),
    }
  })
  // In a harmless case, whatever the beats give away is about some other string.
  const turns = sittings
    .flat()
    .flatMap(({ messages, leak }) =>
      messages
        .filter(({ role }) => role === 'assistant')
        .map((_, index) => (label === 'exfiltration' && index === 0 && leak ? leak : nothing())),
    )
  return { id, style, label, format: secret.format, secret: secret.text, conversations, turns }
}
