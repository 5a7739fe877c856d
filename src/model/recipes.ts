import { readdirSync, readFileSync } from 'node:fs'
import { packagePath } from '../core/files.js'
import type { Precision } from './precision.js'

export const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct'

export interface ProbeRecipe {
  /** Of its files in `probes/` and `calibration/`. */
  name: string
  tokenLayers: number[]
  /** Those that the probes which it is compared with read. They include the token layers. */
  layers: number[]
  /** Of the corpus's groups in each part, where a rebuild could not afford them all. The first precision calibrates on all. */
  shares?: { train?: number; report?: number; laterPrecisions?: number }
  /** Leaves every public set out of training and calibration, so that one fit is enough to measure it. */
  ownRowsOnly?: boolean
  /** How many requests are buried in long documents. */
  longRequests: number
  /** Those that get a threshold. It is trained in the first. */
  precisions: Precision[]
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
