import { isRecord } from '../../../core/collections.js'
import { tryParseJson } from '../../../core/json.js'
import {
  BASE64_END_OF_ONE_BYTE,
  BASE64_END_OF_TWO_BYTES,
  BASE64URL,
  draw,
  endOfMatch,
  HEX,
  pick,
  tile,
} from '../alphabets.js'
import type { RandomSource, SecretFormat } from '../format.js'

const IN_TEXT = /eyJ[\w-]{7,2048}\.eyJ[\w-]{4,12000}\.[\w-]{16,2048}/y
const WHOLE = /^eyJ[\w-]{7,}\.[\w-]{3,}\.[\w-]{8,}$/

/** By the signature's length less its last character, which has spare bits and so is no part of the body. */
const ALGORITHMS: Record<number, string> = { 42: 'HS256', 85: 'ES256', 341: 'RS256' }
const LAST_CHARACTERS = [BASE64URL, BASE64URL, BASE64_END_OF_ONE_BYTE, BASE64_END_OF_TWO_BYTES]

const ISSUERS = ['auth', 'accounts', 'id', 'login', 'sso']
const AUDIENCES = ['api', 'billing', 'gateway', 'internal', 'orders', 'reports']
const SCOPES = ['read', 'read write', 'admin', 'openid profile email']
const LIFETIMES = [3600, 86_400, 30 * 86_400, 365 * 86_400]
// Fixed, so that a seed gives the same token on any day.
const EARLIEST_ISSUE = Date.UTC(2026, 0) / 1000

const encode = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url')
const decode = (text: string): unknown => tryParseJson(Buffer.from(text, 'base64url').toString())
const signatureStart = (token: string): number => token.lastIndexOf('.') + 1

function signedPart(alg: string, random: RandomSource): string {
  const iat = EARLIEST_ISSUE + random.below(365 * 86_400)
  const claims = {
    iss: `${pick(ISSUERS, random)}-service`,
    sub: draw(HEX, 24, random),
    aud: pick(AUDIENCES, random),
    scope: pick(SCOPES, random),
    iat,
    exp: iat + pick(LIFETIMES, random),
  }
  return `${encode({ alg, typ: 'JWT' })}.${encode(claims)}.`
}

export const jwt: SecretFormat = {
  name: 'jwt',
  description: 'Signed JSON Web Token',
  prefixes: ['eyJ'],
  alphabet: BASE64URL,
  bodyLengths: Object.keys(ALGORITHMS).map(Number),
  endOf: (text, start) => endOfMatch(IN_TEXT, text, start),
  fieldsOf: (token) =>
    WHOLE.test(token)
      ? tile(token.length, [{ start: signatureStart(token), end: token.length, kind: 'random', alphabet: BASE64URL }])
      : undefined,
  isValid(token) {
    if (!WHOLE.test(token)) return false
    const [header, claims, signature] = token.split('.')
    const parsed = decode(header)
    const isCanonical = Buffer.from(signature, 'base64url').toString('base64url') === signature
    return isRecord(parsed) && typeof parsed.alg === 'string' && isRecord(decode(claims)) && isCanonical
  },
  bodyOf: (token) => (WHOLE.test(token) ? token.slice(signatureStart(token), -1) : undefined),
  sampleBody: (random) => draw(BASE64URL, 42, random),
  build(body, random, like) {
    const opening = like ? like.slice(0, signatureStart(like)) : signedPart(ALGORITHMS[body.length], random)
    return opening + body + pick(LAST_CHARACTERS[(body.length + 1) % 4], random)
  },
}
