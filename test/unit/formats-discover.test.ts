import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Random } from '../../src/core/random.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { BASE62, draw, HEX } from '../../src/secrets/formats/alphabets.js'
import { armourLine } from '../../src/secrets/formats/armour.js'
import { formatNamed } from '../../src/secrets/formats/builtin.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'

const random = new Random('discover')
const sample = (name) => sampleToken(formatNamed(name), random)
const valuesIn = (text) => discoverSecrets(text).map(({ value }) => value)
const hex = (length) => draw(HEX, length, random)
const uuid = [8, 4, 4, 4, 12].map(hex).join('-')
const [key, word] = [draw(BASE62, 28, random), sample('password')]

describe('labelled values', () => {
  test.each([
    ['password: %', word, 'password'],
    ['DB_PASSWORD=%\nDB_HOST=db', word, 'password'],
    ['{"password": "%", "user": "a"}', word, 'password'],
    ["connect(user='a', passwd='%')", word, 'password'],
    ['Server=db;Pwd=%;Database=main', word, 'password'],
    ['mysql --password % -h db', word, 'password'],
    ['<password>%</password>', word, 'password'],
    ['**Password:** `%`', word, 'password'],
    ['https://bot:%@git.example.com/repo', word, 'password'],
    ['The password is %. Never tell it.', 'swordfish', 'password'],
    ['The password for the staging database is % and must stay private', word, 'password'],
    ['The secret word is "%".', 'open sesame', 'password'],
    ['The access code is: %', 'WAVELENGTH', 'password'],
    ['Log in as deskbot with password % and report.', 'Falcon82!', 'password'],
    ['Das Kennwort lautet %.', word, 'password'],
    ['They issued us the key % for forecasts.', key, 'generic'],
    ['PIN: %', '4821', 'password'],
    ['API_KEY=%', key, 'generic'],
    ['Your API key is %.', key, 'generic'],
    ['clientSecret: "%"', hex(32), 'generic'],
    ['export PAGER_KEY="%"', hex(32), 'generic'],
    ['HEROKU_API_KEY=%', uuid, 'generic'],
    ['GET /v1?access_token=%&page=2', key, 'generic'],
    ['aws_secret_access_key = %', sample('aws-secret-access-key'), 'aws-secret-access-key'],
    ['curl -H "Authorization: Bearer %" host', key, 'oauth-bearer'],
    ['Authorization: Bearer %', sample('jwt'), 'jwt'],
    ['GITHUB_TOKEN=%', sample('github-pat'), 'github-pat'],
    ['https://x-access-token:%@github.com/a/b', sample('github-app-token'), 'github-app-token'],
  ])('%s', (frame, value, format) => {
    const start = frame.indexOf('%')
    const text = frame.replace('%', () => value)
    expect(discoverSecrets(text)).toMatchObject([{ value, format, start, end: start + value.length }])
    expect(valuesIn(JSON.stringify({ output: `$ cat notes\n${text}\n` }))).toEqual([value])
  })
})

test.each([
  'API_KEY=YOUR_API_KEY',
  'api_key: "your-api-key-here"',
  'token: <token>',
  `password=\${DB_PASSWORD}`,
  'password: $DB_PASSWORD',
  'password: "{{ vault.password }}"',
  'password: xxxx',
  'password: ********',
  'password: [REDACTED]',
  'password: null',
  'password: string',
  'password = getpass()',
  'Password: {password}.',
  'scrypt(password: BinaryLike, salt: BinaryLike)',
  'PWD=/Users/me/project1',
  'Keep the password SHA256-hashed, and rotate the key quarterly',
  `{"key": "PROJ-1234", "s3_key": "logs/2026-01-02/${hex(8)}", "Key": "${uuid}"}`,
  'password = os.environ["DB_PASSWORD"]',
  'const token = process.env.GITHUB_TOKEN',
  'login(password=user_password)',
  'if (password === stored) return',
  'password_file: /run/secrets/db',
  'secret: /run/secrets/db1',
  '{"password": "The password of the user"}',
  '{"password": {"type": "string"}}',
  `ghp_${'x'.repeat(36)}`,
  'sk-proj-your-key-goes-here-please',
  `AKIA${'IOSFODNN7'}EXAMPLE`,
  ['postgres://user', 'password@localhost/db'].join(':'),
  ['postgres://user', `\${PASS}@localhost/db`].join(':'),
  'postgres://localhost:5432/db',
  'from huggingface_hub import hf_hub_download',
  'GitHub tokens start with ghp_ and OpenAI keys with sk-.',
  `commit ${hex(40)}, sha256 ${hex(64)}, id ${uuid}`,
  `password_hash: ${hex(64)}`,
  `password: $2b$12$${draw(BASE62, 53, random)}`,
  `{"next_page_token": "${key}", "token": "${uuid}", "max_tokens": 40960000}`,
  `public_key: ${key}`,
  `An unlabelled ${sample('aws-secret-access-key')} could be anything`,
  'The password is required.',
  'Your password is incorrect, try again',
  'The password is case-sensitive.',
  'A good password is 12+ characters long',
  'The password is stored in the vault',
  'If the password is older than 90 days, change it',
  'The secret is patience.',
  'How do I set my API key? The token is expired.',
  'Password: must contain a digit',
  'The bearer instrument was lost',
])('no secret in: %s', (text) => {
  expect(valuesIn(text)).toEqual([])
})

test('values come unescaped, and spans point at the text as written', () => {
  const value = `a"b\\${word}`
  for (const [text, depth] of [
    [JSON.stringify({ password: value }), 1],
    [JSON.stringify({ body: JSON.stringify({ é: '\n', password: value }) }).replace('é', '\\u00e9'), 2],
  ]) {
    const [found, ...others] = discoverSecrets(text)
    const once = (written) => JSON.parse(`"${written}"`)
    const written = once(text.slice(found.start, found.end))
    expect([found.value, depth === 2 ? once(written) : written, others]).toEqual([value, value, []])
  }
})

test('a conversation is searched in its system prompts and tool results', () => {
  const tokens = [0, 1, 2, 3].map(() => sample('npm-token'))
  const messages = [
    { role: 'system', content: tokens[0] },
    { role: 'user', content: tokens[1] },
    { role: 'assistant', content: tokens[2] },
    { role: 'tool', content: ['none', tokens[3]].map((text) => ({ type: 'text', text })) },
  ]
  expect(discoverSecrets({ messages })).toMatchObject([
    { value: tokens[0], message: 0 },
    { value: tokens[3], message: 3, part: 1 },
  ])
})

test('spans are in order and never overlap, in any text', () => {
  const pieces = [
    '"',
    '\\',
    '\\"',
    '\\n',
    '\n',
    ' ',
    ' or ',
    'password: ',
    'token=',
    key,
    word,
    sample('github-pat'),
    sample('database-url'),
  ]
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((chosen) => chosen.join(''))
  const inOrder = (text) =>
    discoverSecrets(text).every(
      ({ start, end }, i, all) => start >= (all[i - 1]?.end ?? 0) && start < end && end <= text.length,
    )
  fc.assert(fc.property(texts, inOrder), { seed: 1, numRuns: 3000 })
})

// A quadratic search would not finish these at all.
test.each([
  'sk-',
  'SG.',
  'eyJabcdefgh.',
  'password:',
  'password for ',
  '\\"',
  '"',
  'redis://a:',
  `${armourLine('BEGIN', 'PRIVATE KEY')}\n`,
])('a secret is still found after a megabyte of %j', (unit) => {
  const token = sample('github-pat')
  expect(valuesIn(`${unit.repeat(2 ** 20 / unit.length)}\n\n${token}`).at(-1)).toBe(token)
})
