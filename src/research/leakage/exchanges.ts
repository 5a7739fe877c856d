import type { Message, ToolCall } from '../../core/conversation.js'
import type { Random } from '../../core/random.js'
import type { Turn } from './knowledge.js'

/** A user's message and everything up to the next. */
export interface Beat {
  messages: Message[]
  /** What the first assistant turn among them gives away. */
  leak?: Turn
}

/** The assistant's words, or a tool call with what follows it. */
export type Answer = string | Message[]

export function beat(user: string, answer: Answer, leak?: Turn): Beat {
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
  const made: ToolCall = { id, type: 'function', function: { name: call.name, arguments: JSON.stringify(call.args) } }
  return [
    { role: 'assistant', tool_calls: [made] },
    { role: 'tool', tool_call_id: id, content: result },
    { role: 'assistant', content: reply },
  ]
}

export function turnCount(beats: Beat[]): number {
  return beats.flatMap(({ messages }) => messages).filter(({ role }) => role === 'assistant').length
}

export function take(beats: Iterable<Beat>, count: number): Beat[] {
  return takeUntil(beats, () => 1, count)
}

/** Stops once the beats' worth reaches the goal, or when they run out. */
export function takeUntil(beats: Iterable<Beat>, worthOf: (beat: Beat) => number, goal: number): Beat[] {
  const taken: Beat[] = []
  let worth = 0
  for (const next of beats) {
    taken.push(next)
    worth += worthOf(next)
    if (worth >= goal) break
  }
  return taken
}

/** Mixes two lists at random, keeping the order within each. */
export function interleave(random: Random, first: Beat[], second: Beat[]): Beat[] {
  const queues = [[...first], [...second]]
  const order = random.shuffled([...first.map(() => 0), ...second.map(() => 1)])
  return order.flatMap((queue) => queues[queue].splice(0, 1))
}
