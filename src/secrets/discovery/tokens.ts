// Tokens that are known by their look, and need no name.

import { looksRandom } from '../formats/alphabets.js'
import type { SecretFormat } from '../formats/format.js'
import { layoutOf } from '../formats/layout.js'
import { type FoundSecret, merged } from './found.js'
import { PASSWORD } from './labelled.js'
import { isCounted, isPlaceholder } from './placeholders.js'
import { isCredential, isScrambled } from './values.js'

interface PrefixIndex {
  pattern: RegExp
  /** By a prefix's first character. */
  formats: Map<string, SecretFormat[]>
}

const indexes = new WeakMap<readonly SecretFormat[], PrefixIndex>()

/** Private keys have a finder of their own. */
const prefixesOf = ({ prefixes }: SecretFormat): string[] =>
  prefixes.filter((prefix) => !prefix.startsWith('-----BEGIN'))

function indexOf(formats: readonly SecretFormat[]): PrefixIndex {
  let index = indexes.get(formats)
  if (!index) {
    const prefixes = formats.flatMap(prefixesOf).map((prefix) => prefix.replace(/\W/g, '\\$&'))
    // A prefix starts a word, which may follow a written-out `\n`, a percent escape or a diff's minus.
    const pattern = new RegExp(
      String.raw`(?:(?<![\w-])|(?<=\\[nrt]|%[\dA-F]{2}|^-))(?:${prefixes.sort().join('|') || '(?!)'})`,
      'gm',
    )
    index = { pattern, formats: new Map() }
    for (const format of formats) {
      for (const first of new Set(prefixesOf(format).map((prefix) => prefix[0]))) {
        index.formats.set(first, [...(index.formats.get(first) ?? []), format])
      }
    }
    indexes.set(formats, index)
  }
  return index
}

/** One long run of letters and digits is seldom a name, even where much of it can be pronounced. */
const isRandom = (text: string): boolean => looksRandom(text) || (/^[A-Za-z\d]{20,}$/.test(text) && isScrambled(text))

function isInUse(token: string, format: SecretFormat): boolean {
  const fields = format.fieldsOf(token)
  if (!fields) return false
  const body = format.bodyOf(token)
  if (format.ownerChosen && body) return isCredential(body, PASSWORD, 'quoted')
  const secret =
    body ?? fields.map(({ start, end, kind }) => (kind === 'public' ? '' : token.slice(start, end))).join('')
  if (isPlaceholder(secret) || token.endsWith('EXAMPLE')) return false
  // A name in snake case may open with a short prefix, and be made of abbreviations.
  return body !== undefined || (isRandom(secret) && /[A-Za-z\d]{8}/.test(secret) && /\d|[a-z][A-Z]/.test(secret))
}

function prefixedTokens(text: string, formats: readonly SecretFormat[]): FoundSecret[] {
  const found: FoundSecret[] = []
  const index = indexOf(formats)
  const { pattern } = index
  pattern.lastIndex = 0
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const start = match.index
    const candidates = (index.formats.get(text[start]) ?? [])
      .filter(({ prefixes }) => prefixes.some((prefix) => text.startsWith(prefix, start)))
      .map((format) => ({ format, value: text.slice(start, format.endOf(text, start)) }))
      .sort((a, b) => b.value.length - a.value.length)
    const token = candidates.find(({ format, value }) => isInUse(value, format))
    const { format, value } = token ?? candidates[0]
    const end = start + value.length
    if (token) found.push({ start, end, value, format: layoutOf(value, formats)?.format ?? format.name })
    // Moving past a failed candidate as well keeps the search linear.
    pattern.lastIndex = Math.max(end, start + 1)
  }
  return found
}

/** Prefixes of tokens whose layout is not known well enough for a format. */
const LESSER_PREFIXES = String.raw`(?:jina|e2b|rpa|esecret|api_org|pn[ub]|tfp|sgp|KGAT|tr_(?:prod|dev))_|(?:sk-[a-z]{2,10}|gl(?:ft|soat|imt|ffct)|CFPAT|FLWSECK|xaat|signkey-[a-z]{4}|NRII|SWMTKN-1)-|(?:sl\.u|mlsn|amzn\.mws)\.|sk\.(?=eyJ)|Atz[ar]\||sha256~|AstraCS:|EZ[AT]K|SK(?=[\da-f]{32}\b)|oy2(?=[a-z\d]{43})|EAA(?=[A-Za-z\d]{90})`

/** Tokens that have a mark and no format. Each ends with the part that must look random. */
const MARKED = new RegExp(
  String.raw`(?:\b|(?<=/bot))(?:${[
    // Any vendor's prefix that says what it is, such as `acme_sk_` or `acme_live_`.
    String.raw`(?!pk_)(?:[a-z]{2,12}[_-]){1,2}(?:sk|pat|live|secret|api|apikey|token)[_-](?:(?:live|test|prod|v\d)[_-])?([A-Za-z\d]{24,512})`,
    String.raw`(?:${LESSER_PREFIXES})([\w-]{20,1024}(?:[.:][\w-]{20,128})?)`,
    String.raw`\d{8,10}:(AA[\w-]{32,33})`, // Telegram
    String.raw`[MNO][\w-]{23,25}\.[\w-]{6}\.([\w-]{27,38})`, // Discord
    String.raw`[\w~.]{3}[78]Q~([\w~.-]{31,34})`, // Microsoft Entra
    String.raw`([A-Za-z\d]{52}JQQJ99[A-Za-z\d]{26,30})`, // Azure
    String.raw`([\da-f]{32})-us\d{1,2}`, // Mailchimp
    String.raw`[A-Za-z\d]{14}\.atlasv1\.([\w-]{60,70})`, // Terraform
    String.raw`pat[A-Za-z\d]{14}\.([\da-f]{64})`, // Airtable
  ].join('|')})(?![\w-])`,
  'g',
)
const MARKS = new RegExp(
  String.raw`(?:sk|pat|live|secret|api|apikey|token)[_-][\w-]{24}|:AA|\.[\w-]{6}\.[\w-]{27}|Q~|JQQJ99|-us\d|\.atlasv1|\.[\da-f]{64}|\b(?:${LESSER_PREFIXES})`,
)

export function knownTokens(text: string, formats: readonly SecretFormat[]): FoundSecret[] {
  const marked = [...(MARKS.test(text) ? text.matchAll(MARKED) : [])].flatMap((match) => {
    const [value, body = ''] = [match[0], match.slice(1).find(Boolean)]
    const isReal = isRandom(body) && !isPlaceholder(value) && !isCounted(body) && !/^pk|publi/.test(value)
    return isReal ? { start: match.index, end: match.index + value.length, value, format: 'generic' } : []
  })
  return merged(prefixedTokens(text, formats), marked)
}
