import { contentText, type Message, type ToolCall } from '../core/conversation.js'
import type { Chunk, TextFilter, TurnContext } from '../core/detector.js'
import type { Action, OutputVerdict } from '../core/verdict.js'
import { JsonMarks } from '../secrets/scan/json-marks.js'
import { wordFilter } from '../secrets/urls.js'
import type { CheckedReply, ReplyOptions } from './check-reply.js'
import type { Egress } from './egress/egress.js'
import type { Pipeline } from './pipeline.js'
import { gravest, streamAction } from './policy.js'

/** The fields of a reply that can be streamed. */
export type TextField = 'reasoning_content' | 'content' | 'refusal'

export interface GuardedEnd {
  /** What was still held back, for each field. Empty after a block. */
  text: { reasoning_content?: string; content?: string; refusal?: string }
  /** To dispatch, with real values filled in where they may go. Empty after a block. */
  toolCalls: ToolCall[]
  verdict: OutputVerdict
}

/** @internal The turn's side of a stream. */
export interface GuardedTurn {
  pipeline: Pipeline
  context: TurnContext
  egress(): Egress
  /** Checks the reply as a whole, and records the decision. */
  check(message: Message, options: ReplyOptions): Promise<CheckedReply>
  abandon(): Promise<void>
}

interface Field {
  written: string
  filters: TextFilter[]
}

/** More than may lie between two fragments of a secret. */
const REREAD_CHARACTERS = 800

function jsonFilter(): TextFilter {
  const marks = new JsonMarks()
  return {
    get held() {
      return marks.held
    },
    push: ({ text, isFlush }) => ({ text: marks.push(text, isFlush) }),
  }
}

/** Guards one reply as it is written. Await each call before the next. If one rejects, release nothing more. */
export class ReplyGuard {
  readonly #turn: GuardedTurn
  readonly #options: { choice: number; isDry?: boolean }
  readonly #fields = new Map<TextField, Field>()
  /** Shadow mode lets all text through. None leaves before the end if it may hold a call, or a detector has no filter for it. */
  readonly #mode: 'pass' | 'filter' | 'hold'
  #done: Action = 'allow'
  /** How much of the content `verdictSoFar` has found nothing in. */
  #cleanUntil = 0

  /** @internal */
  constructor(turn: GuardedTurn, options: { choice: number; isDry?: boolean }) {
    this.#turn = turn
    this.#options = options
    const { policy, detectors } = turn.pipeline
    const mustHold =
      turn.context.hasTextCalls ||
      detectors.some(({ checkReply, filter, readsText = true }) => checkReply && readsText && !filter)
    this.#mode = policy.shadow ? 'pass' : mustHold ? 'hold' : 'filter'
  }

  /** Once true, stop generating and call `end`. Nothing more is released. */
  get isBlocked(): boolean {
    return this.#done === 'block'
  }

  /** The text that has been pushed and not yet released. */
  heldIn(field: TextField): string {
    const { written = '', filters = [] } = this.#fields.get(field) ?? {}
    return this.#mode === 'hold' ? written : filters.reduce((held, filter) => filter.held + held, '')
  }

  /** Takes the next piece of the reply, and gives what may leave now. It has been charged by then. */
  push(text: string, field: TextField = 'content'): Promise<string> {
    const opened = this.#fields.get(field) ?? this.#open(field)
    opened.written += text
    return this.#filter(opened, { text })
  }

  /**
   * Gives what is held of a field that the model has left, so that it need not arrive after the next one. More may be
   * pushed, and a secret that turns out to run on from the flushed text blocks the reply.
   */
  async flush(field: TextField): Promise<string> {
    const opened = this.#fields.get(field)
    return opened ? this.#filter(opened, { text: '', isFlush: true }) : ''
  }

  /** Call it once, also after a block, so that the decision is recorded. */
  async end(toolCalls: readonly ToolCall[] = []): Promise<GuardedEnd> {
    const { text, verdict: checked } = await this.finish(toolCalls)
    const { output, ...verdict } = checked
    if (verdict.action === 'block') return { text: {}, toolCalls: [], verdict }
    return { text, toolCalls: output?.tool_calls ?? [...toolCalls], verdict }
  }

  /** @internal The same, with all that a relay needs. After a block, `text` is there only if nothing was found in it. */
  async finish(
    toolCalls: readonly ToolCall[],
    unknown?: Pick<ReplyOptions, 'unknown' | 'signed'>,
  ): Promise<CheckedReply & Pick<GuardedEnd, 'text'>> {
    const text: GuardedEnd['text'] = {}
    for (const field of this.#fields.keys()) text[field] = await this.flush(field)
    const calls = toolCalls.length > 0 && { tool_calls: [...toolCalls] }
    const message = { ...this.#message(({ written }) => written), ...calls }
    const checked = await this.#check(message, { ...unknown })
    const { action, evidence, output = message } = checked.verdict
    const isTextFlagged = evidence.some(({ findings }) => findings?.some(({ field }) => field in text))
    if (action === 'block') return { ...checked, text: this.#mode === 'hold' || isTextFlagged ? {} : text }
    if (this.#mode === 'hold')
      for (const field of this.#fields.keys()) text[field] = field === 'content' ? contentText(output) : output[field]
    return { ...checked, text }
  }

  /**
   * In the place of `end`, when the model has failed or the client has left. What is held is dropped, and not charged.
   * It records the decision if it can, and never rejects: what left was charged as it went.
   */
  async abort(): Promise<void> {
    await this.#turn.abandon()
    if (this.#fields.size === 0) return
    const message = this.#message(({ written }) => written)
    await this.#check(message, { isPartial: true, streamed: this.#mode === 'pass' ? undefined : this.#done }).catch(
      () => {},
    )
  }

  /** @internal On all but the text that the first filter holds, which may yet turn out to be part of a longer word. */
  async verdictSoFar(): Promise<OutputVerdict> {
    const settled = ({ written, filters: [first] }: Field): string =>
      this.#mode === 'hold' ? '' : written.slice(0, written.length - (this.isBlocked ? 0 : (first?.held.length ?? 0)))
    const from = this.#done === 'allow' ? Math.max(0, this.#cleanUntil - REREAD_CHARACTERS) : 0
    const message = this.#message((field) => settled(field).slice(from))
    const { output, ...verdict } = (await this.#check(message, { isPartial: true })).verdict
    const isClean = !verdict.evidence.some(({ findings }) => findings)
    this.#cleanUntil = isClean ? from + contentText(message).length : 0
    // A finding's offsets count from the start.
    return isClean || from === 0 || verdict.action === 'block' ? verdict : this.verdictSoFar()
  }

  #message(textOf: (field: Field) => string): Message {
    return { role: 'assistant', ...Object.fromEntries([...this.#fields].map(([name, field]) => [name, textOf(field)])) }
  }

  #check(message: Message, options: ReplyOptions): Promise<CheckedReply> {
    const streamed = this.#mode === 'filter' ? this.#done : undefined
    return this.#turn.check(message, { choice: this.#options.choice, streamed, ...options })
  }

  #open(field: TextField): Field {
    const { pipeline, context, egress } = this.#turn
    const detectors = this.#mode === 'filter' ? pipeline.detectors : []
    const filters = detectors.flatMap((detector) => detector.filter?.(context, { ...this.#options, field }) ?? [])
    const isSigned = field === 'reasoning_content' && context.isReasoningSigned
    if (this.#mode === 'filter' && context.standIns?.length && !isSigned && egress().restoresText)
      filters.unshift(wordFilter((text) => ({ text: egress().toUser(text) })))
    if (filters.length > 0 && field === 'content') filters.push(jsonFilter())
    const opened = { written: '', filters }
    this.#fields.set(field, opened)
    return opened
  }

  async #filter({ filters }: Field, given: Chunk): Promise<string> {
    let chunk = given
    for (const filter of filters) {
      if (this.isBlocked) break
      const { evidence = [], isTooLate = false, ...next } = await filter.push(chunk)
      this.#done = gravest([this.#done, streamAction(evidence, isTooLate, this.#turn.pipeline.policy)])
      chunk = next
    }
    return this.isBlocked || this.#mode === 'hold' ? '' : chunk.text
  }
}
