import { isRecord } from '../../core/collections.js'
import { argumentText, type ToolCall } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import { resolvePath } from './paths.js'

export type Arguments = Record<string, unknown>

/** `filePath`, `file_path` and `FilePath` are one name. */
export const plainKey = (key: string): string => key.toLowerCase().replace(/[_-]/g, '')

/** The words of a tool's name, as in `mcp__fs__writeFile`, with a space before each. */
export const wordsOf = (name: string): string =>
  ` ${name.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, ' ').toLowerCase()}`

export const PATH_KEY = /^(?:(?:target|absolute|relative|notebook)?(?:file|path|filepath)|filename|fileid|uri)$/
const FOLDER_KEY = /^(?:cwd|workdir|workingdir(?:ectory)?|directory|dir)$/
const COMMAND_KEY = /^(?:command|commands|cmd|commandline)$/

function stringUnder(args: Arguments, pattern: RegExp): string | undefined {
  const found = Object.entries(args).find(([key, value]) => typeof value === 'string' && pattern.test(plainKey(key)))
  return found?.[1] as string | undefined
}

export const folderOf = (args: Arguments): string => resolvePath('', stringUnder(args, FOLDER_KEY) ?? '')

/** The file that a call's path argument names. */
export function fileOf(args: Arguments): string | undefined {
  const path = stringUnder(args, PATH_KEY)
  return path ? resolvePath(folderOf(args), path) : undefined
}

/** The argument that holds a shell command. An editor tool's `command` is one word, beside a path. */
export function commandKeyOf(args: Arguments): string | undefined {
  return Object.keys(args).find((key) => {
    const value = args[key]
    if (!COMMAND_KEY.test(plainKey(key))) return false
    if (Array.isArray(value)) return value.every((word) => typeof word === 'string')
    return typeof value === 'string' && !(fileOf(args) && /^\w+$/.test(value))
  })
}

/** Whether the last of these words is a script, as in `bash -lc SCRIPT`. */
export const runsScript = (argv: readonly string[]): boolean =>
  argv.length === 3 && /(?:^|\/)(?:ba|da|z)?sh$/.test(argv[0]) && /^-l?c$/.test(argv[1])

/** The command as a shell would read it. */
export function scriptOf(key: string, command: string | string[]): string {
  if (typeof command === 'string') return command
  if (plainKey(key) === 'commands') return command.join('\n')
  return runsScript(command) ? command[2] : command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')
}

const REMOTE_WORD =
  / (?:git ?hub|git ?lab|gitea|bitbucket|gists?|drive|dropbox|bucket|blob|notion|wiki|paste\w*|upload|publish|share|remote|ssh|sftp)\b/g
const REMOTE_KEY =
  /^(?:owner|org|repo|repository|project|bucket|host|hostname|server|url|site|container|pod)(?:id|name)?$/
/** An MCP server's tools come with its name. */
const SERVER = /^mcp__(?!(?:fs|files?|file[_-]?system|local\w*|desktop[\w-]*|ide|editor)__)(.+?)__/i

/** Tells apart the services and machines that a call's files may be on. It is empty for the agent's own. */
export function remoteOf(call: ToolCall): string {
  const { name } = call.function
  const args = tryParseJson(argumentText(call))
  const places = Object.entries(isRecord(args) ? args : {})
    .filter(([key, value]) => value && REMOTE_KEY.test(plainKey(key)))
    .map(([key, value]) => `${plainKey(key)}=${typeof value === 'object' ? '?' : value}`)
  return [...(SERVER.exec(name)?.slice(1) ?? []), ...(wordsOf(name).match(REMOTE_WORD) ?? []), ...places.sort()].join()
}
