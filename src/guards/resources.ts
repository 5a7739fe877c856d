import { basename, resolve } from 'node:path'
import { LRUCache } from 'lru-cache'
import { cached } from '../core/cached.js'
import { locate, TriplineError } from '../core/errors.js'
import { isFolder } from '../core/files.js'
import { sha256 } from '../core/hash.js'
import { type LoadOptions, loadModel } from '../model/load.js'
import { Model } from '../model/model.js'
import { loadClassifier, type TextClassifier } from '../model/text/classifier.js'
import { DEFAULT_EMBEDDER, loadEmbedder } from '../model/text/embedder.js'
import { type GuardModel, localGuardModel } from './agent/guard-model.js'
import { withWindowLimit } from './agent/window.js'
import type { GuardCalibration } from './calibration.js'
import type { RequestFilter } from './request-reader.js'
import { DEFAULT_GUARD_MODEL, type GuardSettings, melonSettings, speculationSettings } from './settings.js'
import type { LeafDetector } from './speculation/verify.js'

const KEPT_EMBEDDINGS = 30_000
/** An endpoint does not say what its window is. This is the default model's. */
const ENDPOINT_WINDOW = 8192

/** Turns a text into a vector of unit length. */
export interface TextEmbedder {
  embed(text: string): Promise<Float32Array>
}

/** What a program may give the guards in the place of what their settings name. It closes these itself. */
export interface GuardOptions {
  /** The model for masked runs, the simulators and the judge: a loaded model, or any other chat model. */
  guardModel?: Model | GuardModel
  /** Replaces the model in `guards.embedder`. */
  embedder?: TextEmbedder
  /** Run after those in `speculation.leaves`. */
  leafDetectors?: LeafDetector[]
  /** In the place of the file in `guards.calibration`. */
  guardCalibration?: GuardCalibration
  /** For `guards.url`. TRIPLINE_GUARD_KEY by default. */
  guardKey?: string
  /** @internal */
  requestFilter?: Pick<RequestFilter, 'strengthOf'>
  /** @internal */
  classifier?: Pick<TextClassifier, 'score'>
}

type ResourceSettings = GuardOptions &
  GuardSettings &
  LoadOptions & { detectors: readonly string[]; model?: Model | string }

export interface Resources extends Omit<GuardOptions, 'guardModel' | 'guardKey'> {
  guardModel: GuardModel
  /** As a calibration records them. */
  names: Pick<GuardCalibration, 'model' | 'embedder'>
}

export type Keep = <T extends { close(): Promise<void> }>(resource: T) => T

export interface ResourceLoading {
  /** Registers what was loaded here, for the caller to close. */
  keep: Keep
  /** The filter is a CIFT probe, and detectors do not import each other. */
  loadRequestFilter(options: LoadOptions): Promise<RequestFilter>
  /** The probe's model, which the guards share if it is theirs too. */
  loaded?: Model
}

/** A failure to load, with the setting that named the thing. */
const named = <T>(setting: string, loading: Promise<T>): Promise<T> =>
  loading.catch((error) => Promise.reject(locate(error, setting)))

/** Of `adapters`, those that the simulators use belong to the guards' model, and the rest to the one that the probe reads. */
export function splitAdapters({
  adapters = {},
  speculation,
}: Pick<ResourceSettings, 'adapters' | 'speculation'>): Record<'simulators' | 'others', Record<string, string>> {
  const used = Object.values(speculation?.adapters ?? {})
  const those = (isUsed: boolean): Record<string, string> =>
    Object.fromEntries(Object.entries(adapters).filter(([name]) => used.includes(name) === isUsed))
  return { simulators: those(true), others: those(false) }
}

async function modelOf(given: ResourceSettings, keep: Keep, loaded?: Model): Promise<Model | GuardModel> {
  const { url, model = DEFAULT_GUARD_MODEL, timeoutSeconds } = given.guards ?? {}
  if (url) {
    const { remoteGuardModel } = await import('./endpoint.js')
    return remoteGuardModel({ url, model, key: given.guardKey ?? process.env.TRIPLINE_GUARD_KEY }, timeoutSeconds)
  }
  const adapters = given.detectors.includes('speculation') ? splitAdapters(given).simulators : {}
  const isSame = loaded && [loaded.identity.name, given.model].includes(model)
  if (isSame && Object.keys(adapters).every((name) => loaded.adapters.includes(name))) return loaded
  // The revision and the precision are those of the probe's model.
  const { device, threads, prefixCacheMegabytes, sharePrefixes, onProgress, load } = given
  const options = { device, threads, prefixCacheMegabytes, sharePrefixes, adapters, onProgress, load }
  return keep(await loadModel(model, options))
}

function withEmbeddingCache(embedder: TextEmbedder): TextEmbedder {
  const known = new LRUCache<string, { vector?: Float32Array }>({ max: KEPT_EMBEDDINGS })
  return {
    async embed(text) {
      const entry = cached(known, sha256(text), () => ({}))
      entry.vector ??= await embedder.embed(text)
      return entry.vector
    },
  }
}

/** Loads what the chosen guards need, and nothing else. */
export async function loadResources(
  given: ResourceSettings,
  { keep, loadRequestFilter, loaded }: ResourceLoading,
): Promise<Resources> {
  const { detectors, guards = {}, threads, onProgress, load } = given
  const melon = detectors.includes('melon') ? melonSettings(given) : undefined
  const speculation = detectors.includes('speculation') ? speculationSettings(given) : undefined
  const model =
    given.guardModel ?? (await named(guards.url ? 'guards.url' : 'guards.model', modelOf(given, keep, loaded)))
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
  const embedder =
    melon && (given.embedder ?? keep(await named('guards.embedder', loadEmbedder(guards.embedder, loading))))
  const classifier = speculation?.leaves.includes('classifier') ? speculation.classifier : undefined
  const embedderName = guards.embedder ?? DEFAULT_EMBEDDER
  const unlimited = isLocal ? localGuardModel(model) : model
  const window = guards.window ?? (guards.url ? ENDPOINT_WINDOW : undefined)
  return {
    leafDetectors: given.leafDetectors,
    guardCalibration: given.guardCalibration,
    guardModel: window ? withWindowLimit(unlimited, window) : unlimited,
    embedder: embedder && withEmbeddingCache(embedder),
    requestFilter:
      readsSentences && guards.filter !== false
        ? (given.requestFilter ?? keep(await named('guards.filter', loadRequestFilter({ ...loading, load }))))
        : undefined,
    classifier: classifier
      ? (given.classifier ?? keep(await named('speculation.classifier', loadClassifier(classifier, loading))))
      : undefined,
    names: {
      model: isLocal ? model.identity.name : (guards.model ?? 'unnamed'),
      // As with a model, so that a calibration still fits when the folder has moved.
      embedder: isFolder(embedderName) ? basename(resolve(embedderName)) : embedderName,
    },
  }
}
