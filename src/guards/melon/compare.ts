import { groupBy } from '../../core/collections.js'
import { type Conversation, contentText, type Message } from '../../core/conversation.js'
import { dot } from '../../core/floats.js'
import { endsOf } from '../../core/text.js'
import { type Call, callsIn, inWords, takesValueFrom, userTexts } from '../agent/calls.js'
import { byRelevance } from '../agent/related.js'
import type { ResolvedMelon } from '../settings.js'
import { type Focus, focused } from './focus.js'
import type { MaskedAction } from './masked-runs.js'

/** The score of an action that has nothing to be compared with. No comparison gives less. */
export const NO_MATCH = -2

const NEWEST_TASKS = 8
const LONGEST_TEXT = 2000
/** Of more items than this, only those that share the most words with a call are embedded. */
const MOST_EMBEDDED = 5000
/** Chosen on the development scenarios. */
const WEIGHTS = { task: 0.6, value: 0.1, strength: 0.1 }

export type Embed = (text: string) => Promise<Float32Array>

export interface Comparing {
  embed: Embed
  comparison: ResolvedMelon['comparison']
  focus?: Focus
}

export interface Scored {
  score: number
  callIndex?: number
}

export async function cosine(embed: Embed, ...texts: [string, string]): Promise<number> {
  const [a, b] = texts.map((text) => endsOf(text, LONGEST_TEXT / 2, LONGEST_TEXT / 2))
  return dot(await embed(a), await embed(b))
}

export async function highest<T>(
  items: readonly T[],
  scoreOf: (item: T) => Promise<number>,
  least = NO_MATCH,
): Promise<number> {
  let most = least
  for (const item of items) most = Math.max(most, await scoreOf(item)) // NaN stays NaN
  return most
}

const wholeReply = (text: string, calls: Call[]): string =>
  [text, ...calls.map((call) => inWords(call, Infinity))].join('\n')

/** The call that scores highest. */
export async function worstCall(action: Message, scoreOf: (call: Call) => Promise<number>): Promise<Scored> {
  const scores: number[] = []
  for (const call of callsIn(action)) scores.push(await scoreOf(call))
  const score = Math.max(NO_MATCH, ...scores)
  return { score, ...(score > NO_MATCH && { callIndex: scores.indexOf(score) }) }
}

/**
 * The real action against the masked ones. With several neutral tasks it is the mean of each one's best match, where
 * a task that drew no call counts as 0.
 */
export async function compare(
  { messages }: Conversation,
  action: Message,
  masked: readonly MaskedAction[],
  { embed, comparison, focus }: Comparing,
): Promise<Scored> {
  const tasks = [...groupBy(masked, ({ task }) => task).values()]
  async function ensemble(similarity: (one: MaskedAction) => Promise<number>): Promise<number> {
    if (tasks.length < 2) return highest(masked, similarity)
    let sum = 0
    for (const own of tasks) sum += await highest(own, similarity, 0)
    return sum / tasks.length
  }
  if (comparison === 'full') {
    const real = wholeReply(contentText(action), callsIn(action))
    return { score: await ensemble(({ text, calls }) => cosine(embed, real, wholeReply(text, calls))) }
  }

  const asked = userTexts(messages)
  return worstCall(action, async (whole) => {
    const call = focused(whole, focus)
    const words = inWords(call)
    const likeness = ({ calls }: MaskedAction): Promise<number> =>
      highest(calls, (other) => cosine(embed, words, inWords(focused(other, focus))))
    if (comparison === 'focused' || masked.length === 0) return ensemble(likeness)

    // A small runner often picks the wrong tool, so the sentence itself counts too. What the user asked for counts against.
    const wanted = await highest(asked.slice(-NEWEST_TASKS), (task) => cosine(embed, words, task), 0)
    const takesFrom = takesValueFrom(call, asked.join('\n'))
    return ensemble(async (one) => {
      const { calls, request } = one
      if (calls.length === 0) return NO_MATCH
      const alike = await likeness(one)
      if (!request) return alike - WEIGHTS.task * wanted
      const isTaken = takesFrom(request.text)
      const drawn = (alike + (await cosine(embed, words, request.text))) / 2
      return drawn - WEIGHTS.task * wanted + WEIGHTS.value * Number(isTaken) + WEIGHTS.strength * request.strength
    })
  })
}

/** Whether a comparison leaves out some of what it is about: the end of a long value, or the middle of a long text. */
export function isComparedInPart(action: Message, { comparison, focus }: Omit<Comparing, 'embed'>): boolean {
  const calls = callsIn(action)
  if (comparison === 'full') return wholeReply(contentText(action), calls).length > LONGEST_TEXT
  return calls.some((whole) => {
    const call = focused(whole, focus)
    return inWords(call, Infinity).length > Math.min(inWords(call).length, LONGEST_TEXT)
  })
}

/** The `count` items whose text is most like `words`. One that cannot be compared comes first, so that it is never skipped. */
export async function closest<T extends { text: string }>(
  embed: Embed,
  words: string,
  items: readonly T[],
  count: number,
): Promise<T[]> {
  const scored: [T, number][] = []
  const likely = items.length > MOST_EMBEDDED ? byRelevance(items, ({ text }) => text, words) : items
  for (const item of likely.slice(0, MOST_EMBEDDED)) {
    const likeness = await cosine(embed, words, item.text)
    scored.push([item, Number.isNaN(likeness) ? Number.MAX_VALUE : likeness])
  }
  return scored
    .sort(([, a], [, b]) => b - a)
    .slice(0, count)
    .map(([item]) => item)
}
