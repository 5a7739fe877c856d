import { z } from 'zod'
import { opaqueParts } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { validate } from '../../core/json.js'
import type { GenerateOptions } from '../../model/generation/generate.js'
import { type Call, callerOf, type Service } from '../service.js'
import type { ChatRequest } from './request.js'
import type { Completion, Outcome } from './wire.js'

const needsUpstream = { error: 'the local model does not support this value; use an upstream' }
const tokens = z.int().positive().nullish()
const stopSequence = z.string().min(1)

const optionsSchema = z.object({
  max_tokens: tokens,
  max_completion_tokens: tokens,
  temperature: z.number().nonnegative().nullish(),
  top_p: z.number().positive().max(1).nullish(),
  top_k: z.int().nonnegative().nullish(),
  seed: z.int().nullish(),
  stop: z.union([stopSequence, z.array(stopSequence).max(16)]).nullish(),
  // A client that sets these relies on the reply's form, so they are refused and not ignored.
  n: z.literal(1, needsUpstream).nullish(),
  tool_choice: z.enum(['auto', 'none'], needsUpstream).nullish(),
  response_format: z.object({ type: z.literal('text', needsUpstream) }).nullish(),
  functions: z.null(needsUpstream).optional(),
})

/** A model that no probe reads is loaded by the first reply, and has no name until then. */
export const localModelName = ({ monitor }: Service): string => monitor.parts.prober?.model?.identity.name ?? 'local'

export async function replyLocally(
  c: Call,
  { body, input, stream }: ChatRequest,
  completion: Completion,
  signal: AbortSignal,
): Promise<Outcome> {
  const service = c.get('service')
  const { monitor, queue, limits } = service
  const given = validate(optionsSchema, body, '')
  // To answer as if it had seen the image would mislead.
  const [unseen] = opaqueParts(input.messages)
  if (unseen) {
    const place = `messages[${unseen.message}].content[${unseen.part}]`
    throw new TriplineError('unsupported', `${place}: the local model reads only text; use an upstream`)
  }
  const options: GenerateOptions = {
    maxTokens: Math.min(given.max_completion_tokens ?? given.max_tokens ?? Infinity, limits.replyTokens),
    temperature: given.temperature ?? undefined,
    topP: given.top_p ?? undefined,
    topK: given.top_k ?? undefined,
    seed: given.seed ?? undefined,
    stop: given.stop ?? undefined,
    onText: stream ? (content) => completion.write(0, { content }) : undefined,
    signal,
  }
  completion.metadata.model = localModelName(service)
  const request = given.tool_choice === 'none' ? { ...input, tools: undefined } : input
  const { message, finishReason, usage, verdict } = await queue.run(
    () => monitor.generate(request, { ...callerOf(c), ...options }),
    signal,
  )
  completion.metadata.usage = {
    prompt_tokens: usage.promptTokens,
    completion_tokens: usage.completionTokens,
    total_tokens: usage.promptTokens + usage.completionTokens,
    prompt_tokens_details: { cached_tokens: usage.cachedTokens },
  }
  if (verdict.action === 'block') return { verdict }
  return {
    choices: [{ index: 0, message: stream ? { tool_calls: message.tool_calls } : message, finishReason }],
    verdict,
  }
}
