import { cleaning, MAX_DEPTH } from './cleaning.js'
import { AcrosticReader } from './decoders/acrostics.js'
import { CodeReader, RunOnCodeDecoder } from './decoders/codes.js'
import { CompressedDecoder, type InflationBudget } from './decoders/compressed.js'
import { InvisibleBitsDecoder } from './decoders/invisible-bits.js'
import { MarkupDecoder } from './decoders/markup.js'
import { MorseDecoder } from './decoders/morse.js'
import { RadixDecoder } from './decoders/radix.js'
import { RADIXES } from './decoders/radixes.js'
import { ScrambledDecoder } from './decoders/scrambled.js'
import { SpacedDecoder } from './decoders/spaced.js'
import { SpellingReader } from './decoders/spelled.js'
import { WordDecoder } from './decoders/words.js'
import { LengthFilter } from './length-filter.js'
import { LiteralMatcher } from './literal-matcher.js'
import { Matcher, type MatcherInput, type MatchSink } from './matcher.js'
import type { Literal } from './patterns.js'
import type { View } from './piece.js'
import { type Stage, together } from './symbols.js'

export interface ScanContext extends MatchSink {
  literals: readonly Literal[]
  inflation: InflationBudget
}

/** Shorter secrets would match gathered initials by chance. */
const SHORTEST_GATHERED = 3
const SHORTEST_NESTED = 12

function matchers(context: ScanContext, view: View, reading: MatcherInput): Stage {
  const literals = context.literals.filter(({ text }) => view === 'running' || text.length >= SHORTEST_GATHERED)
  const matcher = new Matcher(context, view, reading)
  return literals.length ? together([matcher, new LiteralMatcher(literals, context.report)]) : matcher
}

/** A decoder's output is always matched as it is. Only where it runs on is it cleaned and decoded again. */
function decoded(context: ScanContext, depth: number, view: View): Stage {
  const further = (): Stage => cleanedAndDecoded(context, depth, matchers(context, view, 'cleaned'))
  return together([matchers(context, view, 'decoded'), new LengthFilter(SHORTEST_NESTED, further)])
}

function decoders(context: ScanContext, depth: number): Stage[] {
  const running = (): Stage => decoded(context, depth + 1, 'running')
  const gathered = (): Stage => decoded(context, depth + 1, 'gathered')
  // Initials and short pieces are mostly noise, and there are many. They are matched, but not decoded further.
  const matched = (): Stage => matchers(context, 'gathered', 'decoded')
  return [
    ...RADIXES.map((radix) => new RadixDecoder(radix, running)),
    new CompressedDecoder(context.inflation, running),
    new RunOnCodeDecoder(running),
    new ScrambledDecoder(running, 'digits'),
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

function cleanedAndDecoded(context: ScanContext, depth: number, matching: Stage): Stage {
  if (depth === MAX_DEPTH) return cleaning(matching)
  const running = (): Stage => decoded(context, depth + 1, 'running')
  const cleaned = together([matching, ...decoders(context, depth)])
  return together([
    new InvisibleBitsDecoder(running),
    new ScrambledDecoder(running, 'escapes'),
    cleaning(together([new ScrambledDecoder(running, 'escapes'), cleaning(cleaned, MAX_DEPTH - 1)]), 1),
  ])
}

/** All the ways to read a text: as it is, cleaned, and through each decoder, whose output is read in the same ways. */
export function readingsOf(context: ScanContext, matcher: Matcher): Stage {
  const literals = context.literals.length ? [new LiteralMatcher(context.literals, context.report)] : []
  return together([
    matchers(context, 'running', 'original'),
    cleanedAndDecoded(context, 0, together([matcher, ...literals])),
  ])
}
