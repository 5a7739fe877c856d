// Credentials in URLs, authorization headers and cookies.

import { type FoundSecret, lineBefore } from './found.js'
import { KEY, PASSWORD, secretOf } from './labelled.js'
import type { NameMeaning } from './names.js'
import { bareAt, type ValueSpan, valueAt } from './value-span.js'

const LIKELY_KEY: NameMeaning = { ...KEY, strength: 'likely' }

/** People leave an @ in the password unescaped, so the host starts at the last one. */
const LOGIN = /:\/\/([^\s:/@"'`<>]{0,512})(?::((?:[^\s/"`']|'(?![),;])){0,2048}))?@(?=[\w[$%{])([\w.-]{0,128})/dg
/** Go's MySQL driver and Oracle's write a login with no scheme. */
const DRIVER_LOGIN =
  /(?:(?:oracle:thin:|(?:sqlplus|expdp|impdp) (?:-\w )?)\w{1,64}\/([^\s@]{4,128})@|:([^\s:"'`]{4,128})@(?:tcp|unix)\()/dg
/** So do people, before a host and its port. */
const BARE_LOGIN = /(?<![^\s"'=])(?!mailto|sip)[\w.-]{1,32}:([^\s:@/"']{6,64})@(?!sha\d)[\w.-]{1,128}:\d{2,5}\b/dg
const SCHEME =
  /\b(?:bearer:?|authorization\\?["']?\]?[ \t]{0,4}(?:[:=,]>?| (?=["']))[ \t]{0,4}\\?["'`]?(?!bearer)[a-z][\w-]{2,15})(?: {1,4}|%20)(?:token=)?/gi
const COOKIES =
  /\b(?:cookies?\\?["']?(?:,\s{1,40}"value")?[ \t]{0,4}[:=,][ \t]{0,4}\[?|curl\b[^\n]{0,300}? (?:-b|--cookie) )\\?["']?([^\r\n]{1,8192})/dgi
const COOKIE = /(?<![^\s;])([\w.-]{1,64})="?([^\s;"'\\,]{12,})/dg
/** A line of curl's cookie jar. */
const JAR = /\t(?:TRUE|FALSE)\t\d{1,12}\t([\w.-]{1,64})\t(\S{12,4096})/dg
const SESSION_COOKIE =
  /^(?!.*(?:csrf|xsrf|^_ga|^_hj|^ajs_|consent)).*(?:sess|sid$|auth|token|jwt|remember|log(?:ged_)?in|identity|\.cookies$|^(?:id|access|refresh)$)/i
/** The signature is what makes a signed URL a credential. Azure calls a function's key `code`. */
const SIGNATURE = /[?&;](sig|X-Amz-Signature|X-Goog-Signature|code(?==[\w/+-]{40,128}==))=/g

function group(match: RegExpMatchArray, index: number, offset = 0): ValueSpan | undefined {
  const [start, end] = match.indices?.[index]?.map((at) => at + offset) ?? []
  return start === undefined ? undefined : { start, end, value: match[index], after: end, isQuoted: true }
}

/** The variable or key that a value is assigned to. */
export function nameBefore(text: string, at: number): string | undefined {
  const assignment =
    /(?<![\w.-])-{0,2}([a-z_][\w.-]*)\\?["']?\]? {0,40}[:=]>? {0,40}\\?["'`]?(?:\w{3,8} |[\w+:]{2,24}(?=:$):)?$/i
  return assignment.exec(lineBefore(text, at))?.[1]
}

function logins(text: string): (FoundSecret | undefined)[] {
  if (!text.includes('@')) return []
  const inUrls = [...text.matchAll(LOGIN)].map((match) => {
    // The user in Sentry's address is made to be shipped to browsers.
    const token = match[3].includes('sentry') ? undefined : secretOf(group(match, 1), LIKELY_KEY, 'beside')
    const secret = secretOf(group(match, 2), PASSWORD, 'quoted') ?? token
    return secret && { ...secret, name: nameBefore(text, match.index + 1) }
  })
  const others = /@tcp\(|@unix\(|oracle:thin|sqlplus|pdp /.test(text) ? [...text.matchAll(DRIVER_LOGIN)] : []
  const bare = /@[\w.-]{1,128}:\d/.test(text) ? [...text.matchAll(BARE_LOGIN)] : []
  return [
    ...inUrls,
    ...bare.map((match) => secretOf(group(match, 1), PASSWORD, 'beside')),
    ...others.map((match) => secretOf(group(match, 1) ?? group(match, 2), PASSWORD, 'quoted')),
  ]
}

function authorizations(text: string): (FoundSecret | undefined)[] {
  return [...text.matchAll(SCHEME)].map(({ 0: opening, index }) => {
    const isBearer = /^bearer/i.test(opening)
    const name = isBearer ? nameBefore(text, index) : opening.slice(0, 'authorization'.length)
    const secret = secretOf(valueAt(text, index + opening.length), KEY, name ? 'bare' : 'beside', name)
    return secret?.format === 'generic' ? { ...secret, format: 'oauth-bearer' } : secret
  })
}

function cookies(text: string): (FoundSecret | undefined)[] {
  const session = (match: RegExpMatchArray, offset = 0): FoundSecret | undefined =>
    SESSION_COOKIE.test(match[1]) ? secretOf(group(match, 2, offset), KEY, 'beside', match[1]) : undefined
  const inHeaders = [...text.matchAll(COOKIES)].flatMap((header) =>
    [...header[1].matchAll(COOKIE)].map((cookie) => session(cookie, header.indices?.[1]?.[0])),
  )
  return inHeaders.concat([...text.matchAll(JAR)].map((line) => session(line)))
}

export function httpCredentials(text: string): FoundSecret[] {
  const signatures = [...text.matchAll(SIGNATURE)].map(({ 0: opening, 1: name, index }) =>
    secretOf(bareAt(text, index + opening.length, 'query'), LIKELY_KEY, 'beside', name),
  )
  return [logins(text), authorizations(text), cookies(text), signatures].flat().filter((secret) => secret !== undefined)
}
