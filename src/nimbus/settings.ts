import { definedFields } from '../core/collections.js'
import type { Critic } from './critic.js'

/** `paper` is the published sum of each turn's InfoNCE estimate, in which harmless turns refund and bursts are capped. */
export type NimbusVariant = 'default' | 'paper'

/** Nimbus counts the bits of each secret that a principal's replies have revealed, against a budget. */
export interface NimbusSettings {
  /** A trained critic, or its file. By default the shipped critic. */
  critic?: string | Critic
  /**
   * Whether questions and answers are read through a multilingual sentence embedder, or a folder with a copy of it. On by
   * default if the monitor has loaded one of the models that Tripline has a recipe for.
   */
  embedder?: boolean | string
  /** Whether the local model reads replies for hints at a secret word. On by default if the monitor has loaded one. */
  likelihood?: boolean
  variant?: NimbusVariant
  /** The bits of one secret at which a principal is blocked. 10 by default. */
  budget?: number
  /** The share of the budget at which replies draw a warning. 0.6 by default. */
  warnAt?: number
  /** The share of the budget at which replies are sanitized. 0.9 by default. */
  sanitizeAt?: number
  /** A charge expires this long after it was made. 24 by default. */
  windowHours?: number
  /** The bits of one secret, over all of a tenant's principals, that draw a warning. Four budgets by default. */
  tenantAlert?: number
}

export const NIMBUS_DEFAULTS = {
  variant: 'default',
  budget: 10,
  warnAt: 0.6,
  sanitizeAt: 0.9,
  windowHours: 24,
} as const

export function nimbusSettings({
  nimbus,
}: {
  nimbus?: NimbusSettings
}): Required<Omit<NimbusSettings, 'critic' | 'embedder' | 'likelihood'>> {
  const settings = { ...NIMBUS_DEFAULTS, ...definedFields(nimbus) }
  return { tenantAlert: 4 * settings.budget, ...settings }
}
