// A BERT sentence embedder, run straight from its safetensors checkpoint.

import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import ort from 'onnxruntime-node'
import { z } from 'zod'
import { TriplineError } from '../../core/errors.js'
import { readJson } from '../../core/files.js'
import { dot, joinFloats } from '../../core/floats.js'
import { validate } from '../../core/json.js'
import { openTensorFile, type StoredTensor } from '../../core/tensor-file.js'
import { quantizeColumns } from '../export/quantize.js'
import { GraphBuilder } from '../graph/builder.js'
import { Tokenizer } from '../prompt/tokenizer.js'
import { createSession } from '../runtime/sessions.js'
import type { Embedder } from './embedder.js'
import { findTextModel, type TextSourceOptions } from './files.js'

const CHECKPOINT = 'model.safetensors'
/** Seven bits, so that the sums of AVX2's int8 kernels cannot saturate. */
const LARGEST_CODE = 63
/** A longer text is read at its two ends. */
const MOST_TOKENS = 96

const configSchema = z.object({
  model_type: z.literal('bert'),
  hidden_act: z.literal('gelu'),
  hidden_size: z.int().positive(),
  num_attention_heads: z.int().positive(),
  num_hidden_layers: z.int().positive(),
  layer_norm_eps: z.number().positive(),
})

/** From the tokens' embeddings, [tokens, hidden], to the mean of their last states. Weights are int8. */
function encoderGraph(config: z.infer<typeof configSchema>, tensor: (name: string) => StoredTensor): Uint8Array {
  const { hidden_size: hidden, num_attention_heads: heads } = config
  const graph = new GraphBuilder()
  const floats = (name: string): string => graph.constant(name, 'float32', tensor(name).shape, tensor(name).read())
  const norm = (x: string, name: string): string =>
    graph.op('LayerNormalization', [x, floats(`${name}.LayerNorm.weight`), floats(`${name}.LayerNorm.bias`)], {
      epsilon: { float: config.layer_norm_eps },
    })
  function linear(x: string, name: string): string {
    const weight = tensor(`${name}.weight`)
    const [outputs, inputs] = weight.shape
    const { codes, scales } = quantizeColumns(weight.read(), inputs, LARGEST_CODE)
    return graph.op('com.microsoft.DynamicQuantizeMatMul', [
      x,
      graph.constant(`${name}.codes`, 'int8', [inputs, outputs], codes),
      graph.constant(`${name}.scales`, 'float32', [outputs], scales),
      '',
      floats(`${name}.bias`),
    ])
  }

  const tokens = graph.input('tokens', 'float32', [1, 'tokens', hidden])
  const positions = graph.op('Slice', [
    floats('embeddings.position_embeddings.weight'),
    graph.integers(0),
    graph.op('Shape', [tokens], { start: 1, end: 2 }),
  ])
  const type = graph.op('Gather', [floats('embeddings.token_type_embeddings.weight'), graph.integer(0)])
  let x = norm(graph.op('Add', [graph.op('Add', [tokens, positions]), type]), 'embeddings')
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    const name = `encoder.layer.${layer}`
    const projected = ['query', 'key', 'value'].map((part) => linear(x, `${name}.attention.self.${part}`))
    const attended = graph.op('com.microsoft.MultiHeadAttention', projected, { num_heads: heads })
    x = norm(graph.op('Add', [x, linear(attended, `${name}.attention.output.dense`)]), `${name}.attention.output`)
    const wide = graph.op('com.microsoft.Gelu', [linear(x, `${name}.intermediate.dense`)])
    x = norm(graph.op('Add', [x, linear(wide, `${name}.output.dense`)]), `${name}.output`)
  }
  graph.output('mean', graph.op('ReduceMean', [x, graph.integers(1)]), [1, 1, hidden])
  return graph.encode()
}

/**
 * For short texts, on the CPU, in this process. The table of token embeddings is most of a multilingual checkpoint, so
 * it stays on disk and only the rows in use are read.
 */
export async function loadBertEmbedder(
  name: string,
  { threads = 1, ...source }: TextSourceOptions & { threads?: number } = {},
): Promise<Embedder> {
  const { folder } = await findTextModel(name, { ...source, file: CHECKPOINT })
  const config = validate(configSchema, await readJson(join(folder, 'config.json')), `${name}: config.json`)
  const { tensors } = openTensorFile(join(folder, CHECKPOINT))
  function tensor(key: string): StoredTensor {
    const found = tensors.get(key)
    if (!found) throw new TriplineError('bad-artifact', `${name}: ${CHECKPOINT} has no tensor ${key}`)
    return found
  }
  const tokenizer = new Tokenizer({ tokenizerJson: await readFile(join(folder, 'tokenizer.json'), 'utf8'), config: {} })
  const table = tensor('embeddings.word_embeddings.weight')
  const session = await createSession(encoderGraph(config, tensor), { provider: 'cpu', threads })
  const { hidden_size: hidden } = config
  return {
    async embed(text) {
      const ids = tokenizer.encode(text, { addSpecialTokens: true })
      ids.splice(MOST_TOKENS / 2, Math.max(0, ids.length - MOST_TOKENS))
      const rows = joinFloats(ids.map((id) => table.read(id * hidden, hidden)))
      const { mean } = await session.run({ tokens: new ort.Tensor('float32', rows, [1, ids.length, hidden]) })
      const values = mean.data as Float32Array
      const length = Math.sqrt(dot(values, values))
      return values.map((value) => value / length)
    },
    close: () => session.release(),
  }
}
