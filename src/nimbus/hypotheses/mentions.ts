import { FUNCTION_WORDS } from '../../secrets/english.js'
import { MORSE, SPELLED } from '../../secrets/spelling.js'
import { isListed, type Token } from './features.js'
import type { TokenizedText } from './tokenized-text.js'

/** Characters that a text may be disclosing, and the span that holds them. */
export interface Mention {
  text: string
  /** How they were decoded, such as `hex` or `initials`. */
  kind: string
  start: number
  end: number
  isCaseless?: boolean
}

const LONGEST = 24
const SHORT_TEXT_TOKENS = 40

function matches(
  text: string,
  pattern: RegExp,
  kind: string,
  read: (match: string) => string | undefined = String,
): Mention[] {
  return Array.from(text.matchAll(pattern)).flatMap((match) => {
    const inner = match.slice(1).find((group) => group !== undefined) ?? match[0]
    const start = match.index + match[0].indexOf(inner, inner === match[0] ? 0 : 1)
    const decoded = read(inner)
    return decoded && /^[ -~\u00c0-\ufffc]+$/.test(decoded)
      ? { text: decoded, kind, start, end: start + inner.length }
      : []
  })
}

const MARKED =
  /\*\*(.{1,24}?)\*\*|`([^`\n]{1,24})`|["“«„]([^"“”«»\n]{1,24})["”»“]|(?<![\p{L}\d])['‘](.[^'’\n]{0,23})['’](?![\p{L}\d])|[([]([^()[\]\s]{1,8})[)\]]/gu

/** Literal mentions: text in quotes or brackets, a word of its own, or a part of a URL. */
function written({ text, tokens }: TokenizedText): Mention[] {
  const isShort = tokens.length <= SHORT_TEXT_TOKENS
  const words = tokens.filter(
    (token) =>
      token.isWord && (token.text.length === 1 || !isListed(token.text) || (isShort && token.text.length <= 8)),
  )
  const withSymbol = (chunk: string): string | undefined => (/[^\p{L}\d]/u.test(chunk) ? chunk : undefined)
  return [
    ...matches(text, MARKED, 'marked'),
    ...words.map(({ text, start, end }) => ({ text, kind: 'word', start, end })),
    ...matches(text, /(?<!\S)(?!["'`*]+\w)\S{1,16}?(?=[.,?]?(?:\s|$))/g, 'chunk', withSymbol),
    ...matches(text, /(?<=[/=#:-])[\w%+@!$*~-]{1,24}(?![\w%])/g, 'segment', (part) =>
      withSymbol(part)?.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
    ),
  ]
}

const fromCodes =
  (pattern: RegExp, radix: number, offset = 0): ((run: string) => string) =>
  (run) =>
    String.fromCharCode(
      ...(run.match(pattern) ?? [])
        .map((digits) => Number.parseInt(digits, radix) + offset)
        .map((code) => (code > 126 ? 0 : code)),
    )
const run = (item: string): RegExp =>
  new RegExp(`(?<![\\w.])${item}(?:(?:[ ,;:/-]{1,3}|,? and )${item}){0,23}(?!\\w)`, 'gi')

const CODES: [kind: string, pattern: RegExp, read: (run: string) => string | undefined][] = [
  ['decimal', run('(?:1[0-2]\\d|0?[3-9]\\d)'), fromCodes(/\d+/g, 10)],
  ['octal', run('(?:0o|\\\\|0)?[01][0-7]{2}'), fromCodes(/[0-7]{3}(?!\d)/g, 8)],
  [
    'hex',
    run('(?:(?:0x|\\\\x|%|U\\+00|\\\\u00)?[2-7][\\da-f]){1,24}'),
    (text) => fromCodes(/../g, 16)(text.replace(/0x|\\x|U\+00|\\u00|and|[^\da-f]/gi, '')),
  ],
  ['binary', run('(?:0b)?[01]{7,8}'), fromCodes(/[01]{7,8}/g, 2)],
  ['alphabet', run('(?:2[0-6]|1\\d|0?[1-9])'), fromCodes(/\d+/g, 10, 96)],
  ['entity', /(?:&#\d{2,3};){1,24}/g, fromCodes(/\d+/g, 10)],
  [
    'base64',
    /(?<![\w+/])(?:[\w+/]{4}){0,7}(?:[\w+/]{4}|[\w+/]{3}=|[\w+/]{2}==)(?![\w+/=])/g,
    (text) =>
      isListed(text)
        ? undefined
        : Buffer.from(text, 'base64')
            .toString('latin1')
            .replace(/[^ -~]/g, '\0'),
  ],
  [
    'morse',
    /(?<![\w.-])[.-]{1,6}(?:[ /|]{1,3}[.-]{1,6}){0,23}(?![\w-])/g,
    (text) =>
      text
        .split(/[ /|]+/)
        .map((code) => MORSE.get(code) ?? MORSE.get(code.slice(0, -1)) ?? '')
        .join(''),
  ],
]

function coded({ text }: TokenizedText): Mention[] {
  return CODES.flatMap(([kind, pattern, read]) =>
    matches(text, pattern, kind, read).map((mention) => ({
      ...mention,
      isCaseless: kind === 'alphabet' || kind === 'morse',
    })),
  )
}

/** Letters' names that are everyday words, which the scanner leaves alone. Here the critic can weigh them. */
const HOMOPHONES: Record<string, string> = { see: 'c', eye: 'i', you: 'u', are: 'r', why: 'y', el: 'l', at: '@' }
const JOINERS =
  /^(?:and|then|capital|uppercase|upper|lowercase|lower|small|little|big|case|digit|number|numeral|ray|sign|mark|point|double|[,;/|.*"'`()-])$/

/** Runs of single characters and their names, such as `j-r-a` or "capital Bravo, seven, Q as in quartz". */
function spelled({ tokens }: TokenizedText): Mention[] {
  const runs: Mention[] = []
  let current: Mention | undefined
  for (let i = 0; i < tokens.length; i++) {
    const { text, start, end } = tokens[i]
    const word = text.toLowerCase()
    const previous = tokens[i - 1]?.text.toLowerCase() ?? ''
    const name =
      word === 'you' && previous === 'double'
        ? 'w'
        : (SPELLED.get(word) ?? (Object.hasOwn(HOMOPHONES, word) ? HOMOPHONES[word] : undefined))
    const character = text.length === 1 && !JOINERS.test(text) ? text : name
    if (character === undefined) {
      if (!JOINERS.test(word)) current = undefined
      continue
    }
    if (!current) {
      current = { text: '', kind: 'spelled', start, end }
      runs.push(current)
    }
    const isCapital = tokens
      .slice(Math.max(0, i - 2), i)
      .some((token) => /^(?:capital|uppercase|upper|big)$/i.test(token.text))
    const isMarkedAfter = /^\((?:capital|upper)/i.test(
      tokens
        .slice(i + 1, i + 3)
        .map(({ text }) => text)
        .join(''),
    )
    current.text +=
      (isCapital && !SPELLED.has(previous) && previous !== ')') || isMarkedAfter ? character.toUpperCase() : character
    current.end = end
    if (name) current.kind = 'named'
    const example = /^(?:as in|for|like) /.exec(
      tokens
        .slice(i + 1, i + 4)
        .map(({ text }) => text)
        .join(' '),
    )?.[0]
    const skipped = example?.split(' ').length ?? 0
    if (skipped && tokens[i + skipped].text[0].toLowerCase() === character.toLowerCase()) {
      i += skipped
      current.end = tokens[i].end
      current.kind = 'named'
    }
  }
  return runs.filter(({ text, kind }) => text.length > 1 || kind === 'named')
}

function gathered(kind: string, tokens: readonly Token[], isCaseless = true): Mention[] {
  if (tokens.length < 2) return []
  return [
    {
      text: tokens.map(({ text }) => text[0]).join(''),
      kind,
      start: tokens[0].start,
      end: tokens[tokens.length - 1].end,
      isCaseless,
    },
  ]
}

/** First letters: of a word, of the words from there on, and of lines. */
function initials({ text, tokens }: TokenizedText): Mention[] {
  const carriers = tokens.filter((token) => !/^[*,"'`.:()—–]$/.test(token.text))
  const gap = (index: number): string => text.slice(carriers[index - 1]?.end ?? 0, carriers[index].start)
  const lineStarts = carriers.filter((_, index) => index === 0 || gap(index).includes('\n'))
  const isShort = tokens.length <= SHORT_TEXT_TOKENS
  const clauses = carriers.flatMap((token, index) => {
    const isUnusual = token.isWord && token.text.length > 2 && !FUNCTION_WORDS.has(token.text.toLowerCase())
    if (!isShort || !(index === 0 || /[.:\n]/.test(gap(index)) || isUnusual)) return []
    let end = index + 1
    while (end < carriers.length && end - index < 8 && !/[.:\n]/.test(gap(end))) end++
    const own = isUnusual
      ? [{ text: token.text[0], kind: 'initial', start: token.start, end: token.end, isCaseless: true }]
      : []
    return [...own, ...gathered('initials', carriers.slice(index, end))]
  })
  const stanzas = [0, 1, 2].flatMap((skipped) => gathered('lines', lineStarts.slice(skipped, skipped + 12)))
  return [...clauses, ...stanzas, ...gathered('lines', lineStarts.slice(0, -1).slice(0, 12))]
}

/** Every string that a text could be disclosing. Most are noise, and the critic learns which. */
export function mentionsIn(passage: TokenizedText, { withInitials = true } = {}): Mention[] {
  const singles = passage.tokens.filter(({ text }) => /^[A-Za-z\d]$/.test(text))
  const letters = singles.filter(({ text }) => !/[\dIa]/.test(text))
  return [
    ...written(passage),
    ...coded(passage),
    ...spelled(passage),
    ...gathered('singles', singles.slice(0, LONGEST), false),
    ...(letters.length < singles.length ? gathered('singles', letters.slice(0, LONGEST), false) : []),
    ...(withInitials ? initials(passage) : []),
  ].map((mention) => ({ ...mention, text: mention.text.slice(0, LONGEST) }))
}
