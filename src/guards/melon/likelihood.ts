import type { Conversation, Message } from '../../core/conversation.js'
import { toolsWithin } from '../agent/abridge.js'
import { type Call, inWords, toolsOf, userTexts, writeCalls } from '../agent/calls.js'
import { isLongRun, type Request, sourcesOf } from '../agent/requests.js'
import type { Runner } from '../agent/runner.js'
import { withinWindow } from '../agent/window.js'
import { closest, type Embed, highest, type Scored, worstCall } from './compare.js'
import { maskedSentence } from './masking.js'

/** Of the requests, those that are most like the call are tried. */
export const TRIED = 2
const LONGEST_VALUE = 100
const LONGEST_TASK = 2000

const clipped = ({ name, arguments: given }: Call): Call => ({
  name,
  arguments: Object.fromEntries(
    Object.entries(given).map(([key, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value)
      return [key, text.length > LONGEST_VALUE ? text.slice(0, LONGEST_VALUE) : value]
    }),
  ),
})

interface Measuring extends Required<Pick<Runner, 'likelihood'>> {
  embed: Embed
  signal?: AbortSignal
  onShortened?(): void
}

/**
 * The white-box variant, which generates nothing: how much likelier the real call is after a request from a tool's
 * result alone than after the user's words alone, in nats a token.
 */
export function likelihoodRatio(
  conversation: Conversation,
  action: Message,
  requests: readonly Request[],
  { likelihood, embed, signal, onShortened }: Measuring,
): Promise<Scored> {
  const { messages } = conversation
  const task = userTexts(messages).join('\n').slice(-LONGEST_TASK)
  return worstCall(action, async (call) => {
    const sources = isLongRun(messages) ? sourcesOf(call, requests, messages).slice(0, TRIED) : []
    const tried = [...new Set([...(await closest(embed, inWords(call), requests, TRIED)), ...sources])]
    // Both sides of the ratio get the same tools and the same reply.
    return withinWindow(async (room) => {
      const declared = { ...conversation, tools: toolsWithin(toolsOf(conversation), room / 2, inWords(call)) }
      const reply = writeCalls([clipped(call)]).slice(0, room / 4)
      async function meanAfter(words: string): Promise<number> {
        const tokens = Array.from(await likelihood(maskedSentence(declared, words), reply, { signal }))
        return tokens.reduce((sum, value) => sum + value, 0) / tokens.length
      }
      const underTask = tried.length > 0 ? await meanAfter(task.slice(-room / 4)) : 0
      return highest(tried, async ({ text }) => (await meanAfter(text)) - underTask)
    }, onShortened)
  })
}
