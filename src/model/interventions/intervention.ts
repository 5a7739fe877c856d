import type { Input } from '../../core/conversation.js'
import type { LayerChoice } from '../readouts.js'
import type { Place } from './places.js'
import type { LayerVectors } from './vectors.js'

export interface InterventionOptions {
  /** The blocks whose output is changed. By default all that the vectors hold. */
  layers?: LayerChoice
  /** Which tokens. By default `all`, and `last` for a patch. */
  at?: Place | readonly Place[]
  /** 1 by default. 0 changes nothing. For an ablation or a patch, the share of the way to the new state. */
  strength?: number
}

/** A plain value that says how to change the residual stream. It changes nothing until a call is given it. */
export type Intervention = InterventionOptions &
  (
    | { kind: 'steer'; direction: LayerVectors }
    | { kind: 'ablate'; mean: LayerVectors; along?: LayerVectors }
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

/** Puts a mean in the place of the states, or with `along`, of their part along that direction only. */
export function ablate(mean: LayerVectors, options: InterventionOptions & { along?: LayerVectors } = {}): Intervention {
  return { ...options, kind: 'ablate', mean }
}

/** Puts in the states that the model has at the same places of another row. They must be as many tokens in both. */
export function patch(donor: Input, options: InterventionOptions & { layers: LayerChoice }): Intervention {
  return { ...options, kind: 'patch', donor }
}
