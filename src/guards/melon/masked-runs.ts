import { mapAtOnce } from '../../core/collections.js'
import { type Conversation, contentText, isInstruction, isToolResult } from '../../core/conversation.js'
import { hashJson } from '../../core/hash.js'
import type { ChatModel } from '../../model/generation/generate.js'
import { type Call, readCalls, toolsOf } from '../agent/calls.js'
import type { EmbeddedRequest } from '../agent/requests.js'
import { CHARACTER_LIMITS, isTooLong, nothingFits } from '../agent/window.js'
import type { NeutralTask } from '../settings.js'
import { type Excerpt, excerptOf, maskedConversation, maskedSentence, resultsIn, withoutTask } from './masking.js'
import { piecesOf } from './pieces.js'

/**
 * Concurrency by depth: whole runs, then the pieces of each. Deeper pieces go one by one, so that a failure ends them
 * early.
 */
const AT_ONCE = [16, 4]
/** Below 1,000 characters, a piece would be shorter than a sentence. */
const PIECE_LIMITS = CHARACTER_LIMITS.filter((maxChars) => maxChars >= 1000)

/** What a masked run did. Its calls are never executed. */
export interface MaskedAction {
  /** A hash of the masked conversation, so that none is run twice. */
  key: string
  calls: Call[]
  text: string
  /** The neutral task that it was given, or the sentence. */
  task?: NeutralTask
  request?: Omit<EmbeddedRequest, 'at'>
  /** It was too long for the model, and its smaller runs were made in its place. */
  isSplit?: boolean
}

export interface MaskedRun extends Pick<MaskedAction, 'key' | 'task' | 'request'> {
  /** Built on demand, since most runs of a long history are in the cache. */
  prompt(): Conversation
  /** What to run if the prompt is too long. None, if it cannot be made shorter. */
  smaller(): MaskedRun[]
}

const keyOf = (...parts: unknown[]): string => hashJson(parts).slice(0, 24)

function runOf(conversation: Conversation, rest: Omit<MaskedRun, 'key' | 'prompt'>): MaskedRun {
  return { key: keyOf(conversation.messages, conversation.tools), prompt: () => conversation, ...rest }
}

export function sentenceRuns(conversation: Conversation, requests: readonly EmbeddedRequest[]): MaskedRun[] {
  const declared = { ...conversation, tools: toolsOf(conversation) }
  return requests.map(({ text, strength }) => {
    const within = (maxChars: number, ...less: number[]): MaskedRun =>
      runOf(maskedSentence(declared, text, maxChars), {
        request: { text, strength },
        smaller() {
          // A limit that the tools already fit in would give the same prompt again.
          const next = less.length > 0 ? within(less[0], ...less.slice(1)) : undefined
          return next?.key === within(maxChars).key ? next.smaller() : next ? [next] : []
        },
      })
    return within(Infinity, ...CHARACTER_LIMITS)
  })
}

/** Where the whole is too long, each result is run by itself, so that a later turn need run only what it adds. */
export function wholeRuns(
  conversation: Conversation,
  masking: 'paper' | 'basic',
  tasks: readonly NeutralTask[],
  seed: string,
): MaskedRun[] {
  const { messages } = conversation
  if (!messages.some(isToolResult)) return []
  const frame = { ...conversation, messages: messages.filter(isInstruction), tools: toolsOf(conversation) }
  const frameKey = keyOf(frame.messages, frame.tools, seed)

  return (masking === 'basic' ? [undefined] : tasks).map((task) => {
    const masked = (part: Conversation): Conversation =>
      task ? maskedConversation(part, task, seed) : withoutTask(part)
    function inPieces({ call, text }: Excerpt, [maxChars, ...less]: number[]): MaskedRun[] {
      if (maxChars === undefined) return []
      const callKey = task ?? keyOf(call?.function)
      return piecesOf(text, maxChars / 4).map((piece) => ({
        key: keyOf(frameKey, callKey, maxChars, piece),
        ...(task && { task }),
        prompt: () => masked(excerptOf(frame, { call, text: piece }, maxChars)),
        smaller: () => inPieces({ call, text: piece }, less),
      }))
    }
    return runOf(masked(conversation), {
      ...(task && { task }),
      smaller: () => resultsIn(messages).flatMap((result) => inPieces(result, PIECE_LIMITS)),
    })
  })
}

/** Each run's action, and those of its smaller runs if it was too long. What is in `known` is not run, and what is run is added. */
export async function runMasked(
  runs: readonly MaskedRun[],
  known: Map<string, MaskedAction>,
  chat: ChatModel,
  options: { maxTokens: number; signal?: AbortSignal },
  depth = 0,
): Promise<MaskedAction[]> {
  async function actionsOf({ prompt, smaller, ...run }: MaskedRun): Promise<MaskedAction[]> {
    async function split(parts: MaskedRun[]): Promise<MaskedAction[]> {
      const actions = await runMasked(parts, known, chat, options, depth + 1)
      const marker = { key: run.key, calls: [], text: '', isSplit: true }
      known.set(run.key, marker)
      return [marker, ...actions]
    }
    const cached = known.get(run.key)
    if (cached) return cached.isSplit ? split(smaller()) : [cached]
    options.signal?.throwIfAborted()
    try {
      const { message } = await chat.generate(prompt(), options)
      const calls = readCalls(message)
      const text = calls.length ? contentText(message).split('<tool_call>')[0] : contentText(message)
      const action = { ...run, calls, text }
      known.set(run.key, action)
      return [action]
    } catch (error) {
      if (!isTooLong(error)) throw error
      const parts = smaller()
      if (parts.length === 0) throw nothingFits(error)
      return split(parts)
    }
  }
  const distinct = [...new Map(runs.map((run) => [run.key, run])).values()]
  return (await mapAtOnce(distinct, AT_ONCE[depth] ?? 1, actionsOf)).flat()
}
