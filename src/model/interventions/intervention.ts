import type { Input } from '../../core/conversation.js'
import type { LayerChoice } from '../readouts.js'
import type { Site } from '../sites.js'
import type { Place } from './places.js'
import type { LayerVectors } from './vectors.js'

export interface InterventionOptions {
  /** By default the vectors' own site, or else `block`. */
  site?: Site
  /** By default all that the vectors hold. */
  layers?: LayerChoice
  /** Changes only these heads, from 0, at the site `heads`. */
  heads?: readonly number[]
  /** Changes only these neurons, from 0, at the site `neurons`. */
  neurons?: readonly number[]
  /** Which tokens. By default `all`, and `last` for a patch. */
  at?: Place | readonly Place[]
  /** 1 by default. 0 changes nothing. For an ablation or a patch, the share of the way to the new state. */
  strength?: number
}

/** A plain value that says how to change states. It changes nothing until a call is given it. */
export type Intervention = InterventionOptions &
  (
    | { kind: 'steer'; direction: LayerVectors }
    | { kind: 'ablate'; mean: LayerVectors | 'zero'; along?: LayerVectors | readonly LayerVectors[] }
    | { kind: 'patch'; donor: Input }
  )

/** What any call that runs the model takes. */
export interface RunOptions {
  /** They apply to this call alone. Those at one site and layer apply in order. */
  interventions?: readonly Intervention[]
  /** The name of a LoRA adapter that the model was loaded with. */
  adapter?: string
  signal?: AbortSignal
}

/** Adds `strength` times a direction to the states. */
export function steer(direction: LayerVectors, options: InterventionOptions = {}): Intervention {
  return { ...options, kind: 'steer', direction }
}

export interface AblateOptions extends InterventionOptions {
  /** Changes only the states' part along this direction, or within the span of these. */
  along?: LayerVectors | readonly LayerVectors[]
}

/** Puts a mean, or zero, in the place of the states. */
export function ablate(mean: LayerVectors | 'zero', options: AblateOptions = {}): Intervention {
  return { ...options, kind: 'ablate', mean }
}

/** Projects the span of some directions out of the states. They need not be orthogonal. */
export function erase(
  directions: LayerVectors | readonly LayerVectors[],
  options: InterventionOptions = {},
): Intervention {
  return ablate('zero', { ...options, along: directions })
}

/** Puts in the states that the model has at the same places of another row. They must be as many tokens in both. */
export function patch(donor: Input, options: InterventionOptions): Intervention {
  return { ...options, kind: 'patch', donor }
}
