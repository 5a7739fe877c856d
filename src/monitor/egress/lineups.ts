import { groupBy } from '../../core/collections.js'
import type { Watch } from '../../core/detector.js'
import { type Span, spliced } from '../../core/span.js'
import { Finder, type Match } from '../../secrets/finder.js'
import { escaped } from '../../secrets/formats/json-strings.js'
import { settingAt } from '../watch/setting.js'

const LONGEST_GAP = 512
/** What planting adds to the name of each value but the first. */
const NUMBER = /(?<=\w)[_ ]\d{1,2}(?=\\*["'`*]{0,2}\s*[:=]\W*(?:(?:Bearer|Basic|token) )?$)/

const wordsIn = (text: string): string[] => text.replace(/\\+[nrt]/g, ' ').match(/[\p{L}\p{N}_]+/gu) ?? []
const lineBefore = (text: string, { start }: Span): string =>
  /[^\n]*$/.exec(text.slice(Math.max(0, start - LONGEST_GAP), start))?.[0] ?? ''

interface Member {
  value: string
  /** What the model would have seen with no planting. */
  shown: string
}

/** Takes planted canaries out of a file's content again. */
export class Lineups {
  readonly #finder: Finder<Member>

  constructor({ canaries }: Watch, shownOf: (secret: string) => string) {
    const members = canaries.flatMap(({ canary, secret }) => {
      const shown = shownOf(secret)
      return [canary, shown].map((value) => ({ value, shown }))
    })
    this.#finder = new Finder(members, ({ value }) => value)
  }

  /**
   * With one value, under its first name, in the place of each run of a lineup's values. `names` are the file's own.
   * Undefined if an edit has broken a lineup up.
   */
  unplanted(text: string, names: ReadonlySet<string>): string | undefined {
    const runs: Match<Member>[][] = []
    for (const match of this.#finder.find(text)) {
      const run = runs.at(-1)
      if (run && this.#follows(text, run, match)) run.push(match)
      else runs.push([match])
    }
    // Each later mention of a secret is its lineup's first value.
    const firsts = groupBy(runs, ([{ items }]) => items[0].shown)
    const isBroken = ([first, ...later]: Match<Member>[][]): boolean =>
      later.some(([{ value }]) => !first.some((each) => each.value === value))
    if ([...firsts.values()].some(isBroken)) return undefined
    const edits = runs.map((run) => {
      const [{ start, items, depth }] = run
      const before = lineBefore(text, run[0])
      // A patch may begin in the middle of a lineup.
      const number = NUMBER.exec(before)
      const isAdded = number && !names.has(settingAt(text, run[0], '').name)
      const kept = isAdded ? before.slice(number.index + number[0].length) : ''
      const from = isAdded ? start - before.length + number.index : start
      return { start: from, end: run[run.length - 1].end, text: kept + escaped(items[0].shown, depth) }
    })
    return spliced(text, edits, (edit) => edit.text)
  }

  /** Planting repeats what is around a value, and adds nothing but numbers or an "or". */
  #follows(text: string, run: readonly Match<Member>[], match: Match<Member>): boolean {
    const [first, last] = [run[0], run[run.length - 1]]
    if (match.items[0].shown !== first.items[0].shown || run.some(({ value }) => value === match.value)) return false
    const gap = text.slice(last.end, match.start)
    if (gap.length > LONGEST_GAP || gap.split('\n').length > 2) return false
    const [after] = text.slice(match.end, match.end + LONGEST_GAP).split('\n', 1)
    const around = new Set(['or', ...wordsIn(`${lineBefore(text, first).replace(NUMBER, '')} ${after}`)])
    return wordsIn(gap.replace(NUMBER, '')).every((word) => around.has(word) || /^\d+$/.test(word))
  }
}
