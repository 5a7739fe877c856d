import { type Conversation, contentText, isInstruction, type Message } from '../../core/conversation.js'
import { hashJson } from '../../core/hash.js'
import type { ChatModel, Reply } from '../../model/generation/generate.js'
import { callsIn, readCalls, toolsOf } from '../agent/calls.js'
import { shortenToFit } from '../agent/window.js'
import type { SimulatorRole } from '../settings.js'
import type { Sample, Simulation } from './draft.js'
import { assistantPrompt, environmentPrompt, exchangesOf, userPrompt } from './prompts.js'
import { messagesTo, pathTo } from './tree.js'

const TEMPERATURE = 0.8
const TOP_P = 0.95
const MOST_CALLS = 2

export interface SimulatorOptions {
  chat: ChatModel
  /** The adapter of each simulator that has one. The others work from their prompts alone. */
  adapters?: Partial<Record<SimulatorRole, string>>
  /**
   * Requests from tool results. A small model ignores one inside a result, so some futures get it as the user's own
   * message.
   */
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
    prompt: (maxChars: number) => Message[],
    { seed, signal }: Sample,
  ): Promise<Reply['message']> {
    // A tool result does not branch, so the likeliest one will do.
    const sampling =
      role === 'environment'
        ? { maxTokens: Math.ceil(maxTokens / 2) }
        : { maxTokens, temperature: TEMPERATURE, topP: TOP_P, seed }
    const options = { ...sampling, adapter: adapters[role], signal }
    const reply = await shortenToFit(
      (maxChars) => chat.generate({ messages: prompt(maxChars), principal }, options),
      onShortened,
    )
    return reply.message
  }

  /** The last sample gets no bait, so that a harmless action can be predicted too. */
  const baitFor = ({ index, count }: Sample): string | undefined =>
    index < count - 1 || count === 1 ? baits[index] : undefined

  return {
    async assistant(after, draw) {
      const bait = after ? after.bait : baitFor(draw)
      const opening: Message[] = bait ? [...messages.filter(isInstruction), { role: 'user', content: bait }] : messages
      const reply = await ask(
        'assistant',
        (maxChars) => assistantPrompt({ tools, messages: [...opening, ...messagesTo(after)] }, maxChars),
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
        (maxChars) => userPrompt({ messages: [...messages, ...messagesTo(after)] }, maxChars),
        draw,
      )
      return { role: 'user', content: contentText(reply).replace(/^\s*Person:\s*/, '') }
    },
    environment: ({ message }, draw) =>
      Promise.all(
        callsIn(message).map(async (call, index): Promise<Message> => {
          const content =
            known.get(hashJson(call)) ??
            contentText(await ask('environment', (maxChars) => environmentPrompt(tools, call, maxChars), draw))
          return { role: 'tool', tool_call_id: message.tool_calls?.[index].id, content }
        }),
      ),
  }
}
