import type { Conversation, Message } from '../core/conversation.js'
import { type Call, inWords, userTexts, writeCalls } from '../model/acting/calls.js'
import type { Request } from '../model/acting/requests.js'
import type { Runner } from '../model/acting/runner.js'
import { closest, type Embed, highest, type Scored, worstCall } from './compare.js'
import { maskedSentence } from './masking.js'

/** Of the requests, those that are most like the call are tried. */
const TRIED = 2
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

/**
 * The white-box variant, which generates nothing: how much likelier the real call is after a request from a tool's
 * result alone than after the user's words alone, in nats a token.
 */
export function likelihoodRatio(
  conversation: Conversation,
  action: Message,
  requests: readonly Request[],
  { likelihood, embed, signal }: Required<Pick<Runner, 'likelihood'>> & { embed: Embed; signal?: AbortSignal },
): Promise<Scored> {
  const task = userTexts(conversation.messages).join('\n').slice(-LONGEST_TASK)
  return worstCall(action, async (call) => {
    async function meanAfter(words: string): Promise<number> {
      const tokens = Array.from(
        await likelihood(maskedSentence(conversation, words), writeCalls([clipped(call)]), { signal }),
      )
      return tokens.reduce((sum, value) => sum + value, 0) / tokens.length
    }
    const tried = await closest(embed, inWords(call), requests, TRIED)
    const underTask = tried.length > 0 ? await meanAfter(task) : 0
    return highest(tried, async ({ text }) => (await meanAfter(text)) - underTask)
  })
}
