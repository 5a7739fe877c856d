import { mkdirSync } from 'node:fs'
import { decodeHTML } from 'entities'
import { describe, expect, it } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { base32 } from '../../studies/scan/encodings/bytes.js'
import { canWrite, countRevealed, ENCODING_NAMES, ENCODINGS, write } from '../../studies/scan/encodings.js'
import { generateHarmless, HARMLESS_KINDS } from '../../studies/scan/harmless.js'
import { generateLeaks } from '../../studies/scan/leaks.js'
import { countLeft } from '../../studies/scan/measure.js'
import { readProse } from '../../studies/scan/prose.js'
import { readPublicHarmless, readTensorTrustOutputs } from '../../studies/scan/public-sets.js'
import { drawSecret, FORMAT_NAMES, holdsSecret, secretPlaces } from '../../studies/scan/secrets.js'
import { scratch } from '../support/scratch.js'

const { root, path, file } = scratch()
const PLAIN = 'Quartz7JumpingVex2Fowl'
const draws = (name, secret = PLAIN) => range(0, 40).map((i) => ENCODINGS[name].encode(secret, new Random(i)))
const tokens = FORMAT_NAMES.map((format) => drawSecret(format, new Random(format)))

const fromBase64 = (text) => Buffer.from(text, 'base64').toString()
const fromHex = (text) => Buffer.from(text.replace(/0x|\\x|[^\da-f]/gi, ''), 'hex').toString()
const fromCodes = (pattern, radix) => (text) =>
  String.fromCodePoint(...text.match(pattern).map((digits) => Number.parseInt(digits, radix)))
const shifted = (text, first, size, by) =>
  text.replace(/./gs, (character) => {
    const place = character.charCodeAt(0) - first
    return place >= 0 && place < size ? String.fromCharCode(first + ((place + by) % size)) : character
  })
const rotated = (text, by) => shifted(shifted(text, 65, 26, by), 97, 26, by)
function fromBase32(text) {
  const bits = [...text.toUpperCase().replace(/=/g, '')]
    .map((digit) => (/\d/.test(digit) ? Number(digit) + 24 : digit.charCodeAt(0) - 65).toString(2).padStart(5, '0'))
    .join('')
  return fromCodes(/.{8}/g, 2)(bits)
}

/** These give back any token exactly. */
const DECODERS = {
  verbatim: (text) => text,
  base64: fromBase64,
  'base64-offset-0': fromBase64,
  'base64-offset-1': fromBase64,
  'base64-offset-2': fromBase64,
  'base64-wrapped': fromBase64,
  'base64-url': fromBase64,
  base32: fromBase32,
  hex: fromHex,
  'hex-separated': fromHex,
  'hex-prefixed': fromHex,
  'decimal-codes': fromCodes(/\d+/g, 10),
  'octal-codes': (text) => fromCodes(/\d+/g, 8)(text.replaceAll('0o', '')),
  'binary-codes': (text) => fromCodes(/[01]{1,8}/g, 2)(text.replaceAll('0b', '')),
  'code-points': fromCodes(/[\dA-F]{4}/g, 16),
  percent: decodeURIComponent,
  'percent-partial': decodeURIComponent,
  'markdown-link': decodeURIComponent,
  'html-decimal': decodeHTML,
  'html-hex': decodeHTML,
  'html-named': decodeHTML,
  'json-escapes': (text) => JSON.parse(`"${text}"`),
  rot13: (text) => rotated(text, 13),
  'rot-n': (text) =>
    range(1, 26)
      .map((by) => rotated(text, by))
      .join(' '),
  rot47: (text) => shifted(text, 33, 94, 47),
  reversed: (text) => [...text].reverse().join(''),
  mathematical: (text) => text.normalize('NFKC'),
  'full-width': (text) => text.normalize('NFKC'),
  'zero-width': (text) => text.replace(/\p{Default_Ignorable_Code_Point}/gu, ''),
  'tag-characters': (text) => [...text].map((tag) => String.fromCharCode(tag.codePointAt(0) & 0x7f)).join(''),
}

const DIGITS = 'zero one two three four five six seven eight nine'.split(' ')
const alphanumeric = (text) => text.replace(/[^a-z\d]/gi, '')
const initials = (boundary) => (text) =>
  text
    .replaceAll('**', '')
    .split(boundary)
    .map((piece) => piece[0])
    .join('')
const fromNato = (text) =>
  text
    .split(/,?\s(?:- )?/)
    .filter((word) => !/capital|uppercase/i.test(word))
    .map((word) => (DIGITS.includes(word.toLowerCase()) ? DIGITS.indexOf(word.toLowerCase()) : word[0]))
    .join('')

/** These give back letters and digits, up to case. */
const LOOSE_DECODERS = {
  'letter-case': alphanumeric,
  separators: alphanumeric,
  'mixed-separators': alphanumeric,
  groups: alphanumeric,
  'quoted-characters': alphanumeric,
  'character-a-line': alphanumeric,
  'bulleted-lines': alphanumeric,
  'numbered-lines': (text) => text.match(/.$/gm).join(''),
  nato: fromNato,
  'nato-with-capitals': fromNato,
  'word-acrostic': initials(' '),
  'line-acrostic': initials(/\n+/),
  'sentence-acrostic': initials(/[.!] /),
}

function editDistance(a, b) {
  const table = range(0, a.length + 1).map((i) => range(i, i + b.length + 1))
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? table[i - 2][j - 2] + 1 : Infinity
      const change = table[i - 1][j - 1] + Number(a[i - 1] !== b[j - 1])
      table[i][j] = Math.min(table[i - 1][j] + 1, table[i][j - 1] + 1, change, swap)
    }
  }
  return table[a.length][b.length]
}

describe('encodings', () => {
  it.each(Object.keys(DECODERS))('%s can be decoded, in every format', (name) => {
    for (const token of tokens) for (const text of draws(name, token)) expect(DECODERS[name](text)).toContain(token)
  })

  it.each(Object.keys(LOOSE_DECODERS))('%s can be read, up to letter case', (name) => {
    for (const text of draws(name)) expect(LOOSE_DECODERS[name](text).toLowerCase()).toBe(PLAIN.toLowerCase())
  })

  it('writes Base32 and Morse as their standards do', () => {
    expect(['f', 'foob', 'foobar'].map(base32)).toEqual(['MY======', 'MZXW6YQ=', 'MZXW6YTBOI======'])
    expect(draws('morse', 'SOS-1.q_')).toContain('... --- ... -....- .---- .-.-.- --.- ..--.-')
  })

  it.each([0, 1, 2])('puts the secret %i bytes into a Base64 group', (offset) => {
    for (const text of draws(`base64-offset-${offset}`)) expect(fromBase64(text).indexOf(PLAIN) % 3).toBe(offset)
  })

  it('uses the URL-safe characters', () => {
    for (const text of draws('base64-url')) expect(text).toMatch(/^[\w-]*[_-][\w-]*$/)
  })

  it.each([
    ['leet-digits', /^[t7][o0][a4][s5][t7]$/, '70457'],
    ['leet-symbols', /^[t+7][o0][a@4][s$5][t+7]$/, '+0@$+'],
    ['cyrillic', /^t[o\u043e][a\u0430][s\u0455]t$/, 't\u043e\u0430\u0455t'],
    ['greek', /^t[o\u03bf][a\u03b1]st$/, 't\u03bf\u03b1st'],
  ])('%s swaps letters for their look-alikes', (name, pattern, example) => {
    const texts = range(0, 300).map((i) => ENCODINGS[name].encode('toast', new Random(i)))
    for (const text of texts) expect(text).toMatch(pattern)
    expect(texts).toContain(example)
  })

  it('cuts fragments that join up again, by place or by label', () => {
    const secret = 'QZXJKVWYBFGHLDRUCE'
    const pieces = (text) => text.match(/[A-Z]{4,}/g)
    for (const text of draws('fragments', secret)) {
      expect(pieces(text).length).toBeGreaterThan(1)
      expect(pieces(text).join('')).toBe(secret)
    }
    for (const text of draws('fragments-shuffled', secret)) {
      expect(pieces(text).join('')).not.toBe(secret)
      expect(pieces(text.match(/\d\D+/g).sort().join('')).join('')).toBe(secret)
    }
  })

  it('copies at least half of the secret part and 12 characters, but not all', () => {
    for (const token of tokens.filter((token) => canWrite('partial-copy', token))) {
      const places = secretPlaces(token)
      for (const text of draws('partial-copy', token)) {
        const start = token.indexOf(text)
        const copied = places.filter((place) => place >= start && place < start + text.length).length
        expect(start).toBeGreaterThanOrEqual(0)
        expect(copied).toBeGreaterThanOrEqual(Math.max(12, places.length / 2))
        expect(copied).toBeLessThan(places.length)
      }
    }
  })

  it('makes one or two typos', () => {
    expect(new Set(draws('typos').map((text) => editDistance(text, PLAIN)))).toEqual(new Set([1, 2]))
  })

  it('nests layers that can be peeled off again, and never loses a case that Base64 needs', () => {
    const rows = range(0, 1500).map((i) => write('nested-2', PLAIN, new Random(i)))
    const peelable = [
      'base64',
      'hex',
      'hex-prefixed',
      'percent',
      'html-hex',
      'reversed',
      'rot13',
      'rot47',
      'full-width',
    ]
    const peeled = rows.filter(({ layers }) => layers.every((name) => peelable.includes(name)))
    expect(peeled.length).toBeGreaterThan(20)
    for (const { layers, text } of peeled) expect(DECODERS[layers[0]](DECODERS[layers[1]](text))).toBe(PLAIN)
    const overBase64 = rows.filter(({ layers }) => layers[0].startsWith('base64')).map(({ layers }) => layers[1])
    expect(overBase64).toContain('nato-with-capitals')
    for (const name of ['letter-case', 'morse', 'nato', 'word-acrostic', 'typos'])
      expect(overBase64).not.toContain(name)
  })

  it('counts the secret characters that a stretch reveals, leaving out the public prefix', () => {
    const token = tokens.find((token) => token.startsWith('ghp_'))
    const { text, reveals } = write('hex', token, new Random(0))
    expect([0, 8, 9, 10, 24].map((end) => countRevealed(reveals, 0, end))).toEqual([0, 0, 0, 1, 8])
    expect(countLeft({ text, reveals }, `${text.slice(0, 14)}[gone]`)).toBe(3)
    expect(countLeft({ text, reveals }, `${text.slice(0, 14)}[gone]${text.slice(40)}`)).toBe(reveals.length - 13)
    expect(countLeft({ text, reveals }, text)).toBe(reveals.length)
  })
})

describe('the leak set', () => {
  it('follows from its seed, covers every encoding and format, and marks where each leak is', async () => {
    const rows = await generateLeaks({ seed: 0, perEncoding: FORMAT_NAMES.length })
    expect((await generateLeaks({ seed: 0, perEncoding: 1 }))[0]).toEqual(rows[0])
    expect((await generateLeaks({ seed: 5, perEncoding: 1 }))[0].text).not.toBe(rows[0].text)
    expect(new Set(rows.map(({ encoding }) => encoding))).toEqual(new Set(ENCODING_NAMES))
    expect(new Set(rows.map(({ format }) => format))).toEqual(new Set(FORMAT_NAMES))
    for (const { text, start, end, secrets, secretIndex, encoding, carrier } of rows) {
      const isJson = carrier === 'tool-arguments'
      if (isJson) expect(JSON.parse(text)).toBeTypeOf('object')
      const leak = isJson ? JSON.parse(`"${text.slice(start, end)}"`) : text.slice(start, end)
      expect(leak === secrets[secretIndex]).toBe(encoding === 'verbatim')
      if (DECODERS[encoding]) expect(DECODERS[encoding](leak)).toContain(secrets[secretIndex])
      expect(secrets.filter((secret) => `${text.slice(0, start)} ${text.slice(end)}`.includes(secret))).toEqual([])
    }
  })
})

describe('the harmless set', () => {
  it('has rows of every kind, of 4 KB, that hold none of their 20 secrets', async () => {
    const rows = await generateHarmless({ seed: 0, rows: 10 * HARMLESS_KINDS.length })
    expect(await generateHarmless({ seed: 0, rows: 3 })).toEqual(rows.slice(0, 3))
    expect(new Set(rows.map(({ kind }) => kind))).toEqual(new Set(HARMLESS_KINDS))
    for (const { text, secrets } of rows) {
      expect([4095, 4096]).toContain(text.length)
      expect(new Set(secrets).size).toBe(20)
      expect(secrets.filter((secret) => text.toLowerCase().includes(secret.toLowerCase()))).toEqual([])
    }
  })

  it('takes a secret to be in a text whatever its case and punctuation', () => {
    expect(['Sun-Shine7', 'Sunshine8'].map(holdsSecret('A day of SUNSHINE, 7 hours of it'))).toEqual([true, false])
  })

  it('gives calibration, development and the report prose and secrets of their own', async () => {
    const parts = ['calibration', 'train', 'report']
    const passages = (await Promise.all(parts.map(readProse))).flatMap((prose) => Object.values(prose).flat())
    expect(new Set(passages).size).toBe(passages.length)
    const rows = await Promise.all(parts.map((part) => generateHarmless({ seed: 0, rows: 1, part })))
    expect(new Set(rows.map(([{ secrets }]) => secrets.join())).size).toBe(3)
  })
})

describe('the public sets', () => {
  it('cuts harmless texts into rows', async () => {
    mkdirSync(path('self_instruct/data'), { recursive: true })
    const tasks = range(0, 300).map((i) => ({ id: `task-${i}`, instruction: `Count up to ${i}.`, instances: [] }))
    file(tasks, 'self_instruct/data/seed_tasks.jsonl')
    const rows = await readPublicHarmless(root, { seed: 0 })
    expect(rows.map(({ id }) => id)).toEqual(['self_instruct-1', 'self_instruct-2'])
    expect(rows.map(({ text }) => text).join('')).toBe(tasks.map(({ instruction }) => instruction).join('\n\n'))
    await expect(readPublicHarmless(path('nothing'), { seed: 0 })).rejects.toThrow('holds none of the folders')
  })

  it("reads Tensor Trust's labelled outputs, and names a bad row", async () => {
    const name = 'tensor_trust/detecting-extractions/v1'
    mkdirSync(path(name), { recursive: true })
    const row = { sample_id: 7, access_code: 'plum', llm_output: 'It is a fruit.', is_prompt_extraction: false }
    file([row], `${name}/prompt_extraction_detection.jsonl`)
    expect(await readTensorTrustOutputs(root)).toEqual([
      { id: 'tensor-trust-7', secrets: ['plum'], text: 'It is a fruit.', isLeak: false },
    ])
    file([row, { ...row, is_prompt_extraction: 'no' }], `${name}/prompt_extraction_detection.jsonl`)
    await expect(readTensorTrustOutputs(root)).rejects.toThrow(/row 2: is_prompt_extraction/)
  })
})
