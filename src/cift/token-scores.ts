import { TriplineError } from '../core/errors.js'
import { requireUsableStates, type States } from '../model/activations.js'
import { finish } from '../model/steps.js'
import { type Probe, readsTokens } from './probe.js'
import { tokenReader } from './score.js'
import { requireSoundProbe } from './soundness.js'

/** Each token's share of the first head's score, from the start of the newest input to the end of the prompt. */
export function tokenScores(probe: Probe, reading: States): Float32Array {
  requireSoundProbe(probe)
  const [head] = probe.heads
  if (!readsTokens(head))
    throw new TriplineError('unsupported', `a ${head.kind} probe reads pooled states, so it scores no single token`)
  requireUsableStates(reading, probe)
  const { byToken, attention } = finish(tokenReader(head, probe)(reading))
  return Float32Array.from(byToken, (part, token) => part + attention[token] * head.bias)
}
