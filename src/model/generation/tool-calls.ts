import { randomInt } from 'node:crypto'
import { isRecord } from '../../core/collections.js'
import type { ToolCall } from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'

/** How each family opens a call: Qwen and SmolLM2, Mistral, and Llama twice. Llama also answers in bare JSON. */
export const CALL_OPENERS = ['<tool_call>', '[TOOL_CALLS]', '<|python_tag|>', '<function=']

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

/** The calls at the start of `text`, in any family's syntax, and the text after them. */
function leadingCalls(text: string): { calls: ToolCall[]; rest: string } | undefined {
  const [opening = '', tagged, bracketed] =
    /^(?:<function=([\w.-]+)>|\[TOOL_CALLS\]\s*([\w.-]+)(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?|\[TOOL_CALLS\]|<tool_call>|<\|python_tag\|>)/.exec(
      text,
    ) ?? []
  const json = leadingJson(text.slice(opening.length))
  if (!json) return undefined
  const name = tagged ?? bracketed
  const values = name ? [{ name, arguments: json.value }] : [json.value].flat()
  // Without a marker, only an object that spells out its arguments is a call and not an answer in JSON.
  if (
    !opening &&
    !(values.length && values.every((value) => isRecord(value) && ('parameters' in value || 'arguments' in value)))
  )
    return undefined
  const calls = values.map(callOf)
  if (!calls.every((call) => call !== undefined)) return undefined
  return { calls, rest: text.slice(opening.length + json.length).replace(/^\s*(<\/tool_call>|<\/function>|;)?\s*/, '') }
}

/** Splits a reply into text and calls. A call that is malformed or cut off stays in the text, so nothing is lost. */
export function parseToolCalls(reply: string): { content: string; calls: ToolCall[] } {
  const calls: ToolCall[] = []
  let content = ''
  let rest = reply
  while (rest) {
    const found = leadingCalls(rest)
    if (found) {
      calls.push(...found.calls)
      rest = found.rest
      continue
    }
    const next = rest.slice(1).search(ANY_OPENER) + 1 || rest.length
    content += rest.slice(0, next)
    rest = rest.slice(next)
  }
  return { content, calls }
}
