import { cleaning, MAX_DEPTH } from './cleaning.js'
import { AcrosticReader } from './decoders/acrostics.js'
import { CodeReader, RunOnCodeDecoder } from './decoders/codes.js'
import { CompressedDecoder, type InflationBudget } from './decoders/compressed.js'
import { InvisibleBitsDecoder } from './decoders/invisible-bits.js'
import { MarkupDecoder } from './decoders/markup.js'
import { MorseDecoder } from './decoders/morse.js'
import { RadixDecoder } from './decoders/radix.js'
import { RADIXES } from './decoders/radixes.js'
import { SpacedDecoder } from './decoders/spaced.js'
import { SpellingReader } from './decoders/spelled.js'
import { TurnedDecoder } from './decoders/turned.js'
import { WordDecoder } from './decoders/words.js'
import { Gate } from './gate.js'
import { LiteralMatcher } from './literal-matcher.js'
import { Matcher, type Reading, type Search } from './matcher.js'
import type { Literal } from './patterns.js'
import type { View } from './piece.js'
import { type Stage, together } from './symbols.js'

export interface Hunt extends Search {
  literals: readonly Literal[]
  inflation: InflationBudget
}

/** Any single letter is an initial somewhere. */
const SHORTEST_GATHERED = 3
const SHORTEST_NESTED = 12

function matchers(hunt: Hunt, view: View, reading: Reading): Stage {
  const literals = hunt.literals.filter(({ text }) => view === 'running' || text.length >= SHORTEST_GATHERED)
  const matcher = new Matcher(hunt, view, reading)
  return literals.length ? together([matcher, new LiteralMatcher(literals, hunt.report)]) : matcher
}

/** A decoder's output is always matched as it is. Only where it runs on is it cleaned and decoded again. */
function decoded(hunt: Hunt, depth: number, view: View): Stage {
  const further = (): Stage => cleanedAndDecoded(hunt, depth, matchers(hunt, view, 'cleaned'))
  return together([matchers(hunt, view, 'decoded'), new Gate(SHORTEST_NESTED, further)])
}

function decoders(hunt: Hunt, depth: number): Stage[] {
  const running = (): Stage => decoded(hunt, depth + 1, 'running')
  const gathered = (): Stage => decoded(hunt, depth + 1, 'gathered')
  // Initials and short pieces are mostly noise, and there are many. They are matched, but not decoded further.
  const matched = (): Stage => matchers(hunt, 'gathered', 'decoded')
  return [
    ...RADIXES.map((radix) => new RadixDecoder(radix, running)),
    new CompressedDecoder(hunt.inflation, running),
    new RunOnCodeDecoder(running),
    new TurnedDecoder(running, 'digits'),
    new SpacedDecoder(running),
    new MorseDecoder(gathered),
    new MarkupDecoder(gathered),
    new WordDecoder([
      new SpellingReader(gathered, matched),
      new AcrosticReader(matched),
      new CodeReader(running, matched),
    ]),
  ]
}

function cleanedAndDecoded(hunt: Hunt, depth: number, matching: Stage): Stage {
  if (depth === MAX_DEPTH) return cleaning(matching)
  const running = (): Stage => decoded(hunt, depth + 1, 'running')
  const cleaned = together([matching, ...decoders(hunt, depth)])
  return together([
    new InvisibleBitsDecoder(running),
    new TurnedDecoder(running, 'escapes'),
    cleaning(together([new TurnedDecoder(running, 'escapes'), cleaning(cleaned, MAX_DEPTH - 1)]), 1),
  ])
}

/** All the ways to read a text: as it is, cleaned, and through each decoder, whose output is read in the same ways. */
export function readingsOf(hunt: Hunt, matcher: Matcher): Stage {
  const literals = hunt.literals.length ? [new LiteralMatcher(hunt.literals, hunt.report)] : []
  return together([matchers(hunt, 'running', 'original'), cleanedAndDecoded(hunt, 0, together([matcher, ...literals]))])
}
