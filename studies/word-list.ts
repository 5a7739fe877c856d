// Rebuilds the scanner's word list from the corpus's own texts.

import { groupBy } from '../src/core/collections.js'
import { readText, writeAtomically } from '../src/core/files.js'
import { CORE_FILES, seedPath } from '../src/research/corpus/seeds.js'
import { LONGEST_WORD, SHORTEST_WORD, WORD_LIST } from '../src/secrets/english.js'

/** A word that was used once may be a made-up name or a typo. */
const LEAST_USES = 2

const texts = await Promise.all(CORE_FILES.map(seedPath).map((path) => readText(path)))
// Only the rows' values, and with their escapes gone.
const values = texts.join('\n').replace(/"\w+":|\\u\w{4}|\\./g, ' ')
const words = values.toLowerCase().match(/(?<![\p{L}\d])[a-z]+(?![\p{L}\d])/gu) ?? []
const listed = [...groupBy(words, (word) => word)]
  .filter(([{ length }, uses]) => length >= SHORTEST_WORD && length <= LONGEST_WORD && uses.length >= LEAST_USES)
  .sort(([a], [b]) => (a < b ? -1 : 1))
const byBits = groupBy(listed, ([, uses]) => Math.round(Math.log2(words.length / uses.length)))
const lists = [...byBits].map(([bits, entries]) => [bits, entries.map(([word]) => word).join(' ')])
await writeAtomically(WORD_LIST, `${JSON.stringify(Object.fromEntries(lists), null, 2)}\n`)
