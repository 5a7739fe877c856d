import { TriplineError } from '../core/errors.js'
import { requireUsableStates, type States } from '../model/activations.js'
import { finish } from '../model/steps.js'
import { attentionParts } from './attention.js'
import { tokenSelector } from './features.js'
import type { Probe } from './probe.js'

/** Each token's share of the first head's score, from the start of the newest input to the end of the prompt. */
export function tokenScores(probe: Probe, reading: States): Float32Array {
  const [head] = probe.heads
  if (head.kind !== 'attention')
    throw new TriplineError('unsupported', `a ${head.kind} probe reads pooled states, so it scores no single token`)
  requireUsableStates(reading, probe)
  const { hidden } = probe.model
  const tokens = tokenSelector(probe, head.tokenLayers)(reading.tokens)
  const { byToken, attention } = finish(attentionParts(head, tokens, head.tokenLayers.length * hidden, hidden))
  return Float32Array.from(byToken, (part, token) => part + attention[token] * head.bias)
}
