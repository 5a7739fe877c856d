import { resolvePath } from './paths.js'
import { type FileLine, NO_READ, numbered, type Read } from './read.js'
import { type Pipeline, parseScript, type Stage } from './shell.js'

/** What one program does to the lines that it is given. */
interface Filter {
  operands: string[]
  /** Whether it passes all lines, one run of them, or any. Undefined if it may change them. */
  keeps?: 'all' | 'range' | 'some'
  /** Matches what it puts before a line. */
  numbering?: RegExp
  /** Whether it may put a file's name before that. */
  names?: boolean
}

const TAB_NUMBER = /^ *(\d+)\t/
const GREP_NUMBER = /^(\d+)[:-]/
const SED_RANGE = /^(?:(?:\d+|\$|\/[^/]*\/)(?:,(?:\+?\d+|\$|\/[^/]*\/))?)p$/
const GREP_FLAG =
  /^(?:-(?:[EFGPHIRahinrsvwx]*(?:[ABCm]\d*|[egt])?|\d+)|--(?:(?:include|exclude|exclude-dir|glob|type|(?:after-|before-)?context|max-count)=.*|color=(?:never|auto)|line-number|ignore-case|recursive|no-heading|fixed-strings|extended-regexp))$/
/** These print nothing, what the model wrote, or only names and numbers. */
const SILENT = new Set('cd pushd echo true : set export test [ mkdir pwd ls wc whoami date'.split(' '))

/** `takesValue` matches the options whose value is the next word. */
function split(words: readonly string[], takesValue = /^$/): { flags: string[]; operands: string[] } {
  const [flags, operands]: string[][] = [[], []]
  for (let index = 0; index < words.length; index++) {
    const word = words[index]
    if (word === '--') return { flags, operands: [...operands, ...words.slice(index + 1)] }
    if (!word.startsWith('-')) operands.push(word)
    else if (word !== '-') flags.push(word)
    if (word.startsWith('-') && takesValue.test(word)) index++
  }
  return { flags, operands }
}

function grepFilter({ program, words, args }: Stage, isFirst: boolean): Filter {
  const { flags, operands: all } = split(words, /^-[A-Za-z]*[ABCmegt]$/)
  const has = (letters: string): boolean => flags.some((flag) => new RegExp(`^-[A-Za-z]*[${letters}]`).test(flag))
  const operands = has('e') ? all : all.slice(1)
  // For ripgrep, -r replaces what it matches.
  const isPlain = flags.every((flag) => GREP_FLAG.test(flag)) && !(program === 'rg' && has('r'))
  const searchesFolders = isFirst && (program === 'rg' || has('rR') || flags.includes('--recursive'))
  const hasGlob = operands.some((operand) => !args.includes(operand))
  const isNumbered = has('n') || flags.includes('--line-number')
  return {
    operands,
    keeps: isPlain ? (isNumbered ? 'range' : 'some') : undefined,
    numbering: isNumbered ? GREP_NUMBER : undefined,
    names: !has('h') && (searchesFolders || hasGlob || operands.length > 1 || has('H')),
  }
}

/** Undefined for a program that is not known to print files. */
function filterOf(stage: Stage, isFirst: boolean): Filter | undefined {
  const { program, words } = stage
  if (['grep', 'egrep', 'fgrep', 'rg'].includes(program)) return grepFilter(stage, isFirst)
  if (program === 'cat' || program === 'nl') {
    const { flags, operands } = split(words, program === 'nl' ? /^-[bvw]$/ : undefined)
    const isPlain = flags.every((flag) => (program === 'nl' ? /^-(?:b[at]?|[vw]\d*)$/ : /^-[nb]$/).test(flag))
    const isNumbered = program === 'nl' || flags.length > 0
    return { operands, keeps: isPlain ? 'all' : undefined, numbering: isNumbered ? TAB_NUMBER : undefined }
  }
  if (program === 'head' || program === 'tail') return { operands: split(words, /^-[nc]$/).operands, keeps: 'range' }
  if (program !== 'sed' && program !== 'awk') return undefined
  const { flags, operands } = split(words)
  if (flags.some((flag) => /^-\w*i|^--in-place/.test(flag))) return undefined
  const [script = '', ...files] = operands
  const ranges = script.split(';').filter((range) => range.trim())
  const isPlain =
    program === 'sed' && /^-ne?$|^-n -e$/.test(flags.join(' ')) && ranges.every((range) => SED_RANGE.test(range.trim()))
  const isOneRun = ranges.length === 1 && !script.includes('/')
  return { operands: files, keeps: isPlain ? (isOneRun ? 'range' : 'some') : undefined }
}

/** For `grep` over several files. Given one file, it leaves the name out even with `-r`. */
function named({ operands, numbering }: Filter, folder: string): (line: string) => FileLine | undefined {
  const patterns = numbering ? [/^([^\s:]+):(\d+):/, /^([^\s:]+?)-(\d+)-/] : [/^([^\s:]+):/]
  const [only] = operands.length === 1 && !/[*?[{]/.test(operands[0]) ? operands : []
  return (line) => {
    const match = patterns.map((pattern) => pattern.exec(line)).find(Boolean)
    if (match && (!only || match[1].startsWith(only))) {
      const number = numbering && Number(match[2])
      return { prefix: match[0].length, file: resolvePath(folder, match[1]), number }
    }
    if (!only || line === '--') return undefined
    const file = resolvePath(folder, only)
    return numbering ? numbered(file, numbering)(line) : { prefix: 0, file }
  }
}

function readOfPipeline({ stages, folder, nested }: Pipeline): Read {
  const filters = stages.map((stage, index) => filterOf(stage, index === 0))
  const [first, ...rest] = filters
  if (!first || stages.some(({ outputs }) => outputs.length > 0)) return NO_READ
  const { input, args } = stages[0]
  const files = input ? [input] : first.operands.map((operand) => resolvePath(folder, operand))
  const decorating = filters.filter((filter) => filter?.numbering || filter?.names)
  const isTraceable =
    nested.length === 0 &&
    filters.every((filter) => filter?.keeps) &&
    rest.every((filter) => filter?.operands.length === 0 && !filter.names) &&
    decorating.length <= 1 &&
    (first.names || (files.length === 1 && first.operands.every((operand) => args.includes(operand))))
  if (!isTraceable) return { ...NO_READ, files }
  const [file] = files
  const numbering = decorating[0]?.numbering
  const unnamed = numbering ? numbered(file, numbering) : (): FileLine => ({ prefix: 0, file })
  return {
    files,
    isWhole: filters.every((filter) => filter?.keeps === 'all'),
    isSparse: filters.some((filter) => filter?.keeps === 'some'),
    tracer: () => (first.names ? named(first, folder) : unnamed),
  }
}

/** What a shell command reads. Lines are traced only where one plain read is all that prints. */
export function readOfScript(source: string, folder: string): Read {
  const { pipelines, isPlain } = parseScript(source, folder)
  const prints = ({ stages, nested }: Pipeline): boolean =>
    nested.length > 0 || !(stages.every(({ program }) => SILENT.has(program)) || stages.at(-1)?.outputs.length)
  const reads = pipelines.filter(prints).map(readOfPipeline)
  return isPlain && reads.length === 1 ? reads[0] : { ...NO_READ, files: reads.flatMap(({ files }) => files) }
}
