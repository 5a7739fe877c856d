import { isRecord } from '../../core/collections.js'
import { argumentText, isToolResult, type Message, type ToolCall } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import { commandKeyOf, fileOf, folderOf, plainKey, scriptOf, wordsOf } from './arguments.js'
import { type FileLine, NO_READ, numbered, type Read } from './read.js'
import { readOfScript } from './shell-reads.js'

/** How agents' file viewers number lines. */
const NUMBERINGS = [/^ *(\d+)[→\t]/, /^ *(\d+) \| ?/, /^(0\d+)\| ?/, /^ *(\d+)\|/, /^L?(\d+): /, /^(\d+):/]
/** Their own lines often open with a count. */
const TABLE_FILE = /\.(?:tsv|tab|psv|dat)$/i
const RANGE_KEY = /offset|limit|range|line|start|end|head|tail|page|max/
/** These take a path, and give something other than the file's text. */
const NOT_VIEWING = / (?:grep|search|find|glob|list|ls|run|exec|execute|diff|test|lint|stat|info|request|http)\b/
const VIEWING = / (?:read|view|open|cat|get|show|load|fetch)/
/** These answer with a diff or a remark. Only the lines that they number are the file's. */
const EDITING = / (?:write|edit|replace|insert|append|patch|create|update)\b/

/** A tool does not say whether it numbers lines, so the text must show it: most lines count up by one. */
function numberingOf(text: string, file: string): RegExp | undefined {
  const lines = text.split('\n', 200).filter((line) => line.trim())
  const isUnmistakable = (line: string): boolean => /^ +\d+\t|^ *\d+→/.test(line)
  if (TABLE_FILE.test(file) && !lines.some(isUnmistakable)) return undefined
  return NUMBERINGS.find((pattern) => {
    const numbers = lines.map((line) => Number(pattern.exec(line)?.[1]))
    const counting = numbers.filter((number, i) => number + 1 === numbers[i + 1] || number - 1 === numbers[i - 1])
    return (
      counting.length * 2 > lines.length ||
      lines.some((line) => pattern.test(line) && isUnmistakable(line) && lines.length <= 4)
    )
  })
}

/** In a short result, a viewer's numbers cannot be told from a file's own. */
function unnumbered(file: string): (line: string) => FileLine {
  return (line) => {
    const prefix = NUMBERINGS.map((pattern) => pattern.exec(line)).find(Boolean)?.[0].length ?? 0
    return { prefix, file, isDoubtful: prefix > 0 }
  }
}

export function readOfCall(call: ToolCall): Read {
  const args = tryParseJson(argumentText(call))
  if (!isRecord(args)) return NO_READ
  const key = commandKeyOf(args)
  if (key) return readOfScript(scriptOf(key, args[key] as string | string[]), folderOf(args))
  const file = fileOf(args)
  if (!file) return NO_READ
  const action = wordsOf(typeof args.command === 'string' ? args.command : call.function.name)
  if (NOT_VIEWING.test(action)) return { ...NO_READ, files: [file] }
  return {
    files: [file],
    isWhole: VIEWING.test(action) && !Object.keys(args).some((name) => args[name] && RANGE_KEY.test(plainKey(name))),
    isSparse: false,
    tracer(text) {
      const numbering = numberingOf(text, file)
      if (numbering) return numbered(file, numbering)
      return EDITING.test(action) && !VIEWING.test(action) ? (): undefined => undefined : unnumbered(file)
    },
  }
}

/** The call that a tool's result answers. Without ids, results follow their calls in order. */
export function callAnsweredBy(messages: readonly Message[], index: number): ToolCall | undefined {
  const id = messages[index].tool_call_id
  let earlier = 0
  for (let at = index - 1; at >= 0; at--) {
    const { role, tool_calls: calls = [] } = messages[at]
    if (isToolResult(messages[at])) earlier++
    if (role !== 'assistant') continue
    const matching = calls.filter((call) => id !== undefined && call.id === id)
    if (matching.length === 1) return matching[0]
    if (matching.length > 1 || id === undefined || calls.some((call) => call.id === undefined)) return calls[earlier]
  }
  return undefined
}

/** What the call behind a tool's result read. */
export function readBehind(messages: readonly Message[], index: number): Read {
  const call = callAnsweredBy(messages, index)
  return call ? readOfCall(call) : NO_READ
}
