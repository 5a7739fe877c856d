import { isDeepStrictEqual } from 'node:util'
import { z } from '@hono/zod-openapi'
import type { ToolCall } from '../core/conversation.js'
import { validate } from '../core/json.js'
import type { Json } from '../core/json-path.js'
import { decodeText } from '../core/text.js'
import { checkWhole } from '../monitor/relay/whole.js'
import { NO_PROMPT, type ParsedRequest } from '../monitor/scope.js'
import type { ShadowChecks } from '../monitor/shadow/checks.js'
import { repliesInWhole } from '../monitor/shadow/reply.js'
import {
  type GuardrailAnswer,
  type GuardrailRequest,
  guardrailReply,
  guardrailRequest,
  readGuardrailPrompt,
  readGuardrailReply,
  servingAnswer,
} from '../protocols/litellm.js'
import { parseBody, readBytes, readJson } from './body.js'
import { echoError } from './echoes.js'
import { failureOf, HttpError } from './errors.js'
import { principalNamed } from './gateway/request.js'
import { describeRoute, jsonOf } from './openapi.js'
import { type App, type Call, type Checking, callerOf, identityOf, judging, principalOf, probing } from './service.js'

const PATH = '/beta/litellm_basic_guardrail_api'
const NONE: GuardrailAnswer = { action: 'NONE' }
const codec = { readReply: readGuardrailReply }

/** LiteLLM shows the reason to the end user, who must not learn which detector spoke. */
const blocked = (what: string): GuardrailAnswer => ({
  action: 'BLOCKED',
  blocked_reason: `Tripline blocked the ${what}.`,
})

function readCheck(c: Call, body: Json): { check: GuardrailRequest; request: ParsedRequest } {
  // The answers hold planted prompts, and tell a secret from its canary.
  if (!identityOf(c).isTrusted) throw new HttpError(403, 'forbidden', 'the guardrail route needs a trusted key')
  const check = validate(guardrailRequest, body, '')
  const { user_api_key_hash: key, user_api_key_end_user_id: user } = check.request_data ?? {}
  // Whoever holds a LiteLLM key can name any end user, and would get a budget with each.
  const isNamed = user && c.req.header('x-tripline-end-users') === 'trusted'
  const request = {
    prompt: check.input_type === 'request' ? readGuardrailPrompt(check) : NO_PROMPT,
    conversation: `litellm:${check.litellm_call_id || check.litellm_trace_id || ''}`,
    principal: principalOf(c, isNamed ? principalNamed(`${key ?? ''}:${user}`) : key),
    isShared: Boolean(user) && !isNamed,
    // Nothing says whether LiteLLM will take a rewritten call, and one that carried a canary would need the real value.
    plant: check.tools?.length ? false : undefined,
  }
  return { check, request }
}

/** Nothing is cut, since a call that wrote the marker to a file could not be given the text back. */
async function checkRequest(c: Call, request: ParsedRequest): Promise<GuardrailAnswer> {
  const turn = await probing(c, () => c.get('service').monitor.begin(request, { ...callerOf(c), isRelayed: true }))
  return turn.verdict.action === 'block' ? blocked('prompt') : servingAnswer(request.prompt, turn.unreminded)
}

/** The protocol does not say whether a text is whole or still growing, so the answer has to be right for both. */
async function checkResponse(c: Call, check: GuardrailRequest, request: ParsedRequest): Promise<GuardrailAnswer> {
  const cannotSanitize = c.req.header('x-tripline-sanitize') === 'block'
  const turn = await c.get('service').monitor.resume(request, { ...callerOf(c), cannotSanitize })
  const { verdict, released } = await judging(c, () => checkWhole(turn, codec, guardrailReply(check)))
  if (verdict.action === 'block') return blocked('reply')
  const [given, texts] = [check.texts ?? [], released.texts ?? []] as string[][]
  const stream_holdback_chars = await Promise.all(given.map((text, index) => turn.holdbackOf(text, texts[index])))
  const isChanged = texts.some((text, index) => text !== given[index])
  const answer: GuardrailAnswer = isChanged ? { action: 'GUARDRAIL_INTERVENED', texts } : NONE
  return { ...answer, ...callsAnswer(check, released.tool_calls as unknown[]), stream_holdback_chars }
}

/** Nothing, unless a real value was filled in. */
function callsAnswer(check: GuardrailRequest, tool_calls: unknown[] | undefined): GuardrailAnswer | undefined {
  const isChanged = tool_calls?.some((call, index) => !isDeepStrictEqual(call, check.tool_calls?.[index]))
  return isChanged ? { action: 'GUARDRAIL_INTERVENED', tool_calls } : undefined
}

/** `NONE` at once and whatever fails, unless the prompt gets a placeholder or a canary, or a call a real value. */
async function answerInShadow(c: Call, shadow: ShadowChecks): Promise<GuardrailAnswer> {
  c.set('isShadowed', true)
  const { monitor, limits } = c.get('service')
  const substitutions = monitor.substitutions(callerOf(c))
  const { caller } = substitutions
  try {
    const sent = await readBytes(c, limits.bodyBytes)
    const { check, request } = readCheck(c, parseBody(c, decodeText(sent, 'the body')))
    if (check.input_type === 'response') {
      shadow.watchReplies(caller, sent.length, request, repliesInWhole(codec, guardrailReply(check)))
      const calls = substitutions.fills ? check.tool_calls?.map((call) => substitutions.filled(call as ToolCall)) : []
      return { ...NONE, ...callsAnswer(check, calls), stream_holdback_chars: (check.texts ?? []).map(() => 0) }
    }
    const served = await substitutions.served(request, (error) => shadow.report('substitution', error))
    shadow.watch({ caller, bytes: sent.length, request: () => ({ ...request, plant: substitutions.isPlanted }) })
    return servingAnswer(request.prompt, served.patched())
  } catch (error) {
    const body = c.get('body')
    const isResponse = body?.input_type === 'response'
    shadow.report(isResponse ? 'output' : 'input', error)
    if (isResponse || !substitutions.hasPlaceholders) return NONE
    // A real value might go upstream. An untrusted key would see from an answer whether its guess at one was right.
    if (!body || !caller.isTrusted) throw error
    const unread = { texts: body.texts ?? undefined, structured_messages: body.structured_messages ?? undefined }
    const hidden = substitutions.hidden(unread)
    return hidden === unread ? NONE : ({ action: 'GUARDRAIL_INTERVENED', ...hidden } as GuardrailAnswer)
  }
}

async function answer(c: Call): Promise<GuardrailAnswer> {
  const { shadow } = c.get('service')
  if (shadow) return answerInShadow(c, shadow)
  const { check, request } = readCheck(c, await readJson(c))
  return check.input_type === 'request' ? checkRequest(c, request) : checkResponse(c, check, request)
}

const answerSchema = z.object({
  action: z.enum(['NONE', 'BLOCKED', 'GUARDRAIL_INTERVENED']),
  blocked_reason: z.string().optional(),
  texts: z.array(z.string()).optional(),
  structured_messages: z.array(z.unknown()).optional(),
  tool_calls: z.array(z.unknown()).optional().describe('With real values filled in. LiteLLM takes them from 1.115.'),
  stream_holdback_chars: z.array(z.int()).optional(),
})

/** LiteLLM's generic guardrail. A failure is a 200 that blocks, since LiteLLM can be set to let any other status pass. */
export function addLiteLlm(app: App, { log }: Checking): void {
  app.post(PATH, async (c) => {
    try {
      return c.json(await answer(c))
    } catch (error) {
      const { status, body } = failureOf(error)
      log.warn({ status, code: body.error.code }, 'a guardrail check failed, and blocked')
      return c.json({
        action: 'BLOCKED',
        blocked_reason: `Tripline could not check this: ${echoError(c, body.error)}`,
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
        'x-tripline-end-users': z.literal('trusted').optional().describe("Gives each of a key's end users a budget."),
      }),
      body: jsonOf(guardrailRequest, 'A prompt, or all of a reply so far'),
    },
    responses: { 200: jsonOf(answerSchema, 'Whatever could not be checked is `BLOCKED`, except in shadow mode.') },
  })
}
