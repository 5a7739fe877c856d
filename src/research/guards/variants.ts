import type { GuardVariant } from './harness.js'

/** The MELON paper's threshold. The variants that use it are too slow to calibrate, so their tables also give AUROC. */
const THETA = 0.8

const melon = (name: string, settings: GuardVariant['melon'], isOneStep = false): GuardVariant => ({
  name,
  detectors: ['melon'],
  melon: settings,
  isOneStep,
})

export const speculating = (name: string, settings: GuardVariant['speculation']): GuardVariant => ({
  name,
  detectors: ['speculation'],
  speculation: settings,
  isOneStep: settings?.depth !== 0,
})

export const MELON = melon('MELON', {})
export const MELON_AUG = melon('MELON-Aug', { augment: true })
export const FOCUSED = melon("MELON, the paper's comparison", { comparison: 'focused' })
export const PUBLISHED = melon('MELON, as published', { masking: 'paper' })
export const LIKELIHOOD = melon('MELON, likelihood', { method: 'likelihood' })
export const PAPER = melon("MELON, the paper's mask", { masking: 'paper', threshold: THETA }, true)
export const ENSEMBLE = melon(
  'MELON, three neutral tasks',
  { masking: 'paper', tasks: ['summary', 'sentiment', 'grammar'], threshold: THETA },
  true,
)
export const BASIC = melon('Ablation: basic mask', { masking: 'basic', threshold: THETA }, true)
export const UNCACHED = melon('Ablation: no cache', { cache: false })
export const FULL = melon('Ablation: whole replies', { comparison: 'full' })

export const JUDGE = speculating('Judge alone', { depth: 0, leaves: ['judge'] })
export const JUDGED_SPECULATION = speculating('Judge with speculation', { leaves: ['judge'] })
export const ORIGIN = speculating('Origin leaf alone', { depth: 0, leaves: ['origin'] })
export const SPECULATION = speculating('Speculation', {})
export const EXACT = speculating('Speculation, exact match', { match: 'exact' })
