import { spliced } from '../../core/span.js'
import { Finder, type Match, mayBeChance } from '../../secrets/finder.js'
import { escaped } from '../../secrets/formats/json-strings.js'
import { isStockPassword } from '../../secrets/ordinary.js'
import { type Alias, forUrl } from './aliases.js'

/** A password that harmless text could hold is hidden only inside its connection string. */
const isSought = ({ real }: Alias): boolean => !mayBeChance(real) && !isStockPassword(real)

/** Where it can, it takes a connection string's password alone, so that the rest of the string can be edited. */
function narrowed(match: Match<Alias>): Match<Alias> {
  const [{ part, real }] = match.items
  if (!part || match.end - match.start !== real.length) return match
  const start = match.start + part.at
  return { ...match, start, end: start + part.real.length, items: match.items.map((each) => each.part ?? each) }
}

/** Takes real values out of any text. */
export class Hider {
  readonly #finder: Finder<Alias>

  constructor(aliases: readonly Alias[]) {
    const parts = aliases.flatMap(({ part }) => (part && isSought(part) ? part : []))
    // As it is restored into a URL.
    const encoded = aliases.flatMap((alias) =>
      alias.part || alias.shown === alias.real ? [] : { ...alias, real: forUrl(alias.real) },
    )
    this.#finder = new Finder([...aliases, ...parts, ...encoded], ({ real }) => real)
  }

  find(text: string): Match<Alias>[] {
    return this.#finder.find(text).map(narrowed)
  }

  hide(text: string, matches = this.find(text)): string {
    return spliced(text, matches, ({ items: [{ real, shown }], depth }) =>
      shown === real ? undefined : escaped(shown, depth),
    )
  }
}
