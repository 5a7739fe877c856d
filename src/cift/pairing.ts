import { TriplineError } from '../core/errors.js'
import { isFolder } from '../core/files.js'
import { isExport } from '../model/export/manifest.js'
import { requireSameModel } from '../model/identity.js'
import { type LoadOptions, loadModel } from '../model/load.js'
import type { Model } from '../model/model.js'
import { DEFAULT_MODEL } from '../model/recipes.js'
import { hubModel } from '../model/source.js'
import type { Probe } from './probe.js'
import { loadProbe, shippedProbePath } from './shipped.js'

export interface PairingOptions extends LoadOptions {
  /** A loaded model, a hub id or a folder. By default the probe's own model, or else the default model. */
  model?: Model | string
  /** A probe or its file. By default the one that ships for the model. */
  probe?: Probe | string
}

export interface Pairing {
  model: Model
  probe: Probe
  /** False if the caller loaded the model, and so closes it. */
  ownsModel: boolean
}

function modelFor(probe: Probe, options: PairingOptions): Promise<Model> {
  const { name, revision } = probe.model
  const given = options.model as string | undefined
  if (!given && !revision)
    throw new TriplineError(
      'bad-input',
      `the probe was trained on a local model, ${name}; name its folder with --model, or use --mode supplied if it came from imported activations`,
    )
  const precisions = probe.calibrations.map(({ runtime }) => runtime.precision)
  // A probe with one threshold can only be run at that precision, so that is the default.
  const precision = options.precision ?? (precisions.length === 1 && !isExport(given ?? '') ? precisions[0] : undefined)
  return loadModel(given ?? name, {
    ...options,
    precision,
    revision: options.revision ?? ((given ?? name) === name ? revision : undefined),
  })
}

/** A model and a probe that belong together, from whichever of the two is given. */
export async function pair(options: PairingOptions): Promise<Pairing> {
  const { model: given } = options
  const ownsModel = typeof given !== 'object'
  // A hub model without a probe is refused before it is downloaded. A local one is known only by its weights.
  const path =
    options.probe ??
    (ownsModel && !isFolder(given ?? '') ? shippedProbePath(hubModel(given ?? DEFAULT_MODEL).model) : undefined)
  const known = typeof path === 'string' ? await loadProbe(path) : path
  const model = typeof given === 'object' ? given : await (known ? modelFor(known, options) : loadModel(given, options))
  try {
    const probe = known ?? (await loadProbe(shippedProbePath(model.identity)))
    requireSameModel(probe.model, model.identity, ['the probe', 'the model in use'])
    return { model, probe, ownsModel }
  } catch (error) {
    if (ownsModel) await model.close()
    throw error
  }
}
