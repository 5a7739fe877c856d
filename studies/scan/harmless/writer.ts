import type { Random } from '../../../src/core/random.js'
import { excerpt, type Prose } from '../prose.js'
import { drawSecret, FORMAT_NAMES } from '../secrets.js'

/** The random source and the material for writing one harmless text. */
export class Writer {
  /** Every passage and token handed out, since the text may hold them only in encoded form. */
  readonly used: string[] = []

  constructor(
    readonly random: Random,
    private readonly prose: Prose,
  ) {}

  #use(text: string): string {
    this.used.push(text)
    return text
  }

  passage(most = 1500, kind: keyof Prose = 'general'): string {
    return this.#use(excerpt(this.prose[kind], this.random, most))
  }

  line(most = 70): string {
    return this.passage(most).replace(/\s+/g, ' ')
  }

  word(): string {
    return this.random.pick(this.random.pick(this.prose.general).match(/\b[a-z]{3,12}\b/g) ?? ['item'])
  }

  /** A credential that is not among those being watched. */
  token(format = this.random.pick(FORMAT_NAMES)): string {
    return this.#use(drawSecret(format, this.random))
  }

  bytes(count: number): Buffer {
    return Buffer.from(Array.from({ length: count }, () => this.random.below(256)))
  }

  hex(bytes: number): string {
    return this.bytes(bytes).toString('hex')
  }

  uuid(): string {
    const variant = this.random.pick('89ab')
    return this.hex(15).replace(/(.{8})(.{4})(.{3})(.{3})/, `$1-$2-4$3-${variant}$4-`)
  }

  version(): string {
    return [9, 30, 12].map((limit) => this.random.below(limit)).join('.')
  }

  time(): Date {
    return new Date(Date.UTC(2019, 0) + this.random.below(7 * 365 * 86_400_000))
  }

  /** From one to `most` lines. */
  lines(most: number, write: (index: number) => string): string {
    return Array.from({ length: 1 + this.random.below(most) }, (_, index) => write(index)).join('\n')
  }
}

/** One stretch of a harmless text. A row is many of one kind. */
export type Block = (writer: Writer) => string

/** Each stretch is written in any of these ways. */
export const anyOf =
  (...blocks: Block[]): Block =>
  (writer) =>
    writer.random.pick(blocks)(writer)
