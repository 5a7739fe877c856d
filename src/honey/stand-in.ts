import { TriplineError } from '../core/errors.js'
import { textOfBase64 } from '../secrets/base64-text.js'
import {
  BASE32,
  BASE62,
  DIGITS,
  draw,
  HEX,
  LOWER,
  looksRandom,
  pick,
  UPPER,
  UUID,
} from '../secrets/formats/alphabets.js'
import { readArmour } from '../secrets/formats/armour.js'
import { BUILTIN_FORMATS, formatNamed } from '../secrets/formats/builtin.js'
import type { Field, RandomSource, SecretFormat } from '../secrets/formats/format.js'
import { layoutOf } from '../secrets/formats/layout.js'
import { isOrdinaryWord } from '../secrets/ordinary.js'
import { drawBody } from './chain.js'
import { checkModelFits, type HoneyModel } from './model.js'
import { keyedDigest, keyedRandom } from './randomness.js'
import { standInKey } from './stand-in-key.js'

export interface StandInOptions {
  /** The deployment's key. */
  key: string | Uint8Array
  /** Each tenant gets other stand-ins. */
  tenant?: string
  formats?: readonly SecretFormat[]
  /** Fitted models, for the formats that have one. */
  models?: readonly HoneyModel[]
}

/** A shorter secret, a PIN included, gets a stand-in of this length, which no text holds by chance. */
const SHORTEST = 12
/** From this length, a secret that keeps to a small alphabet was made that way. */
const SHORTEST_KEY = 16
const TRIES = 64

const NUMBER = /^[+-]?\d+(?:[ .-]\d+)*$/
const URL_PARTS =
  /^((?:jdbc:)?[a-z]{1,16}\d?[a-z]?(?:[+.-][a-z]{1,16}\d{0,4})?:\/\/)(?:([^\s/]*|[^\s/:]*:\S*)@)?([^\s/?#;@]+)(\S*)$/
/** A key may come with its curve's parameters or its certificates, which are public. */
const PEM_BUNDLE = /^(?:-{5}BEGIN [A-Z ]+-{5}[\w+/=\s]+-{5}END [A-Z ]+-{5}\s*){2,}$/
const BUNDLED_KEY = /-{5}BEGIN [A-Z ]*PRIVATE KEY-{5}[^-]+-{5}END [A-Z ]+-{5}/g
const SETTINGS = /^[a-z][a-z _]{1,31}=[^;\s][^;]*[; ] ?[a-z][a-z _]{1,31}=/i
const SECRET_SETTING =
  /((?:^|[;?&\s])[\w.-]{0,32}(?:password|pwd|key|secret|token|signature|sig)=)("[^"]*"|'[^']*'|\{[^}]*\}|[^;]+?(?=;|[&\s][\w.-]+=|$))/gi

/** Never a leading or a trailing zero, which a JSON number would lose. */
function standInNumber(secret: string, random: RandomSource): string {
  const padded = secret + '0'.repeat(Math.max(0, SHORTEST - secret.replace(/\D/g, '').length))
  return padded.replace(/(^\D?)\d|\d$|(\d)/g, (_, sign = '', inner) => sign + pick(DIGITS.slice(inner ? 0 : 1), random))
}

function alphabetFor(secret: string): string {
  const small = [HEX, HEX.toUpperCase(), BASE32, DIGITS + UPPER, DIGITS + LOWER]
  const fits = (alphabet: string): boolean => [...secret].every((character) => alphabet.includes(character))
  return (secret.length >= SHORTEST_KEY && /\d/.test(secret) && small.find(fits)) || BASE62
}

/** Letters and digits only, so that it needs no escaping, and the places of the secret's symbols are not shown. */
function standInText(secret: string, random: RandomSource): string {
  if (UUID.test(secret)) {
    const hex = (length: number): string => draw(HEX, length, random)
    const uuid = `${hex(8)}-${hex(4)}-4${hex(3)}-${pick('89ab', random)}${hex(3)}-${hex(12)}`
    return /[A-F]/.test(secret) ? uuid.toUpperCase() : uuid
  }
  const padding = secret.length >= SHORTEST_KEY && secret.length % 4 === 0 ? /^[\w+/-]+(={1,2})$/.exec(secret)?.[1] : ''
  if (padding) return `${draw(BASE62, secret.length - padding.length - 1, random)}${pick('AQgw', random)}${padding}`
  const alphabet = alphabetFor(secret)
  for (;;) {
    const text = draw(alphabet, Math.max(SHORTEST, secret.length), random)
    // Opening with a letter, it is never read as a number. With a digit, it is never read as a word.
    if (/^[a-z].*\d/i.test(text)) return text
  }
}

/** Dots and padding give a token its structure. */
function redrawFields(token: string, fields: readonly Field[], random: RandomSource): string {
  const pieces = fields.map(({ start, end, kind, alphabet = BASE62 }) => {
    const text = token.slice(start, end)
    const plain = alphabet.replace(/[\W_]/g, '')
    return kind === 'public' ? text : text.replace(/[^.=]/g, () => pick(plain.length > 1 ? plain : alphabet, random))
  })
  return pieces.join('')
}

function standInToken(token: string, format: SecretFormat, random: RandomSource, model?: HoneyModel): string {
  const fields = format.fieldsOf(token) ?? []
  const length = format.bodyOf(token)?.length
  if (length === undefined) return redrawFields(token, fields, random)
  if (model) checkModelFits(model, format)
  const plain = format.alphabet.replace(/[\W_]/g, '')
  const fresh = (size: number): string => draw(plain.length > 1 ? plain : format.alphabet, size, random)
  let standIn = ''
  for (let tries = 0; tries < TRIES; tries++) {
    const body = model ? drawBody(model, random, length).replace(/[\W_]/g, () => fresh(1)) : fresh(length)
    // A canary keeps the fields that the owner's tokens share. A stand-in does not.
    const like = fields.some(({ shared }) => shared) ? redrawFields(token, fields, random) : token
    standIn = format.build(body, random, like)
    if (format.isValid(standIn) || !format.isValid(token)) break
  }
  return standIn
}

/** A URL or a list of settings keeps its host, user and options. Undefined for anything else. */
function standInConnection(secret: string, replace: (part: string) => string): string | undefined {
  const inSettings = (text: string): string =>
    text.replace(SECRET_SETTING, (_, name: string, value: string) => name + replace(value))
  const [, scheme, login, host, rest] = URL_PARTS.exec(secret) ?? []
  if (!scheme) return SETTINGS.test(secret) && inSettings(secret) !== secret ? inSettings(secret) : undefined
  if (login && (/:./.test(login) || looksRandom(login)))
    return `${scheme}${login.replace(/(?<=^[^:]*:).+|^[^:]+(?=:?$)/, replace)}@${host}${inSettings(rest)}`
  const opening = scheme + (login ? `${replace(login)}@` : '')
  if (inSettings(rest) !== rest) return opening + host + inSettings(rest)
  // With no password to be seen, the secret may be anywhere after the host, as in a webhook's address.
  return /\w/.test(rest) ? opening + host + rest.replace(/[^/?&=#]+/g, replace) : `${opening + replace(host)}.example`
}

function lookAlikeOf(secret: string, options: StandInOptions): string {
  const { key, tenant = '', formats = BUILTIN_FORMATS, models = [] } = options
  const core = secret.trim()
  if (core && core !== secret) return secret.replace(core, () => lookAlikeOf(core, options))
  const random = keyedRandom(key, 'stand-in', tenant, keyedDigest(key, secret).toString('hex'))
  if (NUMBER.test(secret)) return standInNumber(secret, random)
  const layout = layoutOf(secret, formats)
  const format = layout && formatNamed(layout.format, formats)
  const armoured = readArmour(secret)
  if (armoured && format?.bodyOf(secret) === undefined) return standInKey(secret, armoured, random)
  if (PEM_BUNDLE.test(secret) && secret.includes('PRIVATE KEY-'))
    return secret.replace(BUNDLED_KEY, (each) => lookAlikeOf(each, options))
  if (format && !format.ownerChosen) {
    const model = models.find(({ secretFormat }) => secretFormat === format.name)
    const standIn = standInToken(secret, format, random, model)
    return standIn + draw(BASE62, SHORTEST - standIn.length, random)
  }
  // A part gets the stand-in that it would get alone, so a password is the same inside a URL, or under Base64.
  const connection = standInConnection(secret, (part) =>
    /[=:]/.test(part) ? standInText(part, random) : lookAlikeOf(part, options),
  )
  if (connection) return connection
  const decoded = secret.length >= SHORTEST_KEY && secret.length % 4 === 0 ? textOfBase64(secret) : undefined
  if (decoded?.trim()) return Buffer.from(lookAlikeOf(decoded, options)).toString('base64')
  return secret.replace(/[^\r\n]+/g, (line) => standInText(line, random))
}

/**
 * What a model sees in a secret's place: the same for the same key and tenant, anywhere and at any time. It shows the
 * format's public parts, the length and the alphabet, and nothing else. Undefined for an ordinary word, or a blank.
 */
export function standInFor(secret: string, options: StandInOptions): string | undefined {
  if (!options.key?.length) throw new TriplineError('bad-input', 'stand-ins need a key')
  return secret.trim() && !isOrdinaryWord(secret.trim()) ? lookAlikeOf(secret, options) : undefined
}
