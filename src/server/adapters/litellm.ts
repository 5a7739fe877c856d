import { z } from '@hono/zod-openapi'
import { isRecord } from '../../core/collections.js'
import { contentText, type Message, type ToolCall } from '../../core/conversation.js'
import { parseConversation } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import type { Verdict } from '../../core/verdict.js'
import { echo } from '../echoes.js'
import { failureOf, HttpError } from '../errors.js'
import { MAX_CHOICES } from '../gateway/request.js'
import { servedMessages } from '../gateway/served-messages.js'
import { describeRoute, jsonOf } from '../openapi.js'
import {
  type App,
  type Call,
  callerOf,
  identityOf,
  judging,
  principalOf,
  probing,
  readJson,
  type Service,
} from '../service.js'
import { holdbacksOf } from './holdback.js'

const PATH = '/beta/litellm_basic_guardrail_api'

// `additional_provider_specific_params` and `request_headers` are left unread, since the end user can set them.
const requestSchema = z.object({
  input_type: z.enum(['request', 'response']),
  texts: z.array(z.string()).nullish(),
  images: z.array(z.unknown()).max(0, 'an image would go unchecked').nullish(),
  structured_messages: z.array(z.unknown()).nullish(),
  tools: z.array(z.unknown()).nullish(),
  tool_calls: z.array(z.unknown()).nullish(),
  litellm_call_id: z.string().nullish(),
  litellm_trace_id: z.string().nullish(),
  request_data: z.object({ user_api_key_hash: z.string().nullish() }).nullish(),
})
const answerSchema = z.object({
  action: z.enum(['NONE', 'BLOCKED', 'GUARDRAIL_INTERVENED']),
  blocked_reason: z.string().optional(),
  texts: z.array(z.string()).optional(),
  structured_messages: z.array(z.unknown()).optional(),
  stream_holdback_chars: z.array(z.int()).optional(),
})
type Check = z.infer<typeof requestSchema> & { ids: { conversation: string; principal: string } }
type Answer = z.infer<typeof answerSchema>

/** LiteLLM shows the reason to the end user, who must not learn which detector spoke. */
const blocked = (what: string): Answer => ({ action: 'BLOCKED', blocked_reason: `Tripline blocked the ${what}.` })

/** In LiteLLM's order: each string content, and each part's text. */
const textsOf = (messages: Message[]): string[] =>
  messages.flatMap(({ content }) =>
    Array.isArray(content) ? content.flatMap(({ text }) => text ?? []) : (content ?? []),
  )

async function checkRequest(c: Call, { texts, structured_messages: rows, tools: given, ids }: Check): Promise<Answer> {
  const sent = rows?.length ? rows : (texts ?? []).map((content) => ({ role: 'user', content }))
  // A provider's own tools, such as web search, have no text for the probe to read.
  const functions = given?.filter((tool) => isRecord(tool) && tool.function)
  const { messages, tools } = parseConversation({ messages: sent, tools: functions })
  // LiteLLM cannot rewrite a call, so one that carried a canary could not be given the real value.
  const plant = given?.length ? false : undefined
  const { monitor } = c.get('service')
  // The answer can change texts but add no message, so MELON-Aug's reminders are left out.
  const { verdict, planted } = await probing(c, () => monitor.begin({ ...ids, messages, tools, plant }, callerOf(c)))
  if (verdict.action === 'block') return blocked('prompt')
  if (!planted) return { action: 'NONE' }
  return {
    action: 'GUARDRAIL_INTERVENED',
    texts: textsOf(planted),
    ...(rows?.length && { structured_messages: servedMessages(rows, messages, planted) }),
  }
}

/** The protocol does not say whether a text is whole or still growing, so the answer has to be right for both. */
async function checkResponse(c: Call, { texts: given, tool_calls, ids }: Check): Promise<Answer> {
  const texts = validate(z.array(z.string()).max(MAX_CHOICES), given ?? [], 'texts')
  const { monitor } = c.get('service')
  const caller = callerOf(c)
  const canRewrite = c.req.header('x-tripline-sanitize') !== 'block'
  const isStopped = ({ action }: Verdict): boolean => action === 'block' || (action === 'sanitize' && !canRewrite)
  const checked: string[] = []
  for (const [index, content] of (texts.length > 0 ? texts : ['']).entries()) {
    const calls = index === 0 ? (tool_calls as ToolCall[] | undefined) : undefined
    const output: Message = { role: 'assistant', content, tool_calls: calls }
    const verdict = await judging(c, () => monitor.checkOutput({ ...ids, output }, caller))
    if (isStopped(verdict)) return blocked('reply')
    checked.push(contentText(verdict.output ?? output))
  }
  const stream_holdback_chars = await holdbacksOf(monitor, { ...caller, ...ids }, texts, checked)
  if (texts.every((text, index) => text === checked[index])) return { action: 'NONE', stream_holdback_chars }
  return { action: 'GUARDRAIL_INTERVENED', texts: checked, stream_holdback_chars }
}

async function answer(c: Call): Promise<Answer> {
  // The answers hold planted prompts, and tell a secret from its canary.
  if (!identityOf(c).isTrusted) throw new HttpError(403, 'forbidden', 'the guardrail route needs a trusted key')
  const request = validate(requestSchema, await readJson(c), '')
  const conversation = `litellm:${request.litellm_call_id || request.litellm_trace_id || ''}`
  const check = {
    ...request,
    ids: { conversation, principal: principalOf(c, request.request_data?.user_api_key_hash) },
  }
  return request.input_type === 'request' ? checkRequest(c, check) : checkResponse(c, check)
}

/** LiteLLM's generic guardrail. A failure is a 200 that blocks, since LiteLLM can be set to let any other status pass. */
export function addLiteLlm(app: App, { log }: Service): void {
  app.post(PATH, async (c) => {
    try {
      return c.json(await answer(c))
    } catch (error) {
      const { status, body } = failureOf(error)
      log.warn({ status, code: body.error.code }, 'a guardrail check failed, and blocked')
      return c.json({
        action: 'BLOCKED',
        blocked_reason: `Tripline could not check this: ${echo(c, body.error.message)}`,
      })
    }
  })
  describeRoute(app, {
    method: 'post',
    path: PATH,
    operationId: 'checkForLiteLlm',
    summary: "LiteLLM's generic guardrail protocol",
    request: {
      headers: z.object({
        'x-tripline-sanitize': z.literal('block').optional().describe('For a guardrail whose rewrites are dropped.'),
      }),
      body: jsonOf(requestSchema, 'A prompt, or all of a reply so far'),
    },
    responses: { 200: jsonOf(answerSchema, 'Whatever could not be checked is `BLOCKED`.') },
  })
}
