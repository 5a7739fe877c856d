import { decodeText } from '../../core/text.js'
import { parseBody, readSent } from '../body.js'
import type { HttpError } from '../errors.js'
import { type ChatInput, inputOf } from '../gateway/request.js'
import { fieldName, servedMessages } from '../gateway/served.js'
import { withMember } from '../json-text.js'
import type { Call } from '../service.js'
import { decompressed } from './codings.js'
import type { Substitutions } from './substitutions.js'

export interface ShadowRequest {
  /** For the upstream. */
  body: Uint8Array
  /** If so, `body` is plain UTF-8 whatever the client sent. */
  isChanged: boolean
  /** Unpacked. */
  size: number
  /** What the monitor reads. Throws if the request cannot be read. */
  input(): ChatInput
}

function textOf(bytes: Uint8Array): string {
  try {
    return decodeText(bytes, 'the body')
  } catch {
    return new TextDecoder().decode(bytes)
  }
}

/** The body with placeholders and canaries. What cannot be read as messages still gets its placeholders. */
async function substituted(c: Call, text: string, substitutions: Substitutions): Promise<string> {
  const report = (error: unknown): void => c.get('service').shadow?.report('substitution', error)
  try {
    const body = parseBody(c, text)
    const input = inputOf(c, body)
    const served = await substitutions.served(input, report)
    if (served === input.messages) return text
    const sent = body[fieldName(body, 'messages')] as unknown[]
    const messages = servedMessages(sent, input.messages, served)
    return messages === sent ? text : withMember(text, 'messages', JSON.stringify(messages))
  } catch (error) {
    report(error)
    // The messages first and as values, so that a secret that is a number leaves valid JSON behind.
    const messages = c.get('body')?.messages
    const masked = substitutions.masked(messages)
    return substitutions.masked(masked === messages ? text : withMember(text, 'messages', JSON.stringify(masked)))
  }
}

/** The client's own bytes, unless they hold a `secrets` field or something to substitute. */
export async function readShadowRequest(c: Call, substitutions: Substitutions): Promise<ShadowRequest> {
  const { bodyBytes } = c.get('service').limits
  const sent = await readSent(c, bodyBytes)
  let text: string
  try {
    text = textOf(await decompressed(sent, c.req.header('content-encoding'), bodyBytes))
  } catch (error) {
    // A real value could be in it, and no placeholder can be put in its place.
    if (substitutions.hasPlaceholders || (error as HttpError).status === 413) throw error
    const input = (): never => {
      throw error
    }
    return { body: sent, isChanged: false, size: 0, input }
  }
  const changed = substitutions.changesPrompts ? await substituted(c, text, substitutions) : text
  const served = withMember(changed, 'secrets', undefined)
  const isChanged = served !== text
  return {
    body: isChanged ? Buffer.from(served) : sent,
    isChanged,
    size: text.length,
    input: () => inputOf(c, c.get('body') ?? parseBody(c, text)),
  }
}
