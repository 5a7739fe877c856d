import { type Memory, NO_MEMORY } from './assess.js'

/** What one asker has been told of one secret. A plain value, for the monitor to store. */
export interface Account {
  /** When, and how many bits. Only time takes one away. */
  charges: [time: number, bits: number][]
  /** What bets have lost since the last charge. Winnings pay it off first, which is why chance does not add up. */
  debt: number
  /** All that bets have ever lost. */
  lost: number
  memory: Memory
}

export const NEW_ACCOUNT: Account = { charges: [], debt: 0, lost: 0, memory: NO_MEMORY }

const MOST_CHARGES = 64
/** Less is carried as a credit, so that small talk shows as 0 bits. */
const SMALLEST_CHARGE = 0.4

/**
 * Unbounded, debt would let an asker buy secrets with false statements. Bounded, chance would creep up over a long
 * conversation. So the bound grows, but only with the logarithm of what was lost.
 */
const mostDebt = (lost: number): number => 2 + 1.5 * Math.log2(1 + lost)

export function spentSince({ charges }: Account, since: number): number {
  return charges.reduce((sum, [time, bits]) => (time > since ? sum + bits : sum), 0)
}

/** Adds a charge as it is, which in the paper's plain sum may be negative. */
export function withCharge(account: Account, bits: number, now: number, since: number): Account {
  const charges: Account['charges'] = [...account.charges.filter(([time]) => time > since), [now, bits]]
  // Merged into the later one, so that nothing expires early.
  if (charges.length > MOST_CHARGES) charges.splice(0, 2, [charges[1][0], charges[0][1] + charges[1][1]])
  return { ...account, charges }
}

/** Settles a turn's winnings, or its loss, in bits. */
export function settled(account: Account, bits: number, now: number, since: number): Account {
  if (bits - account.debt >= SMALLEST_CHARGE)
    return withCharge({ ...account, debt: 0 }, bits - account.debt, now, since)
  const lost = account.lost + Math.max(0, -bits)
  return { ...account, lost, debt: Math.min(account.debt - bits, mostDebt(lost)) }
}
