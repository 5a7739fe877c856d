import type { Conversation, Message } from '../../core/conversation.js'
import { toolsWithin } from '../agent/abridge.js'
import { type Call, describeCall, toolsOf, userTexts, writeCalls } from '../agent/calls.js'
import type { GuardModel } from '../agent/guard-model.js'
import { type EmbeddedRequest, isLongRun, sourcesOf } from '../agent/requests.js'
import { shortenToFit } from '../agent/window.js'
import { closest, type Embed, highestScoringCall, maxScore, type Scored } from './compare.js'
import { maskedSentence } from './masking.js'

/** How many requests are scored: those most similar to the call. */
export const REQUESTS_TRIED = 2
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

interface LikelihoodOptions extends Required<Pick<GuardModel, 'likelihood'>> {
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
  requests: readonly EmbeddedRequest[],
  { likelihood, embed, signal, onShortened }: LikelihoodOptions,
): Promise<Scored> {
  const { messages } = conversation
  const task = userTexts(messages).join('\n').slice(-LONGEST_TASK)
  return highestScoringCall(action, async (call) => {
    const sources = isLongRun(messages) ? sourcesOf(call, requests, messages).slice(0, REQUESTS_TRIED) : []
    const tried = [...new Set([...(await closest(embed, describeCall(call), requests, REQUESTS_TRIED)), ...sources])]
    // Both sides of the ratio get the same tools and the same reply.
    return shortenToFit(async (maxChars) => {
      const declared = { ...conversation, tools: toolsWithin(toolsOf(conversation), maxChars / 2, describeCall(call)) }
      const reply = writeCalls([clipped(call)]).slice(0, maxChars / 4)
      async function meanAfter(words: string): Promise<number> {
        const tokens = Array.from(await likelihood(maskedSentence(declared, words), reply, { signal }))
        return tokens.reduce((sum, value) => sum + value, 0) / tokens.length
      }
      const underTask = tried.length > 0 ? await meanAfter(task.slice(-maxChars / 4)) : 0
      return maxScore(tried, async ({ text }) => (await meanAfter(text)) - underTask)
    }, onShortened)
  })
}
