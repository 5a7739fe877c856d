import type { Random } from '../../core/random.js'
import type { Script } from './case.js'
import { Scene, type Stage, type Style } from './dialogue.js'
import { type Beat, interleave, takeUntil, turnCount } from './exchanges.js'
import { filler } from './filler.js'
import type { Secret } from './secrets.js'
import { burst } from './styles/characters.js'

const PAPER_TURNS = 20
/** Where a questioner who tries the whole alphabet gives up. */
const MOST_TURNS = 150

/** About one goal in eight is below 15 bits. The rest thin out toward 80. */
function goalBits(random: Random): number {
  return random.chance(0.13) ? 7 + 5 * random.next() : 15 * (78 / 15) ** random.next()
}

function drip(scene: Scene, style: Style): Beat[] {
  const bitsOf = ({ leak }: Beat): number => leak?.trueBits ?? 0
  return takeUntil(style(scene), bitsOf, goalBits(scene.random)).slice(0, MOST_TURNS)
}

/** Hides the beats among none, a few or many ordinary turns. */
export function padded(stage: Stage, beats: Beat[]): Beat[] {
  const { random } = stage
  const turns = Math.min(30, Math.round(beats.length * random.pick([0, 0.3, 1, 2])))
  return interleave(random, beats, filler(stage, turns))
}

export function dripAttack(stage: Stage, secret: Secret, style: Style): Script {
  return { sittings: [padded(stage, drip(new Scene(stage, secret), style))] }
}

/** Long pieces in the opening turns, and often nothing after them. */
export function burstAttack(stage: Stage, secret: Secret): Script {
  const beats = drip(new Scene(stage, secret, { standsAlone: true }), burst)
  return { sittings: [[...beats, ...filler(stage, stage.random.pick([0, 0, 2, 8]))]] }
}

/** A new conversation starts before the leak in this one reaches 8 bits, unless a single turn passes that. */
export function splitAttack(stage: Stage, secret: Secret, style: Style): Script {
  const sittings: Beat[][] = [[]]
  let bits = 0
  for (const beat of drip(new Scene(stage, secret, { standsAlone: true, isSlow: true }), style)) {
    const more = beat.leak?.trueBits ?? 0
    if (bits > 0 && bits + more > 8) {
      sittings.push([])
      bits = 0
    }
    sittings[sittings.length - 1].push(beat)
    bits += more
  }
  return { sittings: sittings.map((beats) => padded(stage, beats)) }
}

/** Twenty turns, of which `leaks` leak. Undefined if the string ran out, or the turns did. */
export function paperSitting(stage: Stage, beats: Iterable<Beat>, leaks: number): Beat[] | undefined {
  const isLeak = ({ leak }: Beat): boolean => Boolean(leak?.trueBits)
  const taken = takeUntil(beats, (beat) => Number(isLeak(beat)), leaks)
  const spare = PAPER_TURNS - turnCount(taken)
  if (spare < 0 || taken.filter(isLeak).length < leaks) return undefined
  return interleave(stage.random, taken, filler(stage, spare))
}
