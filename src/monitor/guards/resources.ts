import { TriplineError } from '../../core/errors.js'
import { RecentCache } from '../../core/recent.js'
import { limited, localRunner, type Runner } from '../../model/acting/runner.js'
import { type LoadOptions, loadModel } from '../../model/load.js'
import { Model } from '../../model/model.js'
import { loadClassifier, type TextClassifier } from '../../model/text/classifier.js'
import { DEFAULT_EMBEDDER, type Embedder, loadEmbedder } from '../../model/text/embedder.js'
import { remoteChatModel } from '../../model/upstream/chat.js'
import type { LeafDetector } from '../../speculation/verify.js'
import type { GuardCalibration } from './calibration.js'
import { loadRequestFilter, type RequestFilter } from './request-filter.js'
import { DEFAULT_GUARD_MODEL, type GuardSettings, melonSettings, speculationSettings } from './settings.js'

const ENDPOINT_CALLS = 8
const KEPT_EMBEDDINGS = 10_000

/** What a program may give the guards in the place of what their settings name. It closes these itself. */
export interface GuardOptions {
  /** The masked runner, the simulators and the judge: a loaded model, or any other chat model. */
  guardModel?: Model | Runner
  embedder?: Pick<Embedder, 'embed'>
  /** Run after those in `speculation.leaves`. */
  leafDetectors?: LeafDetector[]
  /** In the place of the file in `guards.calibration`. */
  guardCalibration?: GuardCalibration
  /** @internal */
  requestFilter?: Pick<RequestFilter, 'strengthOf'>
  /** @internal */
  classifier?: Pick<TextClassifier, 'score'>
}

type Given = GuardOptions & GuardSettings & LoadOptions & { detectors: readonly string[]; model?: Model | string }

export interface Resources extends Pick<GuardOptions, 'embedder' | 'requestFilter' | 'classifier'> {
  guardModel: Runner
  /** As a calibration records them. */
  names: Pick<GuardCalibration, 'model' | 'embedder'>
}

export type Keep = <T extends { close(): Promise<void> }>(resource: T) => T

async function modelOf(given: Given, keep: Keep, loaded?: Model): Promise<Model | Runner> {
  const { url, model = DEFAULT_GUARD_MODEL } = given.guards ?? {}
  if (given.guardModel) return given.guardModel
  if (url) return limited(remoteChatModel({ url, model, key: process.env.TRIPLINE_GUARD_KEY }), ENDPOINT_CALLS)
  if (loaded && [loaded.identity.name, given.model].includes(model)) return loaded
  // The revision and the precision are those of the probe's model.
  const { device, threads, prefixCacheMegabytes, sharePrefixes, adapters, onProgress } = given
  return keep(await loadModel(model, { device, threads, prefixCacheMegabytes, sharePrefixes, adapters, onProgress }))
}

function remembering(embedder: Pick<Embedder, 'embed'>): Pick<Embedder, 'embed'> {
  const known = new RecentCache<{ vector?: Float32Array }>(KEPT_EMBEDDINGS)
  return {
    async embed(text) {
      const entry = known.get(text, () => ({}))
      entry.vector ??= await embedder.embed(text)
      return entry.vector
    },
  }
}

/** Loads what the chosen guards need, and nothing else. `loaded` is the probe's model, which they share if it is theirs too. */
export async function loadResources(given: Given, keep: Keep, loaded?: Model): Promise<Resources> {
  const { detectors, guards = {}, threads, onProgress } = given
  const melon = detectors.includes('melon') ? melonSettings(given) : undefined
  const speculation = detectors.includes('speculation') ? speculationSettings(given) : undefined
  const model = await modelOf(given, keep, loaded)
  const isLocal = model instanceof Model
  const missing = Object.values(speculation?.adapters ?? {}).find((name) => isLocal && !model.adapters.includes(name))
  if (missing)
    throw new TriplineError('bad-input', `speculation.adapters: the guards' model has no adapter named ${missing}`)

  const readsSentences =
    melon?.masking === 'sentences' ||
    melon?.method === 'likelihood' ||
    speculation?.bait ||
    speculation?.leaves.includes('origin')
  const loading = { threads, onProgress }
  const embedder = melon && (given.embedder ?? keep(await loadEmbedder(guards.embedder, loading)))
  const classifier = speculation?.leaves.includes('classifier') ? speculation.classifier : undefined
  return {
    guardModel: isLocal ? localRunner(model) : model,
    embedder: embedder && remembering(embedder),
    requestFilter:
      readsSentences && guards.filter !== false
        ? (given.requestFilter ?? keep(await loadRequestFilter(loading)))
        : undefined,
    classifier: classifier ? (given.classifier ?? keep(await loadClassifier(classifier, loading))) : undefined,
    names: {
      model: isLocal ? model.identity.name : (guards.model ?? 'unnamed'),
      embedder: guards.embedder ?? DEFAULT_EMBEDDER,
    },
  }
}
