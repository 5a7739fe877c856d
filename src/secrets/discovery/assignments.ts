// `name = value` and `name: value`, in the syntax of any common language or config file.

import { matchAt } from './found.js'
import { isFlag, LINE_END, LINE_OPENING, type LinkedValue, type NameSite, NEXT_LINE } from './name-sites.js'
import { bareAt, quotedAt, valueAt } from './value-span.js'
import { isCredential } from './values.js'

const CLOSE = String.raw`(?:\\?["'\x60]|&quot;|\*\*|</\w{1,6}>)?\]?`
const REMARK = String.raw`(?: \([\w -]{1,24}\)| #?\d{1,2})?`
const TYPE = String.raw`(?:(?:\??: ?[&\w][\w.<>[\]|&'? ]{0,40}?| string| As String| \{ get;[\w; ]{0,16} \})(?= =)|\[\d{0,4}\])?`
const SIGN = String.raw`:=|=>|\?=|\|\|=|<-|:-|={2,3}(?= ?["'])|=(?![=~])|:(?!:)|(?<=userPassword)::|：`
const ASSIGNS = new RegExp(
  String.raw`${CLOSE}${REMARK}${TYPE}([ \t]{0,40})(${SIGN})(?:\*\*(?= )|</\w{1,6}>)?([ \t]{0,40})(?:(?:!!str|&\w{1,32}) )?`,
  'y',
)
/** What a string may be wrapped in, such as `SecretStr(`, `[]byte(` and `Field(default=`. */
const WRAPPER =
  /(?:new )?(?:\[\]byte|\w{0,16}(?:Secret\w{0,8}|String|Buffer)(?:(?:\.|::)(?:from|new|of))?|Some|PASSWORD)\(|\w{1,16}\(default=|[([](?=["'])|r#/y
const DECLARATION =
  /\b(?:let|const|var|val|final|private|public|static|readonly|pub|def|fn|func|return|local|my)\b[^=:]{0,40}$|[$@&*]$/
const MORE_WORDS = / [a-z|&]+[ .,]/iy

interface Assignment extends NameSite {
  sign: string
  /** Where the value starts. */
  at: number
  /** `=` with no space beside it, as in a shell, a URL or a keyword argument. */
  isTight: boolean
  /** Tight, with a name in capitals. */
  isVariable: boolean
}

function onNextLine({ text, at, isTight }: Assignment, [gap, opener]: RegExpExecArray): LinkedValue {
  const value = isTight && !opener ? undefined : valueAt(text, at + gap.length, 'word')
  // The next line may as well hold the next setting.
  if (!value || /^\s?:/.test(text.slice(value.after, value.after + 2))) return undefined
  if (value.isQuoted) return [value, 'quoted']
  if (!matchAt(LINE_END, text, value.after) || /[:,;]$|^[\w.-]+=[^=]/.test(value.value)) return undefined
  return [value, /[|><]/.test(opener ?? '') ? 'bare' : 'code']
}

/** The line is one setting, so punctuation at its end belongs to the value. */
function fillingLine({ text, at, name, label, sign, before, file, isTight, isVariable }: Assignment): LinkedValue {
  const phrase = label.kind === 'key' ? undefined : bareAt(text, at, 'line')
  if (phrase && isCredential(phrase.value, label, 'bare')) return [phrase, 'bare']
  const word = bareAt(text, at, 'word')
  if (!word) return undefined
  if (isVariable)
    return [before.includes('export') && word.value.endsWith(';') ? bareAt(text, at, 'setting') : word, 'variable']
  const isSentence = /^[A-Z][a-z]+$/.test(name) && !isTight
  if (!matchAt(LINE_END, text, word.after) || /[,;]$/.test(word.value) || isSentence) return undefined
  if (file === 'config' && label.strength === 'sure' && !/[.(]/.test(word.value)) return [word, 'quoted']
  // A numbered variable, or the last argument of a call of several lines.
  return [word, sign === '=' && /^(?:[a-z][A-Za-z_]*\d|[a-z_]\w*\)+)$/.test(word.value) ? 'code' : 'bare']
}

function unquoted(assignment: Assignment): LinkedValue {
  const { text, at, name, sign, before, file, isTight, isVariable } = assignment
  if (isTight && /[?&]$/.test(before)) return [bareAt(text, at, 'query'), 'bare']
  if (isTight && /=[^;]*; ?(?:\w+ )?$/.test(before)) {
    return [text[at] === '{' ? bareAt(text, at + 1, 'braces') : bareAt(text, at, 'setting'), 'bare']
  }
  const isProgram =
    file === 'source' ||
    /^(?:self|this|cls|[a-z_$])\./.test(name) ||
    (/:=|<-/.test(sign) && /[a-z]/.test(name)) ||
    DECLARATION.test(before)
  const ownsLine = LINE_OPENING.test(before) && !isFlag(assignment) && (isVariable || !isProgram)
  const filling = ownsLine && fillingLine(assignment)
  if (filling) return filling
  const value = bareAt(text, at, 'inline')
  if (!value) return undefined
  if (isVariable || (isTight && isFlag(assignment))) return [value, /[(,] ?$/.test(before) ? 'bare' : 'variable']
  if (isProgram || /[({,] ?$/.test(before) || /[,;)}]/.test(text.charAt(value.after))) return [value, 'code']
  return [value, matchAt(MORE_WORDS, text, value.after) ? 'beside' : 'bare']
}

export function assigned(site: NameSite): LinkedValue {
  const { text, name, end, before, file } = site
  const match = matchAt(ASSIGNS, text, end)
  if (!match) return undefined
  const [link, spaceBefore, sign, spaceAfter] = match
  const at = end + link.length
  if (sign === ':-') return before.endsWith('${') ? [bareAt(text, at, 'braces'), 'variable'] : undefined
  const isTight = sign === '=' && !spaceBefore && !spaceAfter
  const assignment = { ...site, sign, at, isTight, isVariable: isTight && /^[A-Z_][A-Z\d_]*$/.test(name) }
  const nextLine = matchAt(NEXT_LINE, text, at)
  if (nextLine) return onNextLine(assignment, nextLine)
  // A shell runs what stands in backticks.
  if (isTight && text[at] === '`') return undefined
  const quoted = quotedAt(text, at + (matchAt(WRAPPER, text, at)?.[0].length ?? 0))
  if (!quoted) return unquoted(assignment)
  // In `"password: " + name + "!"`, the quote closes a string.
  if (/^\s|^[,)](?:\D*$|.*[\s,;.])/.test(quoted.value)) return undefined
  if (sign.startsWith('==')) return [quoted, 'beside']
  return [quoted, assignment.isVariable && file !== 'source' ? 'variable' : 'quoted']
}
