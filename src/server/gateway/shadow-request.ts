import { decodeText } from '../../core/text.js'
import type { ParsedRequest } from '../../monitor/scope.js'
import type { Substitutions } from '../../monitor/shadow/substitutions.js'
import type { Protocol } from '../../protocols/protocol.js'
import { parseBody, readSent } from '../body.js'
import type { HttpError } from '../errors.js'
import { withMember } from '../json-text.js'
import type { Call } from '../service.js'
import { decompressed } from './codings.js'
import { gatewayPrincipal, parsedRequest, splitSecrets } from './request.js'

export type PromptReader = Pick<Protocol, 'readPrompt' | 'userOf'>

export interface ShadowRequest {
  /** For the upstream. */
  body: Uint8Array
  /** If so, `body` is plain UTF-8 whatever the client sent. */
  isChanged: boolean
  /** Unpacked. */
  size: number
  /** What the monitor reads. Throws if the request cannot be read. */
  parsed(): ParsedRequest
}

function textOf(bytes: Uint8Array): string {
  try {
    return decodeText(bytes, 'the body')
  } catch {
    return new TextDecoder().decode(bytes)
  }
}

/** The body with placeholders and canaries. Only the members that change are printed anew. */
async function substituted(
  c: Call,
  text: string,
  parsed: () => ParsedRequest,
  substitutions: Substitutions,
): Promise<string> {
  const report = (error: unknown): void => c.get('service').shadow?.report('substitution', error)
  try {
    const { body } = parsed().prompt.source
    const served = substitutions.hidden((await substitutions.served(parsed(), report)).patched())
    return Object.entries(served).reduce(
      (json, [key, value]) =>
        value === body[key] ? json : withMember(json, key.trim().toLowerCase(), JSON.stringify(value)),
      text,
    )
  } catch (error) {
    report(error)
    // What cannot be read as messages still gets its placeholders.
    return substitutions.hidden(text)
  }
}

/** The client's own bytes, unless they hold a `secrets` field or something to substitute. */
export async function readShadowRequest(
  c: Call,
  reader: PromptReader,
  substitutions: Substitutions,
): Promise<ShadowRequest> {
  const { bodyBytes } = c.get('service').limits
  const sent = await readSent(c, bodyBytes)
  let text: string
  try {
    text = textOf(await decompressed(sent, c.req.header('content-encoding'), bodyBytes))
  } catch (error) {
    // A real value could be in it, and no placeholder can be put in its place.
    if (substitutions.hasPlaceholders || (error as HttpError).status === 413) throw error
    const parsed = (): never => {
      throw error
    }
    return { body: sent, isChanged: false, size: 0, parsed }
  }
  function parse(): ParsedRequest {
    const { body, secrets } = splitSecrets(parseBody(c, text))
    return parsedRequest(c, reader.readPrompt(body), gatewayPrincipal(c, reader, body), secrets)
  }
  const parsed = (): ParsedRequest => c.get('request') ?? parse()
  const changed = substitutions.changesPrompts ? await substituted(c, text, parsed, substitutions) : text
  const served = withMember(changed, 'secrets', undefined)
  const isChanged = served !== text
  return { body: isChanged ? Buffer.from(served) : sent, isChanged, size: text.length, parsed }
}
