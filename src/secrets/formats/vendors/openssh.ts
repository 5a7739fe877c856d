import { createPrivateKey } from 'node:crypto'
import { draw, endOfMatch, HEX, pick } from '../alphabets.js'
import { ARMOURED_KEY, armour, armouredFields, armourLine, contentOf, readArmour, refill } from '../armour.js'
import type { SecretFormat } from '../format.js'
import { pkcs8Of } from './pem.js'

const LABEL = 'OPENSSH PRIVATE KEY'
const MAGIC = Buffer.from('openssh-key-v1\0')
const USERS = ['deploy', 'ci', 'root', 'ubuntu', 'git', 'ops']
const HOSTS = ['build', 'bastion', 'prod', 'runner', 'localhost']

/** Byte offsets in an unencrypted Ed25519 key. */
const AT = { checks: 98, seed: 161, comment: 229 }
const KEY_BYTES = 32

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}

const strings = (...items: (string | Buffer)[]): Buffer =>
  Buffer.concat(items.flatMap((item) => [uint32(Buffer.byteLength(item)), Buffer.from(item)]))

/** As PROTOCOL.key in OpenSSH lays it out. */
function encode(seed: Buffer, check: Buffer, comment: string | Buffer): Buffer {
  const { x = '' } = createPrivateKey({ key: pkcs8Of(seed), format: 'der', type: 'pkcs8' }).export({ format: 'jwk' })
  const publicKey = Buffer.from(x, 'base64url')
  const entry = strings('ssh-ed25519', publicKey, Buffer.concat([seed, publicKey]), comment)
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7].slice(0, -entry.length & 7))
  const secret = Buffer.concat([check, check, entry, padding])
  return Buffer.concat([
    MAGIC,
    strings('none', 'none', ''),
    uint32(1),
    strings(strings('ssh-ed25519', publicKey), secret),
  ])
}

const ED25519_OPENING = Buffer.concat([
  MAGIC,
  strings('none', 'none', ''),
  uint32(1),
  uint32(51),
  strings('ssh-ed25519'),
])

const seedOf = (content: Buffer): Buffer => content.subarray(AT.seed, AT.seed + KEY_BYTES)
const commentOf = (content: Buffer): Buffer =>
  content.subarray(AT.comment, AT.comment + content.readUInt32BE(AT.comment - 4))
const isEd25519 = (content: Buffer): boolean => content.length >= AT.comment && content.indexOf(ED25519_OPENING) === 0

/** Past the cipher, the key derivation and the public key. */
function privateSectionStart(content: Buffer): number | undefined {
  let offset = MAGIC.length
  for (const gap of [0, 0, 4, 4]) {
    if (offset + 4 > content.length) return undefined
    offset += 4 + content.readUInt32BE(offset) + gap
  }
  return content.indexOf(MAGIC) === 0 && offset < content.length ? offset : undefined
}

/** Keys of every algorithm are recognised. New ones are Ed25519, ssh-keygen's default. */
export const opensshPrivateKey: SecretFormat = {
  name: 'openssh-private-key',
  description: 'OpenSSH private key',
  prefixes: [armourLine('BEGIN', LABEL)],
  alphabet: HEX,
  bodyLengths: [2 * KEY_BYTES],
  endOf: (text, start) => endOfMatch(ARMOURED_KEY, text, start),
  fieldsOf(token) {
    const found = readArmour(token)
    if (!found) return undefined
    const content = Buffer.from(found.base64, 'base64')
    if (isEd25519(content)) return armouredFields(token, found, AT.seed, AT.seed + KEY_BYTES)
    return armouredFields(token, found, privateSectionStart(content) ?? MAGIC.length, content.length)
  },
  isValid(token) {
    const content = contentOf(token)
    if (isEd25519(content)) {
      return encode(seedOf(content), content.subarray(AT.checks, AT.checks + 4), commentOf(content)).equals(content)
    }
    const start = privateSectionStart(content)
    return start !== undefined && start + content.readUInt32BE(start - 4) <= content.length
  },
  bodyOf(token) {
    const content = contentOf(token)
    return isEd25519(content) ? seedOf(content).toString('hex') : undefined
  },
  sampleBody: (random) => draw(HEX, 2 * KEY_BYTES, random),
  // A sibling gets its own public key: with a shared one, only the real seed would fit it.
  build(body, random, like) {
    const model = like && readArmour(like)
    const comment = model ? commentOf(contentOf(like)) : `${pick(USERS, random)}@${pick(HOSTS, random)}`
    const content = encode(Buffer.from(body, 'hex'), Buffer.from(draw(HEX, 8, random), 'hex'), comment)
    return model ? refill(like, model, content) : armour(LABEL, content, 70)
  },
}
