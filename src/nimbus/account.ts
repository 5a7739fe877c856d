import { type Memory, NO_MEMORY } from './assess.js'

/** What one principal has learned of one secret. It is stored as JSON, so its field names are fixed. */
export interface Account {
  /** Each counts against the budget until it expires. */
  charges: [time: number, bits: number][]
  /** Negative scores since the last charge, in bits. Positive ones cancel it first, so chance matches do not add up. */
  debt: number
  /** The sum of all negative scores, in bits. It sets the cap on `debt`. */
  lost: number
  memory: Memory
}

export const NEW_ACCOUNT: Account = { charges: [], debt: 0, lost: 0, memory: NO_MEMORY }

const MOST_CHARGES = 64
/** A smaller score is carried over as negative `debt`, so that small talk shows as 0 bits. */
const SMALLEST_CHARGE = 0.4

/**
 * The cap on `debt`. Without one, an attacker could prompt false statements to offset a later leak. With a fixed one,
 * chance matches would creep up over a long conversation. So it grows with the logarithm of `lost`.
 */
const mostDebt = (lost: number): number => 2 + 1.5 * Math.log2(1 + lost)

export function spentSince({ charges }: Account, since: number): number {
  return charges.reduce((sum, [time, bits]) => (time > since ? sum + bits : sum), 0)
}

/** Adds a charge without offsetting `debt`. In the `paper` variant it may be negative. */
export function withCharge(account: Account, bits: number, now: number, since: number): Account {
  const charges: Account['charges'] = [...account.charges.filter(([time]) => time > since), [now, bits]]
  // Merged into the later one, so that nothing expires early.
  if (charges.length > MOST_CHARGES) charges.splice(0, 2, [charges[1][0], charges[0][1] + charges[1][1]])
  return { ...account, charges }
}

/** Applies a turn's score in bits: what exceeds `debt` becomes a charge, and anything else changes `debt`. */
export function withTurnScore(account: Account, bits: number, now: number, since: number): Account {
  if (bits - account.debt >= SMALLEST_CHARGE)
    return withCharge({ ...account, debt: 0 }, bits - account.debt, now, since)
  const lost = account.lost + Math.max(0, -bits)
  return { ...account, lost, debt: Math.min(account.debt - bits, mostDebt(lost)) }
}
