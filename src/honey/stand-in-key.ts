// A stand-in private key has the real key's structure and line breaks, with every number drawn afresh. It parses.
// An RSA one is not a working key: finding primes would take up to seconds for each.

import { createECDH, createPrivateKey } from 'node:crypto'
import { type Armoured, refill } from '../secrets/formats/armour.js'
import type { RandomSource } from '../secrets/formats/format.js'

/** Shorter items are versions, exponents and counts. */
const SHORTEST_NUMBER = 16
const DER = { integer: 2, bits: 3, octets: 4, constructed: 0x20, sequence: 0x30 }
const MAX_DER_DEPTH = 8
const SSH_MAGIC = 'openssh-key-v1\0'
const SSH_CURVES: Map<string, string> = new Map([
  ['nistp256', 'prime256v1'],
  ['nistp384', 'secp384r1'],
  ['nistp521', 'secp521r1'],
])

function scramble(bytes: Buffer, random: RandomSource): void {
  for (let i = 0; i < bytes.length; i++) bytes[i] = random.below(256)
}

/** An odd, positive number that needs all its bytes. A leading zero byte is part of the encoding, and stays. */
function scrambleInteger(bytes: Buffer, random: RandomSource): void {
  const isPadded = bytes[0] === 0
  scramble(bytes, random)
  if (isPadded) bytes.set([0, bytes[1] | 0x80])
  else bytes[0] = (bytes[0] & 0x7f) | 0x40
  bytes[bytes.length - 1] |= 1
}

/** Draws the scalar, and returns its point on the curve. A scalar of the wrong size has none, and gets random bytes. */
function scrambleScalar(scalar: Buffer, curve: string, random: RandomSource): Buffer {
  scrambleInteger(scalar, random)
  // The order of P-521 has only one bit in its first byte.
  if (curve === 'secp521r1' && scalar.length === 66) scalar[0] = 1
  const pair = createECDH(curve)
  try {
    pair.setPrivateKey(scalar)
    return pair.getPublicKey()
  } catch {
    const noise = Buffer.alloc(2 * scalar.length + 1)
    scramble(noise, random)
    return noise
  }
}

interface DerItem {
  tag: number
  bytes: Buffer
}

/** The primitive items, as views of `der`. Undefined unless they fill it exactly. */
function derItems(der: Buffer, depth = 0): DerItem[] | undefined {
  const items: DerItem[] = []
  for (let at = 0; at < der.length; ) {
    const [tag, size = 0xff] = der.subarray(at, at + 2)
    const extra = Math.max(0, size - 0x80)
    const start = at + 2 + extra
    if (extra > 2 || start > der.length || depth > MAX_DER_DEPTH) return undefined
    at = start + (extra ? der.readUIntBE(start - extra, extra) : size)
    if (at > der.length) return undefined
    const bytes = der.subarray(start, at)
    // PKCS #8 wraps the key in an octet string, after a version and the algorithm.
    const isWrapper = tag === DER.octets && depth === 1 && items.length > 1 && items[0].tag === DER.integer
    const inner = tag & DER.constructed || isWrapper ? derItems(bytes, depth + 1) : undefined
    items.push(...(inner ?? [{ tag, bytes }]))
  }
  return items
}

function curveOf(der: Buffer): string | undefined {
  try {
    // OpenSSL reads PKCS #8 under this type too.
    return createPrivateKey({ key: der, format: 'der', type: 'sec1' }).asymmetricKeyDetails?.namedCurve
  } catch {
    return undefined
  }
}

function scrambleDer(der: Buffer, random: RandomSource): boolean {
  const numbers = (der[0] === DER.sequence && derItems(der)) || []
  const long = numbers.filter(({ bytes }) => bytes.length >= SHORTEST_NUMBER)
  const curve = curveOf(der)
  let point: Buffer | undefined
  for (const { tag, bytes } of long) {
    if (tag === DER.integer) scrambleInteger(bytes, random)
    else if (tag === DER.octets && curve && !point) point = scrambleScalar(bytes.fill(1), curve, random)
    else if (tag === DER.bits && point?.length === bytes.length - 1) point.copy(bytes, 1)
    else scramble(bytes, random)
  }
  return long.length > 0
}

/** The length-prefixed strings that open `bytes`, as views. */
function sshStrings(bytes: Buffer, most = Number.POSITIVE_INFINITY): Buffer[] {
  const strings: Buffer[] = []
  for (let at = 0; at + 4 <= bytes.length && strings.length < most; ) {
    const end = at + 4 + bytes.readUInt32BE(at)
    if (end > bytes.length) break
    strings.push(bytes.subarray(at + 4, end))
    at = end
  }
  return strings
}

function scrambleOpenssh(content: Buffer, random: RandomSource): boolean {
  if (content.indexOf(SSH_MAGIC) !== 0) return false
  const opening = sshStrings(content.subarray(SSH_MAGIC.length), 3)
  const keysAt = opening.reduce((at, { length }) => at + 4 + length, SSH_MAGIC.length + 4)
  const [publicKey, section] = sshStrings(content.subarray(keysAt), 2)
  if (!section || section.length < 8) return false
  if (opening[0].toString() !== 'none') {
    scramble(content.subarray(keysAt + 8 + publicKey.length), random)
    return true
  }
  scramble(section.subarray(0, 4), random)
  section.copyWithin(4, 0, 4)
  const fields = sshStrings(section.subarray(8)).slice(1, -1) // between the algorithm and the comment
  const copies = sshStrings(publicKey).map((copy) => ({ copy, field: fields.find((field) => field.equals(copy)) }))
  const curve = SSH_CURVES.get(String(fields[0]))
  if (curve && fields.length === 3 && fields[1].length > 2 * fields[2].length - 4) {
    scrambleScalar(fields[2], curve, random).copy(fields[1].fill(0))
  } else for (const field of fields) if (field.length >= SHORTEST_NUMBER) scrambleInteger(field, random)
  for (const { copy, field } of copies) field?.copy(copy)
  return fields.length > 1
}

/** Content that is cut off, or of an unknown structure, becomes random bytes. */
export function standInKey(key: string, armoured: Armoured, random: RandomSource): string {
  const content = Buffer.from(armoured.base64, 'base64')
  if (scrambleOpenssh(content, random) || scrambleDer(content, random)) return refill(key, armoured, content)
  const noise = Buffer.alloc(content.length + 3)
  scramble(noise, random)
  return refill(key, armoured, noise)
}
