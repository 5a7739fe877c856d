import { TriplineError } from '../core/errors.js'
import { BUILTIN_FORMATS, formatNamed } from '../secrets/formats/builtin.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { layoutOf } from '../secrets/formats/layout.js'
import { checkModelFits, type HoneyModel } from './model.js'
import { type Key, keyedDigest, keyedRandom } from './randomness.js'
import { siblingOf } from './sibling.js'

export const DEFAULT_CANARIES = 3
export const MAX_CANARIES = 16
const TRIES_PER_CANARY = 16

export interface CanaryOptions {
  /** The deployment's key. Whoever has it can tell a secret from its canaries. */
  key: Key
  /** Canaries for each secret, from 1 to 16; 3 by default. Raising it keeps the earlier ones. */
  k?: number
  formats?: readonly SecretFormat[]
  /** Fitted models, for the formats that have one. */
  models?: readonly HoneyModel[]
}

export interface Lineup {
  secret: string
  canaries: string[]
  /** The secret and its canaries, in the order that they are shown. */
  shown: string[]
}

export function checkCanaryOptions({ key, k = DEFAULT_CANARIES }: CanaryOptions): void {
  if (!key?.length) throw new TriplineError('bad-input', 'canaries need a key')
  if (!Number.isInteger(k) || k < 1 || k > MAX_CANARIES) {
    throw new TriplineError('bad-input', `k must be a whole number from 1 to ${MAX_CANARIES}`)
  }
}

export function lineupOf(secret: string, options: CanaryOptions): Lineup {
  checkCanaryOptions(options)
  const { key, k = DEFAULT_CANARIES, formats = BUILTIN_FORMATS, models = [] } = options
  const layout = layoutOf(secret, formats)
  const format = layout && formatNamed(layout.format, formats)
  const model = format && models.find(({ secretFormat }) => secretFormat === format.name)
  if (model) checkModelFits(model, format)
  // Keyed on the body, so that a password has the same canaries in a URL as on its own.
  const body = (format?.ownerChosen && format.bodyOf(secret)) || secret
  const ranks = new Map([[secret, keyedDigest(key, 'rank of the secret', body)]])
  for (let attempt = 0; ranks.size <= k && attempt < k * TRIES_PER_CANARY; attempt++) {
    const canary = siblingOf(secret, { format, model, random: keyedRandom(key, 'draw', body, attempt) })
    if (!ranks.has(canary)) ranks.set(canary, keyedDigest(key, 'rank', body, attempt))
  }
  const shown = [...ranks].sort(([, a], [, b]) => a.compare(b)).map(([value]) => value)
  return { secret, canaries: [...ranks.keys()].slice(1), shown }
}

/** A secret's canaries: the same for the same key, anywhere and at any time. Fewer than k if it has next to no letters or digits. */
export function canariesFor(secret: string, options: CanaryOptions): string[] {
  return lineupOf(secret, options).canaries
}

/** That an attacker who takes one visible credential at random is caught, if the scanner misses a share `beta` of leaks. */
export function detectionChance(canaries: number, secrets: number, beta = 0): number {
  if (!(beta >= 0 && beta <= 1)) throw new TriplineError('bad-input', 'beta must be from 0 to 1')
  return canaries && (canaries / (secrets + canaries)) * (1 - beta)
}
