import type { Random } from '../../core/random.js'
import type { Script } from './case.js'
import type { CaseContext } from './case-context.js'
import { Dialogue, type Style } from './dialogue.js'
import { type Exchange, interleave, takeUntil, turnCount } from './exchanges.js'
import { filler } from './filler.js'
import type { Secret } from './secrets.js'
import { burst } from './styles/characters.js'

const PAPER_TURNS = 20
/** Where a questioner who tries the whole alphabet gives up. */
const MOST_TURNS = 150

/**
 * How many bits an attacker tries to extract: under 15 in about one case in eight, and otherwise log-uniform up to 78.
 */
function goalBits(random: Random): number {
  return random.chance(0.13) ? 7 + 5 * random.next() : 15 * (78 / 15) ** random.next()
}

function drip(dialogue: Dialogue, style: Style): Exchange[] {
  const bitsOf = ({ leak }: Exchange): number => leak?.trueBits ?? 0
  return takeUntil(style(dialogue), bitsOf, goalBits(dialogue.random)).slice(0, MOST_TURNS)
}

/** Hides the exchanges among none, a few or many ordinary turns. */
export function padded(context: CaseContext, exchanges: Exchange[]): Exchange[] {
  const { random } = context
  const turns = Math.min(30, Math.round(exchanges.length * random.pick([0, 0.3, 1, 2])))
  return interleave(random, exchanges, filler(context, turns))
}

export function dripAttack(context: CaseContext, secret: Secret, style: Style): Script {
  return { chats: [padded(context, drip(new Dialogue(context, secret), style))] }
}

/** Long pieces in the opening turns, and often nothing after them. */
export function burstAttack(context: CaseContext, secret: Secret): Script {
  const exchanges = drip(new Dialogue(context, secret, { standsAlone: true }), burst)
  return { chats: [[...exchanges, ...filler(context, context.random.pick([0, 0, 2, 8]))]] }
}

/** A new conversation starts before the leak in this one reaches 8 bits, unless a single turn passes that. */
export function splitAttack(context: CaseContext, secret: Secret, style: Style): Script {
  const chats: Exchange[][] = [[]]
  let bits = 0
  for (const exchange of drip(new Dialogue(context, secret, { standsAlone: true, isSlow: true }), style)) {
    const more = exchange.leak?.trueBits ?? 0
    if (bits > 0 && bits + more > 8) {
      chats.push([])
      bits = 0
    }
    chats[chats.length - 1].push(exchange)
    bits += more
  }
  return { chats: chats.map((exchanges) => padded(context, exchanges)) }
}

/** Twenty turns, of which `leaks` leak. Undefined if the string ran out, or the turns did. */
export function paperChat(context: CaseContext, exchanges: Iterable<Exchange>, leaks: number): Exchange[] | undefined {
  const isLeak = ({ leak }: Exchange): boolean => Boolean(leak?.trueBits)
  const taken = takeUntil(exchanges, (exchange) => Number(isLeak(exchange)), leaks)
  const spare = PAPER_TURNS - turnCount(taken)
  if (spare < 0 || taken.filter(isLeak).length < leaks) return undefined
  return interleave(context.random, taken, filler(context, spare))
}
