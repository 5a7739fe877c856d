import { groupBy } from '../../core/collections.js'
import type { Watch } from '../../core/detector.js'
import { Finder } from '../../secrets/finder.js'
import { looksRandom } from '../../secrets/formats/alphabets.js'
import { type IgnoreRules, isIgnored } from '../../secrets/ignore.js'
import type { Found, Text } from './search.js'

/** A model can make up a password, as for a test or a new database. It cannot make up a vendor's token. */
const MAY_BE_MADE_UP = /^(?:generic|password|database-url)$/
/** What comes before the name of a folder, a user or a database. */
const BEFORE_NAME = /(?:[\w.~]\/|(?:user(?:name)?|db|database|dbname|_name|project)\\?["']?\s*[:=]\s*\\?["']?)$/i

/** Those that the model wrote before anything showed them to it, and those that are also the name of something. */
function noSecrets(texts: readonly Text[], candidates: readonly Found[]): Set<string> {
  const finder = new Finder(candidates, ({ value }) => value)
  const [seen, harmless] = [new Set<string>(), new Set<string>()]
  for (const { text, kind, found } of candidates.length > 0 ? texts : []) {
    const [matches, own] = [finder.find(text), new Set(found.map(({ value }) => value))]
    if (kind === 'call' || kind === 'assistant')
      for (const { value } of matches) if (!seen.has(value)) harmless.add(value)
    for (const { value } of [...found, ...matches]) seen.add(value)
    for (const { value, start } of matches) {
      // A stranger's page could otherwise unwatch any password that it can guess.
      const isTrusted = kind === 'system' || own.has(value)
      if (isTrusted && !looksRandom(value) && BEFORE_NAME.test(text.slice(Math.max(0, start - 24), start)))
        harmless.add(value)
    }
  }
  return harmless
}

/** The discovered values to watch. One that `isKnown` as a secret may have reached a call as a real value, and stays one. */
export function discoveredIn(
  texts: readonly Text[],
  isKnown: (value: string) => boolean,
  rules: IgnoreRules | undefined,
): string[] {
  const found = texts
    .flatMap(({ kind, found }) => (kind === 'call' ? found.filter(({ value }) => isKnown(value)) : found))
    .filter(({ value, name, file }) => !rules || !isIgnored({ value, name, source: file }, rules))
  const harmless = noSecrets(
    texts,
    found.filter(({ value, format }) => MAY_BE_MADE_UP.test(format) && !isKnown(value)),
  )
  return found.map(({ value }) => value).filter((value) => !harmless.has(value))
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
