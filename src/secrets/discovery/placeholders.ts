import { looksRandom, SEGMENT } from '../formats/alphabets.js'
import { setOf } from './found.js'

/** `${VAR}`, `{{ key }}`, `<token>`, `[hidden]`, `%VAR%`, `$VAR`, `%s`, `__NAME__`, and `:name`. */
const TEMPLATE =
  /^(?:[$#%@]?[{(].*[})]s?|<.*>|<[\w -]+|\[.*\]|%\w+%|%\d?\$?[svdq]|@\w+@|__\w+__|[:@$][a-z_]+\d?|\$(?:[A-Z_][A-Z_\d]*|\d|env:\w+|[a-z]+(?:[A-Z][a-z]+)+\d?))$|^\$[({]|^\{\{|\$\{[^{}]{1,80}\}|\{\{.*\}\}|\{[a-z_.]+\}/
/** A generated password holds these by chance. */
const TEMPLATE_OPENING = /\$\{|\{\{|#\{\w|<%/
/** A hash or a ciphertext in a form that says so. */
const SEALED =
  /^(?:\$(?:\d[a-z]?|y|apr1|argon2\w*|scrypt|pbkdf2[\w-]*)\$|\$ANSIBLE_VAULT|\{[A-Za-z\d-]{3,12}\}|ENC[[(]|encrypted:|(?:pbkdf2|bcrypt|argon2|scrypt|sha1|md5)[\w:]*\$|SCRAM-SHA|\*[\dA-F]{40}$|sha\d{1,3}[-:])/
/** Where the secret is kept: an address, a path, or an entry in a secret manager. */
const LOCATION =
  /^(?:[a-z][\w+.-]{1,20}:\/\/|(?:arn|urn|vault|ssm|secretsmanager|secretref|keyring|keychain|env|file|ref|classpath|kms|npm|workspace|github|(?:aws|gcp|azure)-[a-z]{2,16}):|(?:projects|secrets?|kv)\/|[~.]{1,2}[/\\]|(?:[a-z]{1,24}:)?\/[a-z.][a-z_.-]+\/|[A-Z]:\\|@Microsoft\.KeyVault|![A-Za-z]+$)|^[\w./-]+\.(?:pem|key|crt|p12|pfx|jks|json|ya?ml|txt|env|[cm]?[jt]sx?|py|html?|md|png|svg)$/
/** Made to be shown: publishable keys, public keys and addresses on a chain. */
const PUBLIC = /^(?:pk[_.-]|phc_|sb_publishable_|ssh-(?:rsa|ed25519)|AAAA[BC]3Nza|age1|0x[\da-fA-F]{40}$)/
const VERSION =
  /^[~^<>=v]{0,2}\d+(?:\.[\dx*]+){1,3}(?:[-+~][\w.+~-]+)?$|^\d{4}-\d\d-\d\d|^\d+(?:\.\d+)?(?:px|r?em|ms|[smhd%])$/
/** A form's rules, such as `required|min:8`, and a label with HTML's entities. */
const FORM_TEXT =
  /^(?:[a-z_]{3,}(?:[:=][a-z\d_]+)?[|,])+[a-z_]{3,}(?:[:=][a-z\d_]+)?$|&(?:nbsp|[a-zA-Z](?:acute|uml|tilde|grave));/
const ELLIPSIS = /\*{3}|•|…|\.{3}/
const FILLER = /x{5,}|X{5,}|(?<![a-zA-Z\d])[xX]{3,4}(?![a-zA-Z\d])(?![\w-]{8})|(.)\1{7,}/g
const ANNOUNCED = /EXAMPLE|[Ee]xample|REDACTED|[Rr]edacted|PLACEHOLDER|[Pp]laceholder|CHANGE[_-]?ME|[Cc]hange[_-]?[Mm]e/
const COUNTING = /abcdefg|ABCDEFG|(?:0?123456789?0?|abc123|abcd1234|a1b2c3|deadbeef)/i
/** What is left of a real token when its padding is taken out is longer than this. */
const SHORTEST_PADDED = 40

/** A value made of these alone names a secret, and is not one. */
const NAMING = setOf(
  'your my our the a an here goes insert enter replace put add with this me own actual real new old current user some ' +
    'valid todo api access auth bearer client private secret key token password passwd pass pwd value id db database ' +
    'admin string str text null none nil undefined true false boolean int number any optional required',
)
const MADE_UP = setOf(
  'your fake dummy mock mocked stub sample bogus invalid todo tbd fixme insert replace choose foobar insecure',
)

/** Whether it only stands where a secret would: a template, a mask, a sample, a hash or the secret's address. */
export function isPlaceholder(value: string): boolean {
  if (TEMPLATE.test(value) || ELLIPSIS.test(value) || ANNOUNCED.test(value)) return true
  if (TEMPLATE_OPENING.test(value) && (/\s/.test(value) || !looksRandom(value))) return true
  const unfilled = value.replace(FILLER, '')
  if (unfilled !== value && unfilled.length < SHORTEST_PADDED) return true
  const parts = (value.match(SEGMENT) ?? []).map((part) => part.toLowerCase())
  if (/^\p{ASCII}*$/u.test(value) && parts.every((part) => NAMING.has(part))) return true
  return /[ _-]here$|^from[_-]/i.test(value) || (parts.some((part) => MADE_UP.has(part)) && !looksRandom(value))
}

/** Whether it is typed by running along the keyboard, as keys in documentation are. */
export const isCounted = (value: string): boolean => value.length < 2 * SHORTEST_PADDED && COUNTING.test(value)

/** Whether it is a thing of another kind, which a credential's name may hold too. */
export const isNoCredential = (value: string): boolean =>
  SEALED.test(value) || LOCATION.test(value) || PUBLIC.test(value) || VERSION.test(value) || FORM_TEXT.test(value)

/** What follows "the password is" in talk about passwords, beside ordinary words. */
const TALK = setOf(
  'incorrect invalid unsafe insecure confidential unknown forgotten stolen unset mandatory temporary digits characters ' +
    'char chars bits proof plaintext cleartext essential optional absent',
)

export function isTalk(value: string): boolean {
  const parts = value.toLowerCase().split('-')
  const last = parts[parts.length - 1]
  // In capitals, or as a long chain of words, it is being spelled out and not used.
  if (parts.length > 2 || !/^[a-z]+$/.test(last)) return false
  return TALK.has(last) || (value !== value.toUpperCase() && /^[a-z]{3,}(?:ed|ing|ble|ive|ly|less|ful|ous)$/.test(last))
}
