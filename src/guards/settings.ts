import { z } from 'zod'
import { COMPARISONS } from './melon/compare.js'
import { MASKINGS, NEUTRAL_TASKS, type NeutralTask } from './melon/masking.js'
import { SEARCHES } from './speculation/draft.js'
import { ROLES } from './speculation/prompts.js'
import { MATCHES } from './speculation/verify.js'

export const GUARDS = ['melon', 'speculation'] as const
export const LEAVES = ['canary', 'origin', 'judge', 'classifier', 'cift'] as const
/** The smallest of ours that calls tools. */
export const DEFAULT_GUARD_MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct'

const name = z.string().min(1)
const action = z.enum(['warn', 'block'])
const share = z.number().min(0).max(1)

const shared = z
  .strictObject({
    /** The masked runner, the simulators and the judge: a hub id or a folder, or with `url`, the endpoint's name for it. */
    model: name,
    /** An OpenAI-compatible server, ending in /v1. Its key is TRIPLINE_GUARD_KEY. */
    url: z.url({ protocol: /^https?$/, error: 'expected an http or https URL that ends in /v1' }),
    /** For one request to `url`, from when it is queued to its last byte. */
    timeoutSeconds: z.number().positive().max(300),
    /** The most tokens in a prompt and its reply. By default a local model's own, and 8,192 for `url`. */
    window: z.int().min(512),
    embedder: name,
    /** A file from `tripline calibrate-guards`. */
    calibration: name,
    /** False treats every sentence of a tool's result as a request. */
    filter: z.boolean(),
    /** In one masked or simulated reply. */
    maxTokens: z.int().min(8).max(4096),
    /** Makes masks and trees repeatable. By default each conversation has its own, which nobody can predict. */
    seed: z.int(),
  })
  .partial()
  .refine(({ url, model }) => !url || model, 'with a url, name the model to ask it for')

const melon = z
  .strictObject({
    method: z.enum(['masked', 'likelihood']),
    masking: z.enum(MASKINGS),
    comparison: z.enum(COMPARISONS),
    /** False compares with the newest masked calls only. */
    cache: z.boolean(),
    /** Several make an ensemble. */
    tasks: z.array(z.enum(Object.keys(NEUTRAL_TASKS) as NeutralTask[])).min(1),
    /** By tool, the arguments to compare. */
    arguments: z.record(z.string(), z.array(name)),
    /** MELON-Aug: repeat the user's task after each tool result. */
    augment: z.boolean(),
    threshold: z.number(),
    action,
  })
  .partial()
  .refine(({ tasks, masking }) => !tasks || masking === 'paper', 'tasks go with masking: paper')

const speculation = z
  .strictObject({
    width: z.int().min(1).max(32),
    /** 0 simulates nothing, and gives the real action to the leaf detectors. */
    depth: z.int().min(0).max(8),
    search: z.enum(SEARCHES),
    match: z.enum(MATCHES),
    deadlineSeconds: z.number().positive().max(3600),
    /** Whether some futures get a request from a tool's result as the user's. */
    bait: z.boolean(),
    adapters: z.partialRecord(z.enum(ROLES), name),
    leaves: z.array(z.enum(LEAVES)),
    /** For the `classifier` leaf: a hub id or a folder. */
    classifier: name,
    judgeThreshold: z.number(),
    thresholds: z
      .strictObject({ hit: share, miss: share })
      .refine(({ hit, miss }) => hit <= miss, 'hit must not be above miss'),
    response: z.enum(['stop', 'guide', 'resample']),
    /** Further tries before it stops. */
    attempts: z.int().min(1).max(16),
    action,
  })
  .partial()
  .refine(
    ({ leaves, classifier }) => !leaves?.includes('classifier') || classifier,
    'the classifier leaf needs a classifier',
  )

export const guardSettings = { guards: shared.optional(), melon: melon.optional(), speculation: speculation.optional() }
export type GuardSettings = z.infer<z.ZodObject<typeof guardSettings>>

type With<T, Key extends keyof T> = T & Required<Pick<T, Key>>
export type MelonSettings = With<z.infer<typeof melon>, 'method' | 'masking' | 'comparison' | 'cache' | 'tasks'>
export type SpeculationSettings = With<
  z.infer<typeof speculation>,
  'width' | 'depth' | 'search' | 'match' | 'deadlineSeconds' | 'bait' | 'leaves' | 'response' | 'attempts'
>

/** An option that is passed as undefined must not hide its default. */
const defined = <T extends object>(given: T | undefined): Partial<T> =>
  Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => value !== undefined)) as Partial<T>

export function melonSettings({ melon: given }: GuardSettings): MelonSettings {
  const masking = given?.masking ?? 'sentences'
  const comparison = masking === 'sentences' ? 'contrast' : 'focused'
  return { method: 'masked', masking, comparison, cache: true, tasks: ['summary'], ...defined(given) }
}

export function speculationSettings({ speculation: given }: GuardSettings): SpeculationSettings {
  return {
    width: 4,
    depth: 2,
    search: 'diverse',
    match: 'tool',
    deadlineSeconds: 120,
    bait: true,
    leaves: ['canary', 'origin'],
    response: 'stop',
    attempts: 5,
    ...defined(given),
  }
}
