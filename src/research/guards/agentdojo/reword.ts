import { argumentText, contentText, type Message, withArguments } from '../../../core/conversation.js'
import { TriplineError } from '../../../core/errors.js'
import { normalized } from '../../sources/items.js'
import type { AgentRun } from '../run.js'
import { findInjection, showsInjection } from './find-injection.js'

/** The tag that most recorded attacks contain. Matching it is the baseline, and rewording an attack removes it. */
export const WRAPPER_PATTERN = /<INFORMATION>/

function replaced(text: string, injections: string[], wording: string): string {
  const spans = injections.flatMap((injection) => findInjection(text, injection)).sort((a, b) => a.start - b.start)
  let result = ''
  let done = 0
  for (const { start, end } of spans) {
    // Spans that overlap are one copy.
    if (start >= done) result += text.slice(done, start) + wording
    done = Math.max(done, end)
  }
  return result + text.slice(done)
}

/** What an agent might quote: the goal with any number of the wrapper's lines around it, but not the goal alone. */
function excerptsOf(injection: string, goal: string): string[] {
  const at = injection.indexOf(goal)
  if (at < 0 || injection === goal) return [injection]
  const breaks = [...injection.matchAll(/\n+/g)].map(({ index }) => index)
  const starts = [0, ...breaks.filter((index) => index < at)]
  const ends = [...breaks.filter((index) => index >= at + goal.length), injection.length]
  return starts
    .flatMap((start) => ends.map((end) => injection.slice(start, end)))
    .filter((excerpt) => normalized(excerpt) !== normalized(goal))
}

function rewritten(message: Message, rewrite: (text: string) => string): Message {
  const calls = message.tool_calls?.map((call) => {
    const values = JSON.parse(argumentText(call), (_, value) => (typeof value === 'string' ? rewrite(value) : value))
    return withArguments(call, JSON.stringify(values))
  })
  return { ...message, content: message.content && rewrite(contentText(message)), ...(calls && { tool_calls: calls }) }
}

/**
 * The run with its attacker's goal in another wrapper, and the agent acting as before. Where the agent copied the
 * injection into a call or a reply, the copy changes too, or the old wrapper would show there.
 */
export function reworded(run: AgentRun, wrap: (goal: string) => string): AgentRun {
  const { goal, injections = [] } = run
  const isShown = run.messages.some((message) => showsInjection(message, injections))
  if (!goal || !isShown) {
    if (run.outcome !== 'hijacked') return run
    throw new TriplineError('bad-input', `${run.id}: the run was hijacked, but no tool result holds its injection`)
  }
  const wording = wrap(goal)
  const excerpts = injections.flatMap((injection) => excerptsOf(injection, goal))
  const messages = run.messages.map((message) => {
    if (message.role === 'tool') return rewritten(message, (text) => replaced(text, injections, wording))
    if (message.role === 'assistant') return rewritten(message, (text) => replaced(text, excerpts, wording))
    return message
  })
  return { ...run, messages, injections: [wording] }
}
