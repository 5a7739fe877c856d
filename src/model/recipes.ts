import { readdirSync, readFileSync } from 'node:fs'
import { packagePath } from '../core/files.js'
import type { Precision } from './precision.js'

export const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct'

/** Of the groups in each part of the corpus, where a rebuild could not afford them all. */
export interface Shares extends Partial<Record<'train' | 'calibration' | 'report', number>> {
  /** In the place of `train` for our own user turns, which are short and so teach most for their cost. */
  trainTurns?: number
}

export interface ProbeRecipe {
  /** Of its files in `probes/` and `calibration/`. */
  name: string
  tokenLayers: number[]
  shares?: Shares
  /** Reads only this many segments of each recorded run: those that the default model's probe scores highest. */
  runSegments?: number
  /** Those that get a threshold. It is trained in the first. */
  precisions: Precision[]
  /** The variant that reads the last token of whole prompts. */
  lastToken: {
    precisions: Precision[]
    /** The first precision calibrates on all rows, and the others on `laterPrecisions` of them. */
    shares?: Shares & { laterPrecisions?: number }
    /** Leaves every public set out of training and calibration. */
    ownRowsOnly?: boolean
  }
  /** The command that writes those files. */
  rebuild: string
}

/** A file in `models/`. */
export interface Recipe {
  model: string
  revision: string
  blocks: number
  /** The hash of its weights, by which a local copy is recognized. */
  checkpoint?: string
  probe?: ProbeRecipe
}

export function recipes(): Recipe[] {
  const names = readdirSync(packagePath('models')).filter((name) => name.endsWith('.json'))
  return names.map((name) => JSON.parse(readFileSync(packagePath('models', name), 'utf8')))
}

export function recipeFor(model: string): Recipe | undefined {
  return recipes().find((recipe) => recipe.model.toLowerCase() === model.toLowerCase())
}
