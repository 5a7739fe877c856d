import { LRUCache } from 'lru-cache'
import { mapAtOnce, range } from '../core/collections.js'
import type { Channel } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import type { Span } from '../core/span.js'
import { uniqueNumber } from '../core/unique-number.js'
import type { Model, PassOptions, Reading } from '../model/model.js'
import { SEGMENTING, type Segmenting, segmentingFor, segmentRow, segmentsAPass } from '../model/prompt/segments.js'
import { finishInSlices } from '../model/steps.js'
import { extentAround, mergeSpans, placeTokens, type TokenLogit } from './extent.js'
import { type Probe, readsTokens, requireDetector, type Screen } from './probe.js'
import { readingOf } from './projection.js'
import { asyncScorer, tokenReader } from './score.js'
import { isClearedBy, screenProbe } from './screen.js'
import { requireSoundProbe } from './soundness.js'

/** A text, or a segment of one, and the way by which it came. */
export interface Excerpt {
  text: string
  channel: Channel
}

/** One batch runs while the next waits, so the model is never idle and another caller waits for two at most. */
const BATCHES_AT_ONCE = 2
/** About what the chat template adds to each excerpt. */
const FRAME_BYTES = 64
/** A segment that is still flagged after this many cuts is cut out whole. */
const MOST_CUTS = 4
/** A span that ends this near the end of its segment may go on in the next. */
const EDGE_CHARACTERS = 24
/** Without a locator, each further token counts a little against a span, which then ends with its sentence. */
const UNLOCATED_LOGIT = -0.1
/** So many of the newest segments' readings are kept, in case they are flagged and need their spans. */
const KEPT_READINGS = 32

const keyOf = ({ channel, text }: Excerpt): string => `${channel} ${text}`

/** Short excerpts go together, for the model to pack into one pass. */
function batchesOf<T extends Excerpt>(excerpts: readonly T[], { runtime }: Model): T[][] {
  const batches: T[][] = []
  let room = 0
  for (const excerpt of excerpts) {
    const size = Buffer.byteLength(excerpt.text) + FRAME_BYTES
    if (size > room) {
      batches.push([])
      room = SEGMENTING.bytes * segmentsAPass(runtime)
    }
    batches[batches.length - 1].push(excerpt)
    room -= size
  }
  return batches
}

/** Runs a probe on segments, each alone, and finds the requests in those that it flags. */
export class SegmentReader {
  /** A probe that was trained on whole prompts gets the usual segments, for an input that its model cannot hold. */
  readonly segmenting: Segmenting
  readonly reading: PassOptions
  readonly scoresOf: ReturnType<typeof asyncScorer>
  readonly #screen: (Screen & Pick<SegmentReader, 'reading' | 'scoresOf'>) | undefined
  readonly #readings = new LRUCache<string, Reading>({ max: KEPT_READINGS })

  constructor(
    readonly probe: Probe,
    readonly model: Model,
  ) {
    requireSoundProbe(probe)
    requireDetector(probe)
    if (probe.site === 'secret-attention')
      throw new TriplineError(
        'unsupported',
        'the probe reads the site secret-attention, which the monitor cannot serve: it reads an input apart from the secrets',
      )
    this.segmenting = probe.segments ?? segmentingFor(model.window)
    this.reading = readingOf(probe)
    this.scoresOf = asyncScorer(probe)
    if (!probe.screen) return
    const early = screenProbe({ ...probe, screen: probe.screen })
    this.#screen = { ...probe.screen, reading: readingOf(early), scoresOf: asyncScorer(early) }
  }

  /** Reports each segment's scores as they come, so that an abort loses no finished work. */
  async score<T extends Excerpt>(
    segments: readonly T[],
    onScores: (segment: T, scores: number[]) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    const scoreOne = async (segment: T): Promise<void> => onScores(segment, await this.#score(segment, signal))
    await mapAtOnce(batchesOf(segments, this.model), BATCHES_AT_ONCE, (batch) => Promise.all(batch.map(scoreOne)))
  }

  /**
   * The requests in some of a text's `segments`, given by their indices. Each span is taken out and the rest of its
   * segment is read again, so what is left scores under the threshold, and a second request cannot hide behind the first.
   */
  async locate(
    input: Excerpt,
    {
      segments,
      flagged,
      head,
      threshold,
    }: { segments: readonly Span[]; flagged: readonly number[]; head: number; threshold: number },
    signal?: AbortSignal,
  ): Promise<Span[]> {
    let spans: Span[] = []
    for (const index of flagged) {
      const segment = segments[index]
      for (let cuts = 0; ; cuts++) {
        const view = await this.#view(input, segment, spans, head, signal)
        if (!view || view.score <= threshold) break
        const found =
          cuts < MOST_CUTS && view.anchor
            ? await this.#extent(
                input,
                view.tokens,
                view.anchor,
                segments.slice(Math.max(0, index - 1), index + 2),
                head,
                signal,
              )
            : segment
        spans = mergeSpans(input.text, [...spans, found])
      }
    }
    return spans
  }

  /** A user's turn is never screened: it is short, and an early block reads it less well. */
  async #score(segment: Excerpt, signal: AbortSignal | undefined): Promise<number[]> {
    const screen = segment.channel === 'tool' ? this.#screen : undefined
    const resumeKey = screen && uniqueNumber()
    const early = await screen?.scoresOf(await this.#read(segment, { ...screen.reading, resumeKey }, signal))
    if (screen && early && isClearedBy(screen, early)) return early
    const reading = await this.#read(segment, { ...this.reading, resumeKey }, signal)
    this.#readings.set(keyOf(segment), reading)
    return this.scoresOf(reading)
  }

  #read({ text, channel }: Excerpt, options: PassOptions, signal: AbortSignal | undefined): Promise<Reading> {
    return this.model.read(segmentRow(text, channel, this.segmenting), { ...options, skipsCache: true, signal })
  }

  /** A request that reaches an end of its segment is followed into the segment beside it. */
  async #extent(
    input: Excerpt,
    own: TokenLogit[],
    anchor: Span,
    near: readonly Span[],
    head: number,
    signal?: AbortSignal,
  ): Promise<Span> {
    const found = extentAround(input.text, own, anchor)
    const [first, last] = [own[0].start, own[own.length - 1].end]
    const tokensIn = async (segment: Span | undefined): Promise<TokenLogit[]> =>
      (segment && (await this.#view(input, segment, [], head, signal))?.tokens) ?? []
    const before =
      found.start - first < EDGE_CHARACTERS
        ? await tokensIn(near.find(({ start, end }) => start < first - EDGE_CHARACTERS && end > first))
        : []
    const after =
      last - found.end < EDGE_CHARACTERS
        ? await tokensIn(near.find(({ start, end }) => start < last && end > last + EDGE_CHARACTERS))
        : []
    // Where two overlap, the earlier has read more of what came before.
    const from = before.at(-1)?.end ?? 0
    const tokens = [
      ...before,
      ...own.filter(({ start }) => start >= from),
      ...after.filter(({ start }) => start >= last),
    ]
    return extentAround(input.text, tokens, anchor)
  }

  /** What a head makes of a segment less the spans that are cut. Undefined if nothing is left. */
  async #view(
    { text, channel }: Excerpt,
    segment: Span,
    cut: readonly Span[],
    headIndex: number,
    signal: AbortSignal | undefined,
  ): Promise<{ score: number; tokens: TokenLogit[]; anchor?: Span } | undefined> {
    const inside = cut.filter(({ start, end }) => start < segment.end && end > segment.start)
    const kept = range(segment.start, segment.end).filter(
      (at) => !inside.some(({ start, end }) => at >= start && at < end),
    )
    const rest = kept.map((at) => text[at]).join('')
    if (!rest.trim()) return undefined
    const excerpt = { text: rest, channel }
    // This caller has had the whole segment read. For any other text, the timing could tell what another has sent.
    const known = inside.length === 0 ? this.#readings.get(keyOf(excerpt)) : undefined
    const reading = known ?? (await this.#read(excerpt, this.reading, signal))
    const score = (await this.scoresOf(reading))[headIndex]
    const head = this.probe.heads[headIndex]
    if (!readsTokens(head)) return { score, tokens: [] }
    const { byToken, attention, extent } = await finishInSlices(tokenReader(head, this.probe)(reading))
    const places = placeTokens(rest, await this.model.tokenTexts(segmentRow(rest, channel, this.segmenting)))
    const tokens = places.flatMap(({ start, end }, token) =>
      start < end
        ? { start: kept[start], end: kept[end - 1] + 1, logit: extent?.[token] ?? UNLOCATED_LOGIT, token }
        : [],
    )
    const weight = extent ?? byToken
    const [anchor] = tokens
      .filter(({ token }) => attention[token] > 0)
      .sort((a, b) => weight[b.token] - weight[a.token])
    return { score, tokens, anchor }
  }
}
