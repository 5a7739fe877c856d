import { nestsTooDeep, tryParseJson } from '../../core/json.js'

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d[\d.eE+-]*|[{}[\]]/g

/** A string or a number among a call's arguments. */
export interface Value {
  text: string
  /** The top-level argument that holds it, and the nearest key before it. */
  argument: string
  key: string
  /** Where it is written in the JSON text. */
  start: number
}

/** Rewrites the strings and numbers in JSON text, and leaves all else as it is: key order, long numbers, repeated keys. */
export function mapValues(json: string, map: (value: Value) => string): string {
  let [argument, key, depth] = ['', '', 0]
  return json.replace(JSON_TOKEN, (token, colon: string | undefined, start: number) => {
    if (colon) {
      key = JSON.parse(token.slice(0, -colon.length))
      if (depth === 1) argument = key
    } else if (/^[{[]/.test(token)) depth++
    else if (/^[}\]]/.test(token)) depth--
    else {
      const text = token.startsWith('"') ? JSON.parse(token) : token
      const mapped = map({ text, argument, key, start })
      if (mapped !== text) return token.startsWith('"') || !/^[1-9]\d*$/.test(mapped) ? JSON.stringify(mapped) : mapped
    }
    return token
  })
}

/** None if it is not JSON. */
export function valuesOf(json: string): Value[] {
  const values: Value[] = []
  if (tryParseJson(json) !== undefined) mapValues(json, (value) => values[values.push(value) - 1].text)
  return values
}

const countKeys = (json: string): number => [...json.matchAll(JSON_TOKEN)].filter(([, colon]) => colon).length

export function hasRepeatedKeys(json: string): boolean {
  const parsed = tryParseJson(json)
  return parsed !== undefined && !nestsTooDeep(parsed) && countKeys(json) !== countKeys(JSON.stringify(parsed))
}
