import { isRecord } from '../core/collections.js'
import { MAX_NESTING, parseJson } from '../core/json.js'
import { decodeText } from '../core/text.js'
import { HttpError } from './errors.js'
import { stringEnd } from './json-text.js'
import type { Call } from './service.js'

/** The body limit leaves room for images, which are few values. A run of 10,000 turns has a twentieth of these. */
const MAX_VALUES = 2 ** 21
/** Strings, lists and objects, each of which costs far more to read than a number. That run has half of these. */
const MAX_LARGE_VALUES = 2 ** 19
const MAX_FIELDS = 2 ** 14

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

/** The bytes as they were sent. A body that says it is too large is refused unread, and any other as soon as it is. */
export async function readSent(c: Call, most: number): Promise<Uint8Array> {
  const length = c.req.header('content-length')
  if (Number(length) > most) throw tooLarge(most)
  try {
    return length ? new Uint8Array(await c.req.raw.arrayBuffer()) : await counted(c.req.raw.body, most)
  } catch (error) {
    throw error instanceof HttpError ? error : new HttpError(400, 'bad-input', 'the body was cut off')
  }
}

export async function readBytes(c: Call, most: number): Promise<Uint8Array> {
  if ((c.req.header('content-encoding') ?? 'identity').toLowerCase() !== 'identity')
    throw new HttpError(415, 'unsupported', 'send the body uncompressed')
  return readSent(c, most)
}

const tooMany = (most: number, what: string): HttpError =>
  new HttpError(413, 'too-long', `the body holds more than ${most} ${what}`)

function hasMany(json: string, mark: string): boolean {
  let at = -1
  for (let count = 0; count <= MAX_NESTING / 2; count++) {
    at = json.indexOf(mark, at + 1)
    if (at < 0) return false
  }
  return true
}

const [QUOTE, COMMA, COLON, OPEN_LIST, OPEN_OBJECT, CLOSE_LIST, CLOSE_OBJECT] = Buffer.from('",:[{]}')

/** Asked before parsing, since a million open brackets take the parser a while, and many millions of values gigabytes. */
function refuseCostly(json: string, mostValues: number): void {
  // A list of activations has few brackets, and walking through its digits would take as long as parsing them.
  if (json.length < 2 * mostValues && !['[', '{', '"'].some((mark) => hasMany(json, mark))) return
  /** So far, in each open object. */
  const fields = new Uint32Array(MAX_NESTING + 1)
  let depth = 0
  let values = 0
  let large = 0
  for (let at = 0; at < json.length && depth >= 0; at++) {
    const mark = json.charCodeAt(at)
    if (mark === COMMA) {
      if (++values > mostValues) throw tooMany(mostValues, 'values')
    } else if (mark === COLON) {
      if (++fields[depth] > MAX_FIELDS) throw tooMany(MAX_FIELDS, 'fields in one object')
    } else if (mark === CLOSE_LIST || mark === CLOSE_OBJECT) depth--
    else if (mark === QUOTE || mark === OPEN_LIST || mark === OPEN_OBJECT) {
      if (++large > MAX_LARGE_VALUES) throw tooMany(MAX_LARGE_VALUES, 'strings, lists and objects')
      if (mark === QUOTE) at = stringEnd(json, at) - 1
      else if (depth < MAX_NESTING) fields[++depth] = 0
      else throw new HttpError(400, 'bad-input', `the body is nested more than ${MAX_NESTING} levels deep`)
    }
  }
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
  return parseBody(c, decodeText(await readBytes(c, mostBytes), 'the body'), mostValues)
}
