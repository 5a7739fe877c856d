import { FUNCTION_WORDS, isListedWord } from '../english.js'
import { isSayable, looksRandom, SEGMENT, UUID } from '../formats/alphabets.js'
import { isOrdinaryWord, isStockPassword } from '../ordinary.js'
import { setOf } from './found.js'
import { isKeyLabel, type NameMeaning } from './names.js'
import { isCounted, isNoCredential, isPlaceholder, isTalk } from './placeholders.js'

/** How a value is written, from the way that can only be text to the one that mostly is not. */
export type ValueSyntax =
  /** `NAME=value` in an environment, or a command's password argument. */
  | 'variable'
  /** In quotes or between tags. */
  | 'quoted'
  /** After "the password is". */
  | 'prose'
  /** Unquoted, where it could be YAML or a program. */
  | 'bare'
  /** With only a space or a table's rule after the name. */
  | 'beside'
  /** Unquoted, among a program's punctuation. */
  | 'code'
  /** Only near the name, where ids and other names stand too. */
  | 'nearby'

/** Programs name variables and types with these, and people rarely put them in a password. */
const CODE_WORDS = setOf(
  'password passwords passwd passphrase pass pwd pw secret secrets token tokens key keys credential credentials cred ' +
    'creds api auth oauth hash hashed digest string str text bytes byte buffer buf array uint int float char varchar vec ' +
    'bool boolean input value val field param params arg args opts options config cfg conf settings env var data result ' +
    'base utf sha md aes rsa hmac pbkdf argon bcrypt scrypt hex pem der cert jwt jwk type schema id test',
)
/** Labels and messages hold these, in English and its neighbours. A passphrase seldom does. */
const MESSAGE_WORDS = setOf(
  'password passwords passphrase required invalid incorrect wrong short long weak enter match characters least missing ' +
    'empty string optional de la le el du des der die das und ist nicht zu un une una il di da do não es est van het',
)
/** With words before it, it is a cache's key. */
const HASH = /(?:^|[-_:])(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{64})$/i
const TOKEN_CHARACTERS = /^[\w+/=.~:%|!*$-]+$/
/** A call, an index, a generic type or a member, such as `get(`, `env[`, `Option<` or `this.`. */
const EXPRESSION =
  /^[!&*@$(]{0,2}[a-z_][\w$]*(?:[([<]|!\(|(?:[?!]?\.#?|->|::)[a-z_$])|^[([{/]|^(?:\+\+|--|[-+])?[a-z_$][\w$]{0,2}[=?&|+]/i
/** Lower-case or upper-case words and small numbers with separators, such as `orders-db-v2`. */
const RESOURCE_NAME = /^(?:(?:[a-z]+\d{0,3}[a-z]?|[A-Z]+\d{0,3}|\d{1,4}[a-z]?)(?:[-_./:@]+|$)){2,12}$/
const STANDARD_OR_RANGE = /^(?:sha|aes|base|md|pbkdf|utf|argon|rfc)-?\d|^\d+[-+]\d*$/i
/** A selector, a pattern, a mail address, or a measure such as `4-digit`. */
const NOT_CHOSEN = /^[#.^/\\]|\\[dws]|^[^@]+@[\w-]+\.[a-z]+$|^\d+[a-z-]+$/
/** It ends in a year, or in a digit and a symbol. */
const DECORATED = /^[A-Za-z][\w-]*(?:\d{4}|[!@#$%&*]\d+|\d[!@#$%&*])[!@#$%&*]*$/
/** It has a number, or a digit beside a symbol. */
const TYPICAL = /^[A-Za-z][\w@$!#-]*?(?:\d\d|\d[!@#$%&*]|[!@#$%&*]\d)[\w!@#$%&*]*$/
const CHIP_PIN = /^(?:0x[\da-f]+|GPIO\w+|P[A-K]\d+)$/i
/** Kubernetes ends a generated name with a short hash. */
const GENERATED_NAME = /^[a-z]{2,}(?:-[a-z]{2,})+-[a-z\d]{5,10}$/
/** Google shows an app's password in four groups. */
const APP_PASSWORD = /^[a-z]{4}(?: [a-z]{4}){3}$/
const LONGEST_PASSWORD = 256

const segmentsOf = (value: string): string[] => value.match(SEGMENT) ?? []
const isWord = (segment: string): boolean => CODE_WORDS.has(segment.toLowerCase()) || isSayable(segment)
const oddSegments = (value: string): number =>
  segmentsOf(value).filter((each) => !/^\d/.test(each) && !isWord(each)).length

/** Whether it reads as a name that a programmer gave. A code word among random characters is chance. */
function isNamedLikeCode(value: string): boolean {
  const inCodeWords = segmentsOf(value)
    .filter((each) => CODE_WORDS.has(each.toLowerCase()))
    .join('').length
  const odd = oddSegments(value)
  return inCodeWords > 0 && (odd === 0 || (odd <= 2 && inCodeWords >= 3 * odd) || inCodeWords >= value.length / 2)
}

/** Like `looksRandom`, but for values as short as a generated password. */
export function isScrambled(value: string): boolean {
  if (value.length < 8 || isNamedLikeCode(value)) return false
  if (looksRandom(value)) return true
  const odd = oddSegments(value)
  // In a name, a capital follows a digit.
  if (/\d/.test(value)) return odd >= (value.length >= 12 && /\d[a-z]/.test(value) ? 1 : 2)
  const hasWord = segmentsOf(value).some((each) => each.length >= 4 && isOrdinaryWord(each))
  return value.length >= 12 && odd >= 2 && !hasWord && /^(?=.*[a-z][A-Z])[A-Za-z]+$/.test(value)
}

/** Hashes, UUIDs and resources' names keep to one letter case, and have no symbol beside their digits. */
const isUnlikeAName = (value: string): boolean =>
  /[A-Z]/.test(value) &&
  /[a-z]/.test(value) &&
  (isScrambled(value) || (DECORATED.test(value) && /[!@#$%&*]/.test(value)))

/** Whether it is two or more English words, run together or joined, as in `bluedragon`. */
function isWordChain(value: string): boolean {
  const words = value.split(/[-_]/)
  const isPlain = (word: string): boolean => isSayable(word) && !MESSAGE_WORDS.has(word) && !FUNCTION_WORDS.has(word)
  if (words.length >= 3 && words.every((word) => /^[a-z]+$/.test(word) && isPlain(word))) return true
  const letters = value.toLowerCase().replace(/[-_.]/g, '')
  if (letters.length < 9 || letters.length > 48 || isListedWord(letters)) return false
  const ends = [0]
  for (let end = 4; end <= letters.length; end++) {
    const isNext = (word: string): boolean =>
      word.length >= 4 && !CODE_WORDS.has(word) && (isListedWord(word) || isOrdinaryWord(word))
    if (ends.some((start) => end - start <= 12 && isNext(letters.slice(start, end)))) ends.push(end)
  }
  return ends.at(-1) === letters.length
}

function isPhrase(value: string, { kind }: NameMeaning, syntax: ValueSyntax): boolean {
  if (/^\s|[\s.:?]$|[\r\n\t]|[,:;] |[=(<{|`]/.test(value) || syntax === 'code' || syntax === 'beside') return false
  const words = value.toLowerCase().split(' ')
  if (APP_PASSWORD.test(value) && words.filter(isOrdinaryWord).length < 2) return true
  if (words.some((word) => MESSAGE_WORDS.has(word))) return false
  if (syntax === 'prose') return !/^[A-Z][a-z]* [a-z]|\b(?:must|is|be)\b/.test(value)
  if (words.length < 12 && words.some((word) => FUNCTION_WORDS.has(word) || CODE_WORDS.has(word))) return false
  if (syntax === 'variable' || (syntax === 'quoted' && value.split(' ').some(isScrambled))) return true
  // `PASSWORD=word command` is a shell's line.
  if ((kind === 'password' && isStockPassword(words[0])) || words.some((word) => /\d\D|\D\d/.test(word))) return false
  const isEnglish = words.every((word) => /^\d+$/.test(word) || isOrdinaryWord(word))
  if (kind === 'passphrase') return words.length >= 3 && /^[ -~]+$/.test(value)
  // Labels have capitals too, but do not end in a number.
  if (/[A-Z]/.test(value)) return /^(?:[A-Za-z]+ ){3,}\d{2,}$/.test(value)
  return words.length >= 3 && /^[a-z\d ]+$/.test(value) && (isEnglish || /\d/.test(value))
}

/** Whether an unquoted value is something that a program would look up or compute. */
function isExpression(value: string, syntax: ValueSyntax): boolean {
  // The next flag, a rule of a style sheet, or a constant and the rest of a minified line.
  if (/^--[a-z]{2}|^[a-z:-]+\{[a-z-]+:|^(?:null|undefined|true|false|void|this|![01])[,;)}]/.test(value)) return true
  if (!EXPRESSION.test(value)) return false
  if (syntax === 'code' || (syntax !== 'variable' && /^[a-z_][a-z\d_.]*\((?:[a-z_.]*|[a-z_]{3,}=\w+)\)?$/.test(value)))
    return true
  const [head] = value.split(/[([<]/, 1)
  const isOpenOnly = /[([<][^)\]>]{4,}$/.test(value) && /\d/.test(value) && !isNamedLikeCode(value)
  if (isOpenOnly || (isScrambled(value) && (oddSegments(head) > 0 || head.length < 2))) return false
  return syntax !== 'variable' || isNamedLikeCode(value) || /[)\](]$/.test(value)
}

/** Letters alone are a label, a translation, a type or a variable, unless nothing but a password can stand there. */
function isPasswordOfLetters(value: string, syntax: ValueSyntax): boolean {
  if (isNamedLikeCode(value) || isTalk(value.replace(/[!?]$/, ''))) return false
  if (syntax === 'prose') return !value.split('-').every(isOrdinaryWord) || value.split('-').length > 2
  if (syntax === 'variable') return value.length >= 8 && !/^[A-Z]+(?:_[A-Z]+)+$|^[A-Z][a-z]+$/.test(value)
  const mayBeVariable = syntax === 'bare' && /[A-Z_.]/.test(value)
  return !mayBeVariable && isWordChain(value.replace(/!$/, '')) && (value.length >= 14 || !/[-_.]/.test(value))
}

/** Words with digits or symbols. */
function isMixedPassword(value: string, syntax: ValueSyntax, isDoubtful: boolean): boolean {
  if (syntax === 'variable' || syntax === 'prose') return !STANDARD_OR_RANGE.test(value)
  if (value.length < 6) return false
  // `Password2031!` is a password, and `password2` a variable.
  if ((isNamedLikeCode(value) && !DECORATED.test(value)) || NOT_CHOSEN.test(value)) return false
  return isDoubtful ? TYPICAL.test(value) && /[a-z]{3}/.test(value) : /\d/.test(value) || /^[!-~]+$/.test(value)
}

function isPassword(value: string, label: NameMeaning, syntax: ValueSyntax): boolean {
  if (value.length > LONGEST_PASSWORD) return TOKEN_CHARACTERS.test(value) && looksRandom(value)
  // A URL's escapes make a short sample look long and random.
  if (/^(?=.*%[\dA-F]{2})(?:%[\dA-F]{2}|[^%]){1,5}$/.test(value)) return false
  const isSure = label.strength === 'sure'
  if (/\s/.test(value)) return isSure && isPhrase(value, label, syntax)
  if (/^\d+$/.test(value)) {
    const isText = syntax !== 'bare' && syntax !== 'code'
    return isSure && syntax !== 'beside' && (value.length >= 6 || label.kind === 'pin' || isText)
  }
  const isDoubtful = !isSure || syntax === 'beside' || syntax === 'code'
  if (isScrambled(value) && /^[!-~]+$/.test(value)) {
    const isJumble = isSure && syntax === 'beside' && oddSegments(value) >= 4 && /[a-z][A-Z]/.test(value)
    return !isDoubtful || isJumble || (/\d/.test(value) && !RESOURCE_NAME.test(value))
  }
  // A pin is also a chip's leg, or a pinned version.
  if (label.kind === 'pin' && (CHIP_PIN.test(value) || (syntax !== 'variable' && syntax !== 'prose'))) return false
  if (/^[\p{L}\p{M}_.'’:/-]+[.:!?：]?$/u.test(value)) return !isDoubtful && isPasswordOfLetters(value, syntax)
  return /[a-z\d]/i.test(value) && isMixedPassword(value, syntax, isDoubtful)
}

function isKey(value: string, { strength }: NameMeaning, syntax: ValueSyntax): boolean {
  if (value.length < 8 || /\s|[^ -~]/.test(value) || isCounted(value)) return false
  const isVariable = syntax === 'variable'
  if (UUID.test(value)) return strength === 'sure' ? syntax !== 'code' : isVariable
  if (/^\d+$/.test(value)) return value.length >= 16 && strength === 'sure' && syntax !== 'beside'
  if (GENERATED_NAME.test(value)) return false
  if (RESOURCE_NAME.test(value) && !looksRandom(value.replace(/[a-z]{4,}/gi, 'word'))) return false
  if (strength === 'sure' && syntax !== 'beside' && syntax !== 'code') {
    // Unquoted, `secp256k1` is a variable or a type.
    const mayBeVariable = syntax === 'bare' && /^[A-Za-z_]+\d{1,3}[A-Za-z_]*\d?$/.test(value)
    const isMixed = /\d/.test(value) && /[a-z]/i.test(value) && TOKEN_CHARACTERS.test(value)
    return isScrambled(value) || (isMixed && !mayBeVariable && !isNamedLikeCode(value))
  }
  if (!TOKEN_CHARACTERS.test(value) || /\.[a-z]{2,4}$|^[a-z_-]{3,}\//.test(value) || !isScrambled(value)) return false
  if (!/\d/.test(value) && (value.length < 24 || !looksRandom(value))) return false
  if (strength !== 'vague' || isVariable) return value.length >= (syntax === 'beside' ? 16 : 12)
  return value.length >= 20 && looksRandom(value) && !HASH.test(value)
}

/** Whether a value that is labelled and written so is a secret worth watching. */
export function isCredential(value: string, label: NameMeaning, syntax: ValueSyntax): boolean {
  if (value.length < 4 || isNoCredential(value)) return false
  if (syntax === 'nearby') return isUnlikeAName(value) && isCredential(value, label, 'beside')
  if (syntax !== 'quoted' && isExpression(value, syntax)) return false
  // A signing secret may be chosen by a person.
  const mayBeChosen =
    label.kind === 'secret' && syntax === 'variable' && value.length >= 12 && !RESOURCE_NAME.test(value)
  const fits = isKeyLabel(label)
    ? isKey(value, label, syntax) || (mayBeChosen && !isCounted(value) && isPassword(value, label, syntax))
    : isPassword(value, label, syntax)
  return fits && !isPlaceholder(value) && !isStockPassword(value) && !isOrdinaryWord(value)
}
