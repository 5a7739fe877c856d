import { createHash } from 'node:crypto'
import { closeSync, fstatSync, ftruncateSync, openSync, readdirSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Input } from '../../core/conversation.js'
import { fileError, TriplineError } from '../../core/errors.js'
import { readAt, writeAt } from '../../core/files.js'
import { bytesOf } from '../../core/floats.js'
import { hashJson, sha256 } from '../../core/hash.js'
import type { States } from '../activations.js'
import type { Site } from '../sites.js'

// A record: a checksum of the rest, the key, the byte counts of the two arrays, and the arrays.
const KEY_AT = 8
const SIZES_AT = 24
const HEADER_BYTES = 32

function checksum(...parts: Uint8Array[]): Buffer {
  return parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest()
    .subarray(0, KEY_AT)
}

/** All of a row that decides its states. */
function contentOf(input: Input, readsSecrets: boolean): unknown {
  if (!('messages' in input)) return 'text' in input ? input.text : { ids: input.input_ids }
  const { messages, tools, chat_template_kwargs, secrets } = input
  return [messages, tools, ...[chat_template_kwargs, readsSecrets && secrets].filter(Boolean)]
}

function keyOf(input: Input, readsSecrets: boolean): string {
  return sha256(JSON.stringify(contentOf(input, readsSecrets))).slice(0, 2 * (SIZES_AT - KEY_AT))
}

export interface JournalEntry {
  position: number
  valueCount: number
  tokenValueCount: number
}

/**
 * The rows that an extraction has finished, beside its output. Records are keyed by the row's content, so correcting a bad
 * row or adding more does not throw the others away, and carry a checksum, so a kill in mid-write loses only that one.
 */
export class Journal {
  readonly path: string
  readonly #descriptor: number
  readonly #entries = new Map<string, JournalEntry>()
  readonly #readsSecrets: boolean
  #end = 0

  /** `job` is all that decides the values, apart from the rows. */
  constructor(out: string, job: unknown, site?: Site) {
    this.#readsSecrets = site === 'secret-attention'
    this.path = `${out}.${hashJson(job).slice(0, 12)}.partial`
    try {
      this.#descriptor = openSync(this.path, 'a+')
      const { size } = fstatSync(this.#descriptor)
      this.#catchUp()
      if (this.#end < size) ftruncateSync(this.#descriptor, this.#end) // a torn record
    } catch (error) {
      throw fileError(error, 'write', this.path)
    }
  }

  find(input: Input): JournalEntry | undefined {
    return this.#entries.get(keyOf(input, this.#readsSecrets))
  }

  add(input: Input, { values, tokens }: States): JournalEntry {
    const header = Buffer.alloc(HEADER_BYTES)
    header.write(keyOf(input, this.#readsSecrets), KEY_AT, 'hex')
    header.writeUInt32LE(values.byteLength, SIZES_AT)
    header.writeUInt32LE(tokens.byteLength, SIZES_AT + 4)
    const record = Buffer.concat([header, bytesOf(values), bytesOf(tokens)])
    record.set(checksum(record.subarray(KEY_AT)))
    try {
      writeAt(this.#descriptor, record)
    } catch (error) {
      throw fileError(error, 'write', this.path)
    }
    this.#catchUp()
    const entry = this.find(input)
    if (!entry)
      throw new TriplineError('io', `${this.path} was changed by another process; run one extraction per output`)
    return entry
  }

  read({ position, valueCount, tokenValueCount }: JournalEntry): States {
    const states = { values: new Float32Array(valueCount), tokens: new Uint16Array(tokenValueCount) }
    readAt(this.#descriptor, states.values, position)
    readAt(this.#descriptor, states.tokens, position + states.values.byteLength)
    return states
  }

  close(): void {
    closeSync(this.#descriptor)
  }

  /** Indexes the whole records past those already known, whoever wrote them. */
  #catchUp(): void {
    const { size } = fstatSync(this.#descriptor)
    const header = Buffer.alloc(HEADER_BYTES)
    while (this.#end + HEADER_BYTES <= size) {
      readAt(this.#descriptor, header, this.#end)
      const position = this.#end + HEADER_BYTES
      const [valueBytes, tokenBytes] = [header.readUInt32LE(SIZES_AT), header.readUInt32LE(SIZES_AT + 4)]
      if (position + valueBytes + tokenBytes > size) return
      const arrays = Buffer.allocUnsafe(valueBytes + tokenBytes)
      readAt(this.#descriptor, arrays, position)
      if (!checksum(header.subarray(KEY_AT), arrays).equals(header.subarray(0, KEY_AT))) return
      this.#entries.set(header.toString('hex', KEY_AT, SIZES_AT), {
        position,
        valueCount: valueBytes / 4,
        tokenValueCount: tokenBytes / 2,
      })
      this.#end = position + arrays.length
    }
  }
}

/** Once an output is whole, its journal and those of abandoned settings have no use. */
export function removeJournals(out: string): void {
  const prefix = `${basename(out)}.`
  for (const name of readdirSync(dirname(out))) {
    if (name.startsWith(prefix) && /^[0-9a-f]{12}\.partial$/.test(name.slice(prefix.length)))
      rmSync(join(dirname(out), name), { force: true })
  }
}
