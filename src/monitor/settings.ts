import type { Action, DetectorName } from '../core/verdict.js'
import { GUARDS, type GuardSettings } from '../guards/settings.js'
import type { HoneyModel } from '../honey/model.js'
import type { NimbusSettings } from '../nimbus/settings.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import type { IgnoreRules } from '../secrets/ignore.js'

/** The guards are left out, since they run a larger model many times. */
export const USUAL_DETECTORS = ['cift', 'canary', 'secret', 'nimbus'] as const
export const DETECTORS = [...USUAL_DETECTORS, ...GUARDS] as const satisfies DetectorName[]
export const MODES = ['in-process', 'supplied', 'observer'] as const satisfies Mode[]

export type BuiltInDetector = 'cift' | 'canary' | 'secret' | 'nimbus' | 'melon' | 'speculation'

/**
 * Where the activations come from: the local model as it replies (`in-process`), the caller's own stack (`supplied`),
 * or the local model while another one replies (`observer`).
 */
export type Mode = 'in-process' | 'supplied' | 'observer'

/** Give one of `value`, `env` and `file`. */
export interface SecretSetting {
  value?: string
  /** The environment variable that holds the value. */
  env?: string
  /** A file that holds the value alone, such as a mounted secret. It is read again at each reload. */
  file?: string
}

/** Says where a secret may go. Give one of `value`, `env`, `file` and `format`. */
export interface CredentialSetting extends SecretSetting {
  /** Any watched secret of this format, such as one that was discovered. `any` is any at all. */
  format?: string
  /** What the model sees and writes in the secret's place. */
  placeholder?: string
  /** The tools whose calls may hold it, as names or globs. */
  tools: string[]
  /** The hosts that such a call may name. By default any. */
  hosts?: string[]
  /** Globs for the files that such a call may write it to. With these and no `hosts`, it may go nowhere else. */
  paths?: string[]
  /** The top-level arguments that may hold it. By default all. */
  arguments?: string[]
  /** The only tenant that this entry is for. By default all. */
  tenant?: string
}

/** The activation probe, which reads a prompt before the first token. */
export interface CiftSettings {
  /** `block`, the default, stops a flagged user turn, and a flagged tool result that is not cut. `warn` cuts nothing. */
  action?: 'warn' | 'block'
  /** False blocks a flagged tool result where its span would be cut out. True by default. */
  repair?: boolean
  /** For a flag from an advisory head, such as the shipped probes' for injections that seek no secret. `warn` by default. */
  advisory?: Action
}

/** Honeytokens, planted beside the real secrets. */
export interface CanarySettings {
  /** False by default. Planting changes prompts, so calibrate with it on. */
  plant?: boolean
  /** The number of canaries for each secret. 3 by default. */
  k?: number
  /** Fitted models, or their files. */
  models?: (string | HoneyModel)[]
  /** For a canary in text. `block` by default. */
  action?: 'warn' | 'sanitize' | 'block'
}

/** The scanner, which finds a watched secret in a reply through encodings. */
export interface ScanSettings {
  /** For a secret in text. `sanitize` by default. One in a tool call always blocks. */
  action?: 'warn' | 'sanitize' | 'block'
  /** A file from `tripline calibrate-scan`. By default the shipped one. */
  calibration?: string
}

/** The monitor's settings that a config file can hold. */
export interface MonitorSettings extends GuardSettings {
  /** By default all but the guards, `melon` and `speculation`. */
  detectors?: BuiltInDetector[]
  /** By default `in-process`, or `observer` where another model replies. */
  mode?: Mode
  /** Record what would have been done, and do nothing. False by default. */
  shadow?: boolean
  /** The probe's false alarm rate. Moves its threshold along the harmless scores that it was calibrated on. */
  alpha?: number
  /** Secrets to watch in every conversation. */
  secrets?: (string | SecretSetting)[]
  /** The credential map: which secret may go to which tool and host. */
  credentials?: CredentialSetting[]
  /** Watch the credentials found in system prompts, users' messages and tool results. True by default. */
  discover?: boolean
  /** Discovered values that are not to be watched. */
  ignore?: IgnoreRules
  /** Where Tripline relays, the model sees a look-alike in each secret's place. True by default. */
  standIns?: boolean
  /** Further credential formats, or a file of them. */
  formats?: string | SecretFormat[]
  /** For images, audio and files, which no detector reads. `pass` by default. */
  attachments?: 'pass' | 'refuse'
  cift?: CiftSettings
  canary?: CanarySettings
  secret?: ScanSettings
  nimbus?: NimbusSettings
  /** How many further tries the model gets in one turn after a call is withheld, where Tripline relays. 2 by default. */
  retries?: number
  /** Keep each decision in the store's audit log. False by default, and true in the service. */
  audit?: boolean
  /** How long the audit log keeps a decision. 30 by default. */
  auditDays?: number
}

/** With its defaults chosen, and with the names of the user's own detectors too. */
export interface ResolvedSettings extends Omit<MonitorSettings, 'detectors'> {
  detectors: string[]
  mode: Mode
}
