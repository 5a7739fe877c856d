import { groupBy } from '../../core/collections.js'
import type { Watch } from '../../core/detector.js'
import { Finder } from '../../secrets/finder.js'
import { type IgnoreRules, isIgnored } from '../../secrets/ignore.js'
import type { Found, Text } from './search.js'

/** A model can make up a password, as for a test or a new database. It cannot make up a vendor's token. */
const MAY_BE_MADE_UP = /^(?:generic|password|database-url)$/

/** Those that the model wrote before anything showed them to it. */
function madeUp(texts: readonly Text[], candidates: readonly Found[]): Set<string> {
  const finder = new Finder(candidates, ({ value }) => value)
  const firsts = new Map<string, Text['kind']>()
  for (const { text, kind, found } of candidates.length > 0 ? texts : [])
    for (const { value } of [...found, ...finder.find(text)]) if (!firsts.has(value)) firsts.set(value, kind)
  return new Set([...firsts].flatMap(([value, kind]) => (kind === 'call' || kind === 'assistant' ? value : [])))
}

/** The discovered values to watch. One that is `kept` may have reached a call as a real value, and so is never made up. */
export function discoveredIn(
  texts: readonly Text[],
  kept: readonly string[],
  rules: IgnoreRules | undefined,
): string[] {
  const found = texts
    .flatMap((text) => text.found)
    .filter(({ value, name, file }) => !rules || !isIgnored({ value, name, source: file }, rules))
  const known = new Set(kept)
  const candidates = found.filter(({ value, format }) => !known.has(value) && MAY_BE_MADE_UP.test(format))
  const [own, mayBeOwn] = [madeUp(texts, candidates), new Set(candidates.map(({ value }) => value))]
  return found.map(({ value }) => value).filter((value) => !(own.has(value) && mayBeOwn.has(value)))
}

/** A conversation's earlier secrets, less those that an operator has since said to ignore. */
export function keptSecrets(kept: Watch | undefined, rules: IgnoreRules | undefined): string[] {
  if (!kept || !rules) return kept?.secrets ?? []
  const origins = groupBy(kept.origins ?? [], ({ secret }) => secret)
  return kept.secrets.filter((value) => {
    const own = origins.get(value) ?? []
    const isNamed = own.some(({ kind }) => kind === 'config' || kind === 'request')
    const named = own.filter(({ name }) => name)
    return (
      isNamed || named.length === 0 || !named.every(({ name, source }) => isIgnored({ value, name, source }, rules))
    )
  })
}
