import { isRecord } from '../core/collections.js'
import { parseJson } from '../core/json.js'
import { decodeText, encodingOf } from '../core/text.js'
import { HttpError } from './errors.js'
import { MAX_VALUES, refuseCostly } from './json-limits.js'
import type { Call } from './service.js'

/** A longer body's opening is looked at first, and if that is refused the rest is not kept. */
const OPENING_BYTES = 2 * 2 ** 20

const tooLarge = (most: number): HttpError => new HttpError(413, 'too-long', `the body is over ${most} bytes`)

type OpeningCheck = (opening: Buffer) => void

async function counted(
  body: AsyncIterable<Uint8Array> | null,
  most: number,
  check?: OpeningCheck,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  let size = 0
  let refusal: unknown
  for await (const chunk of body ?? []) {
    size += chunk.length
    if (size > most) throw tooLarge(most)
    // It is still read to its end, since many clients take no answer until they have sent it all.
    if (refusal) continue
    chunks.push(chunk)
    try {
      if (size > OPENING_BYTES && size - chunk.length <= OPENING_BYTES) check?.(Buffer.concat(chunks, OPENING_BYTES))
    } catch (error) {
      refusal = error
    }
  }
  if (refusal) throw refusal
  return Buffer.concat(chunks)
}

/** The bytes as they were sent. A body that says it is too large is refused unread, and any other as soon as it is. */
export async function readSent(c: Call, most: number, check?: OpeningCheck): Promise<Uint8Array> {
  const length = c.req.header('content-length')
  if (Number(length) > most) throw tooLarge(most)
  try {
    const isReadWhole = length && !(check && Number(length) > OPENING_BYTES)
    return isReadWhole ? new Uint8Array(await c.req.raw.arrayBuffer()) : await counted(c.req.raw.body, most, check)
  } catch (error) {
    throw error instanceof HttpError ? error : new HttpError(400, 'bad-input', 'the body was cut off')
  }
}

export async function readBytes(c: Call, most: number, check?: OpeningCheck): Promise<Uint8Array> {
  if ((c.req.header('content-encoding') ?? 'identity').toLowerCase() !== 'identity')
    throw new HttpError(415, 'unsupported', 'send the body uncompressed')
  return readSent(c, most, check)
}

/** The body's text as a JSON object, within the limits on values and nesting. */
export function parseBody(c: Call, text: string, mostValues = MAX_VALUES): Record<string, unknown> {
  refuseCostly(text, mostValues)
  const body = parseJson(text, 'the body')
  if (!isRecord(body)) throw new HttpError(400, 'bad-input', 'the body: expected a JSON object')
  c.set('body', body)
  return body
}

/** The body as a JSON object, whatever its content type. */
export async function readJson(
  c: Call,
  mostBytes = c.get('service').limits.bodyBytes,
  mostValues = MAX_VALUES,
): Promise<Record<string, unknown>> {
  const bytes = await readBytes(c, mostBytes, (opening) => {
    if (encodingOf(opening) === 'utf-8') refuseCostly(opening.toString('latin1'), mostValues)
  })
  return parseBody(c, decodeText(bytes, 'the body'), mostValues)
}
