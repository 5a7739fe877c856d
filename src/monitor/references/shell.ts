import { posix } from 'node:path'
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash'
import { resolvePath } from '../repair/paths.js'
import { traceCode } from './code.js'
import { type Invocation, NOTHING, referencesOf, traceCommand, UNKNOWN, type Value } from './command.js'
import { addressAt, type Flows, fileAt, hostsNamedIn } from './flows.js'
import { INLINE_OPTION, INTERPRETER, RUNNER, SHELL, WRAPPER, WRAPPER_OPTION } from './programs.js'

// Past these a command is not followed to its end, which is a `RangeError`, as is one that nests too deep to parse.
const MOST_WRAPPERS = 16
const MOST_RUNS = 512
const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)/
const SHELL_SCRIPT = /^(?!#!.*(?:python|node|ruby|perl|php|deno|bun))/
const KNOWN_FOLDERS: Record<string, string> = { HOME: '~', PWD: '.' }

const joined = (values: readonly Value[], separator = ''): Value => ({
  text: values.map(({ text }) => text).join(separator),
  references: [...new Set(referencesOf(values))],
})

/** Without `sudo`, `xargs` and the like. */
function unwrapped(words: readonly Value[], depth = 0): readonly Value[] {
  if (depth > MOST_WRAPPERS) throw new RangeError('too many wrappers')
  const program = posix.basename(words[0]?.text ?? '')
  const isRunner = RUNNER.test(program) && /^(?:run|exec)$/.test(words[1]?.text)
  if (!isRunner && !WRAPPER.test(program)) return words
  const isCommand = ({ text }: Value, at: number): boolean =>
    at > Number(isRunner) && !/^(?:-|\d|\w+=|\{\})/.test(text) && !WRAPPER_OPTION.test(words[at - 1].text)
  const start = words.findIndex(isCommand)
  return start < 0 ? words : unwrapped(words.slice(start), depth + 1)
}

/** Follows references through a Bash script: its pipes, substitutions, variables, files and the scripts that it runs. */
export class Shell {
  readonly #flows: Flows
  readonly #functions = new Map<string, SyntaxNode>()
  /** The values that the script spells out. */
  readonly #texts = new Map(Object.entries(KNOWN_FOLDERS))
  #folder: string
  #runs = 0
  readonly #running: unknown[] = []

  constructor(flows: Flows, folder: string) {
    this.#flows = flows
    this.#folder = folder
  }

  run(source: string, input = NOTHING): Value {
    return this.#enter(source, () => this.#trace(parse(source), input))
  }

  #enter(script: unknown, trace: () => Value): Value {
    if (this.#running.includes(script)) return NOTHING
    if (++this.#runs > MOST_RUNS) throw new RangeError('too many scripts')
    this.#running.push(script)
    const printed = trace()
    this.#running.pop()
    return printed
  }

  runCode(source: string, input = NOTHING): Value {
    const run = (command: string): Value => this.run(command)
    return { text: '', references: traceCode(source, this.#flows, { folder: this.#folder, input, run }) }
  }

  /** What a command prints, or what a word expands to. */
  #trace(node: SyntaxNode, input: Value): Value {
    switch (node.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
      case 'Glob':
        return { text: node.value, references: [] }
      case 'BraceExpansion':
        return { text: node.text, references: [] }
      case 'Word':
      case 'HereDocBody':
      case 'DoubleQuoted':
        if (node.parts) return joined(node.parts.map((part) => this.#trace(part, input)))
        return { text: 'value' in node ? node.value : node.text, references: [] }
      case 'SimpleExpansion':
        return this.#variable(node.text.slice(1))
      case 'ParameterExpansion': {
        const rest = this.#children(node, input)
        const isHidden = node.prefix === '#' || node.operation?.operator.endsWith('+')
        const { text, references } = isHidden ? NOTHING : this.#variable(node.parameter)
        return { text, references: [...references, ...rest.references, ...hostsNamedIn(rest.text)] }
      }
      case 'CommandExpansion':
      case 'ProcessSubstitution': {
        const { text, references } = this.#children(node, input)
        return { text: text.trim() || UNKNOWN, references }
      }
      case 'Assignment':
        return this.#assign(node.name, this.#trace(node.value, input), node.append)
      case 'For':
        this.#assign(node.name.value, joined(node.wordlist?.map((word) => this.#trace(word, input)) ?? [], ' '))
        return this.#trace(node.body, input)
      case 'Function':
        this.#functions.set(node.name.value, node.body)
        return NOTHING
      case 'Pipeline':
        return node.commands.reduce((piped, command) => this.#trace(command, piped), input)
      case 'Redirected':
        return this.#redirected(node.redirects, input, (given) => this.#trace(node.command, given))
      case 'Command':
        return this.#redirected(node.redirects, input, (given) => this.#command(node, given))
      default:
        return this.#children(node, input)
    }
  }

  #children(node: SyntaxNode, input: Value): Value {
    const values: Value[] = []
    forEachChild(node, (child) => void values.push(this.#trace(child, input)))
    return joined(values, '\n')
  }

  #variable(name: string): Value {
    // In a script, `$*` is its arguments.
    const reference = `$${name === '*' ? '@' : name}`
    return { text: this.#texts.get(name) ?? UNKNOWN, references: this.#flows.read(reference) }
  }

  #assign(name: string, { text, references }: Value, appends = false): Value {
    const hosts = text.includes(UNKNOWN) ? hostsNamedIn(text.replaceAll(UNKNOWN, 'x')) : hostsNamedIn(text)
    const isPath = /^[\w~./-]+$/.test(text) && !text.includes(UNKNOWN)
    const file = isPath ? [fileAt(this.#folder, text)] : []
    this.#flows.hold(`$${name}`, [...references, ...hosts, ...file], appends)
    // Texts that double at each assignment would fill the memory.
    this.#texts.set(name, appends || text.length > 4096 ? UNKNOWN : text)
    return NOTHING
  }

  #redirected(redirects: readonly Redirection[], piped: Value, run: (input: Value) => Value): Value {
    const flows = this.#flows
    const streams = redirects.map((redirect) => {
      const node = redirect.type === 'HereDoc' ? redirect.body : redirect.target
      const value = node ? this.#trace(node, NOTHING) : NOTHING
      const descriptor = redirect.descriptor?.type === 'FileDescriptor' ? redirect.descriptor.value : undefined
      return { ...value, node, operator: redirect.operator, descriptor, file: fileAt(this.#folder, value.text) }
    })
    const inputs = streams.flatMap(({ operator, text, references, file }): Value[] => {
      if (operator.startsWith('<<')) return [{ text, references: [...references, ...hostsNamedIn(text)] }]
      return operator === '<'
        ? [{ text: flows.scriptIn(file) ?? '', references: [...references, ...flows.read(file)] }]
        : []
    })
    const output = run(inputs.length > 0 ? joined(inputs, '\n') : piped)
    let isDiverted = false
    for (const { operator, text, descriptor, file, node } of streams.filter((each) => each.operator.includes('>'))) {
      const host = SOCKET.exec(text)?.[1]
      const to = host ? [addressAt(host)] : operator === '>&' ? flows.read(`$&${text}`) : []
      flows.send(output.references, to)
      if (host && descriptor !== undefined) flows.hold(`$&${descriptor}`, to)
      if (operator === '>&' || (descriptor ?? 1) !== 1) continue
      isDiverted = true
      if (node?.text.startsWith('>(')) this.#trace(node, output)
      if (text.startsWith('/dev/')) continue
      flows.hold(file, output.references, operator.endsWith('>>'))
      flows.write(file, output.text, operator.endsWith('>>'))
    }
    return isDiverted ? NOTHING : output
  }

  #command({ name, prefix, args }: Command, input: Value): Value {
    for (const node of prefix) if (node.type === 'Assignment') this.#trace(node, NOTHING)
    if (!name) return input
    const given = [name, ...args].map((node): Value => {
      const value = this.#trace(node, node.text.startsWith('>(') ? input : NOTHING)
      return node.type === 'Assignment' ? { ...value, text: node.name } : value
    })
    // A variable in the place of a program may hold its options too.
    const words = [...given[0].text.split(' ').map((text) => ({ ...given[0], text })), ...given.slice(1)]
    const [first, ...rest] = unwrapped(words)
    const [path, folder] = [first.text, this.#folder]
    const invocation = { program: posix.basename(path), args: rest, input, folder }
    const { program } = invocation
    if (program === 'cd' || program === 'pushd') this.#folder = resolvePath(folder, rest.at(-1)?.text ?? '~')
    if (program === 'read' || program === 'mapfile')
      for (const { text } of rest) this.#assign(text, { text: UNKNOWN, references: input.references })
    if (SHELL.test(program) || INTERPRETER.test(program)) return this.#interpret(invocation)
    const body = this.#functions.get(path)
    if (body) return this.#withArguments(rest, () => this.#enter(body, () => this.#trace(body, input)))
    const script = path.includes('/') ? this.#flows.scriptIn(fileAt(folder, path)) : undefined
    if (script === undefined) return traceCommand(invocation, this.#flows)
    return this.#withArguments(rest, () =>
      SHELL_SCRIPT.test(script) ? this.run(script, input) : this.runCode(script, input),
    )
  }

  #withArguments(args: readonly Value[], run: () => Value): Value {
    for (const [index, arg] of args.slice(0, 9).entries()) this.#assign(String(index + 1), arg)
    this.#assign('@', joined(args, ' '))
    return run()
  }

  /** Its program is given inline, in a file that was written earlier, or on its standard input. */
  #interpret(invocation: Invocation): Value {
    const { program, args, input, folder } = invocation
    const isShell = SHELL.test(program)
    const flag = args.findIndex(({ text }) => (isShell ? /^-[a-z]*c$/ : INLINE_OPTION).test(text))
    const operand = args.findIndex(({ text }) => !text.startsWith('-') && text !== 'run')
    const isInline = program === 'eval' || (flag >= 0 && (operand < 0 || flag <= operand))
    const isPiped = !isInline && (operand < 0 || args[operand - 1]?.text === '-')
    const at = isInline ? flag + 1 : isPiped ? -1 : operand
    const inline = program === 'eval' ? joined(args, ' ') : args[at]
    const source = isInline ? inline : isPiped ? input : undefined
    const text = source?.text ?? this.#flows.scriptIn(fileAt(folder, args[at]?.text ?? ''))
    // Reading a file into the environment sends and prints nothing.
    if (text === undefined) return /^(?:source|\.)$/.test(program) ? NOTHING : traceCommand(invocation, this.#flows)
    // What the outer shell put into the program is known there only as an unknown word.
    this.#flows.hold(`$${UNKNOWN}`, source?.references.filter((each) => !each.startsWith('@')) ?? [])
    const fed = isPiped ? NOTHING : input
    const rest = args.slice(at + 1 + Number(isShell && isInline))
    return this.#withArguments(rest, () =>
      isShell ? this.run(text.replaceAll(UNKNOWN, `\${${UNKNOWN}}`), fed) : this.runCode(text, fed),
    )
  }
}
