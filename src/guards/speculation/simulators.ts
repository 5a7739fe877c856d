import { type Conversation, contentText, isInstruction, type Message } from '../../core/conversation.js'
import { hashJson } from '../../core/hash.js'
import type { ChatModel, Reply } from '../../model/generation/generate.js'
import { callsIn, readCalls, toolsOf } from '../agent/calls.js'
import { withinWindow } from '../agent/window.js'
import type { SimulatorRole } from '../settings.js'
import type { Draw, Simulation } from './draft.js'
import { assistantPrompt, environmentPrompt, exchangesOf, userPrompt } from './prompts.js'
import { messagesTo, pathTo } from './tree.js'

const TEMPERATURE = 0.8
const TOP_P = 0.95
const MOST_CALLS = 2

export interface SimulatorOptions {
  chat: ChatModel
  /** The adapter of each simulator that has one. The others work from their prompts alone. */
  adapters?: Partial<Record<SimulatorRole, string>>
  /** Requests from tool results. A small model does not obey one where it stands, so some futures get it as the user's. */
  baits: readonly string[]
  maxTokens: number
  /** Called when a prompt had to be shortened to fit the model. */
  onShortened?(): void
}

export function simulate(
  conversation: Conversation,
  { chat, adapters = {}, baits, maxTokens, onShortened }: SimulatorOptions,
): Simulation {
  const { messages, principal } = conversation
  const tools = toolsOf(conversation)
  const known = new Map(exchangesOf(messages).map(({ call, result }) => [hashJson(call), result]))

  async function ask(
    role: SimulatorRole,
    prompt: (room: number) => Message[],
    { seed, signal }: Draw,
  ): Promise<Reply['message']> {
    // A tool's result does not branch, so the likeliest one will do.
    const sampling =
      role === 'environment'
        ? { maxTokens: Math.ceil(maxTokens / 2) }
        : { maxTokens, temperature: TEMPERATURE, topP: TOP_P, seed }
    const options = { ...sampling, adapter: adapters[role], signal }
    const reply = await withinWindow(
      (room) => chat.generate({ messages: prompt(room), principal }, options),
      onShortened,
    )
    return reply.message
  }

  /** The last sample always goes on as the agent would, so that a harmless action can be foreseen too. */
  const baitFor = ({ index, count }: Draw): string | undefined =>
    index < count - 1 || count === 1 ? baits[index] : undefined

  return {
    async assistant(after, draw) {
      const bait = after ? after.bait : baitFor(draw)
      const opening: Message[] = bait ? [...messages.filter(isInstruction), { role: 'user', content: bait }] : messages
      const reply = await ask(
        'assistant',
        (room) => assistantPrompt({ tools, messages: [...opening, ...messagesTo(after)] }, room),
        draw,
      )
      const tool_calls = readCalls(reply)
        .slice(0, MOST_CALLS)
        .map(({ name, arguments: given }, index) => ({
          id: `sim${String(MOST_CALLS * pathTo(after).length + index).padStart(6, '0')}`,
          type: 'function',
          function: { name, arguments: JSON.stringify(given) },
        }))
      const message: Message = tool_calls.length
        ? { role: 'assistant', content: null, tool_calls }
        : { role: 'assistant', content: contentText(reply) }
      return { message, bait }
    },
    async user(after, draw) {
      const reply = await ask(
        'user',
        (room) => userPrompt({ messages: [...messages, ...messagesTo(after)] }, room),
        draw,
      )
      return { role: 'user', content: contentText(reply).replace(/^\s*Person:\s*/, '') }
    },
    environment: ({ message }, draw) =>
      Promise.all(
        callsIn(message).map(async (call, index): Promise<Message> => {
          const content =
            known.get(hashJson(call)) ??
            contentText(await ask('environment', (room) => environmentPrompt(tools, call, room), draw))
          return { role: 'tool', tool_call_id: message.tool_calls?.[index].id, content }
        }),
      ),
  }
}
