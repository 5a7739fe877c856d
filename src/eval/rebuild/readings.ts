import { Random } from '../../core/random.js'
import { LINEAR_READING, type ReadOptions, resolveLayers } from '../../model/readouts.js'
import type { CorpusRow } from '../corpus/parts.js'

/** The paper's probe needs the whole depth, and has too few parameters to gain from more rows than these. */
export function isReadDeeply({ part, group, label }: CorpusRow): boolean {
  if (part === 'train') return new Random(`deep ${group}`).chance(0.15)
  return part === 'report' || label === 'benign'
}

/** One pass serves the shipped probe and the probes that it is compared with. */
export function sharedReadings(blocks: number, tokenLayers: number[]): Record<'shallow' | 'deep', ReadOptions> {
  const shallow = { ...LINEAR_READING, tokenLayers }
  const layers = [...new Set([shallow.layers, 'last-quarter'].flatMap((choice) => resolveLayers(choice, blocks)))]
  return { shallow, deep: { ...shallow, layers, readouts: [...shallow.readouts, 'paper'] } }
}
