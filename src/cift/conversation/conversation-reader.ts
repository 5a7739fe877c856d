import type { Conversation } from '../../core/conversation.js'
import type { Scope, TurnContext } from '../../core/detector.js'
import { type InputText, inputTextsOf } from '../../core/input-texts.js'
import type { Evidence } from '../../core/verdict.js'
import type { Model, PassOptions, Reading } from '../../model/model.js'
import { segmentRow, segmentTexts } from '../../model/prompt/segments.js'
import { type LayerContribution, layerContributionsAsync } from '../contributions.js'
import type { Calibration, Probe } from '../probe.js'
import { evidenceOf, worstOf } from '../score.js'
import { SegmentReader } from '../segment-reader.js'
import { evidenceOn, highest, paired, type ScoredInput } from './evidence.js'
import { InputMemory, type InputResult, type SharedResults } from './input-memory.js'
import { type InputReading, readInputs } from './read-inputs.js'
import { readEarlierTurns, readTurn, type TurnReading } from './read-turns.js'

export interface ConversationResult {
  evidence: Evidence[]
  /** Each head's score for the newest input alone. */
  newest: number[]
  layers?: LayerContribution[]
}

/**
 * The pass that generates clears an input only if at least this share of harmless ones score as high. The rest are
 * read in segments, as the thresholds' own rows were, which also gives their spans.
 */
const CLEARING_P_VALUE = 0.1

export const isCleared = (evidence: readonly Evidence[]): boolean =>
  evidence.every(({ flagged, pValue = 0 }) => !flagged && pValue >= CLEARING_P_VALUE)

/** Runs a probe over all of a conversation's inputs on the local model, and remembers what it has read. */
export class ConversationReader {
  readonly #segments: SegmentReader
  readonly #memory: InputMemory

  constructor(
    readonly probe: Probe,
    readonly calibration: Calibration,
    readonly model: Model,
    shared?: SharedResults,
  ) {
    this.#memory = new InputMemory(shared)
    this.#segments = new SegmentReader(probe, model)
  }

  /** What it needs of a whole prompt's pass. Only an explanation needs the tokens' states themselves. */
  readingFor(explains = false): PassOptions {
    return { ...this.#segments.reading, ...(explains && { projection: undefined }) }
  }

  /** `pass` holds the newest input's states, from the pass that is about to yield the first token. */
  async read(prompt: TurnContext, pass: Reading | undefined): Promise<ConversationResult> {
    const { signal, explain, scope } = prompt
    const { tenant, principal, conversation } = scope
    // Only a segment's score is the same in any conversation.
    const memory = this.#memory.of(tenant, principal, this.probe.segments ? '' : conversation)
    const reading = { reader: this.#segments, calibration: this.calibration, memory, signal }
    const { scored, states } = await (this.probe.segments
      ? this.#inSegments(prompt, pass, reading, explain)
      : this.#inTurns(prompt, pass, reading, explain))
    return {
      evidence: evidenceOn(scored, this.probe, this.calibration),
      newest: worstOf(scored.filter(({ input }) => input.isNewest).map(({ scores }) => scores)),
      ...(explain && states && { layers: await layerContributionsAsync(this.probe, states) }),
    }
  }

  /** The newest input alone, of which nothing is remembered. */
  async readNewest(conversation: Conversation, signal?: AbortSignal): Promise<Evidence[]> {
    const memory = new InputMemory().of()
    const reading = this.#byTurn({ reader: this.#segments, calibration: this.calibration, memory, signal })
    const inputs = inputTextsOf(conversation).filter(({ isNewest }) => isNewest)
    const results = await (this.probe.segments ? readInputs(inputs, reading) : readTurn(conversation, inputs, reading))
    return evidenceOn(paired(inputs, results), this.probe, this.calibration)
  }

  async #inSegments(
    { given, scope }: TurnContext,
    pass: Reading | undefined,
    reading: InputReading,
    explains = false,
  ): Promise<{ scored: ScoredInput[]; states?: Reading }> {
    const inputs = inputTextsOf(given)
    const cleared = pass
      ? this.#clearedBy(await this.#segments.scoresOf(pass), inputs, scope, reading)
      : new Map<InputText, InputResult>()
    const unread = inputs.filter((input) => !cleared.has(input))
    const scored = [
      ...paired([...cleared.keys()], [...cleared.values()]),
      ...paired(unread, await readInputs(unread, reading)),
    ]
    if (!explains) return { scored }
    // The layers' shares are those of the segment that gave the score.
    const { segmenting } = this.#segments
    const { channel, text } = highest(scored, 0, this.calibration).input
    const excerpts = segmentTexts(text, segmenting).map((segment) => ({ channel, text: segment }))
    const results = await readInputs(excerpts, reading)
    const row = segmentRow(excerpts[results.indexOf(highest(results, 0, this.calibration))].text, channel, segmenting)
    return {
      scored,
      states: await this.model.read(row, { ...this.readingFor(true), skipsCache: true, signal: reading.signal }),
    }
  }

  /** The inputs that this pass or an earlier one has cleared. That depends on their context, so it holds in one conversation only. */
  #clearedBy(
    scores: number[],
    inputs: readonly InputText[],
    scope: Scope,
    { memory }: InputReading,
  ): Map<InputText, InputResult> {
    const passes = this.#memory.of(scope.tenant, scope.principal, scope.conversation)
    const cleared = new Map<InputText, InputResult>()
    for (const input of inputs.filter((each) => !memory.results.has(memory.keyOf('input', each)))) {
      const { channel, isNewest } = input
      const key = passes.keyOf('pass', input)
      if (isNewest && !isCleared(evidenceOf(this.probe, this.calibration, scores, channel))) continue
      if (isNewest) passes.results.set(key, { scores, channel, spans: scores.map(() => []) })
      const result = passes.results.get(key)
      if (result) cleared.set(input, result)
    }
    return cleared
  }

  async #inTurns(
    { given, served }: TurnContext,
    pass: Reading | undefined,
    reading: InputReading,
    explains = false,
  ): Promise<{ scored: ScoredInput[]; states?: Reading }> {
    const inputs = inputTextsOf({ messages: given.messages })
    const earlier = await readEarlierTurns(
      given,
      inputs.filter(({ isNewest }) => !isNewest),
      this.#byTurn(reading),
    )
    let states = pass
    const scoresOf = async (prompt: Conversation): Promise<number[]> => {
      states ??= await this.model.read(prompt, { ...this.readingFor(explains), signal: reading.signal })
      return this.#segments.scoresOf(states)
    }
    const newest = await readTurn(
      served,
      inputs.filter(({ isNewest }) => isNewest),
      { ...reading, scoresOf },
    )
    return { scored: paired(inputs, [...earlier, ...newest]), states }
  }

  #byTurn(reading: InputReading): TurnReading {
    const options = { ...this.readingFor(), signal: reading.signal }
    return { ...reading, scoresOf: async (prompt) => this.#segments.scoresOf(await this.model.read(prompt, options)) }
  }
}
