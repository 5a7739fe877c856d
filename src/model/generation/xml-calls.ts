// Qwen3.5 and Qwen3-Coder write each argument as bare text:
// <function=get_weather>\n<parameter=city>\nOslo\n</parameter>\n</function>

import { isRecord } from '../../core/collections.js'
import type { Tool } from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'
import { type NamedArguments, PYTHON_CONSTANTS } from './python-calls.js'

const OPENING = /^\s*<function=([\w.-]+)>\s*(?=<parameter=|<\/function>)/
const PARAMETER = /^<parameter=([^<>\n]+)>\n?/
/** A value may itself hold the closing tag, so that tag counts only where the call goes on properly. */
const VALUE_END = /\n?<\/parameter>\s*(?=<parameter=[^<>\n]+>|<\/function>)/

/** The JSON types that a schema allows, or none if it does not say. */
function typesOf(schema: unknown): unknown[] {
  if (!isRecord(schema)) return []
  const choices = [schema.anyOf, schema.oneOf].flat().filter(isRecord)
  const listed = [schema.enum ?? []].flat().map((value) => (value === null ? 'null' : typeof value))
  return [schema.type ?? [], ...choices.map((choice) => choice.type ?? [])].flat().concat(listed)
}

/** Only the tool's schema can tell the text `42` from the number. */
function typed(text: string, schema: unknown): unknown {
  const types = typesOf(schema)
  const value = PYTHON_CONSTANTS.has(text.trim()) ? PYTHON_CONSTANTS.get(text.trim()) : tryParseJson(text)
  if (value === null && types.includes('null')) return null
  if (types.includes('string') || value === undefined || nestsTooDeep(value)) return text
  return types.length || (value && typeof value === 'object') ? value : text
}

/** The call at the start of `text`, and how much of the text it takes. One that is cut off has no values. */
export function leadingXmlCall(
  text: string,
  tools: readonly Tool[],
): { values: NamedArguments[]; length: number } | undefined {
  const [opening, name] = OPENING.exec(text) ?? []
  if (!opening) return undefined
  const schemas = tools.find((tool) => tool.function.name === name)?.function.parameters?.properties
  const entries: [string, unknown][] = []
  let rest = text.slice(opening.length)
  while (!rest.startsWith('</function>')) {
    const [tag, key] = PARAMETER.exec(rest) ?? []
    if (!tag) return undefined
    const end = VALUE_END.exec(rest)
    if (!end) return { values: [], length: text.length }
    entries.push([key, typed(rest.slice(tag.length, end.index), isRecord(schemas) && schemas[key])])
    rest = rest.slice(end.index + end[0].length)
  }
  const length = text.length - rest.length + '</function>'.length
  return { values: [{ name, arguments: Object.fromEntries(entries) }], length }
}
