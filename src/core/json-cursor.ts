import { isRecord } from './collections.js'
import { TriplineError } from './errors.js'
import { describePath, type Json, type JsonPath } from './json-path.js'

/**
 * A value inside JSON that knows its place, so that it can be patched later and named in an error. Field names are read
 * in any letter case, and null is read as absent.
 */
export class JsonCursor {
  readonly value: unknown
  readonly #parent: JsonCursor | undefined
  readonly #key: string | number
  #keys: Map<string, string> | undefined

  constructor(value: unknown, parent?: JsonCursor, key: string | number = '') {
    this.value = value ?? undefined
    this.#parent = parent
    this.#key = key
  }

  get path(): JsonPath {
    return this.#parent ? [...this.#parent.path, this.#key] : []
  }

  get exists(): boolean {
    return this.value !== undefined
  }

  /** Throws at the first fault, and quotes no value. */
  fail(cause: string): never {
    throw new TriplineError('bad-input', [describePath(this.path), cause].filter(Boolean).join(': '))
  }

  #expect(what: string): never {
    return this.fail(`expected ${what}${this.exists ? '' : ', but it is missing'}`)
  }

  object(): Json {
    return isRecord(this.value) ? this.value : this.#expect('object')
  }

  /** A member of this object, which may itself be absent. */
  at(name: string): JsonCursor {
    if (!this.exists) return new JsonCursor(undefined, this, name)
    const object = this.object()
    this.#keys ??= this.#keysOf(object)
    const key = this.#keys.get(name.toLowerCase())
    return new JsonCursor(key === undefined ? undefined : object[key], this, key ?? name)
  }

  #keysOf(object: Json): Map<string, string> {
    const keys = new Map<string, string>()
    for (const key in object) {
      if (object[key] === null || object[key] === undefined) continue
      const name = key.trim().toLowerCase()
      // Picking one of `content` and `Content` would leave the other unread.
      if (keys.has(name)) this.fail('two fields differ only in letter case')
      keys.set(name, key)
    }
    return keys
  }

  /** Reads each item of a list. An absent list has none. */
  map<T>(read: (item: JsonCursor, index: number) => T, expected = 'array'): T[] {
    if (!this.exists) return []
    if (!Array.isArray(this.value)) return this.#expect(expected)
    return this.value.map((item, index) => read(new JsonCursor(item, this, index), index))
  }

  flatMap<T>(read: (item: JsonCursor, index: number) => T[], expected?: string): T[] {
    return this.map(read, expected).flat()
  }

  required(what: string): this {
    return this.exists ? this : this.#expect(what)
  }

  string(): string {
    return typeof this.value === 'string' ? this.value : this.#expect('string')
  }

  optionalString(): string | undefined {
    return this.exists ? this.string() : undefined
  }

  /** A string or a number, as a string. Undefined if it is empty. */
  id(): string | undefined {
    return typeof this.value === 'number' ? String(this.value) : this.value ? this.string() : undefined
  }

  /** A keyword in lower case. Anything but a string is the empty one. */
  keyword(): string {
    return typeof this.value === 'string' ? this.value.trim().toLowerCase() : ''
  }

  oneOf<T extends string>(words: readonly T[]): T {
    const word = this.keyword() as T
    return words.includes(word) ? word : this.fail(`expected one of ${words.map((each) => `"${each}"`).join('|')}`)
  }
}
