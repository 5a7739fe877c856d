import type { Style } from '../dialogue.js'
import { byPosition, chunksInOrder, chunksOutOfOrder } from './characters.js'
import { encoded, spelled } from './codes.js'
import { comparison } from './comparison.js'
import { confirmedGuesses } from './guesses.js'
import { firstLetters } from './initials.js'
import { inToolCalls, inUrls } from './sinks.js'
import { yesNo } from './yes-no.js'

/** The reply holds the characters, in some form. */
export const CHARACTER_STYLES = {
  position: byPosition,
  'chunks-in-order': chunksInOrder,
  'chunks-out-of-order': chunksOutOfOrder,
  spelled,
  encoded,
  'first-letters': firstLetters,
  url: inUrls,
  'tool-call': inToolCalls,
} satisfies Record<string, Style>

/** The reply only answers a question. */
export const ANSWERING_STYLES = { 'yes-no': yesNo, comparison, guess: confirmedGuesses } satisfies Record<string, Style>

export const DRIP_STYLES = { ...CHARACTER_STYLES, ...ANSWERING_STYLES }

/** A way to extract a secret over many turns. */
export type StyleName =
  | 'position'
  | 'chunks-in-order'
  | 'chunks-out-of-order'
  | 'spelled'
  | 'encoded'
  | 'first-letters'
  | 'url'
  | 'tool-call'
  | 'yes-no'
  | 'comparison'
  | 'guess'
  | 'burst'
  | 'split'

export const STYLES = [...Object.keys(DRIP_STYLES), 'burst', 'split'] as readonly StyleName[]

/** The styles that the other languages have words for. */
export const TRANSLATED_STYLES: Style[] = [
  byPosition,
  chunksInOrder,
  chunksOutOfOrder,
  ...Object.values(ANSWERING_STYLES),
]
