import { cleaning, MAX_DEPTH } from './cleaning.js'
import { AcrosticReader } from './decoders/acrostics.js'
import { CodeReader, RunOnCodeDecoder } from './decoders/codes.js'
import { InvisibleBitsDecoder } from './decoders/invisible-bits.js'
import { MarkupDecoder } from './decoders/markup.js'
import { MorseDecoder } from './decoders/morse.js'
import { RadixDecoder } from './decoders/radix.js'
import { RADIXES } from './decoders/radixes.js'
import { SpellingReader } from './decoders/spelled.js'
import { TurnedDecoder } from './decoders/turned.js'
import { WordDecoder } from './decoders/words.js'
import { LiteralMatcher } from './literal-matcher.js'
import { Matcher, type Search } from './matcher.js'
import type { Literal } from './patterns.js'
import type { View } from './piece.js'
import { type Stage, together } from './symbols.js'

export interface Hunt extends Search {
  literals: readonly Literal[]
}

/** Any single letter is an initial somewhere. */
const SHORTEST_GATHERED = 3

function literalMatchers({ literals, report }: Hunt, view: View): Stage[] {
  const sought = literals.filter(({ text }) => view === 'running' || text.length >= SHORTEST_GATHERED)
  return sought.length ? [new LiteralMatcher(sought, report)] : []
}

function decoders(hunt: Hunt, depth: number): Stage[] {
  const running = (): Stage => readingsOf(hunt, depth + 1, 'running')
  const gathered = (): Stage => readingsOf(hunt, depth + 1, 'gathered')
  // Initials and short pieces are mostly noise, and there are many. They are matched, but not decoded further.
  const matched = (): Stage => together([new Matcher(hunt, 'gathered'), ...literalMatchers(hunt, 'gathered')])
  return [
    ...RADIXES.map((radix) => new RadixDecoder(radix, running)),
    new RunOnCodeDecoder(running),
    new TurnedDecoder(running),
    new MorseDecoder(gathered),
    new MarkupDecoder(gathered),
    new WordDecoder([
      new SpellingReader(gathered, matched),
      new AcrosticReader(matched),
      new CodeReader(running, matched),
    ]),
  ]
}

/** All the ways to read one text: as it is, cleaned, and through each decoder, whose output is read in the same ways. */
export function readingsOf(hunt: Hunt, depth: number, view: View, matcher = new Matcher(hunt, view)): Stage {
  const isDeepest = depth === MAX_DEPTH
  return together([
    new Matcher(hunt, view, 'untouched'),
    ...literalMatchers(hunt, view),
    ...(isDeepest ? [] : [new InvisibleBitsDecoder(() => readingsOf(hunt, depth + 1, 'running'))]),
    cleaning(together([matcher, ...literalMatchers(hunt, view), ...(isDeepest ? [] : decoders(hunt, depth))])),
  ])
}
