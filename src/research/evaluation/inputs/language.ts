import { type EvaluationRow, newestText } from '../row.js'

/** Fills in the language of the newest input, where the text is enough to tell. */
export async function detectLanguages(rows: readonly EvaluationRow[]): Promise<void> {
  const unknown = rows.filter(({ language }) => !language)
  if (unknown.length === 0) return
  const { eld } = await import('eld/extrasmall')
  for (const row of unknown) {
    const guess = eld.detect(newestText(row))
    if (guess.isReliable()) row.language = guess.language
  }
}
