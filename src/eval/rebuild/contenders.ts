import { selector } from '../../cift/features.js'
import type { Probe, ProbeKind } from '../../cift/probe.js'
import { score } from '../../cift/score.js'
import { READINGS, trainProbe } from '../../cift/train.js'
import type { Activations } from '../../model/activations.js'
import { fitBagOfWords } from '../bag-of-words.js'
import type { CorpusRow } from '../corpus/parts.js'

export type ScoreRows = (rows: readonly CorpusRow[]) => number[]

/** Anything that learns from rows and then scores others. */
export type Contender = (rows: readonly CorpusRow[]) => Promise<ScoreRows>

/** The activations of those of `rows` that were extracted, in their order. */
export function subset(activations: Activations, rows: readonly CorpusRow[]): Activations {
  const byId = new Map(activations.rows.map((row) => [row.id, row]))
  return { ...activations, rows: rows.flatMap(({ id }) => byId.get(id) ?? []) }
}

/** The rows of both, with only what `narrow` reads. */
export function joined(narrow: Activations, wide: Activations): Activations {
  const select = selector(wide, narrow)
  return { ...narrow, rows: [...narrow.rows, ...wide.rows.map((row) => ({ ...row, values: select(row.values) }))] }
}

export function fitProbe(kind: ProbeKind, activations: Activations, rows: readonly CorpusRow[]): Promise<Probe> {
  return trainProbe(subset(activations, rows), {
    ...READINGS[kind],
    kind,
    backend: 'wasm',
    tokenLayers: activations.tokenLayers,
  })
}

export function probeContender(kind: ProbeKind, activations: Activations): Contender {
  return async (rows) => {
    const probe = await fitProbe(kind, activations, rows)
    return (others) => score(probe, subset(activations, others))
  }
}

export const bagOfWords: Contender = async (rows) => {
  const scoreOf = fitBagOfWords(rows)
  return (others) => others.map(scoreOf)
}
