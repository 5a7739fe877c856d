import type { Input } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import type { Prompt } from '../prompt/encoder.js'
import type { Edit } from '../runtime/edits.js'
import { coversReply, positionsIn } from './places.js'
import type { Resolved } from './resolve.js'

export interface Donors {
  encode(row: Input): Prompt
  /** float32 [positions, layers, hidden], from a plain pass. */
  statesOf(row: Input, positions: number[], layers: number[]): Promise<Float32Array>
}

async function editsOf(intervention: Resolved, prompt: Prompt, donors: Donors): Promise<Edit[]> {
  const { layers, places, strength } = intervention
  const positions = positionsIn(prompt, places)
  const rows = new Map(positions.map((position, row) => [position, row]))
  if (intervention.kind !== 'patch') {
    const replyStart = coversReply(places) ? prompt.ids.length : Number.POSITIVE_INFINITY
    return layers.map((layer, i) => ({
      layer,
      strength,
      action: intervention.kind === 'steer' ? 'add' : 'replace',
      along: intervention.kind === 'ablate' ? intervention.units?.[i] : undefined,
      vectorAt: (position) => (rows.has(position) || position >= replyStart ? intervention.vectors[i] : undefined),
    }))
  }

  const given = positionsIn(donors.encode(intervention.donor), places)
  if (given.length !== positions.length) {
    throw new TriplineError(
      'mismatch',
      `the patch covers ${positions.length} tokens of the row, but ${given.length} of the donor`,
    )
  }
  const states = await donors.statesOf(intervention.donor, given, layers)
  const hidden = states.length / (given.length * layers.length)
  return layers.map((layer, i) => ({
    layer,
    strength,
    action: 'replace',
    vectorAt(position) {
      const row = rows.get(position)
      if (row === undefined) return undefined
      const start = (row * layers.length + i) * hidden
      return states.subarray(start, start + hidden)
    },
  }))
}

/** Finds each intervention's tokens in a prompt, and runs the donors of patches. */
export async function placeEdits(interventions: readonly Resolved[], prompt: Prompt, donors: Donors): Promise<Edit[]> {
  const edits: Edit[] = []
  for (const [index, intervention] of interventions.entries()) {
    try {
      edits.push(...(await editsOf(intervention, prompt, donors)))
    } catch (error) {
      throw locate(error, `intervention ${index + 1}`)
    }
  }
  return edits
}
