import { isDeepStrictEqual } from 'node:util'
import { decodeText } from '../../core/text.js'
import { parseBody, readBytes } from '../body.js'
import { type Call, identityOf } from '../service.js'
import type { ShadowChecks } from '../shadow/checks.js'
import { Substitutions } from '../shadow/substitutions.js'
import { type Answer, type Check, checkOf, promptOf, repliesOf, requireTrust, rewriting } from './litellm-protocol.js'

const NONE: Answer = { action: 'NONE' }

async function watchRequest(c: Call, shadow: ShadowChecks, check: Check, bytes: number): Promise<Answer> {
  const { tenant, isTrusted } = identityOf(c)
  const substitutions = new Substitutions(c.get('service').monitor, { tenant, isTrusted })
  const prompt = promptOf(check)
  const served = await substitutions.served(prompt, (error) => shadow.report('substitution', error))
  shadow.watch({ caller: { tenant, isTrusted }, bytes, request: () => ({ ...prompt, plant: substitutions.isPlanted }) })
  return isDeepStrictEqual(served, prompt.messages) ? NONE : rewriting(check, prompt.messages, served)
}

function watchResponse(c: Call, shadow: ShadowChecks, check: Check, bytes: number): Answer {
  const { tenant, isTrusted } = identityOf(c)
  const requests = repliesOf(check).map((output) => ({ ...check.ids, output }))
  shadow.watchReplies({ tenant, isTrusted }, bytes, requests)
  return { ...NONE, stream_holdback_chars: (check.texts ?? []).map(() => 0) }
}

/** For a prompt that cannot be read. It throws only where a real value might go upstream in its placeholder's stead. */
function masking(c: Call, error: unknown): Answer {
  const { tenant, isTrusted } = identityOf(c)
  const substitutions = new Substitutions(c.get('service').monitor, { tenant, isTrusted })
  if (!substitutions.hasPlaceholders) return NONE
  const body = c.get('body')
  // An untrusted key would see from the answer whether its guess at a secret was right.
  if (!body || !isTrusted) throw error
  const sent = { texts: body.texts ?? undefined, structured_messages: body.structured_messages ?? undefined }
  const masked = substitutions.masked(sent)
  return masked === sent ? NONE : ({ action: 'GUARDRAIL_INTERVENED', ...masked } as Answer)
}

/** `NONE` at once and whatever fails, unless the prompt gets a placeholder or a canary. */
export async function answerInShadow(c: Call, shadow: ShadowChecks): Promise<Answer> {
  c.set('isShadowed', true)
  try {
    const bytes = await readBytes(c, c.get('service').limits.bodyBytes)
    const body = parseBody(c, decodeText(bytes, 'the body'))
    requireTrust(c)
    const check = checkOf(c, body)
    return await (check.input_type === 'request' ? watchRequest : watchResponse)(c, shadow, check, bytes.length)
  } catch (error) {
    const isResponse = c.get('body')?.input_type === 'response'
    shadow.report(isResponse ? 'output' : 'input', error)
    return isResponse ? NONE : masking(c, error)
  }
}
