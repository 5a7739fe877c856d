// A result's large arrays travel on a pipe of their own, as bare bytes. The message channel would copy them several
// times, and taking in one long message would hold up the event loop.

import { Socket } from 'node:net'
import { bytesOf } from '../../core/floats.js'

export const ARRAY_FD = 5

/** The worker's end. It resolves once the pipe has taken every piece, since nothing is written while a pass blocks. */
export function openArrayWriter(): (pieces: readonly ArrayBufferView[]) => Promise<unknown> {
  // A broken pipe means that the parent has gone, and the worker then exits.
  const pipe = new Socket({ fd: ARRAY_FD, readable: false }).on('error', () => {}).unref()
  return (pieces) => Promise.all(pieces.map((piece) => new Promise((sent) => pipe.write(bytesOf(piece), sent))))
}

/** The parent's end. `onData` is told of all progress. */
export class ArrayReader {
  /** What has arrived ahead of the message that announces it. */
  readonly #chunks: Buffer[] = []
  #wake = (): void => {}

  constructor(pipe: Socket | undefined, onData: () => void) {
    pipe?.on('data', (chunk: Buffer) => {
      this.#chunks.push(chunk)
      onData()
      this.#wake()
    })
  }

  /** The next `bytes` bytes. One read at a time. */
  async read(bytes: number): Promise<ArrayBuffer> {
    const target = Buffer.allocUnsafeSlow(bytes)
    for (let filled = 0; filled < bytes; ) {
      if (this.#chunks.length === 0)
        await new Promise<void>((wake) => {
          this.#wake = wake
        })
      const chunk = this.#chunks.shift() as Buffer
      const copied = chunk.copy(target, filled)
      if (copied < chunk.length) this.#chunks.unshift(chunk.subarray(copied))
      filled += copied
    }
    return target.buffer
  }
}
