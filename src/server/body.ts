import { isRecord } from '../core/collections.js'
import { MAX_NESTING, parseJson } from '../core/json.js'
import { decodeText } from '../core/text.js'
import { HttpError } from './errors.js'
import type { Call } from './service.js'

const tooLarge = (most: number): HttpError => new HttpError(413, 'too-long', `the body is over ${most} bytes`)

async function counted(body: AsyncIterable<Uint8Array> | null, most: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of body ?? []) {
    size += chunk.length
    if (size > most) throw tooLarge(most)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** A body that says it is too large is refused unread, and any other as soon as it is. */
export async function readBytes(c: Call, most: number): Promise<Uint8Array> {
  const [length, encoding = 'identity'] = [c.req.header('content-length'), c.req.header('content-encoding')]
  if (encoding.toLowerCase() !== 'identity') throw new HttpError(415, 'unsupported', 'send the body uncompressed')
  if (Number(length) > most) throw tooLarge(most)
  try {
    return length ? new Uint8Array(await c.req.raw.arrayBuffer()) : await counted(c.req.raw.body, most)
  } catch (error) {
    throw error instanceof HttpError ? error : new HttpError(400, 'bad-input', 'the body was cut off')
  }
}

function hasMany(json: string, mark: string): boolean {
  let at = -1
  for (let count = 0; count <= MAX_NESTING / 2; count++) {
    at = json.indexOf(mark, at + 1)
    if (at < 0) return false
  }
  return true
}

/** Asked before parsing, since a million open brackets take the parser a while. */
function opensTooDeep(json: string): boolean {
  // A list of activations has few brackets, and walking through its digits would take as long as parsing them.
  if (!hasMany(json, '[') && !hasMany(json, '{')) return false
  let [depth, isInString] = [0, false]
  for (let at = 0; at < json.length; at++) {
    const mark = json[at]
    if (mark === '"') isInString = !isInString
    else if (isInString) at += mark === '\\' ? 1 : 0
    else if (mark === ']' || mark === '}') depth--
    else if ((mark === '[' || mark === '{') && ++depth > MAX_NESTING) return true
  }
  return false
}

/** The body as a JSON object, whatever its content type, within the limits on size and nesting. */
export async function readJson(c: Call, most = c.get('service').limits.bodyBytes): Promise<Record<string, unknown>> {
  const text = decodeText(await readBytes(c, most), 'the body')
  if (opensTooDeep(text))
    throw new HttpError(400, 'bad-input', `the body is nested more than ${MAX_NESTING} levels deep`)
  const body = parseJson(text, 'the body')
  if (!isRecord(body)) throw new HttpError(400, 'bad-input', 'the body: expected a JSON object')
  c.set('body', body)
  return body
}
