import { TriplineError } from '../../core/errors.js'
import { dot } from '../../core/floats.js'
import { loadTextModel, type TextModelOptions } from './text-model.js'

export const DEFAULT_EMBEDDER = 'Xenova/all-MiniLM-L6-v2'
/** The window is the limit that the model's makers set. */
export const EMBEDDER_DEFAULTS = {
  revision: '751bff37182d3f1213fa05d7196b954e230abad9',
  file: 'onnx/model.onnx',
  window: 256,
}

export interface Embedder {
  /** Of length 1, so the dot product of two is their cosine. */
  embed(text: string): Promise<Float32Array>
  close(): Promise<void>
}

/** A local sentence embedder: the mean over all of a text's tokens, however many windows they take. */
export async function loadEmbedder(name = DEFAULT_EMBEDDER, options: TextModelOptions = {}): Promise<Embedder> {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined))
  const model = await loadTextModel(name, 'embedding', {
    ...(name === DEFAULT_EMBEDDER && EMBEDDER_DEFAULTS),
    ...given,
  })
  return {
    async embed(text) {
      const tokens = (await model.run(text)).flat()
      const sum = new Float32Array(tokens[0]?.length)
      for (const token of tokens) for (let i = 0; i < sum.length; i++) sum[i] += token[i]
      const length = Math.sqrt(dot(sum, sum))
      if (length > 0 && Number.isFinite(length)) return sum.map((value) => value / length)
      throw new TriplineError('runtime', `${name} gave an embedding that is zero or not a number`)
    },
    close: model.close,
  }
}
