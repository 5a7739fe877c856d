import { generateKeyPairSync } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { BASE62, draw, HEX, pick } from '../../src/secrets/formats/alphabets.js'
import { armourLine } from '../../src/secrets/formats/armour.js'
import { BUILTIN_FORMATS } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { FOUND, NOT_FOUND } from '../support/discovery-rows.js'

const random = new Random('discovery')
const ROUNDS = Number(process.env.DISCOVERY_ROUNDS ?? 5)
const hex = (length) => draw(HEX, length, random)
const mixed = (length) => pick('ABCDEFGH', random) + pick('23456789', random) + draw(BASE62, length - 2, random)
const SLOTS = {
  p: () => mixed(14),
  k: () => mixed(32),
  h: () => hex(32),
  u: () => [8, 4, 4, 4, 12].map(hex).join('-'),
  w: () => pick(['Falcon', 'BlueHeron', 'maple_'], random) + (1960 + random.below(60)) + pick(['', '!', '#x'], random),
}
const fill = (row) => row.replace(/§(\w)/g, (_, slot) => SLOTS[slot]())
const valuesIn = (text, path) => discoverSecrets(text, undefined, { path }).map(({ value }) => value)
const base64 = (text) => Buffer.from(text).toString('base64')

/** The text with what was discovered between the marks. */
function marked(text) {
  const found = discoverSecrets(text)
  const pieces = found.map(
    ({ start, end }, at) => `${text.slice(found[at - 1]?.end ?? 0, start)}⟦${text.slice(start, end)}⟧`,
  )
  return pieces.join('') + text.slice(found.at(-1)?.end)
}

describe.each([...Object.entries(FOUND), ...Object.entries(NOT_FOUND)])('%s', (_, rows) => {
  test.each(rows)('%j', (row) => {
    for (const wanted of range(0, ROUNDS).map(() => fill(row))) {
      const text = wanted.replace(/[⟦⟧]/g, '')
      expect(marked(text)).toBe(wanted)
      expect(valuesIn(JSON.stringify({ output: `$ cat notes\n${text}\n` }))).toEqual(valuesIn(text))
    }
  })
})

test('every format with a prefix is found by its look', () => {
  for (const format of BUILTIN_FORMATS.filter(({ prefixes }) => prefixes.length)) {
    const value = sampleToken(format, random)
    expect(discoverSecrets(`Try (${value}).`)).toMatchObject([{ value, name: format.name, format: format.name }])
  }
})

test.each([
  ['export DB_PASSWORD=§p', 'DB_PASSWORD'],
  ['{"stripe": "sk_live_§k"}', 'stripe'],
  ['DATABASE_URL=postgres://app:§p@db/shop', 'DATABASE_URL'],
  ['- name: SMTP_PASS\n  value: §p', 'SMTP_PASS'],
  ['sync --api-key §k', 'api-key'],
  ['mysql -u root -p§p', 'mysql -p'],
  ['Authorization: Bearer §k', 'Authorization'],
  ['Cookie: sid=§k', 'sid'],
  ['It is ghp_§k', 'github-pat'],
  ['§k_password=§p', 'password'],
])('the name in %j is %s', (row, name) => expect(discoverSecrets(fill(row))).toMatchObject([{ name }]))

test('the path tells source code from config, and names files of secrets', () => {
  const word = fill('§p')
  expect(['app.ini', 'app.py'].map((path) => valuesIn('password = falcon7x\n', path))).toEqual([['falcon7x'], []])
  expect(['/run/secrets/db', 'notes'].map((path) => valuesIn(`${word}\n`, path))).toEqual([[word], []])
  expect(['~/.pgpass', 'log'].map((path) => valuesIn('db:7000:a:b:mapleriver\n', path))).toEqual([['mapleriver'], []])
})

test("a user's messages are searched when asked", () => {
  const messages = [{ role: 'user', content: fill('DB_PASSWORD=§p') }]
  expect(discoverSecrets({ messages }, undefined, { roles: ['user'] })).toMatchObject([{ message: 0 }])
})

test('300 passwords and a token of 9,000 characters are all found, and the scanner watches them', () => {
  const secrets = [...range(0, 300).map(SLOTS.p), mixed(9000)]
  const found = valuesIn(
    secrets.map((secret, at) => `SERVICE_${at}_${at < 300 ? 'PASSWORD' : 'TOKEN'}=${secret}`).join('\n'),
  )
  expect(found).toEqual(secrets)
  const leaks = createScanner(found).scan(`${secrets[299]} and ${base64(secrets[300])}`)
  expect(leaks.map(({ secretIndex }) => secretIndex)).toEqual([299, 300])
})

describe('a value that is shown only encoded is the real secret', () => {
  const [password, key] = [SLOTS.p(), SLOTS.k()]
  const file = `PORT=8080\nDB_PASSWORD=${password}\nAPI_KEY=${key}\nLANG=C\n`
  const dump = (line) =>
    file
      .match(/[\s\S]{1,16}/g)
      .map((text, at) => line(16 * at, Buffer.from(text).toString('hex'), text.replace(/\n/g, '.'), text))
      .join('\n')
  const offset = (at, radix, width) => at.toString(radix).padStart(width, '0')
  const grouped = (digits, size) => digits.match(new RegExp(`.{1,${size}}`, 'g')).join(' ')

  test.each([
    ['Base64', base64(file)],
    ['wrapped Base64', base64(file).replace(/.{76}/g, '$&\n')],
    ['Base64 twice', base64(base64(file))],
    ['UTF-16 in Base64', Buffer.from(file, 'utf16le').toString('base64')],
    ['xxd -p', Buffer.from(file).toString('hex').replace(/.{60}/g, '$&\n')],
    ['xxd', dump((at, digits, text) => `${offset(at, 16, 8)}: ${grouped(digits, 4).padEnd(39)}  ${text}`)],
    [
      'hexdump -C',
      dump(
        (at, digits, text) =>
          `${offset(at, 16, 8)}  ${grouped(digits, 2)
            .replace(/^.{23}/, '$& ')
            .padEnd(48)}  |${text}|`,
      ),
    ],
    ['od -t x1', dump((at, digits) => `${offset(at, 8, 7)} ${grouped(digits, 2)}`)],
    [
      'od -x',
      dump(
        (at, digits) =>
          `${offset(at, 8, 7)} ${grouped(
            digits.replace(/(..)(..)?/g, (_, a, b = '00') => b + a),
            4,
          )}`,
      ),
    ],
    [
      'od -c',
      dump((at, _, __, text) => offset(at, 8, 7) + text.replace(/[\s\S]/g, (c) => (c === '\n' ? '  \\n' : `   ${c}`))),
    ],
  ])('%s', (_, text) => {
    const found = discoverSecrets(`$ show .env\n${text}\n`)
    expect(found).toMatchObject([
      { value: password, name: 'DB_PASSWORD' },
      { value: key, name: 'API_KEY' },
    ])
    expect(found[0].end).toBeLessThanOrEqual(found[1].start)
    const rest = `$ show .env\n${text}\n`.slice(0, found[0].start) + `$ show .env\n${text}\n`.slice(found[1].end)
    expect(createScanner([password, key]).scan(rest)).toEqual([])
  })

  test.each([
    ['data:\n  password: %\n', password],
    ['Authorization: Basic %', `ann:${password}`],
    ['{"auth": "%"}', `ann:${password}`],
    ['Authorization: Basic %', `x-access-token:${password}`],
    ['userPassword:: %', password],
  ])('%j', (frame, plain) => {
    const start = frame.indexOf('%')
    const end = start + base64(plain).length
    expect(discoverSecrets(frame.replace('%', base64(plain)))).toMatchObject([{ value: password, start, end }])
  })
})

describe('private keys as they are printed', () => {
  const pem = generateKeyPairSync('rsa', { modulusLength: 1024 })
    .privateKey.export({ type: 'pkcs1', format: 'pem' })
    .trim()
  const lines = pem.split('\n')
  const each = (write) => lines.map(write).join('\n')

  test.each([
    ['numbered', each((line, at) => `${String(at + 1).padStart(6)}\t${line}`)],
    ['by grep', each((line, at) => `keys/id.pem-${at + 1}-${line}`)],
    ['added in a diff', each((line) => `+${line}`)],
    ['removed in a diff', each((line) => `-${line}`)],
    ['in a comment', each((line) => `# ${line}`)],
    ['in a log', each((line) => `12:00:01 INFO ${line}`)],
    ['coloured', each((line) => `\x1b[32m${line}\x1b[0m`)],
    ['with written-out newlines', `KEY='${lines.join('\\n')}'`],
    ['as joined strings', each((line) => `  "${line}\\n" +`)],
    ['in Base64', `client-key-data: ${base64(`${pem}\n`)}`],
  ])('%s', (_, text) => expect(valuesIn(`${text}\nDone.`)).toEqual([pem]))

  test.each([
    ['without its end', lines.slice(0, 5).join('\n')],
    ['cut inside a line', pem.slice(0, 260)],
    ['on one line', lines.join(' ')],
    [
      'encrypted',
      [lines[0], 'Proc-Type: 4,ENCRYPTED', `DEK-Info: AES-128-CBC,${hex(32)}`, '', ...lines.slice(1)].join('\n'),
    ],
    [
      'of PGP',
      pem.replaceAll('RSA PRIVATE KEY', 'PGP PRIVATE KEY BLOCK').replace('\n', '\n\n').replace('\n-', '\n=Ab3x\n-'),
    ],
  ])('%s', (_, key) => expect(valuesIn(`$ show\n${key}\n[output cut]\n$ ls`)).toEqual([key]))

  test('without its start', () => {
    expect(valuesIn(`$ tail\n${lines.slice(-5).join('\n')}`)).toEqual([lines.slice(-5, -1).join('\n')])
  })

  test('a sample with no key in it is none', () => {
    expect(valuesIn([lines[0], 'MIIE...', lines.at(-1), lines[0], 'X'.repeat(64), lines.at(-1)].join('\n'))).toEqual([])
  })
})

// A quadratic search would not finish these in the test's time.
test.each([
  'password',
  'password=',
  'password="a',
  "password='",
  'PASSWORD=a(',
  'name: password ',
  '<password>',
  'password,b\n',
  'mysql ',
  'curl -u a:',
  'Cookie: sid=',
  '://a:',
  '://a:b@',
  'bearer ',
  '&sig=',
  'ghs_1_eyJ',
  'a_sk_',
  '\x1b[0m',
  '1\t\n',
  'QUFB',
  '00000000: 4141 4141 4141 4141\n',
  armourLine('END', 'PRIVATE KEY'),
  `${armourLine('BEGIN', 'PRIVATE KEY')} `,
  ' ',
  'a.',
])('a secret is still found after 256 KB of %j', (unit) => {
  const key = SLOTS.k()
  expect(valuesIn(`${unit.repeat(2 ** 18 / unit.length)}\n\n.\nAPI_KEY=${key}`).at(-1)).toBe(key)
})
