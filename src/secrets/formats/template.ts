import { range } from '../../core/collections.js'
import { alphanumericsOf, draw, endOfRun, isMadeOf, looksRandom, pick, tile } from './alphabets.js'
import { checksumOf } from './checksum.js'
import { type Field, MAX_SECRET_LENGTH, type RandomSource, type SecretFormat } from './format.js'
import { boundsOf, splitByShape, type TokenPart, type TokenShape, totalBounds } from './shape.js'

/** For a format's exact shape. */
export const MAX_TOKEN_LENGTH = 1024

export interface Template {
  name: string
  description: string
  /** Secret runs over this alphabet make up the body. At most one in a shape may vary in length. */
  alphabet: string
  /** New tokens take the first. The others are older, or less specific. */
  shapes: readonly TokenShape[]
  /** One of these prefixes and this many more characters has the look of the format, whatever its shape. */
  lookAlikes?: { prefixes: readonly string[]; length: number; alphabet?: string }
}

type Match = { shape: TokenShape; pieces: string[] }

const drawLength = ([least, most]: readonly [number, number], random: RandomSource): number =>
  least + random.below(most - least + 1)

function secretFields({ shape, pieces }: Match): Field[] {
  let end = 0
  return shape.flatMap((part, index) => {
    const start = end
    end += pieces[index].length
    return typeof part === 'string' || part.public ? [] : { start, end, kind: 'random', alphabet: part.alphabet }
  })
}

const usesAlphabet = (token: string, alphabet: string): boolean =>
  looksRandom(token) && 1.5 * alphanumericsOf(token).length > alphabet.length

/** A format whose tokens are fixed text and runs of characters. */
export function templateFormat({ name, description, alphabet, shapes, lookAlikes }: Template): SecretFormat {
  const isBody = (part: TokenPart): boolean =>
    typeof part !== 'string' && part.alphabet === alphabet && !part.public && !part.checksum
  const bodyBounds = (shape: TokenShape): [number, number] => totalBounds(shape.filter(isBody))
  const lengthsOf = (shape: TokenShape): number[] => range(bodyBounds(shape)[0], bodyBounds(shape)[1] + 1)
  const bodyIn = ({ shape, pieces }: Match): string => pieces.filter((_, index) => isBody(shape[index])).join('')
  const openings = shapes.flatMap(([first]) => (typeof first === 'string' ? first : []))
  const prefixes = [...new Set([...openings, ...(lookAlikes?.prefixes ?? [])])].sort((a, b) => b.length - a.length)
  const everyPart = shapes.flatMap((shape) =>
    shape.map((part, index) => (typeof part !== 'string' ? part.alphabet : index ? part : '')),
  )
  const characters = [...new Set(everyPart.join('') + (lookAlikes?.alphabet ?? ''))].join('')

  function match(token: string): Match | undefined {
    for (const shape of shapes) {
      const pieces = splitByShape(token, shape)
      if (pieces) return { shape, pieces }
    }
    return undefined
  }

  function checksumHolds(found: Match): boolean {
    const index = found.shape.findIndex((part) => typeof part !== 'string' && part.checksum)
    return index < 0 || found.pieces[index] === checksumOf(bodyIn(found))
  }

  function lookAlikeFields(token: string): Field[] | undefined {
    const start = prefixes.find((prefix) => token.startsWith(prefix))?.length
    if (!lookAlikes || !start || token.length - start < lookAlikes.length) return undefined
    const rest: Field = { start, end: token.length, kind: 'random', alphabet: lookAlikes.alphabet ?? alphabet }
    return isMadeOf(token.slice(start), lookAlikes.alphabet ?? alphabet) ? tile(token.length, [rest]) : undefined
  }

  function build(body: string, random: RandomSource, like?: string): string {
    const model = like === undefined ? undefined : match(like)
    const shape = model?.shape ?? shapes.find((each) => lengthsOf(each).includes(body.length)) ?? shapes[0]
    const spare = body.length - bodyBounds(shape)[0]
    // Among valid canaries, a real key with a wrong checksum would be the odd one out.
    const sealed = !model || checksumHolds(model)
    let used = 0
    const pieces = shape.map((part, index) => {
      if (typeof part === 'string') return part
      const [least, most] = boundsOf(part)
      if (isBody(part)) {
        const start = used
        used += least < most ? least + spare : least
        return body.slice(start, used)
      }
      if (part.checksum && sealed) return checksumOf(body)
      if (part.public && model) return model.pieces[index]
      const length = model?.pieces[index].length ?? drawLength([least, most], random)
      return part.draw?.(random) ?? draw(part.alphabet, length, random)
    })
    return pieces.join('')
  }

  return {
    name,
    description,
    prefixes,
    alphabet,
    bodyLengths: [...new Set(shapes.flatMap(lengthsOf))],
    endOf(text, start) {
      // A prefix's symbols, such as a URL's slashes, do not carry a token on.
      const prefix = prefixes.find((each) => text.startsWith(each, start)) ?? ''
      const end = endOfRun(text, start + prefix.length, characters, MAX_SECRET_LENGTH - prefix.length)
      // A full stop or a dash after a token is punctuation, unless the shape calls for it.
      const isPunctuation = text[end - 1] === '.' || (!alphabet.includes(text[end - 1]) && /[-_]/.test(text[end - 1]))
      return isPunctuation && !match(text.slice(start, end)) ? end - 1 : end
    },
    fieldsOf(token) {
      const found = match(token)
      // With no prefix to go by, a passphrase or a hash could fit the shape.
      if (found && !prefixes.length && !usesAlphabet(token, alphabet)) return undefined
      return found ? tile(token.length, secretFields(found)) : lookAlikeFields(token)
    },
    isValid(token) {
      const found = match(token)
      return found !== undefined && checksumHolds(found)
    },
    bodyOf(token) {
      const found = match(token)
      return found && bodyIn(found)
    },
    sampleBody: (random) => draw(alphabet, pick(lengthsOf(shapes[0]), random), random),
    build,
  }
}
