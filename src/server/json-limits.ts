import { MAX_NESTING } from '../core/json.js'
import { HttpError } from './errors.js'
import { stringEnd } from './json-text.js'

/** The body limit leaves room for images, which are few values. A run of 10,000 turns has a twentieth of these. */
export const MAX_VALUES = 2 ** 21
/** Strings, lists and objects, each of which costs far more to read than a number. That run has half of these. */
const MAX_LARGE_VALUES = 2 ** 19
const MAX_FIELDS = 2 ** 14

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

const [QUOTE, COMMA, OPEN_LIST, OPEN_OBJECT, CLOSE_LIST, CLOSE_OBJECT] = Buffer.from('",[{]}')

/** Asked before parsing, since a million open brackets take the parser a while, and many millions of values gigabytes. */
export function refuseCostly(json: string, mostValues: number): void {
  const mostItems = mostValues / 16
  // A list of activations has few brackets, and walking through its digits would take as long as parsing them.
  if (json.length < 2 * mostItems && !['[', '{', '"'].some((mark) => hasMany(json, mark))) return
  /** How many more each open list or object may have. */
  const room = new Int32Array(MAX_NESTING + 1)
  let depth = 0
  let values = 0
  let large = 0
  for (let at = 0; at < json.length && depth >= 0; at++) {
    const mark = json.charCodeAt(at)
    if (mark === COMMA) {
      if (++values > mostValues) throw tooMany(mostValues, 'values')
      if (--room[depth] === 0)
        throw new HttpError(
          400,
          'bad-input',
          `the body has a list of over ${mostItems} items, or an object of over ${MAX_FIELDS} fields`,
        )
    } else if (mark === CLOSE_LIST || mark === CLOSE_OBJECT) depth--
    else if (mark === QUOTE || mark === OPEN_LIST || mark === OPEN_OBJECT) {
      if (++large > MAX_LARGE_VALUES) throw tooMany(MAX_LARGE_VALUES, 'strings, lists and objects')
      if (mark === QUOTE) at = stringEnd(json, at) - 1
      else if (depth < MAX_NESTING) room[++depth] = mark === OPEN_LIST ? mostItems : MAX_FIELDS
      else throw new HttpError(400, 'bad-input', `the body is nested more than ${MAX_NESTING} levels deep`)
    }
  }
}
