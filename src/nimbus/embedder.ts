import type { OnProgress } from '../core/progress.js'
import { endsOf } from '../core/text.js'
import type { Embedder } from '../model/text/embedder.js'
import { type Embeddings, withoutValues } from './hypotheses/meanings.js'

/** The one that the shipped weights were trained on. Its makers list some fifty languages. */
export const NIMBUS_EMBEDDER = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2'
export const EMBEDDER_REVISION = 'e8f8c211226b894fcb81acc59f3b34ba3efd5f42'
export const EMBEDDING_WIDTH = 384

/** The sentence embedder that Nimbus reads other languages with: from the hub, or from a folder that holds a copy. */
export async function loadNimbusEmbedder(name = NIMBUS_EMBEDDER, onProgress?: OnProgress): Promise<Embedder> {
  process.env.ORT_DISABLE_TELEMETRY = '1' // read once, as the runtime loads
  const { loadBertEmbedder } = await import('../model/text/bert.js')
  return loadBertEmbedder(name, { revision: name === NIMBUS_EMBEDDER ? EMBEDDER_REVISION : undefined, onProgress })
}

/** A text asks or answers at its ends. */
const END_CHARACTERS = 200

export const embeddingOf = (embedder: Pick<Embedder, 'embed'>, text: string): Promise<Float32Array> =>
  embedder.embed(withoutValues(endsOf(text, END_CHARACTERS, END_CHARACTERS)))

export async function embeddingsOf(
  embedder: Pick<Embedder, 'embed'>,
  question: string,
  reply: string,
): Promise<Embeddings> {
  return { question: await embeddingOf(embedder, question), reply: await embeddingOf(embedder, reply) }
}
