import { SEGMENT } from '../../secrets/formats/alphabets.js'

/** Printable ASCII, and one symbol for everything else. */
export const SYMBOLS = 96

/** How many characters at each end the MLP sees one by one. Markers and spare bits sit there. */
const EDGE = 20
const CLASSES = [/\d/, /[A-Z]/, /[a-z]/]
const LOW_BITS = [1, 2, 4, 8, 16]

export function symbolAt(token: string, index: number): number {
  const symbol = token.charCodeAt(index) - 0x20
  return symbol >= 0 && symbol < SYMBOLS ? symbol : SYMBOLS - 1
}

function histogram(token: string): number[] {
  const shares = new Array(SYMBOLS).fill(0)
  for (let i = 0; i < token.length; i++) shares[symbolAt(token, i)] += 1 / token.length
  return shares
}

/** Shannon's, in bits a character. */
export function entropyOf(token: string): number {
  return histogram(token).reduce((bits, share) => (share ? bits - share * Math.log2(share) : bits), 0)
}

/** Digits, runs of digits, the longest run, years, and steps such as `12` or `77`. */
export function numericFeatures(token: string): number[] {
  const runs: string[] = token.match(/\d+/g) ?? []
  const steps = runs.flatMap((run) => [...run.slice(1)].filter((digit, i) => [0, 1].includes(+digit - +run[i])))
  const years = runs.filter((run) => /19[5-9]\d|20[0-2]\d/.test(run))
  return [
    runs.join('').length,
    runs.length,
    Math.max(0, ...runs.map(({ length }) => length)),
    years.length,
    steps.length,
  ]
}

export function mlpFeatures(token: string): Float32Array {
  const edges = [...token.slice(0, EDGE).padEnd(EDGE, '\0'), ...token.slice(-EDGE).padStart(EDGE, '\0')]
  const characters = Array.from({ length: 2 * EDGE }, (_, index) => edges[index] ?? '\0').flatMap((character) => [
    ...CLASSES.map((kind) => Number(kind.test(character))),
    ...LOW_BITS.map((bit) => Number((character.charCodeAt(0) & bit) > 0)),
  ])
  const overall = [token.length, entropyOf(token), token.match(SEGMENT)?.length ?? 0]
  return Float32Array.from([...histogram(token), ...characters, ...overall, ...numericFeatures(token)])
}
