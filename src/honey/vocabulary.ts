import { readFileSync } from 'node:fs'
import { VOCABULARY_PATH } from '../secrets/english.js'

export const WORD_LENGTHS = { shortest: 3, longest: 12 }

let classes: Map<string, readonly string[]> | undefined

/** The words as long and about as common as this lower-case one, itself included. Each word is in one class only. */
export function classOf(word: string): readonly string[] | undefined {
  classes ??= new Map(
    readFileSync(VOCABULARY_PATH, 'utf8')
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(' '))
      .flatMap((words) => words.map((each) => [each, words] as const)),
  )
  return classes.get(word)
}

/** The fewest known words that spell lower-case letters, as in `bluedragon`. */
export function wordsIn(letters: string): string[] | undefined {
  const spellings: (string[] | undefined)[] = [[]]
  for (let end = WORD_LENGTHS.shortest; end <= letters.length; end++) {
    for (let start = Math.max(0, end - WORD_LENGTHS.longest); start < end; start++) {
      const [before, word] = [spellings[start], letters.slice(start, end)]
      if (before && classOf(word) && before.length + 1 < (spellings[end]?.length ?? end))
        spellings[end] = [...before, word]
    }
  }
  return spellings[letters.length]
}
