import { isRecord } from './collections.js'

/** The keys that lead to a value inside JSON. */
export type JsonPath = (string | number)[]

export type Json = Record<string, unknown>

export interface JsonEdit {
  path: JsonPath
  /** Undefined removes an object's member. */
  value: unknown
}

export const valueAt = (root: unknown, path: JsonPath): unknown =>
  path.reduce<unknown>(
    (value, key) =>
      value && typeof value === 'object' && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
    root,
  )

/** The value with the edits made. Only what lies on the way to an edit is copied. */
export function edited<T>(root: T, edits: readonly JsonEdit[]): T {
  const holder: Json = { root }
  const copies = new Set<unknown>()
  nextEdit: for (const { path, value } of edits) {
    let [parent, key]: [Json, string | number] = [holder, 'root']
    for (const next of path) {
      const child = parent[key]
      // An earlier edit has removed or replaced it.
      if (!child || typeof child !== 'object') continue nextEdit
      if (!copies.has(child)) parent[key] = Array.isArray(child) ? [...child] : { ...child }
      parent = parent[key] as Json
      copies.add(parent)
      key = next
    }
    if (value === undefined) delete parent[key]
    else parent[key] = value
  }
  return holder.root as T
}

/** JSON's kind of object, unlike a date, a URL or a buffer. */
export const isPlainObject = (value: unknown): value is Json =>
  isRecord(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value))

/** Passes every string through `map`. The same value if none changes. `path` is reused, so copy it to keep it. */
export function mapStrings<T>(root: T, map: (text: string, path: JsonPath) => string): T {
  const edits: JsonEdit[] = []
  const path: JsonPath = []
  function visit(value: unknown): void {
    if (typeof value === 'string') {
      const mapped = map(value, path)
      if (mapped !== value) edits.push({ path: [...path], value: mapped })
    }
    for (const [key, item] of Array.isArray(value)
      ? value.entries()
      : isPlainObject(value)
        ? Object.entries(value)
        : []) {
      path.push(key)
      visit(item)
      path.pop()
    }
  }
  visit(root)
  return edited(root, edits)
}

/** Such as `messages[0].content`. */
export const describePath = (path: readonly PropertyKey[]): string =>
  path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .replace(/^\./, '')
