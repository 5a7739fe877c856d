import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../../core/collections.js'
import { argumentText, type ToolCall, withArguments } from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'
import { stringifyMarked, withIntegersMarked } from '../../core/long-integers.js'
import { type Arguments, commandKeyOf, fileOf, folderOf, plainKey, runsScript, scriptOf, wordsOf } from './arguments.js'
import type { Visitor } from './file-text.js'
import { isPatch, visitPatch } from './patch.js'
import { visitScript } from './shell-writes.js'

const CONTENT_KEY = /^(?:(?:file|new|code)?contents?|(?:file)?text|data|body)$/
const NEW_KEY = /^(?:new(?:str|string|text)?|replace(?:ment|with)?|insert(?:text)?|codeedit)$/
const OLD_KEY = /^(?:old(?:str|string|text|content)?|search|find|original)$/
const PATCH_KEY = /^(?:patch|diff|input|patchtext)$/
/** A program that is run can write anywhere. */
export const PROGRAM_KEY = /^(?:code|script|program|keystrokes)$/
/** Said to a person about the change, and not written to the file. */
const REMARK_KEY = /^(?:description|explanation|instructions?|reason|justification|summary|thought|(?:commit)?message)$/
/** With one of these, the content replaces only a part of the file. */
const PLACE_KEY = /(?<!new)line(?!count|ending)|offset|range|position|^start|^end|^append$/
/** A call with one of these sends its text somewhere, and its path is an attachment or a route. */
const ADDRESS_KEY = /^(?:url|host|method|to|recipients?|channel(?:id)?|subject)$/

const WRITING = / (?:write|overwrite|edit|editor|save|append|insert|replace|patch)\b/
const MAKING_FILE = /^(?=.* (?:create|update|modify|put|upload|add|new|push)\b).* files?\b/
const NOT_WRITING = / (?:send|mail|email|post|comment|review|search|grep|find|read|view|request)\b/

interface Place {
  /** The tool's name, as words. */
  tool: string
  file?: string
  /** Whether the arguments around it already showed that the call writes a file. */
  writes: boolean
}

function visitCommand(key: string, command: string | string[], folder: string, visitor: Visitor): unknown {
  if (typeof command === 'string') return visitScript(command, folder, visitor)
  if (plainKey(key) === 'commands') return command.map((each) => visitScript(each, folder, visitor))
  if (runsScript(command)) return command.with(2, visitScript(command[2], folder, visitor))
  if (command.length === 2 && /^apply_?patch$/.test(command[0]))
    return command.with(1, visitPatch(command[1], { folder }, visitor))
  // A list of words has no heredoc, so nothing in it is changed.
  visitScript(scriptOf(key, command), folder, visitor)
  return command
}

function visitArguments(args: Arguments, outer: Place, visitor: Visitor): Arguments {
  const { tool } = outer
  const keys = Object.keys(args).flatMap((key) => (args[key] === null || args[key] === false ? [] : plainKey(key)))
  const has = (...patterns: RegExp[]): boolean => keys.some((key) => patterns.some((pattern) => pattern.test(key)))
  const file = fileOf(args) ?? outer.file
  const isNamedSo = WRITING.test(tool) || MAKING_FILE.test(tool)
  const isShapedSo = has(CONTENT_KEY, NEW_KEY, PATCH_KEY) && !has(ADDRESS_KEY) && !NOT_WRITING.test(tool)
  const writes = outer.writes || (file ? isNamedSo || isShapedSo : isNamedSo && / files?\b/.test(tool))
  const mode = wordsOf([args.command, args.mode, args.operation].filter((word) => typeof word === 'string').join(' '))
  // Some models fill in every argument of an editor tool, so its command counts for more than which of them it has.
  const keepsRest = has(PLACE_KEY, OLD_KEY) || / (?:append|insert|view|undo)\b/.test(tool + mode) || mode === ' a'
  const overwrites = mode === ' create' || !keepsRest
  const commandKey = commandKeyOf(args)

  const visit = (given: string, value: unknown): unknown => {
    const key = plainKey(given)
    if (given === commandKey) return visitCommand(given, value as string | string[], folderOf(args), visitor)
    if (isRecord(value)) return visitArguments(value, { tool, file, writes }, visitor)
    // Content in a list, such as a list of lines, has no place for a line break.
    if (Array.isArray(value)) return value.map((item) => visit(PROGRAM_KEY.test(key) ? given : '', item))
    if (typeof value !== 'string') return value
    if (PATCH_KEY.test(key) && (writes ? key !== 'input' || isPatch(value) : isNamedSo && isPatch(value)))
      return visitPatch(value, { folder: folderOf(args), file }, visitor)
    if (writes && CONTENT_KEY.test(key)) return visitor.content({ text: value, file, side: 'new', overwrites })
    if (writes && (NEW_KEY.test(key) || OLD_KEY.test(key)))
      return visitor.content({ text: value, file, side: OLD_KEY.test(key) ? 'old' : 'new', overwrites: false })
    if (writes ? !REMARK_KEY.test(key) : PROGRAM_KEY.test(key)) visitor.other(value)
    return value
  }
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [key, visit(key, value)]))
}

/** Whether its name, and not only the shape of its arguments, says that it writes files. A shell does. */
export function isFileTool(call: ToolCall): boolean {
  const [tool, args] = [wordsOf(call.function.name), tryParseJson(argumentText(call))]
  return WRITING.test(tool) || MAKING_FILE.test(tool) || (isRecord(args) && commandKeyOf(args) !== undefined)
}

/**
 * Shows the visitor each text of a call that may reach a file, and gives the call with what the visitor put in their
 * place. It is the same call if nothing changed. A tool is known by its name and the names of its arguments.
 */
export function visitCall(call: ToolCall, visitor: Visitor): ToolCall {
  const given = argumentText(call)
  const marked = withIntegersMarked(given)
  const args = tryParseJson(marked)
  const tool = wordsOf(call.function.name)
  if (isRecord(args) && !nestsTooDeep(args)) {
    const visited = visitArguments(args, { tool, writes: false }, visitor)
    return isDeepStrictEqual(visited, args)
      ? call
      : withArguments(call, marked === given ? JSON.stringify(visited) : stringifyMarked(visited))
  }
  if (args === undefined && isPatch(given)) return withArguments(call, visitPatch(given, { folder: '' }, visitor))
  // A lenient client may yet make a write of arguments that cannot be read here.
  if (!NOT_WRITING.test(tool)) visitor.other(given)
  return call
}
