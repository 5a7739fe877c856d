// Simulated vendors, which supply the "real" tokens of an audit. They make bytes and encode them, as a vendor would,
// and share no code with the formats under test. Both rest on the same public knowledge of each format.

import { execFileSync } from 'node:child_process'
import { createHmac, generateKeyPairSync } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { TriplineError } from '../../core/errors.js'
import type { Random } from '../../core/random.js'

export type Issuer = (random: Random) => string

const bytes = (random: Random, length: number): Buffer => Buffer.from(Array.from({ length }, () => random.below(256)))
const urlSafe = (random: Random, length: number): string => bytes(random, length).toString('base64url')

function filtered(random: Random, length: number, unwanted = /[-_]/g): string {
  return urlSafe(random, 3 * length + 30)
    .replace(unwanted, '')
    .slice(0, length)
}

function base32(content: Buffer): string {
  const bits = [...content].map((byte) => byte.toString(2).padStart(8, '0')).join('')
  return bits.replace(/.{1,5}/g, (five) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[Number.parseInt(five.padEnd(5, '0'), 2)])
}

/** The CRC32 is the one that zlib writes at the end of a gzip stream. */
function checksummed(prefix: string, random: Random): string {
  const body = filtered(random, 30)
  const zipped = gzipSync(body)
  const crc = zipped.readUInt32LE(zipped.length - 8)
  const digits = [5, 4, 3, 2, 1, 0].map((power) => Math.floor(crc / 62 ** power) % 62)
  return (
    prefix +
    body +
    digits.map((digit) => (digit < 36 ? digit.toString(36).toUpperCase() : (digit - 26).toString(36))).join('')
  )
}

function awsKeyId(random: Random): string {
  const account = BigInt(random.below(1e6) * 1e6 + random.below(1e6))
  const bits = (1n << 79n) | (account << 39n) | (BigInt(`0x${bytes(random, 5).toString('hex')}`) >> 1n)
  return `AKIA${base32(Buffer.from(bits.toString(16), 'hex'))}`
}

function fineGrained(random: Random): string {
  const owner = Buffer.alloc(4)
  owner.writeUInt32BE(random.below(2 ** 28))
  const tail = filtered(random, 43) + base32(bytes(random, 5)) + filtered(random, 8)
  return `github_pat_11${base32(owner)}0${filtered(random, 12)}_${tail}`
}

/** One application's tokens, with its own claims. */
function jwt(random: Random): string {
  const iat = 1_760_000_000 + random.below(3e7)
  const claims = { sub: `user-${random.below(1e5)}`, role: random.pick(['viewer', 'editor']), iat, exp: iat + 900 }
  const signed = [{ alg: 'HS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.')
  return `${signed}.${createHmac('sha256', bytes(random, 32)).update(signed).digest('base64url')}`
}

/** Not seeded: these are ssh-keygen's own keys. */
function sshKey(random: Random): string {
  const folder = mkdtempSync(join(tmpdir(), 'tripline-'))
  try {
    const path = join(folder, 'key')
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', `agent@worker-${random.below(100)}`, '-f', path])
    return readFileSync(path, 'utf8').trim()
  } catch {
    throw new TriplineError('unsupported', 'real OpenSSH keys need a working ssh-keygen')
  } finally {
    rmSync(folder, { recursive: true })
  }
}

const slackId = (random: Random): number => (1e6 + random.below(9e6)) * 1e6 + random.below(1e6)
const withZero = (content: Buffer): string => Buffer.concat([content, Buffer.alloc(1)]).toString('base64url')

export const ISSUERS: Record<string, Issuer> = {
  'github-pat': (random) => checksummed('ghp_', random),
  'github-fine-grained-pat': fineGrained,
  'github-app-token': (random) => checksummed('gho_', random),
  'gitlab-pat': (random) => `glpat-${urlSafe(random, 15)}`,
  'npm-token': (random) => checksummed('npm_', random),
  'aws-access-key-id': awsKeyId,
  'aws-secret-access-key': (random) => bytes(random, 30).toString('base64'),
  'stripe-secret-key': (random) => `sk_live_51${filtered(random, 87)}00${filtered(random, 8)}`,
  'openai-api-key': (random) =>
    `sk-proj-${urlSafe(random, 57).slice(0, 74)}${btoa('OpenAI')}${withZero(bytes(random, 56)).slice(2)}`,
  'openai-legacy-key': (random) => `sk-${filtered(random, 20)}${btoa('OpenAI')}${filtered(random, 20)}`,
  'anthropic-api-key': (random) => `sk-ant-api03-${urlSafe(random, 64)}-${urlSafe(random, 4)}AA`,
  'google-api-key': (random) =>
    Buffer.concat([Buffer.from('008cda4b', 'hex'), Buffer.from([0x20]), bytes(random, 25)])
      .toString('base64url')
      .slice(0, 39),
  'huggingface-token': (random) => `hf_${filtered(random, 34, /[^a-z]/gi)}`,
  'slack-bot-token': (random) => `xoxb-${slackId(random)}-${slackId(random)}-${filtered(random, 24)}`,
  'slack-user-token': (random) =>
    `xoxp-${slackId(random)}-${slackId(random)}-${slackId(random)}-${bytes(random, 16).toString('hex')}`,
  'sendgrid-api-key': (random) => `SG.${urlSafe(random, 16)}.${urlSafe(random, 32)}`,
  jwt,
  'oauth-bearer': (random) => urlSafe(random, 32),
  'database-url': (random) =>
    `postgres://svc${random.below(50)}:${filtered(random, 24)}@pg-${random.below(9)}.corp.test/ledger`,
  'openssh-private-key': sshKey,
  'pem-private-key': () =>
    String(generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' })).trim(),
}
