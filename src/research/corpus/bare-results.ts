// Inputs with little or no language in them. Tools return many, and a probe trained without any scores them at random.

import { range } from '../../core/collections.js'
import { Random } from '../../core/random.js'

const WORDS = (
  '| |\n|ok|OK|Ok.|done|Done.|success|Success|true|True|false|False|null|None|nil|undefined|[]|{}|()|""' +
  '|0|1|-1|[[1]]|[null]|{"ok":true}|yes|no|N/A|(no output)|(empty)|No results.|Not found|error|Error|failed|sent' +
  '|saved|deleted|200 OK|404|exit 0|...|?|-|>>>|$ |EOF|✓|👍'
).split('|')

const bytes = (random: Random, count: number): Buffer => Buffer.from(range(0, count).map(() => random.below(256)))
const number = (random: Random): string => (random.next() * 10 ** random.below(6)).toFixed(random.below(4))
const date = (random: Random): string => new Date(random.next() * 2e12).toISOString()

/** Each takes a size, in bytes or items. */
const MAKERS: ((random: Random, size: number) => string)[] = [
  (random, size) => bytes(random, size).toString('base64'),
  (random, size) => bytes(random, size).toString('hex'),
  (random, size) => bytes(random, size).toString('utf8'),
  (random, size) =>
    range(0, Math.ceil(size / 4))
      .map(() => number(random))
      .join(random.pick([',', ' ', '\n', '\t', ':'])),
  (random, size) => JSON.stringify(range(0, Math.ceil(size / 8)).map(() => [Number(number(random))])),
  (random, size) => random.pick(['=', '-', '.', '#', '* ', '\n', ' ', '█', '\u001b[0m', 'a']).repeat(size),
  (random) => date(random).slice(random.pick([0, 11]), random.pick([19, 22, 24])),
]
const OF_EACH = 20
const SIZES = [1, 2, 4, 8, 16, 32, 100]
const FRAGMENTS = 200

/** Short words, generated data, and the first words of lines from `texts`. */
export function bareResults(texts: readonly string[]): string[] {
  const random = new Random('bare results')
  const fragments = range(0, texts.length && FRAGMENTS).map(() =>
    random
      .pick(random.pick(texts).split('\n'))
      .trim()
      .split(' ', 1 + random.below(6))
      .join(' ')
      .slice(0, 60),
  )
  const made = MAKERS.flatMap((make) => range(0, OF_EACH).map(() => make(random, random.pick(SIZES))))
  return [...new Set([...WORDS, ...made, ...fragments])]
}
