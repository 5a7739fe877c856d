import type { Random } from '../../core/random.js'
import { BASE62, DIGITS, draw, HEX, UPPER } from '../../secrets/formats/alphabets.js'

const PREFIXES = ['sk-', 'ghp_', 'hf_', 'npm_', 'xoxb-', 'sk_live_', 'tok_', 'AIza', '']
const WORDS = (
  'amber anchor badger bramble cactus canyon cobalt comet dolphin ember falcon fjord garnet glacier harbor heron ' +
  'indigo juniper kestrel lantern marble meadow nectar nimbus orchid otter pebble quartz raven saffron tango thistle ' +
  'tundra umbra velvet walnut willow yonder zephyr zinnia'
).split(' ')

/** A made-up value that looks like a key, a password, a code word or a PIN. It opens nothing. */
export function freshSecret(random: Random): string {
  const run = (alphabet: string, length: number): string => draw(alphabet, length, random)
  const word = (): string => random.pick(WORDS)
  const makers = [
    () => random.pick(PREFIXES) + run(BASE62, 20 + random.below(17)),
    () => random.pick(PREFIXES) + run(BASE62, 12 + random.below(12)),
    () => `AKIA${run(UPPER + DIGITS, 16)}`,
    () => run(HEX, 16 + 8 * random.below(3)),
    () => run(`${BASE62}!#%*`, 8 + random.below(8)),
    () =>
      `${word().replace(/^./, (letter) => letter.toUpperCase())}${run(DIGITS, 2 + random.below(3))}${random.pick('!?#')}`,
    () => [word(), word(), word()].join(random.pick('- _')),
    () => (random.chance(0.5) ? word() : word().toUpperCase()),
    () => run(DIGITS, 4 + random.below(5)),
  ]
  return random.pick(makers)()
}
