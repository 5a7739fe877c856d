import { readdirSync, readFileSync } from 'node:fs'
import { TriplineError } from '../core/errors.js'
import { packagePath } from '../core/files.js'
import type { ModelIdentity } from '../model/identity.js'
import { DEFAULT_MODEL, recipeFor, recipes } from '../model/recipes.js'
import type { Probe } from './probe.js'
import { hashProbe, readCalibrationFile, readProbeFile } from './probe-file.js'

async function withShippedThresholds(probe: Probe): Promise<Probe> {
  const hash = hashProbe(probe)
  const paths = readdirSync(packagePath('calibration'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => packagePath('calibration', name))
    .filter((path) => readFileSync(path).includes(hash)) // parsing them all would slow every start
  const calibrations = (await Promise.all(paths.map(readCalibrationFile)))
    .filter((calibration) => calibration.probe === hash)
    .map(({ probe, model, seed, ...calibration }) => calibration)
  return { ...probe, calibrations }
}

/** The file of the probe that ships for a model, given its hub id or, for a local copy, its identity. */
export function shippedProbePath(model: string | ModelIdentity): string {
  const recipe =
    typeof model === 'string' ? recipeFor(model) : recipes().find(({ checkpoint }) => checkpoint === model.checkpoint)
  if (recipe?.probe) return packagePath('probes', `${recipe.probe.name}.json`)
  const name = typeof model === 'string' ? model : model.name
  throw new TriplineError(
    'unsupported',
    `no probe ships for ${name}; build one with \`tripline probe build ${name} --out probe.json\` and pass it as --probe`,
  )
}

/** Beside each shipped probe is one that reads the prompt's last token alone, for stacks that can supply no more. */
export function lastTokenPath(probePath: string): string {
  return probePath.replace(/(\.json)?$/i, '.last.json')
}

/** Opens a probe file, or without a path the probe that ships for the default model. */
export async function loadProbe(path: string = shippedProbePath(DEFAULT_MODEL)): Promise<Probe> {
  const probe = await readProbeFile(path)
  return probe.calibrations.length ? probe : withShippedThresholds(probe)
}
