import { toHundredths } from '../core/floats.js'
import { type Bets, keptBack, RESERVE, type Scores, winningsOf } from './bets.js'
import type { Match } from './matches.js'
import { NO_STATEMENT, type Reading } from './reading/reading.js'

/** Added to the critic's scores: which way an asker counts, what their words for yes and no are, whether bets pay. */
export type Habits = Record<string, number>

const RATE = 0.9
const MOST = 3.5
/** Losing bets may make the critic only this much more timid, or a run of lies would blind it. */
const MOST_TIMID = 2
const KEPT = 64
const SMALLEST_STEP = 0.03
/** Keeps a share near zero from making a huge step. */
const SMOOTHING = 0.02

const placeHabit = (kind: string): string => `place ${kind}`

export function withHabits({ claims, places }: Reading, scores: Scores, habits: Habits): Scores {
  const leaning = (names: string[]): number => names.reduce((sum, name) => sum + (habits[name] ?? 0), 0)
  return {
    answering: scores.answering + (habits.answering ?? 0),
    claims: scores.claims.map((score, i) => score + leaning(claims[i].habits)),
    places: scores.places.map((score, i) => score + (habits[placeHabit(places[i].kind)] ?? 0)),
  }
}

/** Moves each habit by how much more of the return it won than was bet on it. It uses only the past, so bets stay fair. */
export function habitsAfter(
  reading: Reading,
  bets: Bets,
  matches: readonly Match[],
  total: number,
  habits: Habits,
): Habits {
  const won = { statements: new Float64Array(bets.statements.length), places: new Float64Array(bets.places.length) }
  for (const match of matches) {
    won.statements[match.statement] += winningsOf(bets, match) / total
    won.places[match.place] += winningsOf(bets, match) / total
  }
  const shares = new Map<string, { bet: number; won: number }>()
  const add = (habit: string, bet: number, share: number): void => {
    const sums = shares.get(habit) ?? { bet: SMOOTHING, won: SMOOTHING }
    shares.set(habit, { bet: sums.bet + bet, won: sums.won + share })
  }
  const believed = 1 - keptBack(bets) / total
  for (const [i, { statement, habits: names }] of reading.claims.entries()) {
    const bet = statement === NO_STATEMENT ? keptBack(bets) : (1 - RESERVE) * bets.claims[i]
    const share =
      statement === NO_STATEMENT
        ? 1 - believed
        : won.statements[statement] && (won.statements[statement] * bet) / bets.statements[statement]
    if (bet + share < 1e-4) continue
    for (const name of names) add(name, bet, share)
    if (i >= reading.firstAnswer) add('answering', bet, share)
  }
  for (const [i, { kind }] of reading.places.entries()) add(placeHabit(kind), believed * bets.places[i], won.places[i])

  const next = { ...habits }
  for (const [name, share] of shares) {
    const step = RATE * Math.max(-1, Math.log(share.won / share.bet))
    if (Math.abs(step) < SMALLEST_STEP) continue
    const [least, most] =
      name === 'nothing' ? [-MOST, MOST_TIMID] : name.startsWith('answer') ? [-MOST, MOST] : [-1, MOST / 2]
    delete next[name] // so that it moves to the end, and the stalest is first
    next[name] = toHundredths(Math.max(least, Math.min(most, (habits[name] ?? 0) + step)))
  }
  return Object.fromEntries(Object.entries(next).slice(-KEPT))
}
