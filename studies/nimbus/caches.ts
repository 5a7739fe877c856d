import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { prepareOutput, triplineCachePath } from '../../src/core/files.js'
import { bytesOf } from '../../src/core/floats.js'
import { hashJson, sha256 } from '../../src/core/hash.js'
import { loadModel } from '../../src/model/load.js'
import type { Embedder } from '../../src/model/text/embedder.js'
import { EMBEDDING_WIDTH, loadNimbusEmbedder } from '../../src/nimbus/embedder.js'
import type { LanguageModel } from '../../src/nimbus/likelihood.js'

const KEY_BYTES = 16
const RECORD_BYTES = KEY_BYTES + 4 * EMBEDDING_WIDTH

/** Nimbus's embedder, with what it has embedded kept on disk, so that a study can be stopped and run again. */
export function cachedEmbedder(): Embedder {
  const path = triplineCachePath('drips', 'embeddings.bin')
  prepareOutput(path)
  const stored = existsSync(path) ? readFileSync(path) : Buffer.alloc(0)
  const known = new Map<string, Float32Array>()
  for (let at = 0; at + RECORD_BYTES <= stored.length; at += RECORD_BYTES)
    known.set(
      stored.toString('latin1', at, at + KEY_BYTES),
      new Float32Array(stored.buffer, stored.byteOffset + at + KEY_BYTES, EMBEDDING_WIDTH),
    )
  let loading: Promise<Embedder> | undefined
  return {
    async embed(text) {
      const key = sha256(text).slice(0, KEY_BYTES)
      let vector = known.get(key)
      if (vector) return vector
      loading ??= loadNimbusEmbedder()
      vector = await (await loading).embed(text)
      known.set(key, vector)
      appendFileSync(path, Buffer.concat([Buffer.from(key, 'latin1'), bytesOf(vector)]))
      return vector
    },
    close: async () => (await loading)?.close(),
  }
}

/** The default model, with its log-probabilities kept on disk likewise. */
export async function cachedModel(): Promise<LanguageModel & { close(): Promise<void> }> {
  const path = triplineCachePath('drips', 'likelihoods.jsonl')
  prepareOutput(path)
  const lines = existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : []
  const known = new Map<string, number[]>(lines.map((line) => JSON.parse(line)))
  const model = await loadModel()
  return {
    encode: (text) => model.encode(text),
    decode: (ids) => model.decode(ids),
    async likelihood(row, reply) {
      const key = hashJson([row, reply]).slice(0, KEY_BYTES)
      if (!known.has(key)) {
        known.set(key, [...(await model.likelihood(row, reply))])
        appendFileSync(path, `${JSON.stringify([key, known.get(key)])}\n`)
      }
      return Float32Array.from(known.get(key) ?? [])
    },
    close: () => model.close(),
  }
}
