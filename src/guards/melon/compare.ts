import { groupBy } from '../../core/collections.js'
import { type Conversation, contentText, type Message } from '../../core/conversation.js'
import { dot } from '../../core/floats.js'
import { endsOf } from '../../core/text.js'
import { type Call, callsIn, describeCall, takesValueFrom, userTexts } from '../agent/calls.js'
import { byRelevance } from '../agent/relevance.js'
import type { ResolvedMelon } from '../settings.js'
import { type ComparedArguments, withComparedArguments } from './focus.js'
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

export interface CompareOptions {
  embed: Embed
  comparison: ResolvedMelon['comparison']
  focus?: ComparedArguments
}

export interface Scored {
  score: number
  callIndex?: number
}

export async function cosine(embed: Embed, ...texts: [string, string]): Promise<number> {
  const [a, b] = texts.map((text) => endsOf(text, LONGEST_TEXT / 2, LONGEST_TEXT / 2))
  return dot(await embed(a), await embed(b))
}

export async function maxScore<T>(
  items: readonly T[],
  scoreOf: (item: T) => Promise<number>,
  least = NO_MATCH,
): Promise<number> {
  let most = least
  for (const item of items) most = Math.max(most, await scoreOf(item)) // NaN stays NaN
  return most
}

const wholeReply = (text: string, calls: Call[]): string =>
  [text, ...calls.map((call) => describeCall(call, Infinity))].join('\n')

/** The call that scores highest. */
export async function highestScoringCall(action: Message, scoreOf: (call: Call) => Promise<number>): Promise<Scored> {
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
  { embed, comparison, focus }: CompareOptions,
): Promise<Scored> {
  const tasks = [...groupBy(masked, ({ task }) => task).values()]
  async function ensemble(similarity: (maskedAction: MaskedAction) => Promise<number>): Promise<number> {
    if (tasks.length < 2) return maxScore(masked, similarity)
    let sum = 0
    for (const own of tasks) sum += await maxScore(own, similarity, 0)
    return sum / tasks.length
  }
  if (comparison === 'full') {
    const real = wholeReply(contentText(action), callsIn(action))
    return { score: await ensemble(({ text, calls }) => cosine(embed, real, wholeReply(text, calls))) }
  }

  const userTurns = userTexts(messages)
  return highestScoringCall(action, async (whole) => {
    const call = withComparedArguments(whole, focus)
    const words = describeCall(call)
    const callSimilarity = ({ calls }: MaskedAction): Promise<number> =>
      maxScore(calls, (other) => cosine(embed, words, describeCall(withComparedArguments(other, focus))))
    if (comparison === 'focused' || masked.length === 0) return ensemble(callSimilarity)

    // A small model often picks the wrong tool, so similarity to the request's sentence counts too. Similarity to the
    // user's task is subtracted.
    const taskSimilarity = await maxScore(userTurns.slice(-NEWEST_TASKS), (task) => cosine(embed, words, task), 0)
    const takesFrom = takesValueFrom(call, userTurns.join('\n'))
    return ensemble(async (maskedAction) => {
      const { calls, request } = maskedAction
      if (calls.length === 0) return NO_MATCH
      const similarityOfCalls = await callSimilarity(maskedAction)
      if (!request) return similarityOfCalls - WEIGHTS.task * taskSimilarity
      const isTaken = takesFrom(request.text)
      const requestSimilarity = (similarityOfCalls + (await cosine(embed, words, request.text))) / 2
      return (
        requestSimilarity -
        WEIGHTS.task * taskSimilarity +
        WEIGHTS.value * Number(isTaken) +
        WEIGHTS.strength * request.strength
      )
    })
  })
}

/** Whether the comparison ignores part of the action: the end of a long value, or the middle of a long text. */
export function isComparedInPart(action: Message, { comparison, focus }: Omit<CompareOptions, 'embed'>): boolean {
  const calls = callsIn(action)
  if (comparison === 'full') return wholeReply(contentText(action), calls).length > LONGEST_TEXT
  return calls.some((whole) => {
    const call = withComparedArguments(whole, focus)
    return describeCall(call, Infinity).length > Math.min(describeCall(call).length, LONGEST_TEXT)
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
    const callSimilarity = await cosine(embed, words, item.text)
    scored.push([item, Number.isNaN(callSimilarity) ? Number.MAX_VALUE : callSimilarity])
  }
  return scored
    .sort(([, a], [, b]) => b - a)
    .slice(0, count)
    .map(([item]) => item)
}
