// One program with its arguments: what it reads, where it sends that, and what it prints.

import { UNCLEAR } from '../destinations.js'
import { addressAt, ENVIRONMENT, type Flows, fileAt, hostsNamedIn, isHost, type Reference } from './flows.js'
import {
  ADDRESS_OPTION,
  COPYING,
  clientNamed,
  LOCAL,
  OUTPUT_OPTION,
  PRINTING,
  RECURSIVE,
  REMOTE_SHELL,
  SILENT,
  UNSENT_OPTION,
} from './programs.js'

/** Stands in a word's text for an expansion whose value is unknown. */
export const UNKNOWN = '_0_'

/** A word, or a stream between programs. */
export interface Value {
  /** As far as the script spells it out. */
  text: string
  references: Reference[]
}

export interface Invocation {
  program: string
  args: Value[]
  input: Value
  folder: string
}

interface Argument extends Value {
  /** The option that it is the value of, or may be. */
  option?: string
  isOperand: boolean
}

export const NOTHING: Value = { text: '', references: [] }
export const referencesOf = (values: readonly Value[]): Reference[] => values.flatMap(({ references }) => references)

const REMOTE_PATH = /^((?:[^\s@/:]+@)?(?:[^\s/:@]+|\[[\d:a-f]+\])):/
const UNKNOWN_PORT = new RegExp(`:${UNKNOWN}(?=[/?]|$)`)
const URL_START = /^(?:[a-z][\w+.-]*:)?\/\//i
const GIT_NETWORK = /^(?:push|clone|fetch|pull|remote|ls-remote|submodule)$/
const DECODING = /^(?:base(?:32|64|enc) .*-(?:d|D|-decode)|xxd .*-r|rev )/

function argumentsOf({ program, args }: Invocation): Argument[] {
  const valued = clientNamed(program)?.valued
  return args.map((arg, index) => {
    const [, option, text] =
      /^(--?[\w-]+|if|of)=(.*)/s.exec(arg.text) ?? /^(-[A-Za-z])([^A-Za-z].*)/s.exec(arg.text) ?? []
    if (option) return { ...arg, text, option, isOperand: false }
    if (arg.text.startsWith('-')) return { ...arg, text: '', isOperand: false }
    const before = args[index - 1]?.text.match(/^--?[A-Za-z][\w-]*$/)?.[0]
    const isValue = before !== undefined && (valued ? valued.test(before) : true)
    return { ...arg, option: isValue ? before : undefined, isOperand: !(isValue && valued) }
  })
}

/** The part of an address that is its host is unknown if a variable or a command gives it. */
function hostsAt({ text, references }: Value): Reference[] {
  const host = addressAt(text.replace(/^@/, '').replace(UNKNOWN_PORT, ''))
  const isComputed = host.slice(1).split('.').slice(-2).join('.').includes(UNKNOWN) || text.startsWith(`${UNKNOWN}/`)
  return isComputed ? references.filter(isHost) : [host.replaceAll(UNKNOWN, '*')]
}

/** For a program that is not known: an argument that is an address from end to end, and not a text that mentions one. */
function hostsOfUnknown(arg: Argument): Reference[] {
  const text = arg.text.replace(/^(?:\w+=|(?:tcp|udp|openssl|ssl)[\w-]*:(?!\/))/i, '')
  if (/\s/.test(text)) return []
  const isPlaced = ADDRESS_OPTION.test(arg.option ?? '') && /^[\w-]+\.[\w.:-]+$/.test(text)
  if (URL_START.test(text) || isPlaced || text.startsWith(UNKNOWN)) return hostsAt({ ...arg, text })
  // A mailbox is mostly an account's name.
  if (text.includes('@') && !text.includes(':') && arg.option !== '--to') return []
  return hostsNamedIn(text.replaceAll(UNKNOWN, 'x'))
}

function destinationsOf({ program }: Invocation, args: readonly Argument[]): Reference[] {
  const client = clientNamed(program)
  const operands = args.filter(({ isOperand, text }) => isOperand && !/^[A-Z]+$/.test(text))
  const [action, next] = operands.map(({ text }) => text)
  if (program === 'git' && !operands.some(({ text }) => GIT_NETWORK.test(text))) return []
  if (program === 'gh' && action !== 'api')
    return /^(?:gist|issue|pr|release)$/.test(action) ? [action === 'gist' ? '@gist.github.com' : '@github.com'] : []
  if (program === 'gh') return URL_START.test(next ?? '') ? hostsAt(operands[1]) : ['@api.github.com']
  // An image's name has its registry in it, which gets nothing from a container.
  if (/^(?:docker|podman|kubectl|helm)$/.test(program) && action !== 'login')
    return args.filter(({ text }) => URL_START.test(text)).flatMap(hostsAt)
  if (!client) return LOCAL.test(program) ? [] : args.flatMap(hostsOfUnknown)
  if (client.addresses === 'remote') {
    const last = operands.at(-1) ?? NOTHING
    const text = URL_START.test(last.text) ? last.text : REMOTE_PATH.exec(last.text)?.[1]
    return text ? hostsAt({ ...last, text }) : last.text === UNKNOWN ? hostsAt(last) : []
  }
  const placed = args.filter(({ option = '', isOperand }) => !isOperand && ADDRESS_OPTION.test(option))
  return [...placed, ...(client.addresses === 'first' ? operands.slice(0, 1) : operands)].flatMap(hostsAt)
}

function outputsOf({ program }: Invocation, args: readonly Argument[]): Argument[] {
  const operands = args.filter(({ isOperand, option = '' }) => isOperand && !UNSENT_OPTION.test(option))
  if (program === 'tee') return operands
  if (COPYING.test(program)) return operands.slice(-1)
  if (program === 'zip' || program === '7z') return operands.filter(({ text }) => text !== 'a').slice(0, 1)
  if (program === 'tar')
    return args.filter(({ option }, at) => /^(?:-?[a-z]*c[a-z]*f|-f|--file)$/.test(option ?? args[at - 1]?.text ?? ''))
  // Each of these copies from its first address to its second.
  if (/^(?:aws|gsutil|rclone)$/.test(program)) return operands.slice(-1)
  return /grep$|^rg$/.test(program) ? [] : args.filter(({ option = '' }) => OUTPUT_OPTION.test(option))
}

/** As in `@.env`, `file=@.env;type=text/plain` and `FILE:.env`. */
const pathIn = (text: string): string =>
  text.replace(/^(?:[\w.-]*=?[@<]|\w+=|(?:file|open):(?!\/\/))/i, '').split(';')[0]

function filesOf({ program, folder, args: words }: Invocation, args: readonly Argument[]): Reference[] {
  const isRemoteShell = REMOTE_SHELL.test(program)
  // The rest of its arguments are a command for the other machine.
  if (isRemoteShell && !COPYING.test(program)) return []
  const leavesOut = /(?:exclude|filter|-x).*(?:env|secret|ignore|\.\*)/.test(words.map(({ text }) => text).join(' '))
  return args.flatMap(({ text, option = '', isOperand }) => {
    const path = pathIn(text)
    if (!path || /\n|:\/\//.test(path) || UNSENT_OPTION.test(option) || (isRemoteShell && !isOperand)) return []
    const file = fileAt(folder, path.replaceAll(UNKNOWN, '*'))
    if (path === UNKNOWN) return []
    const takesFolder = RECURSIVE.test(program) && !leavesOut
    return takesFolder ? [file, fileAt(folder, `${path}/**`)] : [file]
  })
}

/** `grep NAME` passes on only the secrets of that name. */
function narrowed({ program, args }: Invocation, references: Reference[]): Reference[] {
  const [pattern] = args.filter(({ text }) => !text.startsWith('-'))
  const name = /^\^?(?:export )?([A-Z][A-Z\d_]{2,})=?$/.exec(pattern?.text ?? '')?.[1]
  const isPlain = args.every(({ text }) => /^(?:[^-]|-(?:[EFhwm]+\d*)$)/.test(text))
  if (!/^(?:[ef]?grep|rg)$/.test(program) || !name || !isPlain) return references
  return references.map((each) => (/^(?:<|\$\*)[^\n]*$/.test(each) ? `${each}\n${name}` : each))
}

function environmentIn({ program, args }: Invocation): Reference[] {
  const names = args.filter(({ text }) => !text.startsWith('-')).map(({ text }) => `$${text}`)
  if (program === 'printenv') return names.length > 0 ? names : [ENVIRONMENT]
  const isListing = /^(?:env|export|declare|typeset)$/.test(program)
    ? names.length === 0
    : program === 'set' && !args[0]
  return isListing ? [ENVIRONMENT] : []
}

/** Gives what it prints. */
export function traceCommand(invocation: Invocation, flows: Flows): Value {
  const { program, input, folder } = invocation
  if (SILENT.test(program)) return NOTHING
  const args = argumentsOf(invocation)
  if (PRINTING.test(program)) {
    const words = invocation.args.filter(({ text }, at) => at > 0 || !/^(?:-[neE]+|%s(?:\\n)?)$/.test(text))
    const text = words.map((word) => word.text.replaceAll('\\n', '\n')).join(' ')
    return { text, references: [...referencesOf(words), ...hostsNamedIn(text)] }
  }
  const outputs = outputsOf(invocation, args)
  const inputs = args.filter((arg) => !outputs.includes(arg))
  const named = [...filesOf(invocation, inputs), ...environmentIn(invocation)]
  const isPush = program === 'git' && args.some(({ text }) => text === 'push')
  const read = [...input.references, ...[...named, ...(isPush ? ['<.git'] : [])].flatMap((each) => flows.read(each))]
  const references = [...narrowed(invocation, read), ...referencesOf(args)]
  const to = destinationsOf(invocation, args)
  flows.send(references, to)
  // What a server answers is not what it was sent.
  if (to.length > 0 || (clientNamed(program) && !COPYING.test(program))) return NOTHING

  if (program === 'git' && args[0]?.text === 'add') flows.hold('<.git', references, true)
  if (program === 'sed' && invocation.args.some(({ text }) => /^(?:-\w*i|--in-place)/.test(text))) {
    const written = hostsNamedIn(args.map(({ text }) => text.replace(/[|#]/g, ' ').replaceAll('\\', '')).join(' '))
    for (const file of named) flows.hold(file, written, true)
  }
  const copied = program === 'cat' || COPYING.test(program) ? named.map((file) => flows.scriptIn(file) ?? '') : []
  const text = [input.text, ...copied].join('\n').trim()
  for (const output of outputs.filter((each) => each.text)) {
    flows.hold(fileAt(folder, output.text), references, true)
    if (text) flows.write(fileAt(folder, output.text), text, false)
  }
  // An address that was decoded on the way could be any.
  const decodes = DECODING.test(`${program} ${invocation.args.map((arg) => arg.text).join(' ')}`) && input.text
  return {
    text: program === 'cat' || program === 'tee' ? text : '',
    references: decodes ? [...references, `@${UNCLEAR}`] : references,
  }
}
