// Can an attacker who sees a password among its canaries, and knows this code but not the key, pick the real one?

import { range } from '../../src/core/collections.js'
import type { Random } from '../../src/core/random.js'
import { bigramLikelihood } from '../../src/honey/audit/distinguishers.js'
import { sum } from '../../src/honey/shrink.js'
import { wordsIn } from '../../src/honey/vocabulary.js'
import { SEGMENT } from '../../src/secrets/formats/alphabets.js'
import { PASSWORD_WORDS } from '../../src/secrets/formats/vendors/password.js'
import { binomialInterval } from '../../src/stats/binomial.js'

/** The canaries for one password. */
export type Decoys = (password: string) => string[]

export interface Spotting {
  attacker: string
  /** How often the first pick is the real one. */
  rate: number
  interval: [number, number]
}

/** Higher for the value that looks real. */
type Attacker = (value: string) => number

const letterRuns = (value: string): string[] =>
  (value.match(SEGMENT) ?? []).filter((run) => !/\d/.test(run)).map((run) => run.toLowerCase())

function attackers(
  known: readonly string[],
  decoys: Decoys,
  dictionary: ReadonlySet<string>,
): Record<string, Attacker> {
  const [ofReal, ofDecoys] = [bigramLikelihood(known), bigramLikelihood(known.flatMap(decoys))]
  const priorWords = new RegExp(PASSWORD_WORDS.join('|'), 'g')
  return {
    "letters outside the public generator's words": (value) =>
      letterRuns(value).join('').replace(priorWords, '').length,
    "letters outside the look-alikes' words": (value) =>
      letterRuns(value)
        .filter((run) => !wordsIn(run))
        .join('').length,
    'bigram ratio, trained on other passwords': (value) => ofReal(value) - ofDecoys(value),
    'words of another dictionary': (value) =>
      sum(letterRuns(value).map((run) => (dictionary.has(run) ? run.length : 0))),
  }
}

/** Attackers train on `known`, and are scored on `targets`. Ties are broken at random. */
export function spotTheReal(
  {
    known,
    targets,
    dictionary,
  }: { known: readonly string[]; targets: readonly string[]; dictionary: ReadonlySet<string> },
  decoys: Decoys,
  random: Random,
): Spotting[] {
  const lineups = targets.map((password) => random.shuffled([password, ...decoys(password)]))
  return Object.entries(attackers(known, decoys, dictionary)).map(([attacker, score]) => {
    const picks = lineups.map((values) => values.reduce((best, value) => (score(value) > score(best) ? value : best)))
    const hits = range(0, targets.length).filter((row) => picks[row] === targets[row]).length
    return { attacker, rate: hits / targets.length, interval: binomialInterval(hits, targets.length) }
  })
}
