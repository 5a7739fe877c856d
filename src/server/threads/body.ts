// A request's or a response's body on its way to another thread, which asks for more only as fast as it reads.

import { setImmediate as nextTurn } from 'node:timers/promises'

/** A thread copies this much in well under a millisecond. */
const PORTION_BYTES = 2 ** 20

export interface Portion {
  bytes: Uint8Array
  isLast: boolean
}

/** The end that has the body. */
export class BodySource {
  readonly #reader: Pick<ReadableStreamDefaultReader<Uint8Array>, 'read'>
  #next: ReturnType<ReadableStreamDefaultReader<Uint8Array>['read']> | undefined

  constructor(reader: Pick<ReadableStreamDefaultReader<Uint8Array>, 'read'>) {
    this.#reader = reader
  }

  /** All that has come, so that a stream's events share a message. With `waits`, that is something. */
  async take({ waits }: { waits: boolean }): Promise<Portion> {
    const chunks: Uint8Array[] = []
    let [size, isLast] = [0, false]
    if (waits) await this.#read()
    const later = nextTurn(undefined)
    while (size < PORTION_BYTES && !isLast) {
      // A failure is left for the next call, so that what came before it is not lost.
      const read = await Promise.race([this.#read().catch(() => undefined), later])
      if (!read) break
      this.#next = undefined
      isLast = read.done
      if (read.value) size += chunks[chunks.push(read.value) - 1].length
    }
    // A view would take all of its buffer along.
    return { bytes: new Uint8Array(Buffer.concat(chunks)), isLast }
  }

  #read(): ReturnType<ReadableStreamDefaultReader<Uint8Array>['read']> {
    this.#next ??= this.#reader.read()
    return this.#next
  }
}

/** The other end: the bytes, if `first` has them all. */
export function bodyFrom(first: Portion, more: () => Promise<Portion>): Uint8Array | ReadableStream<Uint8Array> {
  if (first.isLast) return first.bytes
  return new ReadableStream({
    start: (controller) => (first.bytes.length > 0 ? controller.enqueue(first.bytes) : undefined),
    async pull(controller) {
      const { bytes, isLast } = await more()
      controller.enqueue(bytes)
      if (isLast) controller.close()
    },
  })
}
