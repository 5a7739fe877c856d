import { SEGMENT } from './alphabets.js'

const words = (text: string): Set<string> => new Set(text.split(' '))

/** `${VAR}`, `{{ key }}`, `<token>`, `[hidden]`, `%VAR%`, `$VAR`, and a hash in crypt's form. */
const STAND_IN =
  /^(?:\$?[{(].*[})]|<.*>?|\[.*\]|%\w+%|\$(?:[A-Z_][A-Z_\d]*|[a-z_]+)|\$(?:\d[a-z]?|argon2\w*|scrypt|pbkdf2[\w-]*)\$.*)$|\$\{|\{\{/
const MASK = /x{5}|X{5}|(?<![a-z\d])[xX]{3,4}(?![a-zA-Z\d])(?![\w-]{8})|\*{3}|•|…|\.{3}|(.)\1{7}/
const ANNOUNCED = /EXAMPLE|[Ee]xample|REDACTED|[Rr]edacted|PLACEHOLDER|[Pp]laceholder|CHANGE_?ME|[Cc]hange[_-]?[Mm]e/

/** A value made of these alone names a secret, and is not one. */
const NAMING = words(
  'your my our the a an here goes insert enter replace put add with this me own actual real new old current user some ' +
    'valid dummy fake sample todo api access auth bearer client private secret key token password passwd pass pwd value ' +
    'id db database admin string str text null none nil undefined true false boolean int number any optional required',
)

export function isPlaceholder(value: string): boolean {
  if (STAND_IN.test(value) || MASK.test(value) || ANNOUNCED.test(value)) return true
  const parts: string[] = value.match(SEGMENT) ?? []
  if (/^\p{ASCII}*$/u.test(value) && parts.every((part) => NAMING.has(part.toLowerCase()))) return true
  return /^(?:your|insert|replace|enter)[ _-]|[ _-]here$/i.test(value) && !/\d/.test(value)
}

/** An unquoted value that a program would look up or compute, or a path to the secret. */
export function isCode(value: string): boolean {
  return (
    /^(?:\$?[{(]|\[|%\()/.test(value) ||
    /^[a-z_$][\w$]*(?:\??\.[a-z_]\w*)*[([]/i.test(value) ||
    /^[a-z_$]+(?:(?:\??\.|->|::)[a-z_]+)+!?$/i.test(value) ||
    /^[A-Z]+(?:_[A-Z]+)+$|^[a-z]+(?:_[a-z]+)*_(?:password|pass|key|token|secret)$|^[a-z]+(?:Password|Key|Token|Secret)$/.test(
      value,
    ) ||
    /^(?:[~.]{0,2}\/[a-z.][a-z_.-]*\/|\w+:\/\/)/.test(value)
  )
}

/** What follows "the password is" in talk about passwords. */
const TALK = words(
  'a an the not no now too very also still only always never often usually just in on at for to of from by with that ' +
    'this what where which how it its his her my our your their there here one same different wrong right correct ' +
    'incorrect valid invalid weak strong long short empty blank safe unsafe secure insecure secret private public ' +
    'confidential unknown known hidden forgotten stolen lost set unset reset sent kept shown given written below above ' +
    'good bad fine ok okay easy hard simple complex old new unique mandatory necessary temporary important ready ' +
    'random enough key yes case digit digits character characters char chars bit bits free proof text plaintext mine ' +
    'yours gone due out up down off what critical essential dead optional default present absent',
)

export function isTalk(value: string): boolean {
  const parts = value.toLowerCase().split('-')
  const last = parts[parts.length - 1]
  // In capitals, or as a long chain of words, it is being spelled out and not used.
  if (parts.length > 2 || !/^[a-z]+$/.test(last)) return false
  return TALK.has(last) || (value !== value.toUpperCase() && /^[a-z]{3,}(?:ed|ing|ble|ive|ly|less|ful|ous)$/.test(last))
}
