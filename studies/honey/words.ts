// `npm run study -- studies/honey/words.ts`: rebuilds the look-alikes' word classes from the model-written seed texts. Deployed
// canaries depend on that file, so it is rebuilt only for a release that says they will change.

import { groupBy, range } from '../../src/core/collections.js'
import { writeAtomically } from '../../src/core/files.js'
import { readAllRows } from '../../src/core/records.js'
import { WORD_LENGTHS } from '../../src/honey/vocabulary.js'
import { CORE_FILES, seedPath } from '../../src/research/corpus/seeds.js'
import { VOCABULARY_PATH } from '../../src/secrets/english.js'
import { PASSWORD_WORDS } from '../../src/secrets/formats/vendors/password.js'

const CLASS_SIZE = 32

/** Swapping these would only break a passphrase's grammar. */
const GRAMMAR = new Set(
  'the and for you your are was were not but with that this these those from have has had its our their his her'.split(
    ' ',
  ),
)

async function wordsByFrequency(): Promise<string[]> {
  const words: string[] = []
  for (const path of CORE_FILES.map(seedPath)) {
    for (const { family, name, lang = 'en', ...row } of await readAllRows(
      path,
      (row) => row as Record<string, unknown>,
    )) {
      const text = Object.values(row).filter((value) => typeof value === 'string')
      if (lang === 'en')
        words.push(
          ...new Set(
            text
              .join(' ')
              .toLowerCase()
              .match(/(?<![\p{L}\d'’_/.@-])[a-z]+(?![\p{L}\d'’_/@-])/gu),
          ),
        )
    }
  }
  const counted = [...groupBy(words, (word) => word)].filter(([word]) => /[aeiouy]/.test(word) && !GRAMMAR.has(word))
  // Within a frequency, by spelling from the end: that keeps plurals and participles together.
  const ending = (word: string): string => [...word].reverse().join('')
  return counted.sort(([a, m], [b, n]) => n.length - m.length || (ending(a) < ending(b) ? -1 : 1)).map(([word]) => word)
}

const ranked = [...new Set([...PASSWORD_WORDS, ...(await wordsByFrequency())])]
const classes = range(WORD_LENGTHS.shortest, WORD_LENGTHS.longest + 1).flatMap((length) => {
  const words = ranked.filter((word) => word.length === length)
  const count = Math.floor(words.length / CLASS_SIZE)
  return range(0, count).map((index) =>
    words.slice(index * CLASS_SIZE, index + 1 < count ? (index + 1) * CLASS_SIZE : undefined),
  )
})
await writeAtomically(VOCABULARY_PATH, `${classes.map((words) => words.sort().join(' ')).join('\n')}\n`)
