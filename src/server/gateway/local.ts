// Chat completions without an upstream, written by the local model through `monitor.generate`.

import { z } from 'zod'
import { opaqueParts } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import { validate } from '../../core/json.js'
import type { Json } from '../../core/json-path.js'
import type { GenerateOptions, Reply } from '../../model/generation/generate.js'
import type { Refusal } from '../../monitor/relay/codec.js'
import type { GuardedReply } from '../../monitor/relay/generate.js'
import { chat } from '../../protocols/chat/protocol.js'
import { envelopeOf, wantsUsage } from '../../protocols/chat/write.js'
import { readJson } from '../body.js'
import { shownTo } from '../disclosure.js'
import { failureOf } from '../errors.js'
import { type Call, type Checking, callerOf, identityOf } from '../service.js'
import { eventStream } from './event-stream.js'
import { gatewayPrincipal, isStreamed, parsedRequest, splitSecrets } from './request.js'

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
  chat_template_kwargs: z.record(z.string(), z.unknown()).nullish(),
  // A client that sets these relies on the reply's form, so they are refused and not ignored.
  n: z.literal(1, needsUpstream).nullish(),
  tool_choice: z.enum(['auto', 'none'], needsUpstream).nullish(),
  response_format: z.object({ type: z.literal('text', needsUpstream) }).nullish(),
  functions: z.null(needsUpstream).optional(),
})

/** A model that no probe reads is loaded by the first reply, and has no name until then. */
export const localModelName = ({ prober }: Checking): string => prober?.model?.identity.name ?? 'local'

const usageOf = ({ usage: { promptTokens, completionTokens, cachedTokens } }: Reply): Json => ({
  prompt_tokens: promptTokens,
  completion_tokens: completionTokens,
  total_tokens: promptTokens + completionTokens,
  prompt_tokens_details: { cached_tokens: cachedTokens },
})

/** Reads the request, and gives what runs it. */
function generatorOf(c: Call, body: Json, secrets: unknown): (options: GenerateOptions) => Promise<GuardedReply> {
  const { monitor, queue, limits } = c.get('service')
  const given = validate(optionsSchema, body, '')
  const prompt = chat.readPrompt(given.tool_choice === 'none' ? { ...body, tools: undefined } : body)
  // To answer as if it had seen the image would mislead.
  const [unseen] = opaqueParts(prompt.conversation.messages)
  if (unseen) {
    const place = `messages[${unseen.message}].content[${unseen.part}]`
    throw new TriplineError('unsupported', `${place}: the local model reads only text; use an upstream`)
  }
  const parsed = parsedRequest(c, prompt, gatewayPrincipal(c, chat, body), secrets)
  const request = { ...parsed, chat_template_kwargs: given.chat_template_kwargs ?? undefined }
  const sampling = {
    maxTokens: Math.min(given.max_completion_tokens ?? given.max_tokens ?? Infinity, limits.replyTokens),
    temperature: given.temperature ?? undefined,
    topP: given.top_p ?? undefined,
    topK: given.top_k ?? undefined,
    seed: given.seed ?? undefined,
    stop: given.stop ?? undefined,
  }
  return (options) =>
    queue.run(() => monitor.generate(request as never, { ...callerOf(c), ...sampling, ...options }), options.signal)
}

export async function replyLocally(c: Call): Promise<Response> {
  const service = c.get('service')
  const { body, secrets } = splitSecrets(await readJson(c))
  const generate = generatorOf(c, body, secrets)
  const request = { ...body, model: localModelName(service) }
  const envelope = envelopeOf(request.model)
  const endOf = (reply: GuardedReply): Refusal => ({
    reason: reply.blockReason ?? '',
    verdict: shownTo(identityOf(c), reply.verdict),
    usage: usageOf(reply),
  })

  if (!isStreamed(body)) {
    const reply = await generate({ signal: c.req.raw.signal })
    const end = endOf(reply)
    if (reply.blockReason) return c.json(chat.refusal(request, end))
    const choices = [{ index: 0, message: reply.message, logprobs: null, finish_reason: reply.finishReason }]
    return c.json(chat.withVerdict({ ...envelope, object: 'chat.completion', choices, usage: end.usage }, end.verdict))
  }
  return eventStream({
    protocol: chat,
    signal: c.req.raw.signal,
    async run(send, signal) {
      const writer = chat.writeStream(request)
      const chunk = { ...envelope, object: 'chat.completion.chunk' }
      const write = (delta: Json, finish_reason: string | null = null, end?: Refusal): void =>
        writer.write({ ...chunk, choices: [{ index: 0, delta, finish_reason }] }, end?.verdict).forEach(send)
      const reply = await generate({
        signal,
        onText: (content) => write({ content }),
        onReasoning: (reasoning_content) => write({ reasoning_content }),
      })
      const end = endOf(reply)
      if (reply.blockReason) return writer.refuse(end).forEach(send)
      const tool_calls = reply.message.tool_calls?.map((call, index) => ({ index, ...call }))
      if (tool_calls) write({ tool_calls })
      write({}, reply.finishReason, end)
      if (wantsUsage(body)) send({ ...chunk, choices: [], usage: end.usage })
    },
    describe(error) {
      const { status, body } = failureOf(error)
      service.log.warn({ status, code: body.error.code }, 'a stream broke off')
      return body
    },
  })
}
