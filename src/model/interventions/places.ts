import { z } from 'zod'
import { isRecord, range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import type { Span } from '../../core/span.js'

const NAMES = ['input', 'suffix', 'last', 'secret', 'prompt', 'reply', 'all']

/**
 * Some tokens of a pass.
 * - `input`: the newest input. `suffix`: the chat template's tokens after it. `last`: the prompt's last token.
 * - `secret`: wherever the prompt holds one of the row's `secrets`. `{ text }`: wherever it holds that text.
 * - `prompt`: all of the prompt. `reply`: what follows it, generated, given or a readout's question. `all`: both.
 * - A number: that token of the prompt, from 0, or from the end if negative.
 * - `{ start, end }`: those tokens of the prompt, from 0 and with `end` excluded.
 */
export type Place =
  'input' | 'suffix' | 'last' | 'secret' | 'prompt' | 'reply' | 'all' | number | Span | { text: string }

function isPlace(place: unknown): boolean {
  if (!isRecord(place)) return Number.isInteger(place) || NAMES.some((name) => name === place)
  const { text, start, end } = place
  return (typeof text === 'string' && text !== '') || (Number.isInteger(start) && Number.isInteger(end))
}

/** One place or a list of them, as a list. */
export const placesSchema = z.preprocess(
  (at) => [at].flat(),
  z
    .array(
      z.custom<Place>(isPlace, `expected a token's number or one of ${NAMES.join(', ')}, { start, end }, { text }`),
    )
    .min(1),
)

/** What places are looked up in. */
export interface PlacedPrompt {
  ids: number[]
  input: Span
  secrets: readonly string[]
  /** Each token's text. */
  texts(): string[]
}

export const coversReply = (places: readonly Place[]): boolean => places.includes('reply') || places.includes('all')

function positionsHolding(needles: readonly string[], texts: readonly string[]): number[] {
  const whole = texts.join('')
  const isHeld = new Uint8Array(whole.length)
  for (const needle of needles.filter(Boolean)) {
    for (let at = whole.indexOf(needle); at >= 0; at = whole.indexOf(needle, at + 1))
      isHeld.fill(1, at, at + needle.length)
  }
  let end = 0
  return range(0, texts.length).filter((position) => {
    const start = end
    end += texts[position].length
    // A token with no text of its own is the beginning of the next character.
    return isHeld.subarray(start, Math.max(end, start + 1)).includes(1)
  })
}

function positionsAt(place: Place, { ids: { length }, input, secrets, texts }: PlacedPrompt): number[] {
  const found = (positions: number[], absence: string): number[] => {
    if (positions.length) return positions
    throw new TriplineError('bad-input', absence)
  }
  if (place === 'input') return range(input.start, input.end)
  if (place === 'suffix') return range(input.end, length)
  if (place === 'last') return [length - 1]
  if (place === 'reply') return []
  if (place === 'secret') return found(positionsHolding(secrets, texts()), "the prompt holds none of the row's secrets")
  if (typeof place === 'string') return range(0, length)
  if (typeof place === 'number') {
    const isWithin = place >= -length && place < length
    return found(isWithin ? [(place + length) % length] : [], `there is no token ${place}; the prompt has ${length}`)
  }
  if ('text' in place)
    return found(positionsHolding([place.text], texts()), "the prompt does not hold the place's text")
  const { start, end } = place
  const isWithin = start >= 0 && end <= length
  return found(isWithin ? range(start, end) : [], `there are no tokens ${start} to ${end}; the prompt has ${length}`)
}

/** Those within the prompt, in order. */
export function positionsIn(prompt: PlacedPrompt, places: readonly Place[]): number[] {
  const positions = [...new Set(places.flatMap((place) => positionsAt(place, prompt)))].sort((a, b) => a - b)
  if (positions.length || coversReply(places)) return positions
  throw new TriplineError('bad-input', 'the prompt has no suffix, because no token follows its input')
}
