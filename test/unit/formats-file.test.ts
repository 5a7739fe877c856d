import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { BASE62, DIGITS, draw, HEX } from '../../src/secrets/formats/alphabets.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { defineFormat, loadFormats } from '../../src/secrets/formats/file.js'
import { inferFormat } from '../../src/secrets/formats/infer.js'
import { layoutOf } from '../../src/secrets/formats/layout.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { scratch } from '../support/scratch.js'

const { file } = scratch()
const random = new Random('files')

const YAML = `formats:
  - name: acme
    parts:
      - acme_
      - { alphabet: digits, length: [4, 6], public: true }
      - "."
      - { alphabet: "[a-f0-9]", length: [20, 24] }
      - { checksum: crc32-base62 }
`

test("a user's format is sampled, checked, laid out and discovered", async () => {
  const formats = await loadFormats(file(YAML, 'formats.yaml'))
  const acme = formatNamed('acme', formats)
  for (const token of range(0, 50).map(() => sampleToken(acme, random))) {
    expect(token).toMatch(/^acme_\d{4,6}\.[a-f\d]{20,24}\w{6}$/)
    expect([acme.isValid(token), acme.isValid(`${token.slice(0, -6)}000000`)]).toEqual([true, false])
    expect(layoutOf(token, formats).fields[0]).toEqual({ start: 0, end: token.indexOf('.') + 1, kind: 'public' })
    expect(discoverSecrets(`Use ${token}.`, formats)).toMatchObject([{ value: token, format: 'acme' }])
    expect(discoverSecrets(`Use ${token}.`)).toEqual([])
  }
})

test('the file reads the same as UTF-16 with CRLF', async () => {
  const saved = Buffer.from(`\ufeff${YAML.replaceAll('\n', '\r\n').replace('name', 'Name')}`, 'utf16le')
  const [[plain], [windows]] = await Promise.all([loadFormats(file(YAML)), loadFormats(file(saved))])
  expect(sampleToken(windows, new Random(0))).toBe(sampleToken(plain, new Random(0)))
})

const run = { alphabet: 'hex', length: 8 }
const varying = { alphabet: 'hex', length: [1, 8] }

test.each([
  [['a_'], 'no part is secret'],
  [[{ ...run, alphabet: '(a+)+' }], 'parts[0]: the alphabet is one of'],
  [[{ ...run, alphabet: '[^a]' }], 'the alphabet is one of'],
  [[{ ...run, length: 1e9 }], 'parts[0]: length'],
  [[{ ...run, length: [9, 3] }], 'needs a length'],
  [[{ ...run, pubilc: true }], 'takes only'],
  [[7, run], 'text in quotes'],
  [['a"', run], 'without spaces, quotes'],
  [[varying, '-', varying], 'only one secret part'],
  [[{ ...varying, public: true }, varying], 'its end cannot be told'],
])('%j is refused', async (parts, cause) => {
  const path = file(JSON.stringify([{ name: 'a', parts }]))
  await expect(loadFormats(path)).rejects.toThrow(`${path}, format 1: `)
  await expect(loadFormats(path)).rejects.toThrow(cause)
})

test('a built-in name cannot be taken', async () => {
  await expect(loadFormats(file(JSON.stringify([{ name: 'JWT', parts: [run] }])))).rejects.toThrow('is taken')
})

describe('inference', () => {
  const issuers = {
    'a prefix and hex': () => `acme_${draw(HEX, 32, random)}`,
    'a checksum': () => sampleToken(formatNamed('npm-token'), random),
    'a marker': () => sampleToken(formatNamed('openai-legacy-key'), random),
    'an id of varying length': () => `t-${draw(DIGITS, 4 + random.below(3), random)}.${draw(BASE62, 20, random)}`,
    'no prefix, and odd characters': () => draw('abc^-]!', 30, random),
  }

  test.each(Object.entries(issuers))('%s: fresh tokens fit, and others do not', (_, issue) => {
    const format = defineFormat(inferFormat(range(0, 40).map(issue), 'mine'))
    for (const token of range(0, 100).map(issue)) {
      expect([token, `${token.slice(0, -1)}~`, token + token].map(format.isValid)).toEqual([true, false, false])
    }
  })

  test('finds the checksum, and writes down nothing of one sample', () => {
    expect(inferFormat(range(0, 20).map(issuers['a checksum']), 'mine').parts).toEqual([
      'npm_',
      { alphabet: 'base62', length: 30 },
      { checksum: 'crc32-base62' },
    ])
  })

  test('refuses copies of too few samples', () => {
    expect(() => inferFormat(new Array(50).fill(issuers['a marker']()), 'mine')).toThrow('8 different samples, not 1')
  })
})
