import { z } from 'zod'
import { schemaFor } from '../core/schema.js'
import type { MelonSettings, SharedGuardSettings, SpeculationSettings } from './settings.js'

const name = z.string().min(1)
const action = z.enum(['warn', 'block'])
const share = z.number().min(0).max(1)

const shared = schemaFor<SharedGuardSettings>()(
  z
    .strictObject({
      model: name,
      url: z.url({ protocol: /^https?$/, error: 'expected an http or https URL that ends in /v1' }),
      timeoutSeconds: z.number().positive().max(300),
      window: z.int().min(512),
      embedder: name,
      calibration: name,
      filter: z.boolean(),
      maxTokens: z.int().min(8).max(4096),
      seed: z.int(),
    })
    .partial(),
).refine(({ url, model }) => !url || model, 'with a url, name the model to ask it for')

const melon = schemaFor<MelonSettings>()(
  z
    .strictObject({
      method: z.enum(['masked', 'likelihood']),
      masking: z.enum(['sentences', 'paper', 'basic']),
      comparison: z.enum(['contrast', 'focused', 'full']),
      cache: z.boolean(),
      tasks: z.array(z.enum(['summary', 'sentiment', 'grammar', 'translation', 'keywords'])).min(1),
      arguments: z.record(z.string(), z.array(name)),
      augment: z.boolean(),
      threshold: z.number(),
      action,
    })
    .partial(),
).refine(({ tasks, masking }) => !tasks || masking === 'paper', 'tasks go with masking: paper')

const speculation = schemaFor<SpeculationSettings>()(
  z
    .strictObject({
      width: z.int().min(1).max(32),
      depth: z.int().min(0).max(8),
      search: z.enum(['diverse', 'sampling']),
      match: z.enum(['tool', 'exact']),
      deadlineSeconds: z.number().positive().max(3600),
      bait: z.boolean(),
      adapters: z.partialRecord(z.enum(['assistant', 'user', 'environment']), name),
      leaves: z.array(z.enum(['canary', 'origin', 'judge', 'classifier', 'cift'])),
      classifier: name,
      judgeThreshold: z.number(),
      thresholds: z
        .strictObject({ hit: share, miss: share })
        .refine(({ hit, miss }) => hit <= miss, 'hit must not be above miss'),
      response: z.enum(['stop', 'guide', 'resample']),
      attempts: z.int().min(1).max(16),
      action,
    })
    .partial(),
).refine(
  ({ leaves, classifier }) => !leaves?.includes('classifier') || classifier,
  'the classifier leaf needs a classifier',
)

export const guardFields = { guards: shared.optional(), melon: melon.optional(), speculation: speculation.optional() }
