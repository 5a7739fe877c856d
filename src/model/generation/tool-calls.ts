import { randomInt } from 'node:crypto'
import { isRecord } from '../../core/collections.js'
import type { Tool, ToolCall } from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'
import { leadingPythonCalls } from './python-calls.js'
import { leadingXmlCall } from './xml-calls.js'

/** How each family opens a call: Qwen and SmolLM, Mistral, and Llama in three ways. Llama's may also have no opener. */
export const CALL_OPENERS = ['<tool_call>', '[TOOL_CALLS]', '<|python_tag|>', '<|python_start|>', '<function=']

const ANY_OPENER = new RegExp(CALL_OPENERS.map((opener) => opener.replace(/[[\]|]/g, '\\$&')).join('|'))
/** JSON has these only in strings, and every opener has one. */
const NEVER_BARE = '<T\\'

const ID_CHARACTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789'

/** Nine characters, the only length that every family's template takes back. */
export const newCallId = (): string =>
  Array.from({ length: 9 }, () => ID_CHARACTERS[randomInt(ID_CHARACTERS.length)]).join('')

/**
 * The JSON object or array at the start of `text`, and how much of the text it takes. It gives up at an opener that is
 * outside a string, so that however many openers a reply has, no more than two searches cross any character.
 */
function leadingJson(text: string): { value: unknown; length: number } | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined
  let [depth, isInString] = [0, false]
  for (let at = 0; at < text.length; at++) {
    const character = text[at]
    if (character === '"') isInString = !isInString
    else if (isInString) at += Number(character === '\\')
    else if (NEVER_BARE.includes(character)) return undefined
    else if ('[{'.includes(character)) depth++
    else if (']}'.includes(character) && --depth === 0) {
      const value = tryParseJson(text.slice(0, at + 1))
      return value === undefined || nestsTooDeep(value) ? undefined : { value, length: at + 1 }
    }
  }
  return undefined
}

function callOf(value: unknown): ToolCall | undefined {
  if (!isRecord(value) || typeof value.name !== 'string') return undefined
  const given = value.arguments ?? value.parameters ?? {}
  const parsed = typeof given === 'string' ? tryParseJson(given) : given
  if (!isRecord(parsed)) return undefined
  return { id: newCallId(), type: 'function', function: { name: value.name, arguments: JSON.stringify(parsed) } }
}

/** Calls in JSON. `name` is given where the opener held it, and the JSON is then the arguments. */
function leadingJsonCalls(
  text: string,
  hasOpener: boolean,
  name?: string,
): { values: unknown[]; length: number } | undefined {
  const json = leadingJson(text)
  if (!json) return undefined
  const values = name ? [{ name, arguments: json.value }] : [json.value].flat()
  // Without an opener, only an object that spells out its arguments is a call and not an answer in JSON.
  const hasArguments = (value: unknown): boolean => isRecord(value) && ('parameters' in value || 'arguments' in value)
  return hasOpener || (values.length && values.every(hasArguments)) ? { values, length: json.length } : undefined
}

const OPENING =
  /^(?:<function=([\w.-]+)>|\[TOOL_CALLS\]\s*([\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?|\[TOOL_CALLS\]|<tool_call>|<\|python_(?:tag|start)\|>)/
const CLOSING = /^\s*(<\/tool_call>|<\/function>|<\|python_end\|>|;)?\s*/

/** What the start of `text` holds, in any family's syntax: calls, or else text up to the next opener. */
function leadingPart(text: string, tools: readonly Tool[]): { calls: ToolCall[]; content: string; rest: string } {
  const [opening = '', tagged, bracketed] = OPENING.exec(text) ?? []
  const body = text.slice(opening.length)
  const xmlStart = tagged ? 0 : opening.length
  const xml = leadingXmlCall(text.slice(xmlStart), tools)
  if (xml?.values.length === 0) return { calls: [], content: text, rest: '' }
  const found = xml ?? leadingJsonCalls(body, opening !== '', tagged ?? bracketed) ?? leadingPythonCalls(body)
  const calls = found?.values.map(callOf)
  if (found && calls?.every((call) => call !== undefined)) {
    const end = (xml ? xmlStart : opening.length) + found.length
    return { calls, content: '', rest: text.slice(end).replace(CLOSING, '') }
  }
  const next = text.slice(1).search(ANY_OPENER) + 1 || text.length
  return { calls: [], content: text.slice(0, next), rest: text.slice(next) }
}

/**
 * Splits a reply into text and calls. A call that is malformed or cut off stays in the text, so nothing is lost.
 * `tools` gives the arguments' types where the syntax has none.
 */
export function parseToolCalls(reply: string, tools: readonly Tool[] = []): { content: string; calls: ToolCall[] } {
  const calls: ToolCall[] = []
  let content = ''
  for (let rest = reply; rest; ) {
    const part = leadingPart(rest, tools)
    calls.push(...part.calls)
    content += part.content
    rest = part.rest
  }
  return { content, calls }
}
