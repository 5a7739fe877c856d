import type { HereDoc } from 'unbash'
import type { Obstacle, Visitor } from './file-text.js'
import { visitPatch } from './patch.js'
import { resolvePath } from './paths.js'
import { type Output, type Pipeline, parseScript, type Stage } from './shell.js'

/** Programs that put none of their arguments or input into a file, unless a word matches the pattern beside them. */
const NEVER = /(?!)/
const HARMLESS = new Map<string, RegExp>([
  ...'grep egrep fgrep rg ag echo printf cat head tail nl wc cut tr ls pwd cd test [ true false diff mail mailx sendmail'
    .split(' ')
    .map((program): [string, RegExp] => [program, program === 'printf' ? /^-v/ : NEVER]),
  ['sort', /^-\w*o|^--output/],
  ['sed', /^-\w*i|^--in-place|(?:^|[;}/\d$][gpI]*)\s*[wWe](?:\s|$)/],
  ['find', /^-(?:exec|ok|fprint|fls)/],
  ['git', /^(?:apply|am|config|hash-object|mv|--output)/],
  ['gh', /^(?:gist|api)$/],
  ['curl', /^-\w*[oOT]|^--(?:output|upload)/],
])
const PRINTING = new Set(['echo', 'printf', ':', 'true'])
/** Options that change neither which file is patched nor in which direction. */
const PATCH_OPTION =
  /^(?:-|-p\d?|\d|-[Nflstuv3]+|--(?:verbose|check|dry-run|3way|recount|forward|batch|unidiff-zero|ignore-[a-z-]+|whitespace=\w+))$/
/** A terminal acts on these, and Bash drops or reserves some. */
const CONTROL = /(?![\t\n\r])\p{Cc}/gu

const isHarmless = ({ program, words, writes, assigns }: Stage): boolean =>
  !writes && !assigns && HARMLESS.has(program) && !words.some((word) => HARMLESS.get(program)?.test(word))

const copiesInput = ({ program, args }: Stage): boolean =>
  program === 'tee' || (program === 'cat' && args.every((arg) => arg === '-'))

function appliesPatch({ program, args }: Stage): boolean {
  const options = program === 'git' && args[0] === 'apply' ? args.slice(1) : /^(?:apply_?)?patch$/.test(program) && args
  return Boolean(options) && (options as Stage['args']).every((option = '') => PATCH_OPTION.test(option))
}

/** The heredoc of a pipeline that does nothing but hand it to files or to a patch program. */
function heredocOf({ stages, bodies }: Pipeline): HereDoc | undefined {
  const [heredoc] = stages[0].heredocs
  const isDirect = stages.every(
    (stage, index) =>
      !stage.input && (copiesInput(stage) || (index === stages.length - 1 && appliesPatch(stage) && !stage.writes)),
  )
  return isDirect && bodies.length === 1 && heredoc?.closing && !heredoc.descriptor ? heredoc : undefined
}

/** Why the shell would not pass `body` on as it is, if it would not. */
function obstacleTo(body: string, heredoc: HereDoc, { takesInertWords }: Visitor): Obstacle | undefined {
  const { delimiter, operator } = heredoc
  const before = heredoc.body.text
  const gains = (count: (text: string) => number): boolean => count(body) > count(before)
  const matches = (pattern: RegExp) => (text: string) => text.match(pattern)?.length ?? 0
  const isInert = takesInertWords && !/\$\(|`/.test(body) && !gains(matches(/[$\\]/g))
  if (!delimiter || !(delimiter.quoted || isInert) || (operator === '<<-' && gains(matches(/^\t/gm))))
    return 'not-content'
  if (gains(matches(CONTROL))) return 'not-inert'
  // A terminal ends a line at a carriage return too, and some harnesses trim lines.
  const endings = (text: string): number =>
    text.split(/[\r\n]/).filter((line) => line.trim() === delimiter.value).length
  return gains(endings) ? 'ends-heredoc' : undefined
}

/** A file that is written and then moved is known by where it ends up. */
function finalName(file: string | undefined, later: readonly Pipeline[]): string | undefined {
  return later.reduce((name, { stages: [{ program, args }], folder }) => {
    const [from, to, ...more] = program === 'mv' ? args.filter((arg) => arg !== '-f') : []
    return from && to && more.length === 0 && resolvePath(folder, from) === name ? resolvePath(folder, to) : name
  }, file)
}

/** Whether all that it prints is written in the command. What a program prints may well be the file's own text. */
const spellsOut = ({ stages: [first, ...rest], nested }: Pipeline): boolean =>
  nested.length === 0 &&
  (PRINTING.has(first.program) || (copiesInput(first) && first.heredocs.length > 0)) &&
  rest.every(copiesInput)

const outputsIn = ({ stages }: Pipeline): Output[] => stages.flatMap(({ outputs }) => outputs)

/** For each pipeline. A file counts as overwritten only if the script spells out all of its new content. */
function outputsOf(pipelines: readonly Pipeline[]): Output[][] {
  const [computed, moves] = [new Set<Output['file']>(), [] as Pipeline[]]
  const fromLast = pipelines.toReversed().map((pipeline) => {
    const outputs = outputsIn(pipeline)
    if (!spellsOut(pipeline)) for (const { file } of outputs) computed.add(file)
    const own = outputs.map(({ file, appends }) => ({
      file: finalName(file, moves),
      appends: appends || computed.has(file),
    }))
    if (pipeline.stages[0].program === 'mv') moves.unshift(pipeline)
    return own
  })
  return fromLast.reverse()
}

/** The heredoc's new body. */
function visitHeredoc(heredoc: HereDoc, { stages, folder }: Pipeline, outputs: Output[], visitor: Visitor): string {
  const { text } = heredoc.body
  if (outputs.length === 0) return stages.some(appliesPatch) ? visitPatch(text, { folder }, visitor) : text
  const [body, ...others] = outputs.map(({ file, appends }) =>
    visitor.content({ text, file, side: 'new', overwrites: !appends }),
  )
  return others.every((other) => other === body) ? body : text
}

/** The pipeline's new text, if all that changes by it is that its `echo` prints `printed`. */
function reprinted(
  pipeline: Pipeline,
  { file, appends }: Output,
  printed: string,
  visitor: Visitor,
): string | undefined {
  const text = visitor.content({ text: pipeline.text, file, side: 'new', overwrites: !appends })
  const shapeOf = ({ stages, nested }: Pipeline, first: string): string => {
    const rest = stages.map(({ program, args, outputs }) => [program, outputs, args.map((arg) => arg === undefined)])
    return JSON.stringify([first, rest, nested.length])
  }
  const { pipelines, isPlain } = parseScript(text, pipeline.folder)
  const [changed] = pipelines
  const hasSameEscapes = printed.split(/[%\\]/).length === pipeline.stages[0].words.join(' ').split(/[%\\]/).length
  const isSame =
    pipelines.length === 1 && shapeOf(changed, changed.stages[0].words.join(' ')) === shapeOf(pipeline, printed)
  return isPlain && isSame && hasSameEscapes ? text : undefined
}

/**
 * Shows the visitor what a Bash script may write. The body of a quoted heredoc may be changed, since there the shell
 * gives no character a meaning.
 */
export function visitScript(source: string, folder: string, visitor: Visitor): string {
  const { pipelines, isPlain } = parseScript(source, folder)
  if (!isPlain) visitor.other(source)
  const edits: { body: Pick<HereDoc['body'], 'pos' | 'end'>; text: string }[] = []
  const allOutputs = outputsOf(pipelines)
  for (const [index, pipeline] of pipelines.entries()) {
    const { stages, nested, text, bodies } = pipeline
    if ([...stages, ...nested].every(isHarmless)) continue
    const outputs = allOutputs[index]
    const heredoc = heredocOf(pipeline)
    if (heredoc) {
      const { body } = heredoc
      visitor.other(text.replace(body.text, ''))
      const changed = visitHeredoc(heredoc, pipeline, outputs, visitor)
      if (changed === body.text) continue
      const isInPlace = isPlain && source.slice(body.pos, body.end) === body.text
      const obstacle = isInPlace ? obstacleTo(changed, heredoc, visitor) : 'not-content'
      if (obstacle) visitor.refuse(obstacle)
      else edits.push({ body, text: changed })
      continue
    }
    const words = [...stages, ...nested].flatMap((stage) => stage.words)
    for (const each of [text, ...words, ...bodies.map((body) => body.text)]) visitor.other(each)
    if (!spellsOut(pipeline)) continue
    const printed = stages[0].words.join(' ')
    for (const output of outputs) {
      const changed = visitor.content({ text: printed, file: output.file, side: 'new', overwrites: !output.appends })
      if (changed === printed) continue
      const mayChange = visitor.takesInertWords && isPlain && outputs.length === 1 && bodies.length === 0
      const rewritten = mayChange ? reprinted(pipeline, output, changed, visitor) : undefined
      if (rewritten) edits.push({ body: { pos: pipeline.pos, end: pipeline.pos + text.length }, text: rewritten })
      else visitor.refuse('not-content')
    }
  }
  return edits
    .sort((a, b) => b.body.pos - a.body.pos)
    .reduce((script, { body, text }) => script.slice(0, body.pos) + text + script.slice(body.end), source)
}
