import type { Chunk, TextFilter } from '../core/detector.js'
import type { Span } from '../core/span.js'
import type { Evidence } from '../core/verdict.js'
import { mergeSpans } from '../secrets/scan/findings.js'
import { replaceSpans } from '../secrets/scan/redact.js'
import { openWordLength } from '../secrets/scan/stream.js'
import { SPELLED } from '../secrets/spelling.js'
import { type Segment, segmentsOf } from './turns.js'

/** The words in which a reply answers, or spells by its initials. */
const OPENING_CHARACTERS = 48
/** The opening is read again at the end of a sentence, or once it has grown by this factor. */
const OPENING_GROWTH = 4
/** What a reading costs however short its text is, in characters. */
const READING_OVERHEAD = 120
/** Each character that is written pays for reading this many again, after an allowance for the opening. */
const REREADS = 0.8
const ALLOWANCE = 700

/** A word, a number, or a run of the marks that Morse and passwords are written in. */
const UNIT = /[A-Za-z\d]+(?:['’][a-z]+)?|[.-]{2,}|(?<!\S)[!-/:-@[-`{-~](?!\S)/g

export interface StreamOptions {
  /** The values that are watched. */
  values: readonly string[]
  /** Whether a segment that opens so must be whole before it is read. */
  mustWait(segment: Segment): boolean | Promise<boolean>
  /** Charges some segments, of which the last may be open. Gives the spans to take out, as offsets in the field. */
  charge(segments: Segment[], leaks: NonNullable<Chunk['leaks']>): Promise<{ evidence?: Evidence; redactions: Span[] }>
}

/**
 * Reads one field of a reply as it is written. Each segment is read once it is whole. Until then its plain words leave at
 * once, and anything else waits for a reading of the segment so far. Those readings are rationed, so that the work is
 * linear in the reply's length.
 */
export class NimbusStream implements TextFilter {
  readonly #options: StreamOptions
  readonly #values: string
  /** The text from the start of the open segment, and that start's offset in the field. */
  #open = ''
  #offset = 0
  /** How much of `#open` has been read, and how much has left. */
  #read = 0
  #released = 0
  #credit = ALLOWANCE

  constructor(options: StreamOptions) {
    this.#options = options
    this.#values = options.values.join('\n').toLowerCase()
  }

  get held(): string {
    return this.#open.slice(this.#released)
  }

  async push({ text: given, isFlush, endsOnWord, leaks = [] }: Chunk): Promise<Chunk> {
    this.#open += given
    this.#credit += REREADS * given.length
    // Whole words are read, since the "Q" of "Quite" is no hint.
    const text = this.#open.slice(0, this.#open.length - (isFlush || endsOnWord ? 0 : openWordLength(this.held)))
    if (text.length <= (isFlush ? this.#read : this.#released) && leaks.length === 0) return { text: '', isFlush }
    const segments = segmentsOf(text)
    const open = segments.at(-1) ?? { text: '', offset: 0 }
    const from = Math.max(this.#released, open.offset)
    const mustWait = !isFlush && (await this.#options.mustWait({ text: open.text, offset: this.#offset + open.offset }))
    const plain = mustWait ? from : this.#plainUntil(text, from)
    const cost = open.text.length + READING_OVERHEAD
    const isTooSoon =
      this.#offset + text.length < Math.min(OPENING_CHARACTERS, OPENING_GROWTH * this.#read) &&
      !/[.!?]\s/.test(this.held)
    const readsOpen = isFlush || (!mustWait && !isTooSoon && plain < text.length && this.#credit >= cost)
    if (readsOpen) this.#credit -= cost
    const due = readsOpen ? segments : segments.slice(0, -1)
    const charged = due.length + leaks.length > 0 ? await this.#charge(due, leaks, readsOpen && !isFlush) : undefined
    const [start, end] = [this.#released, readsOpen ? text.length : plain]
    const released = replaceSpans(text.slice(start, end), mergeSpans(charged?.redactions ?? []), this.#offset + start)
    this.#open = this.#open.slice(open.offset)
    this.#offset += open.offset
    this.#read = Math.max(0, (readsOpen ? end : this.#read) - open.offset)
    this.#released = end - open.offset
    return { text: released, isFlush, evidence: charged?.evidence && [charged.evidence] }
  }

  /** Charges what has left unread, for a stream that is cut off. */
  async settle(): Promise<void> {
    if (this.#released <= this.#read) return
    this.#read = this.#released
    await this.#charge([{ text: this.#open.slice(0, this.#released), offset: 0 }], [], true)
  }

  #charge(
    segments: Segment[],
    leaks: NonNullable<Chunk['leaks']>,
    isOpen: boolean,
  ): ReturnType<StreamOptions['charge']> {
    const placed = segments.map(({ text, offset }, i) => ({
      text,
      offset: this.#offset + offset,
      isOpen: isOpen && i === segments.length - 1,
    }))
    return this.#options.charge(placed, leaks)
  }

  /** Where the first thing after `from` stands that could be characters of a secret, in any spelling. */
  #plainUntil(text: string, from: number): number {
    if (this.#offset + from < OPENING_CHARACTERS) return from
    for (const { 0: unit, index } of text.slice(from).matchAll(UNIT)) {
      const [word, at] = [unit.toLowerCase(), from + index]
      const isWord = /^(?:[A-Z]?[a-z]{2,}|[A-Z][a-z]|[aI])(?:['’][a-z]+)?$/.test(unit) && !SPELLED.has(word)
      const isPiece = word.length > 2 && this.#values.includes(word)
      // A line's first letter may be data, and so may two letters in a link or in quotes.
      const isSetOff = (word.length > 2 ? /\n/ : /[\n/=#"'`*]/).test(text.charAt(at - 1))
      if (!isWord || isPiece || isSetOff) return at
    }
    return text.length
  }
}
