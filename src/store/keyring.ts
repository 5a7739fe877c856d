import { createHmac } from 'node:crypto'
import { z } from 'zod'
import { type ArtifactFormat, openArtifact, stamp } from '../core/artifact.js'
import { messageOf, TriplineError } from '../core/errors.js'
import { parseJson } from '../core/json.js'
import { Cipher, damaged, derive } from './cipher.js'

/**
 * The keyring is the one record with a readable name. It has a slot for each key that may open the store, oldest first.
 * A slot is sealed under its key, and holds that key's lineage: every store key up to and including itself.
 */
export const KEYRING = 'keyring'

const FORMAT: ArtifactFormat<{ slots: string[] }> = {
  format: 'tripline.store',
  version: 1,
  schema: z.object({ slots: z.array(z.string()).min(1) }),
}

export interface StoreKeys {
  key: string
  /** Newest first. */
  previous: readonly string[]
  /** Where `key` came from, for messages. */
  source: string
}

function slotsOf(stored: string): string[] {
  try {
    return openArtifact(FORMAT, parseJson(stored, 'the keyring'), 'the keyring').slots
  } catch (error) {
    throw new TriplineError('store', messageOf(error))
  }
}

/** From the newest slot that one of the keys opens. */
function lineageIn(slots: string[], { key, previous, source }: StoreKeys): string[] {
  const ciphers = [key, ...previous].map((each) => new Cipher(each))
  for (const slot of slots.toReversed()) {
    const cipher = ciphers.find((each) => each.made(slot))
    if (cipher) return JSON.parse(cipher.open(KEYRING, slot))
  }
  throw new TriplineError(
    'store',
    `${source} does not open this store. Set TRIPLINE_STORE_KEY to the store's key or, to change keys, ` +
      'give that one as TRIPLINE_STORE_PREVIOUS_KEY',
  )
}

const slotFor = (key: string, earlier: string[]): string =>
  new Cipher(key).seal(KEYRING, JSON.stringify([...earlier, key]))

const written = (slots: string[]): string => JSON.stringify(stamp(FORMAT, { slots }))

/** The keyring as a starting process leaves it. A previous key begins a rotation, and the new key alone ends it. */
export function enrol(stored: string | undefined, keys: StoreKeys): string {
  if (stored === undefined) {
    const lineage = [keys.key, ...keys.previous].reverse()
    return written(lineage.map((key, index) => slotFor(key, lineage.slice(0, index))))
  }
  const slots = slotsOf(stored)
  const lineage = lineageIn(slots, keys)
  const newest = slots[slots.length - 1]
  const isNewest = new Cipher(keys.key).made(newest)
  if (keys.previous.length) return isNewest ? stored : written([...slots, slotFor(keys.key, lineage)])
  return isNewest && slots.length > 1 ? written([newest]) : stored
}

/** What the keys unlock. Names, fingerprints and canaries derive from the store's first key, so they outlast rotation. */
export class Keyring {
  readonly #firstKey: string
  readonly #nameKey: Buffer
  readonly #fingerprintKey: Buffer
  private readonly readers: Cipher[]
  private readonly writer: Cipher

  constructor(
    readonly stored: string,
    keys: StoreKeys,
  ) {
    const slots = slotsOf(stored)
    const lineage = lineageIn(slots, keys)
    this.#firstKey = lineage[0]
    this.#nameKey = derive(lineage[0], 'names')
    this.#fingerprintKey = derive(lineage[0], 'fingerprints')
    this.readers = lineage.map((key) => new Cipher(key))
    // The oldest key with a slot is the one that every running replica knows.
    this.writer = this.cipherOf(slots[0])
  }

  get canaryKey(): string {
    return this.#firstKey
  }

  fingerprint(text: string): string {
    // UTF-8 would merge all lone surrogates into one character.
    return createHmac('sha256', this.#fingerprintKey).update(text, 'utf16le').digest('hex').slice(0, 32)
  }

  /** One hash of fixed length a part, each over the whole path so far: only a prefix of a name gives a prefix of its key. */
  keyOf(kind: 'record' | 'log', name: readonly string[]): string {
    let key = `${kind}:`
    for (const part of name) {
      key += `${createHmac('sha256', this.#nameKey).update(key).update(JSON.stringify(part)).digest().toString('base64url', 0, 15)}:`
    }
    return key
  }

  seal(key: string, text: string): string {
    return this.writer.seal(key, text)
  }

  open(key: string, sealed: string): string {
    return this.cipherOf(sealed).open(key, sealed)
  }

  private cipherOf(sealed: string): Cipher {
    const cipher = this.readers.find((each) => each.made(sealed))
    if (!cipher) throw damaged()
    return cipher
  }
}
