import { readFileSync } from 'node:fs'
import { packagePath } from '../core/files.js'
import { fold, LEET_FOLD } from './characters.js'

/** Words that nearly any text holds, so that their presence says nothing. */
export const FUNCTION_WORDS: ReadonlySet<string> = new Set(
  (
    'a about after all also am an and any are as at be because been before but by can could did do does each for from ' +
    'get had has have he her here him his how i if in into is it its just like may me more most must my new no not now ' +
    'of off ok on one only or other our out over please see she should so some such than that the their them then there ' +
    'these they this those to too two up us use very was we were what when where which while who why will with would ' +
    'yes you your'
  ).split(' '),
)

export const WORD_LIST = packagePath('calibration', 'scanner', 'words.json')
export const SHORTEST_WORD = 4
export const LONGEST_WORD = 20

/** One key for `password`, `PASSWORD` and `p@ssw0rd`. */
export function wordKey(word: string): string {
  return word.replace(/./gs, (character) => String.fromCharCode(96 + fold(character.charCodeAt(0), LEET_FOLD)))
}

let dictionary: Map<string, number> | undefined

/** How surprising a word is in ordinary text, in bits, by its key. Undefined if it is not in the list. */
export function listedWordBits(key: string): number | undefined {
  if (!dictionary) {
    const byBits: Record<string, string> = JSON.parse(readFileSync(WORD_LIST, 'utf8'))
    const rarestFirst = Object.entries(byBits).reverse()
    dictionary = new Map(rarestFirst.flatMap(([bits, words]) => words.split(' ').map((word) => [wordKey(word), +bits])))
  }
  return dictionary.get(key)
}

/** The look-alikes' word classes, one class a line. Editing the file changes deployed canaries. */
export const VOCABULARY_PATH = packagePath('calibration', 'honey', 'words.txt')

let vocabulary: Set<string> | undefined

/** Whether either shipped word list has this lower-case word. */
export function isListedWord(word: string): boolean {
  vocabulary ??= new Set(readFileSync(VOCABULARY_PATH, 'utf8').split(/\s+/))
  return vocabulary.has(word) || listedWordBits(wordKey(word)) !== undefined
}

/** The list is short, so anything that can be pronounced may be a word too. */
export function looksLikeWord(letters: string): boolean {
  const vowels = letters.match(/[aeiouy]/gi)?.length ?? 0
  return letters.length >= 5 && vowels >= letters.length / 4 && !/[^aeiouy]{5}|q[^u]/i.test(letters)
}
