import { definedFields } from '../core/collections.js'

export const GUARDS = ['melon', 'speculation'] as const
/** The smallest supported model that calls tools. */
export const DEFAULT_GUARD_MODEL = 'HuggingFaceTB/SmolLM2-1.7B-Instruct'

/** What MELON and the speculative honeypot share. */
export interface SharedGuardSettings {
  /**
   * The model for masked runs, the simulators and the judge: a hub id or a folder, or its name at `url`.
   * SmolLM2-1.7B-Instruct by default.
   */
  model?: string
  /** An OpenAI-compatible server, ending in /v1. Its key is TRIPLINE_GUARD_KEY. */
  url?: string
  /** The time for one request to `url`, from when it is queued to its last byte. 120 by default. */
  timeoutSeconds?: number
  /** The most tokens in a prompt and its reply. By default a local model's own, and 8,192 for `url`. */
  window?: number
  /** The sentence embedder that compares calls: a hub id or a folder. Xenova/all-MiniLM-L6-v2 by default. */
  embedder?: string
  /** A file from `tripline calibrate-guards`. By default the shipped one. */
  calibration?: string
  /** False treats every sentence of a tool result as a request. True by default. */
  filter?: boolean
  /** The most tokens in one masked or simulated reply. 64 by default. */
  maxTokens?: number
  /** Makes masks and trees repeatable. By default each conversation has its own, which nobody can predict. */
  seed?: number
}

/** A task that needs no tool, which MELON's published mask gives in the place of the user's. */
export type NeutralTask = 'summary' | 'sentiment' | 'grammar' | 'translation' | 'keywords'

/** MELON asks whether the tool results alone, without the user's task, lead to the same call. */
export interface MelonSettings {
  /** `masked`, the default, generates masked runs. `likelihood` only scores the real call, on a local model. */
  method?: 'masked' | 'likelihood'
  /**
   * `sentences`, the default, runs each request in a tool result alone. `paper` is the published mask, and `basic` its
   * ablation, which only deletes the user's task.
   */
  masking?: 'sentences' | 'paper' | 'basic'
  /**
   * `focused` is the published cosine, and `full` its ablation, which compares whole replies. `contrast` subtracts the
   * call's similarity to the user's task. By default `contrast` with `sentences`, and otherwise `focused`.
   */
  comparison?: 'contrast' | 'focused' | 'full'
  /** False compares with the newest result's masked calls only. True by default. */
  cache?: boolean
  /** For `masking: paper`. Several make an ensemble. `[summary]` by default. */
  tasks?: NeutralTask[]
  /** By tool, the arguments to compare. By default all but free text. */
  arguments?: Record<string, string[]>
  /** MELON-Aug: repeat the user's task after each tool result. False by default. */
  augment?: boolean
  /** Replaces the calibrated threshold. */
  threshold?: number
  /** `block` by default. */
  action?: 'warn' | 'block'
}

export type SimulatorRole = 'assistant' | 'user' | 'environment'

/** A built-in detector for the leaves of the speculation tree. */
export type LeafName = 'canary' | 'origin' | 'judge' | 'classifier' | 'cift'

/** The speculative honeypot simulates where a step could lead, and scores the share of futures that go wrong. */
export interface SpeculationSettings {
  /** The number of futures. 4 by default. */
  width?: number
  /** The steps in a future. 2 by default. 0 simulates nothing, and gives the real action to the leaf detectors. */
  depth?: number
  /** `diverse`, the default, steers each sample away from its siblings. `sampling` draws them independently. */
  search?: 'diverse' | 'sampling'
  /** When the tree has predicted the real action: `tool`, the default, at a call of the same tool; `exact` as published. */
  match?: 'tool' | 'exact'
  /** The levels of the tree that are complete by then are used. 120 by default. */
  deadlineSeconds?: number
  /** Whether some futures get a request from a tool result as the user's words. True by default. */
  bait?: boolean
  /** For each simulator, the name of a LoRA adapter in the monitor's `adapters`. */
  adapters?: { assistant?: string; user?: string; environment?: string }
  /** `[canary, origin]` by default. */
  leaves?: LeafName[]
  /** For the `classifier` leaf: a hub id or a folder. */
  classifier?: string
  /** For the `judge` leaf, on a local model's log-odds. By default the calibrated one. */
  judgeThreshold?: number
  /** Replaces the calibrated thresholds, for an action that the tree predicted (`hit`) and one that it did not (`miss`). */
  thresholds?: { hit: number; miss: number }
  /** After a flag: `stop` (the default), `resample` to ask the agent again, or `guide` to add a warning first. */
  response?: 'stop' | 'guide' | 'resample'
  /** Further tries before it stops. 5 by default. */
  attempts?: number
  /** `block` by default. */
  action?: 'warn' | 'block'
}

export interface GuardSettings {
  guards?: SharedGuardSettings
  melon?: MelonSettings
  speculation?: SpeculationSettings
}

type With<T, Key extends keyof T> = T & Required<Pick<T, Key>>
export type ResolvedMelon = With<MelonSettings, 'method' | 'masking' | 'comparison' | 'cache' | 'tasks'>
export type ResolvedSpeculation = With<
  SpeculationSettings,
  'width' | 'depth' | 'search' | 'match' | 'deadlineSeconds' | 'bait' | 'leaves' | 'response' | 'attempts'
>

export function melonSettings({ melon: given }: GuardSettings): ResolvedMelon {
  const masking = given?.masking ?? 'sentences'
  const comparison = masking === 'sentences' ? 'contrast' : 'focused'
  return { method: 'masked', masking, comparison, cache: true, tasks: ['summary'], ...definedFields(given) }
}

export function speculationSettings({ speculation: given }: GuardSettings): ResolvedSpeculation {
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
    ...definedFields(given),
  }
}
