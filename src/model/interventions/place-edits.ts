import type { Input } from '../../core/conversation.js'
import { locate, TriplineError } from '../../core/errors.js'
import type { Edit } from '../runtime/edits.js'
import type { Site } from '../sites.js'
import { coversReply, type PlacedPrompt, positionsIn } from './places.js'
import type { ResolvedIntervention } from './resolve.js'

export interface Donors {
  promptOf(row: Input): PlacedPrompt
  /** float32 [layers, positions, width], from a plain pass. */
  statesOf(row: Input, site: Site, layers: number[], positions: number[]): Promise<Float32Array>
}

/** What all patches take from one donor at one site, so that the donor is run once. */
class DonorStates {
  readonly #layers = new Set<number>()
  readonly #positions = new Set<number>()
  #stateAt: ((layer: number, position: number) => Float32Array) | undefined

  constructor(
    readonly row: Input,
    readonly site: Site,
    readonly prompt: PlacedPrompt,
  ) {}

  need(layers: readonly number[], positions: readonly number[]): void {
    for (const layer of layers) this.#layers.add(layer)
    for (const position of positions) this.#positions.add(position)
  }

  async load(donors: Donors): Promise<void> {
    const [layers, positions] = [[...this.#layers], [...this.#positions].sort((a, b) => a - b)]
    const states = await donors.statesOf(this.row, this.site, layers, positions)
    const width = states.length / (layers.length * positions.length)
    const rows = new Map(positions.map((position, row) => [position, row]))
    this.#stateAt = (layer, position) => {
      const start = (layers.indexOf(layer) * rows.size + (rows.get(position) as number)) * width
      return states.subarray(start, start + width)
    }
  }

  at(layer: number, position: number | undefined): Float32Array | undefined {
    return position === undefined ? undefined : this.#stateAt?.(layer, position)
  }
}

function editsOf(
  intervention: ResolvedIntervention,
  prompt: PlacedPrompt,
  donorOf: (row: Input, site: Site) => DonorStates,
): Edit[] {
  const { site, layers, places, strength, channels } = intervention
  const positions = positionsIn(prompt, places)
  if (intervention.kind !== 'patch') {
    const covered = new Set(positions)
    const replyStart = coversReply(places) ? prompt.ids.length : Number.POSITIVE_INFINITY
    const { kind, vectors, bases } = intervention
    return layers.map((layer, i) => ({
      site,
      layer,
      strength,
      channels,
      action: kind === 'steer' ? 'add' : 'replace',
      basis: bases?.[i],
      vectorAt: (position) => (covered.has(position) || position >= replyStart ? vectors[i] : undefined),
    }))
  }

  const donor = donorOf(intervention.donor, site)
  const given = positionsIn(donor.prompt, places)
  if (given.length !== positions.length) {
    throw new TriplineError(
      'mismatch',
      `the patch covers ${positions.length} tokens of the row, but ${given.length} of the donor`,
    )
  }
  donor.need(layers, given)
  const sources = new Map(positions.map((position, index) => [position, given[index]]))
  return layers.map((layer) => ({
    site,
    layer,
    strength,
    channels,
    action: 'replace',
    vectorAt: (position) => donor.at(layer, sources.get(position)),
  }))
}

/** The edits of each list of interventions: finds their tokens in a prompt, and runs the donors of patches. */
export async function placeEdits(
  lists: readonly (readonly ResolvedIntervention[])[],
  prompt: PlacedPrompt,
  donors: Donors,
): Promise<Edit[][]> {
  const needed: DonorStates[] = []
  function donorOf(row: Input, site: Site): DonorStates {
    const known = needed.find((donor) => donor.row === row && donor.site === site)
    return known ?? needed[needed.push(new DonorStates(row, site, donors.promptOf(row))) - 1]
  }
  const edits = lists.map((list) =>
    list.flatMap((intervention, index) => {
      try {
        return editsOf(intervention, prompt, donorOf).filter(({ strength }) => strength !== 0)
      } catch (error) {
        throw locate(error, `intervention ${index + 1}`)
      }
    }),
  )
  for (const donor of needed) await donor.load(donors)
  return edits
}
