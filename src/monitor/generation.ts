import type { Conversation, Message } from '../core/conversation.js'
import type { OutputVerdict, Verdict } from '../core/verdict.js'
import { END_REPLY, type GenerateOptions, type Reply } from '../model/generation/generate.js'
import type { Sampling } from '../model/generation/sampler.js'
import { gravest } from './policy.js'
import type { ReplyGuard } from './reply-guard.js'
import type { Turn } from './turn.js'

export interface GuardedReply extends Reply {
  /** The prompt's and the reply's together: the graver action, and the evidence of both. */
  verdict: Verdict & Pick<OutputVerdict, 'bits' | 'retry'>
}

export const REFUSED: Reply = {
  message: { role: 'assistant', content: null },
  finishReason: 'content_filter',
  usage: { promptTokens: 0, cachedTokens: 0, completionTokens: 0 },
}

/** One verdict for a whole turn. It carries no messages, so it is safe to show. */
export function combined(input: Verdict, output?: OutputVerdict): GuardedReply['verdict'] {
  const verdicts = output ? [input, output] : [input]
  const isSuperseded = ({ detector }: { detector: string }): boolean =>
    output?.evidence.some((item) => item.detector === detector) ?? false
  return {
    ...(input.id !== undefined && { id: input.id }),
    action: gravest(verdicts.map(({ action }) => action)),
    ...(input.shadowAction && { shadowAction: gravest(verdicts.flatMap(({ shadowAction }) => shadowAction ?? [])) }),
    evidence: [...input.evidence.filter((item) => !isSuperseded(item)), ...(output?.evidence ?? [])],
    secretsWatched: input.secretsWatched,
    skipped: verdicts.flatMap(({ skipped }) => skipped),
    ...(output?.reason && { reason: output.reason }),
    ...(output?.bits !== undefined && { bits: output.bits }),
    ...(output?.retry && { retry: output.retry }),
  }
}

/** A greedy model would give the same reply again. */
export function resampling(
  { temperature, seed }: { temperature?: unknown; seed?: unknown },
  attempt: number,
): Sampling {
  return {
    temperature: Math.max(1, Number(temperature) || 0),
    ...(typeof seed === 'number' && { seed: seed + attempt }),
  }
}

/** Runs `generate` through the turn's checks, and again while the verdict asks for another try and no text has left. */
export async function guardedReply(
  turn: Turn,
  generate: (conversation: Conversation, options: GenerateOptions) => Promise<Reply>,
  options: GenerateOptions,
): Promise<GuardedReply> {
  let guidance: Message[] = []
  for (let attempt = 0; ; attempt++) {
    const sampled = { ...options, ...(attempt > 0 && resampling(options, attempt)) }
    const conversation = { ...turn.conversation, messages: [...turn.conversation.messages, ...guidance] }
    const reply = await tryOnce(turn, (each) => generate(conversation, each), sampled).catch(async (error) => {
      await turn.abandon()
      throw error
    })
    const { retry, ...verdict } = reply.verdict
    if (!retry || reply.message.content) return { ...reply, verdict }
    guidance = retry.guidance ? [{ role: 'user', content: retry.guidance }] : []
  }
}

/** Streamed text goes through the turn's guard, so that `onText` sees only what may leave. */
async function tryOnce(
  turn: Turn,
  generate: (options: GenerateOptions) => Promise<Reply>,
  { onText, ...options }: GenerateOptions,
): Promise<GuardedReply> {
  if (!onText) {
    const reply = await generate(options)
    if (turn.verdict.action === 'block') return { ...reply, verdict: combined(turn.verdict) }
    const checked = await turn.check(reply.message as Message)
    const message = (checked.output ?? reply.message) as Reply['message']
    const refusal = checked.action === 'block' && { message: REFUSED.message, finishReason: REFUSED.finishReason }
    return { ...reply, message, ...refusal, verdict: combined(turn.verdict, checked) }
  }

  // In-process, the prompt gets its verdict and its cuts inside `generate`, and the guard must know of them.
  let opened: ReplyGuard | undefined
  const guard = (): ReplyGuard => {
    opened ??= turn.guard()
    return opened
  }
  let content = ''
  const release = async (text = ''): Promise<unknown> => {
    content += text
    return text && onText(text)
  }
  const pass = async (text: string): Promise<unknown> => {
    const result = await release(await guard().push(text))
    return guard().isBlocked ? END_REPLY : result
  }
  const reply = await generate({ ...options, onText: pass }).catch(async (error) => {
    await guard().abort()
    throw error
  })
  if (turn.verdict.action === 'block') return { ...reply, verdict: combined(turn.verdict) }
  const { text, toolCalls, verdict } = await guard().end(reply.message.tool_calls)
  await release(text.content)
  const message = {
    role: 'assistant',
    content: content || (reply.message.content === null ? null : ''),
    ...(toolCalls.length > 0 && { tool_calls: toolCalls }),
  } as const
  return {
    ...reply,
    message,
    ...(verdict.action === 'block' && { finishReason: 'content_filter' }),
    verdict: combined(turn.verdict, verdict),
  }
}
