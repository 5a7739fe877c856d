import { isUtf8 } from 'node:buffer'
import { createReadStream } from 'node:fs'
import { fileError } from './errors.js'
import { encodingOf, NOT_UTF8, refuseBinary } from './text.js'

/** One line may be a whole minified JSON array. */
export const MAX_DOCUMENT_BYTES = 256 * 2 ** 20

export type Line = { number: number; text: string; fault?: string }

const [LF, CR] = [0x0a, 0x0d]

export function displayName(path: string): string {
  return path === '-' ? 'standard input' : path
}

async function* utf8Chunks(path: string): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0)
  let decoder: InstanceType<typeof TextDecoder> | undefined
  try {
    for await (let chunk of path === '-' ? process.stdin : createReadStream(path)) {
      if (head) {
        chunk = head = Buffer.concat([head, chunk])
        if (chunk.length < 2) continue
        refuseBinary(chunk, displayName(path))
        const encoding = encodingOf(chunk)
        if (encoding !== 'utf-8') decoder = new TextDecoder(encoding)
        head = undefined
      }
      yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk
    }
  } catch (error) {
    throw fileError(error, 'read', displayName(path))
  }
  if (head) yield head
}

/** The lines that are not blank, trimmed, as they arrive. */
export async function* readLines(path: string): AsyncGenerator<Line> {
  for await (const line of readWholeLines(path)) if (!isBlank(line)) yield trimmed(line)
}

export const isBlank = ({ text, fault }: Line): boolean => !fault && !/\S/.test(text)

/** Trimming drops a byte order mark too. */
export const trimmed = (line: Line): Line => ({ ...line, text: line.text.trim() })

/** Every line as it arrives, whatever the line ending. `-` is standard input. */
export async function* readWholeLines(path: string): AsyncGenerator<Line> {
  let pieces: Buffer[] = []
  let size = 0
  let number = 0
  let previous = 0

  function add(piece: Buffer): void {
    size += piece.length
    if (size <= MAX_DOCUMENT_BYTES) pieces.push(piece)
    else pieces = []
  }

  function* finish(): Generator<Line> {
    const bytes = Buffer.concat(pieces)
    const fault = size > MAX_DOCUMENT_BYTES ? 'longer than 256 MiB' : isUtf8(bytes) ? undefined : NOT_UTF8
    const text = bytes.toString()
    number++
    pieces = []
    size = 0
    yield { number, text, fault }
  }

  for await (const chunk of utf8Chunks(path)) {
    let start = 0
    for (let i = 0; i < chunk.length; i++) {
      const byte = chunk[i]
      if (byte === LF || byte === CR) {
        if (byte === CR || previous !== CR) {
          add(chunk.subarray(start, i))
          yield* finish()
        }
        start = i + 1
      }
      previous = byte
    }
    add(chunk.subarray(start))
  }
  yield* finish()
}
