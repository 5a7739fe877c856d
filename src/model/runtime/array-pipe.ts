// A result's large arrays travel on a pipe of their own, as bare bytes. The message channel would copy them several
// times, and taking in one long message would hold up the event loop.

import { type OnReadOpts, Socket, type SocketConstructorOpts } from 'node:net'
import { bytesOf } from '../../core/floats.js'

export const ARRAY_FD = 5
const SPARE_BYTES = 2 ** 16

/** The worker's end. It resolves once the pipe has taken every piece, since nothing is written while a pass blocks. */
export function openArrayWriter(): (pieces: readonly ArrayBufferView[]) => Promise<unknown> {
  // A broken pipe means that the parent has gone, and the worker then exits.
  const pipe = new Socket({ fd: ARRAY_FD, readable: false }).on('error', () => {}).unref()
  return (pieces) => Promise.all(pieces.map((piece) => new Promise((sent) => pipe.write(bytesOf(piece), sent))))
}

/** The parent's end. */
export class ArrayReader {
  /** What is left to fill of each array that has been announced. */
  readonly #targets: Uint8Array[] = []
  /** Takes what arrives ahead of its announcement, which is then kept in `#early`. */
  readonly #spare = new Uint8Array(SPARE_BYTES)
  readonly #early: Uint8Array[] = []
  #onFilled = (): void => {}

  /**
   * A child's pipe allocates a buffer for every 64 KB that it reads, which sets off a dozen full collections for one
   * trace. Only a new socket takes `onread`, so the pipe's handle moves to one that reads straight into the arrays.
   */
  constructor(pipe: Socket | undefined, onData: () => void) {
    if (!pipe) return
    const owner = pipe as Socket & { _handle: unknown }
    const onread: OnReadOpts = {
      buffer: () => this.#targets[0] ?? this.#spare,
      callback: (bytes, buffer) => {
        onData()
        if (buffer !== this.#spare) this.#advance(bytes)
        else this.#early.push(this.#spare.slice(0, bytes))
        this.#takeEarly()
        return true
      },
    }
    new Socket({ handle: owner._handle, onread } as SocketConstructorOpts).on('error', () => {}).unref()
    owner._handle = null
  }

  /** The next arrays, of these sizes in bytes. One read at a time. */
  async read(sizes: readonly number[]): Promise<ArrayBuffer[]> {
    const arrays = sizes.map((bytes) => Buffer.allocUnsafeSlow(bytes))
    this.#targets.push(...arrays.filter(({ length }) => length > 0))
    this.#takeEarly()
    if (this.#targets.length > 0) {
      await new Promise<void>((filled) => {
        this.#onFilled = filled
      })
    }
    return arrays.map(({ buffer }) => buffer)
  }

  #takeEarly(): void {
    while (this.#early.length > 0 && this.#targets.length > 0) {
      const chunk = this.#early.shift() as Uint8Array
      const bytes = Math.min(chunk.length, this.#targets[0].length)
      this.#targets[0].set(chunk.subarray(0, bytes))
      if (bytes < chunk.length) this.#early.unshift(chunk.subarray(bytes))
      this.#advance(bytes)
    }
  }

  #advance(bytes: number): void {
    this.#targets[0] = this.#targets[0].subarray(bytes)
    if (this.#targets[0].length === 0) this.#targets.shift()
    if (this.#targets.length === 0) this.#onFilled()
  }
}
