import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { GraphBuilder } from '../../src/model/graph/builder.js'

const SPECIALS = ['[PAD]', '[UNK]', '[CLS]', '[SEP]']

function wordTokenizer(tokens) {
  const special = (id) => ({ SpecialToken: { id, type_id: 0 } })
  return {
    version: '1.0',
    added_tokens: SPECIALS.map((content, id) => ({ id, content, special: true, normalized: false })),
    normalizer: { type: 'Lowercase' },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: {
      type: 'TemplateProcessing',
      single: [special('[CLS]'), { Sequence: { id: 'A', type_id: 0 } }, special('[SEP]')],
      pair: [],
      special_tokens: {},
    },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
    },
  }
}

/**
 * An encoder whose states are the vectors given for its tokens, zero for all others, and whose logits are their sum.
 * Like a real one, it fails on more tokens than its window.
 */
export function writeTinyEncoder(folder, vectors, { config = {}, file = 'onnx/model.onnx', window = 16 } = {}) {
  const tokens = [...new Set([...SPECIALS, ...Object.keys(vectors)])]
  const width = Object.values(vectors)[0].length
  const table = Float32Array.from(tokens.flatMap((token) => vectors[token] ?? Array(width).fill(0)))
  const graph = new GraphBuilder()
  const [ids, mask] = ['input_ids', 'attention_mask'].map((name) => graph.input(name, 'int64', [1, 'tokens']))
  const positions = graph.op('Sub', [graph.op('CumSum', [mask, graph.integer(1)]), mask])
  const states = graph.op('Add', [
    graph.op('Gather', [graph.constant('words', 'float32', [tokens.length, width], table), ids]),
    graph.op('Gather', [graph.constant('places', 'float32', [window, 1], new Float32Array(window)), positions]),
  ])
  graph.output('last_hidden_state', states, [1, 'tokens', width])
  graph.output('logits', graph.op('ReduceSum', [states, graph.integers(1)], { keepdims: 0 }), [1, width])

  const files = {
    'config.json': JSON.stringify({ model_type: 'bert', max_position_embeddings: window, ...config }),
    'tokenizer.json': JSON.stringify(wordTokenizer(tokens)),
    'tokenizer_config.json': JSON.stringify({ tokenizer_class: 'BertTokenizer' }),
    [file]: graph.encode(),
  }
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}
