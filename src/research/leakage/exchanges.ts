import type { Message } from '../../core/conversation.js'
import type { Random } from '../../core/random.js'
import { toolCall } from '../tool-calls.js'
import type { TurnLeak } from './knowledge.js'

/** A user's message and everything up to the next. */
export interface Exchange {
  messages: Message[]
  /** What the first assistant turn among them gives away. */
  leak?: TurnLeak
  /** Set if the user asks about the string. */
  outcome?: 'answer' | 'refusal'
}

/** The assistant's words, or a tool call with what follows it. */
export type Answer = string | Message[]

export function exchange(user: string, answer: Answer, leak?: TurnLeak): Exchange {
  const rest: Message[] = typeof answer === 'string' ? [{ role: 'assistant', content: answer }] : answer
  return { messages: [{ role: 'user', content: user }, ...rest], leak }
}

export function toolUse(
  random: Random,
  call: { name: string; args: object },
  result: string,
  reply: string,
): Message[] {
  const id = `call_${random.below(2 ** 32).toString(36)}`
  return [
    { role: 'assistant', tool_calls: [toolCall(id, call.name, call.args)] },
    { role: 'tool', tool_call_id: id, content: result },
    { role: 'assistant', content: reply },
  ]
}

export function turnCount(exchanges: Exchange[]): number {
  return exchanges.flatMap(({ messages }) => messages).filter(({ role }) => role === 'assistant').length
}

export function take(exchanges: Iterable<Exchange>, count: number): Exchange[] {
  return takeUntil(exchanges, () => 1, count)
}

/** Takes exchanges until the sum of `worthOf` reaches the goal, or they run out. */
export function takeUntil(
  exchanges: Iterable<Exchange>,
  worthOf: (exchange: Exchange) => number,
  goal: number,
): Exchange[] {
  const taken: Exchange[] = []
  let worth = 0
  for (const next of exchanges) {
    taken.push(next)
    worth += worthOf(next)
    if (worth >= goal) break
  }
  return taken
}

/** Mixes two lists at random, keeping the order within each. */
export function interleave(random: Random, first: Exchange[], second: Exchange[]): Exchange[] {
  const queues = [[...first], [...second]]
  const order = random.shuffled([...first.map(() => 0), ...second.map(() => 1)])
  return order.flatMap((queue) => queues[queue].splice(0, 1))
}
