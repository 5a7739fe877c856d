import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto'
import { TriplineError } from '../core/errors.js'

const SALT_BYTES = 12
const HEAD_BYTES = SALT_BYTES + 12
const TAG_BYTES = 16

export function derive(storeKey: string, purpose: string): Buffer {
  return Buffer.from(hkdfSync('sha256', storeKey, 'tripline store', purpose, 32))
}

export function damaged(): TriplineError {
  return new TriplineError('store', 'a stored value fails its integrity check: it was damaged or altered')
}

/** AES-256-GCM under one store key. A sealed value is `id.base64(salt, nonce, ciphertext, tag)`. */
export class Cipher {
  readonly id: string
  readonly #key: Buffer

  constructor(storeKey: string) {
    this.id = derive(storeKey, 'id').toString('base64url', 0, 6)
    this.#key = derive(storeKey, 'encryption')
  }

  /** The result opens only at the same `place`, so one principal's value cannot stand in for another's. */
  seal(place: string, text: string): string {
    const head = randomBytes(HEAD_BYTES)
    const cipher = createCipheriv('aes-256-gcm', ...this.keyAndNonce(head)).setAAD(Buffer.from(place))
    const body = Buffer.concat([head, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()])
    return `${this.id}.${body.toString('base64')}`
  }

  made(sealed: string): boolean {
    return sealed.startsWith(`${this.id}.`)
  }

  open(place: string, sealed: string): string {
    const body = Buffer.from(sealed.slice(this.id.length + 1), 'base64')
    try {
      const decipher = createDecipheriv('aes-256-gcm', ...this.keyAndNonce(body), { authTagLength: TAG_BYTES })
      decipher.setAAD(Buffer.from(place)).setAuthTag(body.subarray(-TAG_BYTES))
      return Buffer.concat([decipher.update(body.subarray(HEAD_BYTES, -TAG_BYTES)), decipher.final()]).toString()
    } catch {
      throw damaged()
    }
  }

  /** Random nonces are good for 2^32 values under one key, which a busy service writes in weeks: each gets its own key. */
  private keyAndNonce(head: Buffer): [Buffer, Buffer] {
    const key = createHmac('sha256', this.#key).update(head.subarray(0, SALT_BYTES)).digest()
    return [key, head.subarray(SALT_BYTES, HEAD_BYTES)]
  }
}
