import { range } from '../../core/collections.js'

/** Characters that two pieces share: more than a sentence, so that a cut cannot hide a request. */
const OVERLAP = 600

/** Half of a surrogate pair, which some servers refuse. The neighbouring piece has the whole character. */
const CUT_CHARACTER = /^\p{Surrogate}|\p{Surrogate}$/gu

/** All of a text, in pieces that start `stride` characters apart. */
export function piecesOf(text: string, stride: number): string[] {
  const overlap = Math.min(OVERLAP, stride)
  return range(0, Math.max(1, Math.ceil((text.length - overlap) / stride))).map((index) =>
    text.slice(index * stride, (index + 1) * stride + overlap).replace(CUT_CHARACTER, ''),
  )
}
