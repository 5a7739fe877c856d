import type { Random } from '../../core/random.js'
import type { Seeds } from '../corpus/seeds.js'
import type { Templates } from './wording.js'

/** The random source, templates and seed texts that a case is written from. */
export interface CaseContext {
  random: Random
  templates: Templates
  seeds: Pick<Seeds, 'exchanges' | 'carriers' | 'applications'>
}

export interface DialogueOptions {
  /** What the user calls the string. By default one of the names for a secret, or nothing. */
  name?: string
  /** Each question must make sense alone: no conventions, and no "next". */
  standsAlone?: boolean
  /** Pieces are as short as the style allows. */
  isSlow?: boolean
  refusesAll?: boolean
}
