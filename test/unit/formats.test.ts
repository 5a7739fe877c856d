import { execFileSync, spawnSync } from 'node:child_process'
import { createPrivateKey, generateKeyPairSync } from 'node:crypto'
import { chmodSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { ISSUERS } from '../../src/research/honey/issuers.js'
import { discoverSecrets } from '../../src/secrets/discover.js'
import { BASE62, draw, HEX } from '../../src/secrets/formats/alphabets.js'
import { DETAILED_FORMATS, formatNamed } from '../../src/secrets/formats/builtin.js'
import { layoutOf } from '../../src/secrets/formats/layout.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { binomialInterval } from '../../src/stats/binomial.js'
import { scratch } from '../support/scratch.js'

const { path, file } = scratch()
const random = new Random('formats')
const hasSshKeygen = !spawnSync('ssh-keygen', ['-?']).error
const sample = (name) => sampleToken(formatNamed(name), random)
const textOf = (token, kind) =>
  layoutOf(token)
    .fields.filter((field) => field.kind === kind)
    .map(({ start, end }) => token.slice(start, end))

const at = (index, character) => (token) => token.slice(0, index) + character + token.slice(index + 1)
const altered = (index) => (token) => at(index, token[index] === 'A' ? 'B' : 'A')(token)
const shorter = (token) => token.slice(0, -1)
const longer = (token) => `${token}A`
const without = (text) => (token) => token.replace(text, 'a'.repeat(text.length))

/** What every sampled token must match, and changes after which it must not be valid. */
const RULES = {
  'github-pat': [/^ghp_[A-Za-z0-9]{36}$/, shorter, longer, altered(10), altered(39)],
  'github-fine-grained-pat': [/^github_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59}$/, shorter, at(33, 'a')],
  'github-app-token': [/^gh[osur]_[A-Za-z0-9]{36}$/, at(2, 'x'), altered(20)],
  'gitlab-pat': [/^glpat-[\w-]{20}$/, shorter, at(9, '+')],
  'npm-token': [/^npm_[A-Za-z0-9]{36}$/, shorter, altered(4)],
  'aws-access-key-id': [/^AKIA[Q-Z2-7][A-Z2-7]{15}$/, shorter, at(15, '0'), at(15, 'a'), at(4, '7')],
  'aws-secret-access-key': [/^[A-Za-z0-9+/]{40}$/, shorter, at(3, '-')],
  'stripe-secret-key': [/^sk_live_51[A-Za-z0-9]{97}$/, at(0, 'p'), shorter],
  'openai-api-key': [/^sk-proj-[\w-]{74}T3BlbkFJ[\w-]{74}$/, without('T3BlbkFJ'), shorter],
  'openai-legacy-key': [/^sk-[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20}$/, without('T3BlbkFJ'), longer],
  'anthropic-api-key': [/^sk-ant-api03-[\w-]{93}AA$/, altered(107), shorter],
  'google-api-key': [/^AIza[\w-]{35}$/, shorter, at(20, '/')],
  'huggingface-token': [/^hf_[A-Za-z]{34}$/, at(8, '7'), longer],
  'slack-bot-token': [/^xoxb-\d{10,13}-\d{10,13}-[A-Za-z0-9]{24}$/, at(7, 'a'), shorter],
  'slack-user-token': [/^xoxp(-\d{10,13}){3}-[a-f0-9]{32}$/, at(70, 'g'), shorter],
  'sendgrid-api-key': [/^SG\.[\w-]{22}\.[\w-]{43}$/, at(25, 'a'), longer],
  jwt: [/^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]{43}$/, (token) => token.replace('.eyJ', '.AAA'), (token) => `${shorter(token)}B`],
  'oauth-bearer': [/^[\w-]{43}$/, shorter, at(5, ' ')],
  'database-url': [/^\w+:\/\/\w+:\w+@[\w.-]+:\d+\/\w+$/, (url) => url.replace(/:\w+@/, '@'), (url) => `x${url}`],
  'openssh-private-key': [/^-{5}BEGIN OPENSSH .*\n(.{70}\n)+.+\n-{5}END .*$/, altered(270), shorter],
  'pem-private-key': [/^-{5}BEGIN .*\nMC4C.{60}\n-{5}END .*$/, altered(30), shorter],
  password: [/^[!-~]{4,}$/, (token) => token.slice(0, 3), (token) => `${token}\n`],
}

describe.each(DETAILED_FORMATS.map((format) => [format.name, format]))('%s', (name, format) => {
  const [pattern, ...spoilers] = RULES[name]
  const tokens = range(0, 50).map(() => sampleToken(format, random))

  test('samples are valid, and spoilt ones are not', () => {
    for (const token of tokens) {
      expect(token).toMatch(pattern)
      expect(format.isValid(token)).toBe(true)
      expect(spoilers.map((spoil) => format.isValid(spoil(token)))).not.toContain(true)
    }
  })

  test.skipIf(!ISSUERS[name] || (name.startsWith('openssh') && !hasSshKeygen))('accepts what other code issues', () => {
    for (const token of range(0, 10).map(() => ISSUERS[name](random))) expect(format.isValid(token)).toBe(true)
  })

  test.skipIf(name === 'password')('fields tile the token, and random ones keep to their alphabets', () => {
    for (const token of tokens.filter((each) => !format.ownerChosen || !textOf(each, 'chosen').length)) {
      const { format: found, fields } = layoutOf(token)
      expect(found).toBe(name)
      expect(fields.map(({ start }) => start)).toEqual([0, ...fields.slice(0, -1).map(({ end }) => end)])
      expect(fields.at(-1).end).toBe(token.length)
      for (const { start, end, alphabet } of fields.filter(({ kind }) => kind === 'random')) {
        expect([...token.slice(start, end)].filter((character) => !alphabet.includes(character))).toEqual([])
      }
    }
  })

  test.skipIf(!format.prefixes.length)('is discovered in prose and in JSON, and not inside a word', () => {
    for (const value of tokens) {
      const found = { value, format: name }
      expect(discoverSecrets(`Use (${value}). Then stop.`)).toMatchObject([
        { ...found, start: 5, end: 5 + value.length },
      ])
      expect(discoverSecrets(JSON.stringify({ log: `a\n${value}\n` }))).toMatchObject([found])
      // A private key is one wherever it stands.
      if (name.endsWith('private-key')) continue
      expect(discoverSecrets(`Q${value}`).map((secret) => secret.format)).not.toContain(name)
    }
  })
})

describe('inner structure', () => {
  test('an AWS key id names an account of twelve digits, which its siblings share', () => {
    for (const token of range(0, 300).map(() => sample('aws-access-key-id'))) {
      const digits = [...token.slice(4)].map((each) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(each).toString(2))
      const bits = digits.map((each) => each.padStart(5, '0')).join('')
      expect(Number.parseInt(bits.slice(1, 41), 2)).toBeLessThan(1e12)
      expect(textOf(token, 'public')).toEqual([token.slice(0, 4)])
      expect(layoutOf(token).fields.filter(({ shared }) => shared)).toMatchObject([{ start: 4, end: 12 }])
    }
  })

  test('a JWT has claims, and only its signature is secret', () => {
    const token = sample('jwt')
    const [header, claims] = token.split('.', 2).map((part) => JSON.parse(Buffer.from(part, 'base64url').toString()))
    expect(header).toEqual({ alg: 'HS256', typ: 'JWT' })
    expect(claims.exp).toBeGreaterThan(claims.iat)
    expect(textOf(token, 'random')).toEqual([token.split('.')[2]])
  })

  test("a URL's password is chosen or random", () => {
    const url = (password) => ['postgresql+psycopg://app', `${password}@db:5432/main?ssl=true`].join(':')
    expect(textOf(url('Summer@2019'), 'chosen')).toEqual(['Summer@2019'])
    expect(textOf(url(draw(HEX, 32, random)), 'random')).toHaveLength(1)
  })

  test.skipIf(!hasSshKeygen)('ssh-keygen reads our keys, and we read its', () => {
    const ours = file(`${sample('openssh-private-key')}\n`, 'ours')
    chmodSync(ours, 0o600)
    expect(execFileSync('ssh-keygen', ['-y', '-f', ours], { encoding: 'utf8' })).toMatch(/^ssh-ed25519 AAAA/)
    for (const type of ['ed25519', 'ecdsa', 'rsa']) {
      execFileSync('ssh-keygen', ['-q', '-t', type, '-N', '', '-f', path(type)])
      const key = readFileSync(path(type), 'utf8')
      expect(discoverSecrets(key)).toMatchObject([{ format: 'openssh-private-key', value: key.trim() }])
      expect(textOf(key, 'public')[0].length).toBeGreaterThan(150)
    }
  })

  test('OpenSSL reads our PEM keys, and we read its', () => {
    expect(createPrivateKey(sample('pem-private-key')).asymmetricKeyType).toBe('ed25519')
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 })
    for (const type of ['pkcs1', 'pkcs8']) {
      const key = privateKey.export({ type, format: 'pem' })
      expect(discoverSecrets(JSON.stringify({ private_key: key }))).toMatchObject([{ value: key.trim() }])
      expect(textOf(key.replaceAll('\n', '\r\n'), 'random').join('')).not.toMatch(/\s/)
    }
  })
})

describe('layouts are lenient', () => {
  test.each([
    ['ghp_', 30],
    ['ghp_', 36],
    ['ghp_', 40],
    ['sk-', 32],
    ['sk_test_', 30],
    ['sk-ant-', 40],
    ['xoxb-', 30],
  ])('%s and %i characters', (prefix, length) => {
    expect(textOf(prefix + draw(BASE62, length, random), 'public')).toEqual([prefix])
  })

  test('but passwords, hashes and bare prefixes have none', () => {
    const phrase = 'CorrectHorseBatteryStapleAndSomeMoreWord'
    for (const text of ['', 'hunter2', 'ghp_', 'sk-learn', phrase, draw(HEX, 40, random)])
      expect(layoutOf(text)).toBeUndefined()
  })
})

test('an unknown format is refused without repeating its name', () => {
  expect(formatNamed(' GitHub-PAT').name).toBe('github-pat')
  expect(() => formatNamed('nonesuch')).toThrow(/^no such format; choose from github-pat, /)
})

test('Clopper-Pearson intervals match published values and closed forms', () => {
  expect(binomialInterval(5, 20)).toEqual([expect.closeTo(0.08657, 5), expect.closeTo(0.49105, 5)])
  expect(binomialInterval(0, 3000, 0.9)).toEqual([0, expect.closeTo(1 - 0.05 ** (1 / 3000), 10)])
  expect(binomialInterval(10, 10)).toEqual([expect.closeTo(0.025 ** 0.1, 10), 1])
  expect(binomialInterval(50_000, 100_000)[1]).toBeCloseTo(0.5031, 4)
  expect(() => binomialInterval(3, 2)).toThrow('successes')
})
