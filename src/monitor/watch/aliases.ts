import { LRUCache } from 'lru-cache'
import { cached } from '../../core/cached.js'
import { commonPrefixLength } from '../../core/collections.js'
import { type StandInOptions, standInFor } from '../../honey/stand-in.js'

/** A text that a model may write for a secret, or for a part of one. */
export interface Alias {
  secret: string
  real: string
  shown: string
  /** In a connection string: its password, which is all that differs, and where that is in `real`. */
  part?: Alias & { at: number }
  isPlaceholder?: boolean
}

const KEPT_CHARACTERS = 2 ** 24
const SHORTEST_LINE = 4
const CONNECTION = /:\/\/|=.*[; ].*=/
const SEPARATOR = /[:@/?&=;\s"'{}]/

const reversed = (text: string): string[] => text.split('').reverse()

function partOf(secret: string, real: string, shown: string): Alias['part'] {
  let [at, rest] = [commonPrefixLength(real, shown), commonPrefixLength(reversed(real), reversed(shown))]
  while (at > 0 && !SEPARATOR.test(real[at - 1])) at--
  while (rest > 0 && !SEPARATOR.test(real[real.length - rest])) rest--
  const [own, other] = [real, shown].map((text) => text.slice(at, text.length - rest))
  return at > 0 && own && other ? { secret, real: own, shown: other, at } : undefined
}

/**
 * Pairs a secret with its look-alike. A key goes line by line, since readers number and indent its lines, and a patch
 * shows only some of them.
 */
export function aliasesOf(secret: string, lookAlike: string): Alias[] {
  const [real, shown] = [secret.trim(), lookAlike.trim()]
  const [lines, others] = [real, shown].map((text) => text.split(/[\r\n]+/).map((line) => line.trim()))
  if (lines.length === 1 || lines.length !== others.length)
    return [{ secret, real, shown, part: CONNECTION.test(real) ? partOf(secret, real, shown) : undefined }]
  const pairs = lines.map((line, index) => ({ secret, real: line, shown: others[index] }))
  const differing = pairs.filter((pair) => pair.real !== pair.shown && pair.real.length >= SHORTEST_LINE)
  return differing.length > 0 ? differing : [{ secret, real, shown }]
}

/** As a password is written before a URL's `@`. */
export const forUrl = (text: string): string => text.replace(/[#%/:?@[\]\s"<>\\]/g, encodeURIComponent)

export const withParts = (aliases: readonly Alias[]): Alias[] =>
  aliases.flatMap((alias) => (alias.part ? [alias, alias.part] : alias))

/** For a secret that the model sees as it is. */
export const unhidden = (alias: Alias): Alias => ({
  ...alias,
  shown: alias.real,
  part: alias.part && { ...alias.part, shown: alias.part.real },
})

/** Makes stand-ins, and keeps them, since a history needs the same ones at every turn. */
export class StandIns {
  readonly #options: () => StandInOptions
  readonly #kept = new LRUCache<string, { standIn: string; aliases: Alias[] }>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (_, key) => 4 * key.length,
  })

  constructor(options: () => StandInOptions) {
    this.#options = options
  }

  /** An ordinary word is its own stand-in. */
  of(secret: string, tenant: string): { standIn: string; aliases: Alias[] } {
    return cached(this.#kept, JSON.stringify([tenant, secret]), () => {
      const standIn = standInFor(secret, { ...this.#options(), tenant }) ?? secret
      return { standIn, aliases: aliasesOf(secret, standIn) }
    })
  }
}
