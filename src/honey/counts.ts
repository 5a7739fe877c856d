import type { RandomSource, SecretFormat } from '../secrets/formats/format.js'
import { discreteLaplace } from './laplace.js'

export const VARIANTS = ['shrunk', 'paper'] as const satisfies Variant[]

/** `paper` samples the noisy bigram table as it is. `shrunk` leaves the prior only where the data outweigh the noise. */
export type Variant = 'shrunk' | 'paper'

export const TABLES = ['lengths', 'characters', 'pairs'] as const
export type Table = (typeof TABLES)[number]

/** `pairs` is [alphabet + 1, alphabet], by previous and next character. Its last row is the start of a body. */
export type Counts = Record<Table, number[]>

/** What each released table costs, and the most that one credential can add to it. */
export type PrivacyBudget = Partial<Record<Table, { epsilon: number; sensitivity: number }>>

/** Signal and noise both grow with the characters counted, so more gain nothing, and only dilute a short body. */
const LONGEST_CLIP = { machine: 32, owner: 12 }

/** How many characters of a body are counted. It depends on the format alone. */
export function clipOf({ bodyLengths, ownerChosen }: SecretFormat): number {
  return Math.min(Math.max(...bodyLengths), ownerChosen ? LONGEST_CLIP.owner : LONGEST_CLIP.machine)
}

export function budgetOf(format: SecretFormat, epsilon: number, variant: Variant): PrivacyBudget {
  const clip = clipOf(format)
  if (variant === 'paper') {
    // One table of sensitivity clip + 1, in which the length stands for the pair that ends the body.
    const share = epsilon / (clip + 1)
    return { lengths: { epsilon: share, sensitivity: 1 }, pairs: { epsilon: share * clip, sensitivity: clip } }
  }
  const forLengths = format.bodyLengths.length > 1 ? epsilon / 10 : 0
  // Single characters get a table of their own: summed from the pairs, each would carry a whole column's noise.
  return {
    ...(forLengths && { lengths: { epsilon: forLengths, sensitivity: 1 } }),
    characters: { epsilon: (epsilon - forLengths) / 3, sensitivity: clip },
    pairs: { epsilon: (2 * (epsilon - forLengths)) / 3, sensitivity: clip },
  }
}

/** Never to be stored or shown, unless the bodies are public. */
export function exactCounts(bodies: Iterable<string>, format: SecretFormat): Counts {
  const { alphabet, bodyLengths } = format
  const clip = clipOf(format)
  const zeros = (length: number): number[] => new Array(length).fill(0)
  const size = alphabet.length
  const counts = { lengths: zeros(bodyLengths.length), characters: zeros(size), pairs: zeros((size + 1) * size) }
  for (const body of bodies) {
    if (bodyLengths.includes(body.length)) counts.lengths[bodyLengths.indexOf(body.length)]++
    let previous = size
    for (const character of body.slice(0, clip)) {
      const next = alphabet.indexOf(character)
      if (next < 0) continue
      counts.characters[next]++
      counts.pairs[previous * size + next]++
      previous = next
    }
  }
  return counts
}

/** The only step that sees the corpus and gives anything out. A table with no budget comes out empty. */
export function releaseCounts(exact: Counts, budget: PrivacyBudget, random: RandomSource): Counts {
  const release = (table: Table): number[] => {
    const cost = budget[table]
    return cost ? exact[table].map((count) => count + discreteLaplace(cost.sensitivity, cost.epsilon, random)) : []
  }
  return { lengths: release('lengths'), characters: release('characters'), pairs: release('pairs') }
}
