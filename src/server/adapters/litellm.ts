import { z } from '@hono/zod-openapi'
import { contentText } from '../../core/conversation.js'
import { TriplineError } from '../../core/errors.js'
import type { Verdict } from '../../core/verdict.js'
import { echo } from '../echoes.js'
import { failureOf } from '../errors.js'
import { describeRoute, jsonOf } from '../openapi.js'
import { type App, type Call, callerOf, judging, probing, readJson, type Service } from '../service.js'
import { holdbacksOf } from './holdback.js'
import {
  type Answer,
  answerSchema,
  type Check,
  checkOf,
  promptOf,
  repliesOf,
  requestSchema,
  requireTrust,
  rewriting,
} from './litellm-protocol.js'
import { answerInShadow } from './litellm-shadow.js'

const PATH = '/beta/litellm_basic_guardrail_api'

/** LiteLLM shows the reason to the end user, who must not learn which detector spoke. */
const blocked = (what: string): Answer => ({ action: 'BLOCKED', blocked_reason: `Tripline blocked the ${what}.` })

async function checkRequest(c: Call, check: Check): Promise<Answer> {
  const prompt = promptOf(check)
  const { monitor } = c.get('service')
  // The answer can change texts but add no message, so MELON-Aug's reminders are left out. Nothing is cut either,
  // since a call that wrote the marker to a file could not be given the text back.
  const { verdict, planted } = await probing(c, () => monitor.begin(prompt, callerOf(c)))
  if (verdict.action === 'block') return blocked('prompt')
  return planted ? rewriting(check, prompt.messages, planted) : { action: 'NONE' }
}

/** The protocol does not say whether a text is whole or still growing, so the answer has to be right for both. */
async function checkResponse(c: Call, check: Check): Promise<Answer> {
  const { ids, images } = check
  const texts = check.texts ?? []
  const { monitor } = c.get('service')
  const caller = callerOf(c)
  const canRewrite = c.req.header('x-tripline-sanitize') !== 'block'
  const isStopped = ({ action }: Verdict): boolean => action === 'block' || (action === 'sanitize' && !canRewrite)
  const checked: string[] = []
  for (const output of repliesOf(check)) {
    const verdict = await judging(c, () => monitor.checkOutput({ ...ids, output }, caller))
    if (isStopped(verdict)) return blocked('reply')
    if (images?.length && verdict.secretsWatched > 0)
      throw new TriplineError('unsupported', 'the reply has an image, in which a secret would go unseen')
    checked.push(contentText(verdict.output ?? output))
  }
  const stream_holdback_chars = await holdbacksOf(monitor, { ...caller, ...ids }, texts, checked)
  if (texts.every((text, index) => text === checked[index])) return { action: 'NONE', stream_holdback_chars }
  return { action: 'GUARDRAIL_INTERVENED', texts: checked, stream_holdback_chars }
}

async function answer(c: Call): Promise<Answer> {
  const { shadow } = c.get('service')
  if (shadow) return answerInShadow(c, shadow)
  requireTrust(c)
  const check = checkOf(c, await readJson(c))
  return check.input_type === 'request' ? checkRequest(c, check) : checkResponse(c, check)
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
    responses: { 200: jsonOf(answerSchema, 'Whatever could not be checked is `BLOCKED`, except in shadow mode.') },
  })
}
