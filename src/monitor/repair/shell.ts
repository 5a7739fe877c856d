import { posix } from 'node:path'
import { type Command, forEachChild, type HereDoc, parse, type Redirection, type SyntaxNode, type Word } from 'unbash'
import { resolvePath } from './paths.js'

/** A file that output is sent to. Its name is undefined if only running the command would tell. */
export interface Output {
  file: string | undefined
  appends: boolean
}

/** One program of a pipeline. */
export interface Stage {
  /** Empty for a compound command, or a name that is computed. */
  program: string
  /** Undefined for a word with an expansion or a glob. */
  args: (string | undefined)[]
  /** The words with their quotes removed, and nothing expanded. */
  words: string[]
  /** Where its standard output goes, and for `tee` its operands. */
  outputs: Output[]
  /** Whether it sends any stream to a file. */
  writes: boolean
  /** The file after `<`. */
  input?: string
  heredocs: HereDoc[]
  /** Whether it sets variables, which can change what the program is or does. */
  assigns: boolean
}

export interface Pipeline {
  stages: Stage[]
  /** Where the `cd`s before it lead. */
  folder: string
  /** Its text, and apart from that its heredocs' bodies. */
  text: string
  /** Where that begins in the script. */
  pos: number
  bodies: HereDoc['body'][]
  /** Those of command substitutions and compound commands within it. */
  nested: Stage[]
}

export interface Script {
  pipelines: Pipeline[]
  /** False if it has a syntax error, or may change what a later command means. */
  isPlain: boolean
}

/** Stands for a folder that only running the command would tell. */
const UNKNOWN_FOLDER = '/\0'
const REDEFINING = new Set(['alias', 'exec', 'enable', 'hash', 'trap'])
const WRITING_OPERATOR = /^(?:&?>>?|>[|&]|<>)$/

function literalOf({ parts = [], value }: Word): string | undefined {
  const isLiteral = parts.every((part) =>
    part.type === 'DoubleQuoted'
      ? part.parts.every(({ type }) => type === 'Literal')
      : ['Literal', 'SingleQuoted', 'AnsiCQuoted'].includes(part.type),
  )
  return isLiteral ? value : undefined
}

const isDevice = (path = ''): boolean => /^\/dev\/(?:null|stdout|stderr|tty)$/.test(path)

function stageOf(command: Command | undefined, redirects: readonly Redirection[], folder: string): Stage {
  const resolve = (path?: string): string | undefined => path && resolvePath(folder, path)
  const literals = command?.args.map((arg) => (arg.type === 'Word' ? literalOf(arg) : undefined)) ?? []
  const name = (command?.name && literalOf(command.name)) ?? ''
  const skipped = Number(name === 'sudo' && /^[\w/]/.test(literals[0] ?? ''))
  const [program, args] = [posix.basename((skipped ? literals[0] : name) as string), literals.slice(skipped)]
  const files = redirects.flatMap((redirect) => {
    if (redirect.type !== 'Redirect' || !redirect.target) return []
    const { operator, descriptor, target } = redirect
    const isDuplicate = operator.endsWith('&') && /^(?:\d+|-)$/.test(target.value)
    const isStandard = !descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value <= 1)
    return isDuplicate || isDevice(target.value) ? [] : { operator, isStandard, file: resolve(literalOf(target)) }
  })
  const written = files.filter(({ operator }) => WRITING_OPERATOR.test(operator))
  const teed = program === 'tee' ? args.filter((arg) => !arg?.startsWith('-') && !isDevice(arg)) : []
  const outputs = [
    ...written
      .filter(({ isStandard }) => isStandard)
      .map(({ file, operator }) => ({ file, appends: operator.endsWith('>>') })),
    ...teed.map((path) => ({ file: resolve(path), appends: args.includes('-a') || args.includes('--append') })),
  ]
  return {
    // A bare redirect empties its file, as `:` does.
    program: command && !command.name ? ':' : program,
    args,
    words: command?.args.slice(skipped).map((arg) => (arg.type === 'Word' ? arg.value : arg.text)) ?? [],
    outputs,
    writes: written.length + teed.length > 0,
    input: files.find(({ operator }) => operator === '<')?.file,
    heredocs: redirects.filter((redirect) => redirect.type === 'HereDoc'),
    assigns: command?.prefix.some(({ type }) => type === 'Assignment') ?? false,
  }
}

function stageAt(node: SyntaxNode, folder: string): Stage {
  if (node.type === 'Command') return stageOf(node, node.redirects, folder)
  return stageOf(undefined, node.type === 'Redirected' ? node.redirects : [], folder)
}

function pipelineOf(source: string, node: SyntaxNode, folder: string): Pipeline {
  const members: readonly SyntaxNode[] = node.type === 'Pipeline' ? node.commands : [node]
  const pipeline: Pipeline = {
    stages: members.map((member) => stageAt(member, folder)),
    folder,
    text: source.slice(node.pos, node.end),
    pos: node.pos,
    bodies: [],
    nested: [],
  }
  const visit = (child: SyntaxNode): void => {
    if (child.type === 'HereDoc') pipeline.bodies.push(child.body)
    const isCommand = child.type === 'Command' || child.type === 'Redirected'
    if (isCommand && !members.includes(child)) pipeline.nested.push(stageAt(child, folder))
    forEachChild(child, visit)
  }
  visit(node)
  return pipeline
}

/** A Bash script as the pipelines that it runs, in order. Nothing is run or expanded. */
export function parseScript(source: string, start: string): Script {
  const tree = parse(source)
  const script: Script = { pipelines: [], isPlain: !tree.errors?.length }
  let folder = start
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Function' || node.type === 'Coproc') script.isPlain = false
    if (node.type === 'Command' || node.type === 'Pipeline' || node.type === 'Redirected') {
      const pipeline = pipelineOf(source, node, folder)
      const [{ program, args, words, assigns }] = pipeline.stages
      const setsPath = (assigns || program === 'export') && /\bPATH=/.test(assigns ? pipeline.text : words.join(' '))
      if (REDEFINING.has(program) || setsPath) script.isPlain = false
      if (program === 'cd' || program === 'pushd' || program === 'popd') {
        const path = args.at(-1)
        folder = path && path !== '-' ? resolvePath(folder, path) : UNKNOWN_FOLDER
      }
      script.pipelines.push(pipeline)
    } else if (node.type === 'Word') {
      // The words of a `for` or a `case` can reach any command through a variable.
      script.pipelines.push(pipelineOf(source, node, folder))
    } else {
      const before = folder
      forEachChild(node, visit)
      if (node.type === 'Subshell') folder = before
    }
  }
  visit(tree)
  return script
}
