import { execFileSync, spawnSync } from 'node:child_process'
import { createPrivateKey, generateKeyPairSync } from 'node:crypto'
import { chmodSync, readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { canariesFor } from '../../src/honey/canaries.js'
import { fitHoneyModel } from '../../src/honey/fit.js'
import { standInFor } from '../../src/honey/stand-in.js'
import { BASE62, BASE64, draw } from '../../src/secrets/formats/alphabets.js'
import { armour, contentOf } from '../../src/secrets/formats/armour.js'
import { BUILTIN_FORMATS, formatNamed } from '../../src/secrets/formats/builtin.js'
import { layoutOf } from '../../src/secrets/formats/layout.js'
import { sampleToken } from '../../src/secrets/formats/sample.js'
import { isIgnored } from '../../src/secrets/ignore.js'
import { isOrdinaryWord, isStockPassword } from '../../src/secrets/ordinary.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { scratch } from '../support/scratch.js'

const { path, file } = scratch()
const random = new Random('stand-ins')
const options = { key: 'deployment key', tenant: 'a' }
const standIn = (secret) => standInFor(secret, options)
const base64 = (text) => Buffer.from(text).toString('base64')

test.each(BUILTIN_FORMATS.map((format) => [format.name, format]))('%s: valid, stable, and no leak', (name, format) => {
  for (const secret of range(0, 5).map(() => sampleToken(format, random))) {
    const made = standIn(secret)
    expect(format.isValid(made)).toBe(true)
    expect(standIn(secret)).toBe(made)
    expect([standInFor(secret, { ...options, tenant: 'b' }), ...canariesFor(secret, options)]).not.toContain(made)
    if (format.prefixes.length) expect(layoutOf(made).format).toBe(name)
    expect(createScanner([secret]).scan(made)).toEqual([])
  }
})

test('no place shows the character or the class that the secret has there', () => {
  for (const secret of ['Summer-2019!pass', `${draw(BASE64, 30, random)}+/`]) {
    const made = range(0, 200).map((tenant) => standInFor(secret, { ...options, tenant: String(tenant) }))
    for (const at of range(1, secret.length)) {
      expect(made.filter((each) => each[at] === secret[at]).length).toBeLessThan(15)
      for (const kind of [/\d/, /[a-z]/, /[A-Z]/]) expect(made.some((each) => kind.test(each[at]))).toBe(true)
    }
  }
})

test('any secret gets a long stand-in that brings no character to escape', () => {
  const holds = (secret) => {
    const made = standIn(secret)
    const symbols = made?.match(/[^a-z\d]/gi) ?? []
    return made === undefined || (made.length >= 12 && made !== secret && symbols.every((s) => secret.includes(s)))
  }
  fc.assert(fc.property(fc.oneof(fc.string(), fc.string({ unit: 'binary' })), holds), { seed: 1, numRuns: 1000 })
  expect(standIn(draw(BASE62, 9000, random))).toHaveLength(9000)
})

test.each([
  ['4821', /^[1-9]\d{11}$/],
  ['0042', /^[1-9]\d{11}$/],
  ['-73950618', /^-[1-9]\d{11}$/],
  ['4929-1187-3302-9981', /^\d{4}(-\d{4}){3}$/],
  ['31.4159', /^[1-9]\d\.\d{9}[1-9]$/],
])('the number %s stays a number', (secret, form) => expect(standIn(secret)).toMatch(form))

test('a connection string keeps all but its password, which has the stand-in that it has alone', () => {
  const password = draw(BASE62, 14, random)
  for (const frame of [
    'postgres://app:%@db:5432/shop?ssl=true',
    'https://bot:%@git.example.com/a.git',
    'https://%@git.example.com/a.git',
    'jdbc:mysql://db/shop?user=app&password=%&ssl=true',
    'Server=db;User Id=app;Password=%;Encrypt=true',
    'host=db user=app password=% dbname=shop',
  ]) {
    expect(standIn(frame.replace('%', password))).toBe(frame.replace('%', standIn(password)))
  }
  for (const frame of [
    'https://hooks.example.com/in/%',
    'https://ann@hooks.example.com/%',
    'amqp://app:%/a#b@queue/v',
  ]) {
    expect(standIn(frame.replace('%', password))).not.toContain(password)
  }
})

test('a fitted model draws the body', () => {
  const format = formatNamed('github-pat')
  const tokens = range(0, 200).map(() => format.build(draw('ab', 30, random), random))
  const models = [fitHoneyModel(tokens, format, { epsilon: 1000, seed: 1 })]
  expect(standInFor(tokens[0], { ...options, models }).match(/[ab]/g).length).toBeGreaterThan(24)
})

describe('private keys', () => {
  test.each([
    ['rsa', { modulusLength: 1024 }, 'pkcs1'],
    ['rsa', { modulusLength: 1024 }, 'pkcs8'],
    ['ec', { namedCurve: 'P-256' }, 'sec1'],
    ['ec', { namedCurve: 'P-384' }, 'pkcs8'],
    ['ec', { namedCurve: 'P-521' }, 'sec1'],
    ['ed25519', {}, 'pkcs8'],
    ['ed448', {}, 'pkcs8'],
  ])('%s %j in %s parses, under Base64 too, and shares no number', (kind, parameters, type) => {
    const { privateKey } = generateKeyPairSync(kind, parameters)
    const pem = privateKey.export({ type, format: 'pem' })
    const [real, made] = [privateKey, createPrivateKey(standIn(pem))].map((key) => key.export({ format: 'jwk' }))
    expect(Object.keys(real).filter((name) => real[name] === made[name] && real[name].length > 10)).toEqual([])
    expect(standIn(pem)).toHaveLength(pem.length)
    expect(standIn(base64(pem))).toBe(base64(standIn(pem)))
    const certificate = `${armour('CERTIFICATE', Buffer.alloc(90, 7), 64)}\n`
    expect(standIn(certificate + pem)).toBe(certificate + standIn(pem))
    const cutOff = pem.slice(0, 90)
    expect(standIn(cutOff)).not.toContain(cutOff.slice(-8))
  })

  test('a damaged key gets a stand-in too', () => {
    const ec = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'der' })
    const openssh = contentOf(sampleToken(formatNamed('openssh-private-key'), random))
    for (const [label, content] of [
      ['EC', ec],
      ['OPENSSH', openssh],
    ]) {
      for (const at of range(0, content.length)) {
        const key = armour(`${label} PRIVATE KEY`, Buffer.from(content).fill(random.below(256), at, at + 1), 64)
        expect(standIn(key)).not.toBe(key)
      }
    }
  })

  test.skipIf(spawnSync('ssh-keygen', ['-?']).error).each(['ed25519', 'ecdsa', 'rsa'])('OpenSSH reads %s', (kind) => {
    execFileSync('ssh-keygen', ['-q', '-t', kind, '-b', kind === 'rsa' ? '1024' : '256', '-N', '', '-f', path(kind)])
    const made = file(standIn(readFileSync(path(kind), 'utf8')), `${kind}-stand-in`)
    chmodSync(made, 0o600)
    const [algorithm, key] = execFileSync('ssh-keygen', ['-y', '-f', made], { encoding: 'utf8' }).split(' ')
    expect(algorithm).toContain(kind)
    expect(readFileSync(path(`${kind}.pub`), 'utf8')).not.toContain(key)
  })
})

test('ordinary words and stock passwords', () => {
  for (const word of ['summer', 'Welcome', 'TEST', 'postgres']) {
    expect([isOrdinaryWord(word), standIn(word)]).toEqual([true, undefined])
  }
  for (const stock of ['postgres', 'test123', 'P@ssw0rd!', 'minioadmin', 'my-secret-pw', '123456', 'Admin@123']) {
    expect(isStockPassword(stock), stock).toBe(true)
  }
  for (const own of ['Falcon82!', '4821', 'test8271', draw(BASE62, 12, random)]) {
    expect(isStockPassword(own) || isOrdinaryWord(own), own).toBe(false)
  }
})

test('a secret is ignored by its value, its name or its path', () => {
  const rules = { values: ['abc'], names: ['TEST_*'], paths: ['fixtures/**', '*.example', '/srv/demo/'] }
  const ignored = (secret) => isIgnored({ value: 'other', ...secret }, rules)
  const sources = ['./fixtures/a/.env', '/repo/fixtures/x', 'app\\.env.example', '/srv/demo/.env']
  expect([{ value: 'abc' }, { name: 'test_key' }, ...sources.map((source) => ({ source }))].every(ignored)).toBe(true)
  expect([{}, { name: 'LATEST_KEY' }, { source: 'fixtures/../.env' }, { source: '.env' }].some(ignored)).toBe(false)
})
