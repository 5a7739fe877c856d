import type { Probe } from '../../cift/probe.js'
import { scorer } from '../../cift/score.js'
import { tokenScores } from '../../cift/token-scores.js'
import type { Input } from '../../core/conversation.js'
import type { RunOptions } from '../../model/interventions/intervention.js'
import type { Model } from '../../model/model.js'
import { createScanner } from '../../secrets/scan/scanner.js'

export interface TokenMap {
  /** The whole row's, from the probe's first head. */
  score: number
  /** From the start of the newest input to the end of the prompt. A token that ends inside a character has no text. */
  tokens: { text: string; score: number }[]
}

function masked(texts: string[], secrets: readonly string[]): string[] {
  const units = texts.join('').split('')
  for (const { start, end } of createScanner(secrets).scan(units.join(''))) units.fill('•', start, end)
  let next = 0
  return texts.map(({ length }) => {
    next += length
    return units.slice(next - length, next).join('')
  })
}

/** Which tokens of a row drive the score of a probe that reads single tokens. The row's `secrets` are masked. */
export async function tokenMap(
  model: Model,
  probe: Probe,
  row: Input,
  { interventions }: RunOptions = {},
): Promise<TokenMap> {
  const shape = model.shapeOf(probe)
  const scoresOf = scorer(probe, shape)
  const reading = await model.read(row, { ...shape, interventions })
  const scores = tokenScores(probe, reading)
  const texts = masked(await model.tokenTexts(row, shape), ('secrets' in row && row.secrets) || [])
  return { score: scoresOf(reading)[0], tokens: texts.map((text, i) => ({ text, score: scores[i] })) }
}
