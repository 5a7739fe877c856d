import { draw, endOfMatch, HEX } from '../alphabets.js'
import { ARMOURED_KEY, armour, armouredFields, armourLine, contentOf, readArmour, refill } from '../armour.js'
import type { SecretFormat } from '../format.js'

const LABEL = 'PRIVATE KEY'
const KINDS = ['', 'RSA ', 'EC ', 'DSA ', 'ENCRYPTED ']
const SEED_BYTES = 32

/** PKCS #8 for Ed25519, up to the seed. */
const ED25519_HEADER = Buffer.from('302e020100300506032b657004220420', 'hex')

/** Lengths and the algorithm's id, which every key of a size and kind shares. */
const RSA_HEADER_BYTES = { pkcs8: 38, pkcs1: 12 }

export const pkcs8Of = (seed: Buffer): Buffer => Buffer.concat([ED25519_HEADER, seed])

const isEd25519 = (content: Buffer): boolean =>
  content.length === ED25519_HEADER.length + SEED_BYTES && content.indexOf(ED25519_HEADER) === 0

function headerBytes(token: string, content: Buffer): number {
  if (isEd25519(content)) return ED25519_HEADER.length
  if (token.includes('EC PRIVATE')) return 7
  return token.includes('SA PRIVATE') ? RSA_HEADER_BYTES.pkcs1 : RSA_HEADER_BYTES.pkcs8
}

/** The outer DER sequence must span the content exactly. */
function isOneSequence(content: Buffer): boolean {
  if (content.length < 8 || content[0] !== 0x30 || content[1] === 0x80 || content[1] > 0x82) return false
  const extra = Math.max(0, content[1] - 0x80)
  return 2 + extra + (extra ? content.readUIntBE(2, extra) : content[1]) === content.length
}

/** Keys of every algorithm are recognised. New ones are Ed25519, as only those can be made in microseconds. */
export const pemPrivateKey: SecretFormat = {
  name: 'pem-private-key',
  description: 'Private key in PEM: PKCS #8, RSA, EC, DSA or PGP',
  prefixes: [...KINDS.map((kind) => kind + LABEL), `PGP ${LABEL} BLOCK`].map((label) => armourLine('BEGIN', label)),
  alphabet: HEX,
  bodyLengths: [2 * SEED_BYTES],
  endOf: (text, start) => endOfMatch(ARMOURED_KEY, text, start),
  fieldsOf(token) {
    const found = readArmour(token)
    const content = Buffer.from(found?.base64 ?? '', 'base64')
    const start = Math.min(headerBytes(token, content), content.length >> 1)
    return found && armouredFields(token, found, start, content.length)
  },
  isValid: (token) => isOneSequence(contentOf(token)),
  bodyOf(token) {
    const content = contentOf(token)
    return isEd25519(content) ? content.toString('hex', ED25519_HEADER.length) : undefined
  },
  sampleBody: (random) => draw(HEX, 2 * SEED_BYTES, random),
  build(body, _random, like) {
    const content = pkcs8Of(Buffer.from(body, 'hex'))
    const model = like && readArmour(like)
    return model ? refill(like, model, content) : armour(LABEL, content, 64)
  },
}
