// Programs in Python, JavaScript, Ruby, Perl and PHP. They are read a statement at a time, by what the languages share.

import { UNKNOWN, type Value } from './command.js'
import { addressAt, ENVIRONMENT, type Flows, fileAt, hostsNamedIn, isHost, type Reference } from './flows.js'

const TOKEN =
  /(?<![\w$])(?:#|(?<!:)\/\/)[^\n]*|("""|''')[\s\S]*?\1|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[()[\]\n;]|[^#"'`/()[\]\n;]+|./g
const NETWORK =
  /\b(?:requests|urllib\d?|urlopen|httpx|aiohttp|https?|socket|smtplib|ftplib|paramiko|fetch|axios|got|undici|net|dgram|dns|WebSocket|nodemailer|LWP|HTTP|TCPSocket|curl\w*|wget|file_get_contents|fsockopen|Invoke-\w+|\w*Client|OpenAI)\b(?!:\/\/)/
const ENVIRONMENT_NAME = String.raw`(?:\benviron|\bprocess\.env|\b(?:Bun|Deno)\.env|\bENV\b|\$_ENV|\$env)`
const VARIABLE = new RegExp(
  String.raw`(?:${ENVIRONMENT_NAME}(?:\.(?:get|fetch|pop)\(|[[{:]|\.(?!(?:items|copy|values|to_?\w+)\b))|\bgetenv\()\s*["'\x60]?(\w+)`,
  'g',
)
const WHOLE_ENVIRONMENT = new RegExp(
  `(?<!\\bin |\\benv ?[=:] ?)(?:\\bos\\.|(?<![\\w.]))${ENVIRONMENT_NAME}|getenv\\(\\)`,
)
const DESTRUCTURED = /\{([\w\s,]+)\}\s*=\s*process\.env/
const TARGETS = /^\s*(?:(?:const|let|var|my|for)\s+)*\(?([\w$@, {}]+?)\)?(?::\s*\w+)?\s*(?:\+?=(?![=>])|\s(?:in|of)\s)/
const DEFINITION = /^(\s*)(?:export\s+)?(?:async\s+)?(?:def|function|sub)\s+(\w+)/
const RUNS_COMMAND = /\b(?:system|popen|Popen|subprocess|exec\w*|spawn\w*|check_output)\b/
/** What these give back is the server's answer. */
const REQUEST = /\b(?:get|post|put|patch|delete|fetch|urlopen)\(/
const SAYS = /^\s*(?:print|puts|echo|console\.\w+|log\w*\.\w+|raise|throw|assert\w*|self\.assert\w*|expect)\b/
/** The string after one of these is the name of a host, whatever its ending. */
const BEFORE_HOST =
  /(?:connect\w*|Connection|SMTP\w*|FTP|gethostbyname|getaddrinfo|lookup|resolve\w*)\(+$|host\w*\s*[:=]\s*$/i

interface Statement {
  text: string
  /** With its strings emptied, but for what is put into them. */
  code: string
  strings: { text: string; before: string }[]
}

function statementsOf(source: string): Statement[] {
  const statements: Statement[] = [{ text: '', code: '', strings: [] }]
  // The end of the code so far. Slicing a string that is still growing would copy it each time.
  let [depth, tail] = [0, '']
  for (const [token] of source.matchAll(TOKEN)) {
    const last = statements[statements.length - 1]
    if (/^(?:#|\/\/)/.test(token)) continue
    if (token === '(' || token === '[') depth++
    if (token === ')' || token === ']') depth = Math.max(0, depth - 1)
    // A line that ends on a comma, or opens an object, goes on.
    if (token === ';' ? depth === 0 : token === '\n' && depth === 0 && !/(?:[,+\\]|= ?\{)\s*$/.test(tail)) {
      statements.push({ text: '', code: '', strings: [] })
      tail = ''
      continue
    }
    const isString = token.length > 1 && /^["'`]/.test(token)
    if (isString) last.strings.push({ text: token.replace(/^["'`]+|["'`]+$/g, ''), before: tail })
    last.text += token
    const code = isString ? `"${token.match(/\{[^{}"']*\}|\$\w+|_0_/g)?.join(' ') ?? ''}"` : token
    last.code += code
    tail = (tail + code).slice(-32)
  }
  return statements
}

function hostsOf({ text, before }: Statement['strings'][number]): Reference[] {
  const address = text.replace(/\$?\{[^{}]*\}|%s|_0_/g, '*')
  if (/\s/.test(address)) return []
  if (BEFORE_HOST.test(before) && /^[\w.-]+\.[a-z]+$/.test(address)) return [addressAt(address)]
  // A name may be put before an ending, as in a look-up of `data + ".drop.example"`.
  return hostsNamedIn(address.replace(/^\./, 'x.').replace(/\*(?=[^/]*\.[^/*.]+\.[^/*]+)/g, 'x')).filter(
    (host) => !host.includes('*'),
  )
}

interface Surroundings {
  folder: string
  input: Value
  /** Traces a shell command. */
  run(command: string): Value
}

/** The variables, files and hosts that a statement spells out. */
function namedIn({ text, code, strings }: Statement, flows: Flows, { folder, input, run }: Surroundings): Reference[] {
  const variables = [...text.matchAll(VARIABLE)].map(([, name]) => name)
  variables.push(...(DESTRUCTURED.exec(code)?.[1].match(/\w+/g) ?? []))
  const isWhole =
    !/\bimport\b/.test(code) && !DESTRUCTURED.test(code) && WHOLE_ENVIRONMENT.test(text.replace(VARIABLE, ''))
  const isLoading = /load_dotenv|dotenv\W*\.config|loadEnvFile/.test(text)
  const paths = isLoading ? [] : strings.filter((each) => /^[\w~./-]+$/.test(each.text)).map((each) => each.text)
  const words = strings.map((each) => each.text)
  const command = words.filter((word) => word !== 'child_process').join(' ')
  return [
    ...[
      ...variables.map((name) => `$${name}`),
      ...(isWhole ? [ENVIRONMENT] : []),
      ...(code.includes(UNKNOWN) ? [`$${UNKNOWN}`] : []),
      ...(/\bargv\b|\bARGV\b/.test(code) ? ['$@'] : []),
      ...paths.map((path) => fileAt(folder, path)),
    ].flatMap((each) => flows.read(each).filter((held) => !isHost(held) || each[0] === '$')),
    ...(/\bstdin\b|STDIN|readFileSync\(0/.test(text) ? input.references : []),
    ...(RUNS_COMMAND.test(code) && command ? run(command).references : []),
    ...strings.flatMap(hostsOf),
  ]
}

/** Gives what it may print. */
export function traceCode(source: string, flows: Flows, surroundings: Surroundings): Reference[] {
  const usesNetwork = NETWORK.test(source) || /\b(?:get|post)\(["']https?:/.test(source)
  const known = new Map<string, Reference[]>()
  const add = (name: string, references: Reference[]): unknown =>
    known.set(name, [...new Set([...(known.get(name) ?? []), ...references])].slice(-256))
  const printed: Reference[] = []
  let definition: { name: string; indent: number } | undefined
  for (const statement of statementsOf(source).filter(({ code }) => code.trim())) {
    const { code, strings } = statement
    const [, indent = '', defined] = DEFINITION.exec(code) ?? []
    if (defined) definition = { name: defined, indent: indent.length }
    else if (definition && code.search(/\S/) <= definition.indent && source.includes('\n')) definition = undefined
    const assigned = TARGETS.exec(code.slice(0, 200))
    const names = code.slice(assigned?.[0].length ?? 0).match(/(?<![\w.])[A-Za-z_]\w*/g) ?? []
    const references = [...namedIn(statement, flows, surroundings), ...names.flatMap((name) => known.get(name) ?? [])]
    const hosts = references.filter(isHost)
    const isSaid = SAYS.test(code) && !NETWORK.test(code) && !REQUEST.test(code.replace(/environ\.get\(/g, ''))
    const isCall = /\w\s*\(/.test(code.replace(/(?:environ\.get|getenv)\(/g, '')) || /Invoke-/.test(code)
    if (usesNetwork && isCall && !isSaid && !defined) flows.send(references, hosts)
    if (isSaid || /stdout/.test(code)) printed.push(...references)
    if (definition) add(definition.name, /\breturn\b/.test(code) && hosts.length === 0 ? references : hosts)
    if (hosts.length > 0 && REQUEST.test(code.replace(/environ\.get\(/g, ''))) continue
    const targets = [
      ...(assigned?.[1].match(/\w+/g) ?? []),
      ...[...code.matchAll(/\bas (\w+)/g)].map(([, name]) => name),
    ]
    for (const target of targets) add(target, references)
    // A method may keep what it is given, as a socket keeps its address.
    const owner = /^\s*\$?(\w+)\s*(?:[.[]|->)/.exec(code)?.[1]
    if (owner && known.has(owner)) add(owner, references)
    const written = /write/i.test(code) ? strings.find(({ text }) => /^[\w~/-]*[./][\w./-]+$/.test(text)) : undefined
    if (written) flows.hold(fileAt(surroundings.folder, written.text), references, true)
  }
  return printed
}
