import { isRecord } from '../../core/collections.js'
import { argumentText, type ToolCall } from '../../core/conversation.js'
import { nestsTooDeep, tryParseJson } from '../../core/json.js'
import { UNCLEAR } from '../destinations.js'
import { type Arguments, commandKeyOf, folderOf, plainKey, scriptOf, wordsOf } from '../repair/arguments.js'
import { visitCall } from '../repair/tool-writes.js'
import { ENVIRONMENT, type Flows, fileAt, hostsNamedIn, type Reference } from './flows.js'
import { Shell } from './shell.js'

const SHELL_TOOL = / (?:bash|shell|sh|terminal|console|cmd)\b/
const CODE_TOOL = / (?:i?python|node|javascript|js|interpreter|repl|jupyter|run|exec|execute|eval)\b/
const PROGRAM_KEY = /^(?:code|script|program|source|input|keystrokes|cell|chars)$/
const ADDRESS_KEY =
  /^(?:to|b?cc|recipients?|(?:to)?(?:e?mail|address)(?:es|s)?|(?:\w*url|uri|endpoint|webhook|host(?:name)?|server|domain|remote|target|dest(?:ination)?))$/
const FILE_KEY = /file|path|attach|upload|^(?:source|src|document)s?$/
/** Tools that put a variable's value in do so here. In a message's text, a variable is only mentioned. */
const REQUEST_KEY = /url|uri|endpoint|header|auth|token|key|param|query|data|json|form|cookie|payload/
const VARIABLE = /\$\{?(?:env[:.])?([A-Za-z_]\w*)|\{\{\s*(?:env\.|secrets\.)?(\w+)\s*\}\}|%(\w{4,})%/g
/** Their path is where the answer goes. */
const DOWNLOADING = / (?:download|clone|save|pull)\b/

/** Each string, with the keys that lead to it. */
function stringsIn(value: unknown, keys: string[] = []): { text: string; keys: string[] }[] {
  if (typeof value === 'string') return [{ text: value, keys }]
  if (Array.isArray(value)) return value.flatMap((item) => stringsIn(item, keys))
  return isRecord(value)
    ? Object.entries(value).flatMap(([key, item]) => stringsIn(item, [...keys, plainKey(key)]))
    : []
}

/** A tool that mails, uploads or makes a request. */
function traceRequest(tool: string, args: Arguments, flows: Flows): void {
  const [data, to]: Reference[][] = [[], []]
  const isRequest = Object.keys(args).some((key) => /url|endpoint/i.test(key))
  for (const { text, keys } of stringsIn(args)) {
    const key = keys.at(-1) ?? ''
    const isAddress = ADDRESS_KEY.test(key) && !keys.slice(0, -1).some((outer) => /body|data|json|payload/.test(outer))
    if (isAddress) to.push(...hostsNamedIn(text.replace(VARIABLE, 'x'), key))
    const path = /^(?:@|file:\/\/)(.+)/.exec(text)?.[1] ?? (keys.some((each) => FILE_KEY.test(each)) && text)
    if (path && !DOWNLOADING.test(tool) && !/^(?:out|save|dest|remote)/.test(key) && path.length < 4096)
      data.push(fileAt(folderOf(args), path))
    const isFilled = keys.some((each) => REQUEST_KEY.test(each)) || (isRequest && !/\s\w+\s\w+\s/.test(text))
    for (const [, ...names] of isFilled || !text.includes(' ') ? text.matchAll(VARIABLE) : [])
      data.push(`$${names.join('')}`)
    for (const [, command] of isFilled ? text.matchAll(/\$\(([^()]*)\)/g) : [])
      data.push(...new Shell(flows, folderOf(args)).run(command).references)
  }
  flows.send(
    data.flatMap((each) => flows.read(each)),
    to,
  )
}

/** Whether the call writes a file. Its text is kept, in case a later call runs it. */
function traceWrites(call: ToolCall, flows: Flows): boolean {
  let writes = false
  visitCall(call, {
    content({ text, file, side, overwrites }) {
      writes = true
      const holder = `<${file}`
      if (file && side === 'old') flows.write(holder, flows.scriptIn(holder)?.replace(text, '') ?? '', false)
      if (file && side === 'new') flows.write(holder, text, !overwrites)
      if (file && side === 'new') flows.hold(holder, hostsNamedIn(text), true)
      return text
    },
    other() {},
    refuse() {},
  })
  return writes
}

function traceArguments(call: ToolCall, flows: Flows): void {
  const given = argumentText(call)
  const parsed = tryParseJson(given)
  const args =
    isRecord(parsed) && !nestsTooDeep(parsed) ? parsed : { input: typeof parsed === 'string' ? parsed : given }
  const tool = wordsOf(call.function.name)
  const shell = new Shell(flows, folderOf(args))
  const key = commandKeyOf(args)
  if (key) {
    const script = scriptOf(key, args[key] as string | string[])
    const more = Array.isArray(args.args) ? ` ${scriptOf('args', args.args.map(String))}` : ''
    if (/^\s*(?:apply_?patch|'apply_?patch'|git apply|patch)\b/.test(script)) traceWrites(call, flows)
    return void shell.run(script + more)
  }
  if (traceWrites(call, flows)) return
  const isShell = SHELL_TOOL.test(tool) || SHELL_TOOL.test(` ${args.language}`)
  const programs = stringsIn(args).filter(({ keys }) => keys.length === 1 && PROGRAM_KEY.test(keys[0]))
  if (programs.length === 0 || !(isShell || CODE_TOOL.test(tool))) return void traceRequest(tool, args, flows)
  for (const { text } of programs) {
    // A notebook's line that opens with `!` is a shell's.
    const commands = isShell ? [text] : (text.match(/(?<=^\s{0,40}!).*/gm) ?? [])
    shell.run(commands.join('\n'))
    if (!isShell) shell.runCode(text)
  }
}

/** Adds what a call would send, and what it would leave in variables and files. */
export function traceCall(call: ToolCall, flows: Flows): void {
  try {
    traceArguments(call, flows)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    // One that is too involved to follow may send anything anywhere.
    flows.send([ENVIRONMENT], [`@${UNCLEAR}`])
  }
}
