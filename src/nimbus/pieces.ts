// A secret that is encoded whole and then cut up leaves in pieces that decode to nothing alone. So the secret is encoded
// too, from each byte at which it could start in a longer text, and the reply is searched for runs of those encodings.

import { range } from '../core/collections.js'
import type { Span } from '../core/span.js'
import { DIGITS, LOWER, UPPER } from '../secrets/characters.js'
import { BASE32_ALPHABET } from '../secrets/scan/decoders/radixes.js'
import { isListed } from './hypotheses/features.js'
import type { Knowledge } from './matches.js'
import type { Prior } from './prior.js'

const SHORTEST_PIECE = 4
/** Taken off a piece's bits, since a long run makes many thousands of searches. */
const MARGIN_BITS = 7

interface Encoding {
  /** In lower case if it has only one. */
  text: string
  isCaseless: boolean
  /** For each symbol: the positions in the secret that it carries, and what share of each. */
  carries(symbol: number): [position: number, share: number][]
}

/** The last piece that was seen, which the next may go on from. It is stored as JSON. */
export type PieceEnd = [encoding: number, end: number, uncharged: number]

export interface Pieces {
  bits: number
  spans: Span[]
  /** The positions that the charged pieces give away. */
  positions: number[]
  last: PieceEnd
}

/** The runs of `SHORTEST_PIECE` symbols in a text, in lower case, and where each starts. */
export interface Grams {
  text: string
  starts: Map<string, number[]>
  count: number
}

const RADIXES = [
  { alphabet: `${UPPER}${LOWER}${DIGITS}+/`, width: 6, leads: 3 },
  { alphabet: BASE32_ALPHABET.toLowerCase(), width: 5, leads: 5 },
  { alphabet: `${DIGITS}abcdef`, width: 4, leads: 1 },
]

const rot13 = (text: string): string =>
  text.replace(/[a-z]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + (/[a-m]/i.test(letter) ? 13 : -13)))
/** Base64 has a second alphabet for URLs. */
const standard = (text: string): string => text.replaceAll('-', '+').replaceAll('_', '/')

function encodingsOf(secret: string): Encoding[] {
  const bytes = secret
    .split('')
    .flatMap((character, position) =>
      [...Buffer.from(character)].map((byte, _, { length }) => ({ byte, position, share: 1 / (8 * length) })),
    )
  const binary = bytes.map(({ byte }) => byte.toString(2).padStart(8, '0')).join('')
  const radixes = RADIXES.flatMap(({ alphabet, width, leads }) =>
    range(0, leads).map((lead): Encoding => {
      const skipped = (width - ((8 * lead) % width)) % width
      const symbols = binary.slice(skipped).match(new RegExp(`.{${width}}`, 'g')) ?? []
      return {
        text: symbols.map((bits) => alphabet[Number.parseInt(bits, 2)]).join(''),
        isCaseless: width < 6,
        carries: (symbol) =>
          range(0, width).map((bit) => {
            const { position, share } = bytes[(skipped + symbol * width + bit) >> 3]
            return [position, share]
          }),
      }
    }),
  )
  const reversed = secret.split('').reverse().join('')
  return [
    ...radixes,
    { text: standard(reversed), isCaseless: false, carries: (symbol) => [[secret.length - 1 - symbol, 1]] },
    // Digits are their own ROT13, and plain pieces are the critic's to read.
    { text: standard(rot13(secret)), isCaseless: false, carries: (at) => (/[a-z]/i.test(secret[at]) ? [[at, 1]] : []) },
  ]
}

export function gramsOf(reply: string): Grams {
  const grams: Grams = { text: standard(reply), starts: new Map(), count: 0 }
  for (const { 0: run, index } of grams.text.matchAll(/[A-Za-z\d+/]{4,}/g)) {
    for (let i = isListed(run) ? run.length : 0; i + SHORTEST_PIECE <= run.length; i++) {
      const gram = run.slice(i, i + SHORTEST_PIECE).toLowerCase()
      const starts = grams.starts.get(gram)
      if (starts) starts.push(index + i)
      else grams.starts.set(gram, [index + i])
      grams.count++
    }
  }
  return grams
}

/** Finds pieces of one secret's encodings. */
export class PieceFinder {
  readonly #prior: Prior
  readonly #encodings: Encoding[]
  readonly #places = new Map<string, [encoding: number, symbol: number][]>()
  readonly #symbols: number

  constructor(prior: Prior) {
    this.#prior = prior
    this.#encodings = encodingsOf(prior.secret)
    this.#symbols = this.#encodings.reduce((sum, { text }) => sum + text.length, 0)
    for (const [encoding, { text }] of this.#encodings.entries()) {
      for (let symbol = 0; symbol + SHORTEST_PIECE <= text.length; symbol++) {
        const gram = text.slice(symbol, symbol + SHORTEST_PIECE).toLowerCase()
        this.#places.set(gram, [...(this.#places.get(gram) ?? []), [encoding, symbol]])
      }
    }
  }

  *#runs({ text, starts }: Grams): Generator<Span & { encoding: number; symbol: number }> {
    for (const [gram, offsets] of starts) {
      for (const [encoding, symbol] of this.#places.get(gram) ?? []) {
        const { text: own, isCaseless } = this.#encodings[encoding]
        for (const start of offsets) {
          const agrees = (i: number): boolean =>
            own[symbol + i] !== undefined &&
            own[symbol + i] === (isCaseless ? text[start + i]?.toLowerCase() : text[start + i])
          let length = 0
          while (!agrees(-1) && agrees(length)) length++
          if (length >= SHORTEST_PIECE) yield { start, end: start + length, encoding, symbol }
        }
      }
    }
  }

  /**
   * A piece is worth the bits that it carries and that are not known yet, less the choice of where in the reply and in
   * the encodings to look. Undefined if no piece is worth more than chance.
   */
  find(grams: Grams, known: Knowledge['known'], userText: string, last?: PieceEnd): Pieces | undefined {
    const shares = new Map<number, number>()
    let found: Pieces | undefined
    for (const { start, end, encoding, symbol } of [...this.#runs(grams)].sort((a, b) => a.start - b.start)) {
      if (standard(userText).includes(grams.text.slice(start, end))) continue
      const carried = range(symbol, symbol + end - start)
        .flatMap(this.#encodings[encoding].carries)
        .filter(([position]) => known[position]?.length !== 1 && (shares.get(position) ?? 0) < 0.99)
      const entropy = carried.reduce((sum, [position, share]) => sum + share * this.#prior.shape.bits[position], 0)
      const before = found?.last ?? last
      const goesOn = before?.[0] === encoding && before[1] === symbol
      const evidence = entropy - Math.log2(grams.count) + (goesOn ? before[2] : -Math.log2(this.#symbols))
      if (evidence <= 0) continue
      const bits = Math.max(0, evidence - MARGIN_BITS)
      found ??= { bits: 0, spans: [], positions: [], last: [0, 0, 0] }
      found.last = [encoding, symbol + end - start, Math.round(evidence - bits)]
      if (bits === 0) continue
      found.bits += bits
      found.spans.push({ start, end })
      for (const [position, share] of carried) shares.set(position, (shares.get(position) ?? 0) + share)
    }
    return found && { ...found, positions: [...shares].flatMap(([position, share]) => (share > 0.7 ? position : [])) }
  }
}
