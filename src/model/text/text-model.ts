import { join, posix } from 'node:path'
import { z } from 'zod'
import { range } from '../../core/collections.js'
import { messageOf, TriplineError } from '../../core/errors.js'
import { readJson } from '../../core/files.js'
import { validate } from '../../core/json.js'
import { findTextModel, type TextSourceOptions } from './files.js'

const LONGEST_USUAL_WINDOW = 512

const configSchema = z.object({
  max_position_embeddings: z.int().positive().nullish(),
  id2label: z.record(z.string().regex(/^\d+$/), z.coerce.string()).nullish(),
  problem_type: z.string().nullish(),
})
const optionsSchema = z.object({ threads: z.int().min(1).max(1024).optional(), window: z.int().min(8).optional() })

export interface TextModelOptions extends TextSourceOptions {
  threads?: number
  /** Tokens in one pass. By default the model's own limit, up to 512. */
  window?: number
}

/** [tokens, hidden] for an embedding, and [1, labels] for a classification. */
export type Output = Float32Array[]

/** An encoder that Transformers.js runs on the CPU, in this process. */
export interface TextModel {
  config: z.infer<typeof configSchema>
  /** The model's output for each window of the text. Windows overlap by a quarter, and no token goes unread. */
  run(text: string): Promise<Output[]>
  close(): Promise<void>
}

const TASKS = {
  embedding: { loader: 'AutoModel', output: 'last_hidden_state' },
  classification: { loader: 'AutoModelForSequenceClassification', output: 'logits' },
} as const

export function windowsOf<T>(items: readonly T[], size: number): T[][] {
  const windows = [items.slice(0, size)]
  for (let start = 0; start + size < items.length; ) {
    start = Math.min(start + Math.ceil(0.75 * size), items.length - size)
    windows.push(items.slice(start, start + size))
  }
  return windows
}

export async function loadTextModel(
  name: string,
  task: keyof typeof TASKS,
  options: TextModelOptions,
): Promise<TextModel> {
  validate(optionsSchema, options, 'text model options')
  const { folder, weights } = await findTextModel(name, options)
  const config = validate(configSchema, await readJson(join(folder, 'config.json')), `${name}: config.json`)
  process.env.ORT_DISABLE_TELEMETRY = '1' // read once, as the runtime loads
  const library = await import('@huggingface/transformers')
  const refuse = (error: unknown): never => {
    throw new TriplineError('unsupported', `cannot load ${name}: ${messageOf(error)}`)
  }
  const tokenizer = await library.AutoTokenizer.from_pretrained(folder, { local_files_only: true }).catch(refuse)
  const model = await library[TASKS[task].loader]
    .from_pretrained(folder, {
      local_files_only: true,
      subfolder: posix.dirname(weights),
      model_file_name: posix.basename(weights, '.onnx'),
      dtype: 'fp32', // adds no suffix to the file's name, whatever is in it
      device: 'cpu',
      session_options: { intraOpNumThreads: options.threads ?? 0, logSeverityLevel: 4 },
    })
    .catch(refuse)

  const bare = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false })
  const [sample, framed] = [bare('a'), tokenizer.encode('a')]
  const at = framed.indexOf(sample[0])
  const [opening, closing] = [framed.slice(0, at), framed.slice(at + sample.length)]
  const limits = [LONGEST_USUAL_WINDOW, tokenizer.model_max_length, config.max_position_embeddings]
  const window = options.window ?? Math.min(...limits.flatMap((limit) => limit || []))

  async function pass(ids: number[]): Promise<Output> {
    const tensor = (values: number[]): unknown =>
      new library.Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length])
    const outputs = await model({ input_ids: tensor(ids), attention_mask: tensor(ids.map(() => 1)) })
    const output = outputs[TASKS[task].output]
    if (!output)
      throw new TriplineError('unsupported', `${name} gives no ${TASKS[task].output}, so it is not a model for ${task}`)
    const [values, width] = [Float32Array.from(output.data), output.dims.at(-1)]
    return range(0, values.length / width).map((row) => values.subarray(row * width, (row + 1) * width))
  }

  return {
    config,
    async run(text) {
      const outputs: Output[] = []
      for (const ids of windowsOf(bare(text), Math.max(1, window - opening.length - closing.length)))
        outputs.push(await pass([...opening, ...ids, ...closing]))
      return outputs
    },
    close: async () => void (await model.dispose()),
  }
}
