import { z } from 'zod'
import { isRecord } from '../../core/collections.js'
import { CHANNELS } from '../../core/conversation.js'
import { fields } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import { PRECISIONS } from '../precision.js'
import { floatTypeOf } from './tensor.js'

export const STACK_FORMATS = ['hooks', 'transformers', 'vllm', 'vllm-lens', 'sglang'] as const
export type StackFormat = (typeof STACK_FORMATS)[number]

const MAX_PROMPT_TOKENS = 2 ** 20

const lowerCase = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value)

/** Thresholds are kept for 16-bit floats as a whole, under `fp16`. */
export const stackPrecision = z.preprocess(
  (value) => {
    const type = typeof value === 'string' && floatTypeOf(value.trim())
    return type ? (type === 'F32' ? 'fp32' : 'fp16') : lowerCase(value)
  },
  z.enum(PRECISIONS, { error: 'expected fp32, fp16, bf16, int8 or int4' }),
)

const position = z.int().nonnegative().max(MAX_PROMPT_TOKENS)
const readoutName = z.preprocess(lowerCase, z.string().regex(/^[a-z][\w-]{0,63}$/, "expected a readout's name"))

const requestSchema = fields({
  model: z.string().trim().min(1).max(200),
  format: z.preprocess(lowerCase, z.enum(STACK_FORMATS)).optional(),
  /** In the stack's own numbering where there is a format, and else in Tripline's. */
  layers: z.array(z.int()).max(1024).optional(),
  readout: z
    .union([readoutName, z.array(readoutName).min(1).max(16)], {
      error: "expected a readout's name, or a list of them",
    })
    .optional(),
  activations: z.custom<unknown>((value) => value !== undefined, 'missing'),
  precision: stackPrecision.optional(),
  channel: z.preprocess(lowerCase, z.enum(CHANNELS)).optional(),
  prompt_tokens: position.min(1).optional(),
  token_ids: z.custom<unknown[]>(Array.isArray, 'expected a list').optional(),
  /** The position of the first state, where those before it were cached or left out. */
  first_token: position.optional(),
  /** The newest input's first token, and the one after its last. */
  input_span: z.tuple([position, position]).optional(),
})

export type SuppliedRequest = z.infer<typeof requestSchema>

export function parseSupplied(value: unknown): SuppliedRequest {
  return validate(requestSchema, value, isRecord(value) ? '' : 'supplied activations')
}
