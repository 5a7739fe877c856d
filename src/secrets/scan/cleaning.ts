import { Unescaper } from './decoders/escapes.js'
import { UnicodeCleaner } from './decoders/unicode.js'
import { BREAK, type Stage, Symbols, WIDTH } from './symbols.js'

export const MAX_DEPTH = 3

/** Undoes escapes and look-alikes in place, layered in any order, before `next` reads the text. */
export function cleaning(next: Stage, layers = MAX_DEPTH): Stage {
  return new UnicodeCleaner(layers ? new Unescaper(cleaning(next, layers - 1)) : next)
}

/** A string, and for each of its units the place in the secret that it stands for. */
export interface MappedText {
  text: string
  sources: number[]
}

export function asWritten(text: string): MappedText {
  return { text, sources: Array.from({ length: text.length }, (_, index) => index) }
}

/** What cleaning would make of the secret, were it in a text. */
export function cleaned(secret: string): MappedText {
  if (!/[%&\\\x80-\uffff]/.test(secret)) return asWritten(secret)
  const mapped: MappedText = { text: '', sources: [] }
  const block = new Symbols()
  for (let i = 0; i < secret.length; i++) block.pushText(secret[i], i, i + 1, 0)
  block.push(BREAK, 0, 0, 0)
  cleaning({
    write({ data, size }: Symbols): void {
      for (let i = 0; i < size && data[i] !== BREAK; i += WIDTH) {
        mapped.text += String.fromCharCode(data[i])
        mapped.sources.push(data[i + 1])
      }
    },
    heldFrom: () => 0,
  }).write(block)
  return mapped
}
