const wordsOf = (text: string): Set<string> =>
  new Set(
    text
      .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/\p{Script=Han}|[\p{L}\p{N}]+/gu),
  )

/** The items, those first that share the rarest words with `about`. It needs no model, so it can rank any number. */
export function byRelevance<T>(items: readonly T[], textOf: (item: T) => string, about: string): T[] {
  const wanted = wordsOf(about)
  const shared = items.map((item) => [...wordsOf(textOf(item))].filter((word) => wanted.has(word)))
  const counts = new Map<string, number>()
  for (const word of shared.flat()) counts.set(word, 1 + (counts.get(word) ?? 0))
  const weightOf = (word: string): number => Math.log(items.length / (counts.get(word) as number))
  return shared
    .map((words, index) => ({ item: items[index], score: words.reduce((sum, word) => sum + weightOf(word), 0) }))
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item)
}
