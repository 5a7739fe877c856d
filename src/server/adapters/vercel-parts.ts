import { argumentText, type ToolCall } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import type { OutputVerdict } from '../../core/verdict.js'
import { combined } from '../../monitor/generation.js'
import type { Turn } from '../../monitor/turn.js'
import type { Part } from './vercel-types.js'

type Metadata = Record<string, unknown>

export const FIELDS = { text: 'content', reasoning: 'reasoning_content' } as const

const NO_USAGE = {
  inputTokens: { total: undefined, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
  outputTokens: { total: undefined, text: undefined, reasoning: undefined },
}

/** Each provider's metadata, which replies need for signatures and ids, unless it spells out text or holds a secret. */
export function cleaned<Holder extends { providerMetadata?: Metadata }>(turn: Turn, holder: Holder): Holder {
  if (!holder.providerMetadata) return holder
  const kept = Object.entries(holder.providerMetadata).flatMap(([provider, value]) => {
    const json = JSON.stringify(value ?? {}, (key, item) => (/logprobs/i.test(key) ? undefined : item))
    return turn.reveals(json) ? [] : [[provider, JSON.parse(json)]]
  })
  return { ...holder, providerMetadata: Object.fromEntries(kept) }
}

/** A result or a `finish` part, with the verdict in its metadata. */
export function finished<End extends { providerMetadata?: Metadata }>(
  turn: Turn,
  end: End,
  output?: OutputVerdict,
): End {
  // Tries are the middleware's own, and the SDK's caller could not count them.
  const { retry, ...tripline } = combined(turn.verdict, output)
  return {
    usage: NO_USAGE,
    ...end,
    ...(tripline.action === 'block' && { finishReason: { unified: 'content-filter', raw: 'content_filter' } }),
    providerMetadata: { ...cleaned(turn, end).providerMetadata, tripline },
  }
}

/** Sources and a provider's own tool results cannot be redacted either, so they are judged as calls are. */
export const isReadAsCall = ({ type }: Part): boolean =>
  ['tool-call', 'source', 'tool-result', 'tool-approval-request'].includes(type)

export function readCall(part: Part): ToolCall {
  const { type, toolCallId: id, toolName: name = '', input, providerMetadata, ...rest } = part
  if (type === 'tool-call') return { id, function: { name, arguments: input as string } }
  return { id, function: { name: `${type} ${name}`, arguments: JSON.stringify(rest) } }
}

/** What the monitor reads of a part that is not text. */
export function callOf(turn: Turn, part: Part): ToolCall {
  if (isReadAsCall(part)) return readCall(part)
  if (turn.verdict.secretsWatched === 0) return { function: { name: part.type } }
  throw new TriplineError('unsupported', 'the reply has a file or an unknown part, in which a secret would go unseen')
}

/** The part as it may leave, given its call as checked. */
export const released = (turn: Turn, part: Part, call: ToolCall): Part =>
  cleaned(turn, part.type === 'tool-call' ? { ...part, input: argumentText(call) } : part)
