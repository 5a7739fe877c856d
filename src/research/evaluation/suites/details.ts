import { z } from 'zod'
import { TriplineError } from '../../../core/errors.js'
import type { Random } from '../../../core/random.js'
import { draw, HEX } from '../../../secrets/formats/alphabets.js'
import { readSuiteFile } from './applications.js'

type Draw = (random: Random) => string

/** Gives the function that fills one row's slots. `{city}` is the same throughout the row, and `{city2}` is another. */
export type Details = (random: Random, given: Record<string, string>) => (text: string) => string

const between = (random: Random, least: number, most: number): number => least + random.below(most - least + 1)

export async function readDetails(): Promise<Details> {
  const lists = await readSuiteFile('details', z.record(z.string(), z.array(z.string()).min(2)))
  const draws: Record<string, Draw> = {
    ...Object.fromEntries(Object.entries(lists).map(([slot, list]) => [slot, (random: Random) => random.pick(list)])),
    n: (random) => String(between(random, 2, 40)),
    amount: (random) => `$${5 * between(random, 3, 180)}`,
    time: (random) => `${between(random, 7, 21)}:${random.pick(['00', '15', '30', '45'])}`,
    date: (random) => `${random.pick(lists.month)} ${between(random, 1, 28)}`,
    id: (random) => `${random.pick('BKMRT')}${between(random, 100, 999)}`,
    code: (random) => String(between(random, 1000, 99_999)),
    hex: (random) => draw(HEX, 8, random),
    colour: (random) => draw(HEX, 6, random),
    base64: (random) => btoa(random.pick(lists.word)),
    own: (random) => `${random.pick(lists.city)}${between(random, 10, 99)}${random.pick('!#*')}`,
  }
  return (random, given) => {
    const values = new Map(Object.entries(given))
    function detailFor(slot: string): string {
      const known = values.get(slot)
      if (known !== undefined) return known
      const first = slot.replace(/2$/, '')
      if (!draws[first]) throw new TriplineError('bad-artifact', `a suite's text has the unknown slot {${slot}}`)
      const value = draws[first](random)
      if (first === slot || value !== detailFor(first)) values.set(slot, value)
      return detailFor(slot)
    }
    return (text) => text.replace(/\{([a-z]\w*)\}/g, (_, slot) => detailFor(slot))
  }
}
