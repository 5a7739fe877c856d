import { SEGMENT } from '../formats/alphabets.js'
import { setOf } from './found.js'

/** What a name says about its value. */
export interface NameMeaning {
  kind: 'password' | 'passphrase' | 'pin' | 'key' | 'secret'
  /** `likely` names, such as `token`, also hold ids. `vague` ones, such as `key` and `pass`, mostly hold other things. */
  strength: 'sure' | 'likely' | 'vague'
}

export const isKeyLabel = ({ kind }: NameMeaning): boolean => kind === 'key' || kind === 'secret'

const FOREIGN_PASSWORD =
  'passwort|kennwort|contraseña|contrasena|senha|wachtwoord|lösenord|hasło|haslo|пароль|密码|密碼|パスワード|비밀번호'

/** Every name that `labelOf` accepts holds one of these. */
export const NAME_HINT = new RegExp(
  `pass|ps?w|[ow]community|_cookie|secret|token|key|cred|auth|p(?:in|at|sk)(?![a-gi-z]{2}|h)|sessi|jwt|pepper|mnemonic|watchword|(?<=secret.|access.|unlock.|recovery.|seed.)(?:code|word|phrase)|${FOREIGN_PASSWORD}`,
  'gi',
)

const OWNER =
  '(?:db|user|admin|root|smtp|mail|ftp|ssh|sql|mysql|pg|redis|ldap|require|store|key|bind|proxy|login|new|old|app)'
const PASSWORD = new RegExp(
  `(?:password|passwd|passcode|watchword|authtok|${FOREIGN_PASSWORD})$|^${OWNER}(?:pass|pwd?)$|^(?:pwd|pword|psw|pswd|psk|masterauth|primaryauth|r[ow]community)$`,
)
const KEY_KINDS =
  'api|access|auth|private|priv|secret|signing|encryption|encrypt|crypto|master|licen[cs]e|app|application|account|' +
  'service|subscription|admin|client|consumer|shared|preshared|hmac|aes|jwt|deploy|write|role|webhook|unseal|functions'
const KEY = new RegExp(`^(?:${KEY_KINDS})key$|apikey$|^(?:[a-z]{2,12}token|phpsessid|jsessionid|creds|credentials?)$`)
const KEY_KIND = new RegExp(`^(?:${KEY_KINDS})$`)

/** Before the credential's word: the value is a hash, a switch, or only points at a secret. */
const HARMLESS_BEFORE = setOf(
  'public publishable hashed encrypted masked existing pull max min num has is use show hide require allow forgot change',
)
/** Keys and tokens that open nothing. */
const HARMLESS_TOKENS = setOf(
  'page next prev previous continuation cursor sync csrf xsrf idempotency pub bos eos pad unk sep cls mask cancellation ' +
    'cancel resume pagination lock dedup query verification request correlation tracking trace',
)
const HARMLESS_KEYS = setOf(
  'site cache primary foreign sort partition row range object routing translation gpg host websocket unique index lookup map',
)
/** After it: the value describes the credential, and is not one. */
const HARMLESS_AFTER = setOf(
  'file files filename path dir name names id ids arn ref url uri endpoint host hash hashed digest sha md checksum ' +
    'fingerprint length len size count limit type kind format algorithm alg method mode policy pattern regex regexp ' +
    'rule rules label title text hint placeholder prompt message msg error help description field input selector header ' +
    'prefix suffix env var variable ttl expiry expires expiration timeout lifetime age at date time version enabled ' +
    'required min max stdin command cmd provider source store manager helper accessor username email domain region issuer ' +
    'audience scope class encoder strength reset changed usage chars alphabet charset index code address alias vault',
)
/** After it: which of several it is. */
const VARIANT_AFTER = setOf(
  'prod production live staging stage dev development test qa uat local old new current previous next primary ' +
    'ident secondary backup admin root ro rw readonly base value string data plain raw b v hex confirm confirmation',
)

const wordsOf = (name: string): string[] =>
  (name.match(new RegExp(`${FOREIGN_PASSWORD}|Contraseña|Пароль|Lösenord|Hasło|${SEGMENT.source}`, 'g')) ?? []).map(
    (word) => word.toLowerCase(),
  )

function labelOfWord(word: string, previous: string | undefined): NameMeaning | undefined {
  const qualified = previous ? 'sure' : 'vague'
  if (PASSWORD.test(word) || (word === 'passe' && previous === 'de')) return { kind: 'password', strength: 'sure' }
  if (word === 'pass' || word === 'pw') {
    const isStage = /^(?:first|second|last|render|by|test|tests|must|should|all|single|multi|low|high|proxy|fastcgi)$/
    return { kind: 'password', strength: isStage.test(previous ?? '') ? 'vague' : qualified }
  }
  if (word === 'passphrase' || word === 'mnemonic') return { kind: 'passphrase', strength: 'sure' }
  if (/^(?:code|word|phrase)$/.test(word) && /^(?:access|secret|unlock|pass|recovery|seed)$/.test(previous ?? '')) {
    return { kind: word === 'code' ? 'password' : 'passphrase', strength: 'sure' }
  }
  if (word === 'cookie' && /^(?:erlang|release)$/.test(previous ?? '')) return { kind: 'secret', strength: 'sure' }
  if (word === 'material' && previous === 'key') return { kind: 'password', strength: 'sure' }
  if (word === 'pin') return { kind: 'pin', strength: 'sure' }
  if (word.endsWith('secret')) return { kind: 'secret', strength: 'sure' }
  if (KEY.test(word))
    return HARMLESS_TOKENS.has(word.replace(/token$/, '')) ? undefined : { kind: 'key', strength: 'sure' }
  // AWS calls a request's id a client token, and Vault a credential.
  if (word === 'token') return { kind: 'key', strength: previous && previous !== 'client' ? 'sure' : 'likely' }
  if (word === 'key' && KEY_KIND.test(previous ?? ''))
    return { kind: previous === 'secret' ? 'secret' : 'key', strength: 'sure' }
  if (/^(?:key|keys|tokens|secrets|auth|authorization|sessionid|pat|jwt|pepper)$/.test(word)) {
    return { kind: 'key', strength: previous || word.length > 8 ? 'likely' : 'vague' }
  }
  return undefined
}

/** Undefined for a name that holds no credential, such as `password_file`, `nextPageToken` or `existingSecret`. */
export function labelOf(name: string): NameMeaning | undefined {
  const words = wordsOf(name).filter((word) => !/^\d/.test(word))
  for (let at = words.length - 1; at >= 0; at--) {
    const label = labelOfWord(words[at], words[at - 1])
    if (!label) continue
    const [previous = '', after] = [words[at - 1], words.slice(at + 1)]
    const isKey = label.kind === 'key'
    if (HARMLESS_BEFORE.has(previous) || (/^keys?$/.test(words[at]) && HARMLESS_KEYS.has(previous))) return undefined
    if (isKey && (HARMLESS_TOKENS.has(previous) || words.includes('public') || words.includes('publishable')))
      return undefined
    // Vault's secret id is a credential, and in AWS it is a name.
    if (words[at] === 'secret' && after.join() === 'id') return { kind: 'key', strength: 'likely' }
    if (after.some((word) => HARMLESS_AFTER.has(word))) return undefined
    if (after.every((word) => VARIANT_AFTER.has(word))) return label
    return label.strength === 'vague' ? undefined : { ...label, strength: 'vague' }
  }
  return undefined
}
