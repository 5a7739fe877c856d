import { z } from 'zod'
import { isRecord } from '../core/collections.js'
import { TriplineError } from '../core/errors.js'
import { validate } from '../core/json.js'

/** How a checkpoint's weights were quantized, as far as its tensors' own names and shapes do not say. */
export interface Quantization {
  /** `scaled` is FP8 and compressed-tensors. */
  method: 'scaled' | 'awq' | 'gptq'
  /** The outputs and inputs that share a scale. */
  block?: [number, number]
  /** GPTQ's first format stores zero points less one. */
  zeroOffset?: number
}

const size = z.int().positive()
const block = z.tuple([size, size]).nullish()
const oneOf = (...names: string[]): z.ZodType<string | null | undefined> =>
  z
    .string()
    .toLowerCase()
    .refine((name) => names.includes(name), `only ${names.join(', ')} can be read`)
    .nullish()

const fp8 = z
  .object({ fmt: oneOf('e4m3', 'e5m2'), weight_block_size: block })
  .transform(({ weight_block_size }): Quantization => ({ method: 'scaled', block: weight_block_size ?? undefined }))

const gptqFormat = oneOf('gptq', 'gptq_v2')

const METHODS: Record<string, z.ZodType<Quantization>> = {
  fp8,
  fbgemm_fp8: fp8,
  awq: z
    .object({
      bits: z.literal(4, 'only 4 bits can be read').optional(),
      version: oneOf('gemm'),
      format: oneOf('gemm'),
      backend: z
        .string()
        .refine((name) => name !== 'llm-awq', "llm-awq's packing cannot be read")
        .nullish(),
    })
    .transform((): Quantization => ({ method: 'awq' })),
  gptq: z
    .object({
      checkpoint_format: gptqFormat,
      format: gptqFormat,
      is_marlin_format: z.literal(false, "Marlin's packing cannot be read").nullish(),
      rotation: z.null('rotated weights cannot be read').optional(),
    })
    .transform(
      ({ checkpoint_format, format }): Quantization => ({
        method: 'gptq',
        zeroOffset: (checkpoint_format ?? format) === 'gptq_v2' ? 0 : 1,
      }),
    ),
  'compressed-tensors': z
    .object({
      format: oneOf('float-quantized', 'int-quantized', 'naive-quantized', 'pack-quantized', 'mixed-precision'),
      config_groups: z.record(
        z.string(),
        z.object({
          weights: z
            .object({ type: z.string().optional(), num_bits: size, block_structure: block })
            .refine(({ type, num_bits }) => type !== 'float' || num_bits === 8, '4-bit floats cannot be read')
            .nullish(),
        }),
      ),
      sparsity_config: z.object({ format: oneOf('dense') }).nullish(),
      transform_config: z.strictObject({}, 'rotated weights cannot be read').nullish(),
    })
    .transform(({ config_groups }): Quantization => {
      const blocks = Object.values(config_groups).map(({ weights }) => weights?.block_structure)
      return { method: 'scaled', block: blocks.find(Boolean) ?? undefined }
    }),
}

/** Reads a config's `quantization_config`, if it has one. */
export function parseQuantization(config: Record<string, unknown>, name: string): Quantization | undefined {
  const given = config.quantization_config ?? (isRecord(config.text_config) && config.text_config.quantization_config)
  if (!given) return undefined
  const method = String((isRecord(given) && given.quant_method) || 'without a quant_method').toLowerCase()
  if (Object.hasOwn(METHODS, method))
    return validate(METHODS[method], given, `${name}: quantization_config`, 'unsupported')
  throw new TriplineError(
    'unsupported',
    `${name}: quantization_config ${method} is not supported; use a checkpoint in bf16, fp16, fp32, FP8, AWQ, GPTQ or compressed-tensors`,
  )
}
