import { locate, TriplineError, type Warn } from '../core/errors.js'
import type { OnProgress } from '../core/progress.js'
import type { Model } from '../model/model.js'
import { recipeFor } from '../model/recipes.js'
import type { Embedder } from '../model/text/embedder.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { type Critic, loadCritic, SHIPPED_EMBEDDING_CRITIC } from './critic.js'
import { loadNimbusEmbedder } from './embedder.js'
import { loadIntentClassifier } from './intents.js'
import { Interpreter } from './interpreter.js'
import { Meter } from './meter.js'
import { type NimbusSettings, nimbusSettings } from './settings.js'

export interface NimbusParts {
  /** The user's own critic, or the shipped one. */
  critic: Critic
  formats: readonly SecretFormat[]
  /** The model that the monitor has loaded, if any. */
  model?: Model
  /** Loads one, for a monitor that asks for the likelihood critic and has none. */
  loadModel(): Promise<Model>
  /** Registers what was loaded here, for the caller to close. */
  keep(embedder: Embedder): Embedder
  /** Load the embedder now, and not on the first reply to a user. */
  isEager?: boolean
  /** Another monitor has loaded the embedder, or has had to go on without it. */
  borrowed?: { nimbusEmbedder: Pick<Embedder, 'embed'> | undefined }
  onProgress?: OnProgress
  onWarning: Warn
}

/** The meter and the interpreter that the settings and the loaded model call for. */
export async function openNimbus(
  nimbus: NimbusSettings = {},
  { critic, formats, model, loadModel, keep, isEager, borrowed, onProgress, onWarning }: NimbusParts,
): Promise<{ meter: Meter; interpreter: Interpreter; nimbusEmbedder?: Pick<Embedder, 'embed'> }> {
  const { variant, windowHours } = nimbusSettings({ nimbus })
  if (critic.meanings && nimbus.embedder === false)
    throw new TriplineError('bad-input', 'nimbus.embedder is off, and that critic reads embeddings')
  const isPublished = variant === 'paper'
  const isAsked = Boolean(nimbus.embedder || critic.meanings)
  const embeds = isAsked || (nimbus.embedder === undefined && !isPublished && model && recipeFor(model.identity.name))

  let loading = borrowed && Promise.resolve(borrowed.nimbusEmbedder)
  function embedder(): Promise<Pick<Embedder, 'embed'> | undefined> {
    const name = typeof nimbus.embedder === 'string' ? nimbus.embedder : undefined
    loading ??= loadNimbusEmbedder(name, onProgress).then(keep, (error) => {
      // A host with no network may have the model and not the embedder.
      if (isAsked || error.code !== 'download') throw locate(error, 'nimbus.embedder')
      onWarning(`Nimbus goes on without its embedder, and so reads English alone: ${error.message}`)
      return undefined
    })
    return loading
  }
  const nimbusEmbedder = isAsked || (embeds && isEager) ? await embedder() : undefined

  // A critic of the user's own knows their wording, so the shipped one does not take its place.
  const isOwn = nimbus.critic !== undefined
  const embeddingCritic = critic.meanings
    ? critic
    : embeds && !isOwn
      ? await loadCritic(SHIPPED_EMBEDDING_CRITIC)
      : undefined
  const readsHints = nimbus.likelihood ?? (model !== undefined && !isPublished)
  return {
    nimbusEmbedder,
    meter: new Meter(critic.meanings ? await loadCritic() : critic, {
      variant,
      windowMs: windowHours * 3600 * 1000,
      formats,
      embeddingCritic,
    }),
    interpreter: new Interpreter({
      classifier: await loadIntentClassifier(),
      embedder: embeds ? embedder : undefined,
      model: readsHints ? (model ?? (await loadModel())) : undefined,
      formats,
    }),
  }
}
