import { z } from 'zod'
import { isRecord } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { tryParseJson, validate } from '../../core/json.js'

const MAX_HEADER_BYTES = 2 ** 20

const count = z.int().nonnegative()
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) })

const LIST_FIELDS = ['layers', 'input_span', 'readout']
const NUMBER_FIELDS = ['prompt_tokens', 'first_token']

/** A file's metadata and a URL's query hold only text: `[3, 5]` and `3,5` are both lists. */
function fieldOf(name: string, value: unknown): unknown {
  if (typeof value !== 'string') return value
  if (NUMBER_FIELDS.includes(name)) return tryParseJson(value) ?? value
  if (!LIST_FIELDS.includes(name)) return value
  return value.includes('[')
    ? (tryParseJson(value) ?? value)
    : value.split(',').map((item) => tryParseJson(item) ?? item)
}

const damaged = (cause: string): TriplineError => new TriplineError('bad-input', `safetensors: ${cause}`)

/**
 * A safetensors file's bytes as the input of a supplied check. The other fields come from `metadata`, or else from the
 * file's own. The tensor is `hidden_states` or `activations`. One with `token_ids` beside it is taken as vLLM's.
 */
export function fromSafetensors(bytes: Uint8Array, metadata: Record<string, unknown> = {}): Record<string, unknown> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  const length = file.length > 8 && file[8] === '{'.charCodeAt(0) ? Number(file.readBigUInt64LE()) : Infinity
  if (length > MAX_HEADER_BYTES) throw damaged('not a safetensors file, or its header is larger than 1 MiB')
  const header = tryParseJson(file.toString('utf8', 8, 8 + length))
  if (!isRecord(header)) throw damaged('the header is cut off, or is not valid JSON')

  const name = ['hidden_states', 'activations'].find((candidate) => candidate in header)
  if (!name) throw damaged('there is no tensor named hidden_states or activations')
  const { dtype, shape, data_offsets } = validate(entrySchema, header[name], `safetensors: ${name}`)
  const [start, end] = data_offsets.map((offset) => 8 + length + offset)
  if (end > file.length)
    throw damaged(`the file is truncated: it has ${file.length} bytes, but ${name} ends at byte ${end}`)

  const ids = validate(entrySchema.optional(), header.token_ids, 'safetensors: token_ids')
  const given = [header.__metadata__, metadata]
    .flatMap((fields) => (isRecord(fields) ? Object.entries(fields) : []))
    .map(([key, value]) => [key.toLowerCase(), fieldOf(key.toLowerCase(), value)] as const)
    // PyTorch's own mark on the files that it saves.
    .filter(([key, value]) => value !== undefined && value !== null && !(key === 'format' && value === 'pt'))
  return {
    ...(ids && { format: 'vllm', prompt_tokens: ids.shape.at(-1) }),
    ...Object.fromEntries(given),
    activations: { data: file.subarray(start, end), dtype, shape },
  }
}
