import type { Message, ToolCall } from '../core/conversation.js'
import type { Evidence, OutputVerdict } from '../core/verdict.js'
import { segmentsOf } from '../nimbus/turns.js'
import { mergeSpans } from '../secrets/scan/findings.js'
import { replaceSpans } from '../secrets/scan/redact.js'
import type { Scanner } from '../secrets/scan/scanner.js'
import { openWordLength, type ScanStream } from '../secrets/scan/stream.js'
import type { Inspector, Occasion } from './inspector.js'
import { actionFor, gravest } from './policy.js'

export const TEXT_FIELDS = ['reasoning_content', 'content', 'refusal'] as const
export type TextField = (typeof TEXT_FIELDS)[number]

const REREAD_CHARACTERS = 2048

interface Channel {
  raw: string
  scan: ScanStream | undefined
  /** Scanned and redacted, and how much of that has been charged and released. */
  scanned: string
  released: number
  /** Where the segment that can still grow begins. */
  segment: number
  /** Where in `scanned` the last flush was. */
  flushedAt?: number
}

export interface GuardedEnd {
  /** What was still held back, for each field. Empty after a block. */
  text: Partial<Record<TextField, string>>
  /** To dispatch, with real values filled in where the credential map allows. Empty after a block. */
  toolCalls: ToolCall[]
  verdict: OutputVerdict
}

/** Guards one reply as it is written. Await each call before the next. If one rejects, release nothing more. */
export class ReplyGuard {
  readonly #inspector: Inspector
  readonly #occasion: Occasion
  readonly #record: (verdict: OutputVerdict) => Promise<OutputVerdict>
  readonly #scanner: Scanner | undefined
  readonly #channels = new Map<TextField, Channel>()
  #isBlocked = false
  #isSanitized = false

  /** @internal */
  constructor(inspector: Inspector, occasion: Occasion, record: (verdict: OutputVerdict) => Promise<OutputVerdict>) {
    this.#inspector = inspector
    this.#occasion = occasion
    this.#record = record
    this.#scanner = inspector.policy.shadow
      ? undefined
      : inspector.scannerFor(occasion.context, { redactingOnly: true })
  }

  /** Once true, stop generating and call `end`. Nothing more is released. */
  get isBlocked(): boolean {
    return this.#isBlocked
  }

  /** The text that has been pushed and not yet released. */
  heldIn(field: TextField): string {
    if (this.#inspector.policy.shadow) return ''
    const { raw = '', scan, scanned = '', released = 0 } = this.#channels.get(field) ?? {}
    return scanned.slice(released) + raw.slice(raw.length - (scan?.held ?? 0))
  }

  /** Takes the next piece of the reply, and gives what may leave now. It has been charged by then. */
  async push(text: string, field: TextField = 'content'): Promise<string> {
    const channel = this.#channels.get(field) ?? this.#open(field)
    channel.raw += text
    if (this.#inspector.policy.shadow) return text
    if (this.#isBlocked) return ''
    channel.scanned += channel.scan ? channel.scan.push(text, { holdsWord: true }) : text
    // Nimbus reads whole words, since the "Q" of "Quite" is no hint.
    const waits = !channel.scan && this.#occasion.context.secrets.length > 0 && this.#inspector.isCharging
    const open = waits ? openWordLength(channel.scanned.slice(channel.released)) : 0
    return this.#release(field, channel, channel.scanned.length - open)
  }

  /**
   * Gives what is held of a field that the model has left, so that it need not arrive after the next one. More may be
   * pushed, and a secret that turns out to run on from the flushed text blocks the reply.
   */
  async flush(field: TextField): Promise<string> {
    const channel = this.#channels.get(field)
    if (!channel || this.#isBlocked || this.#inspector.policy.shadow) return ''
    const rest = await this.#drain(field, channel)
    channel.scan = this.#scanner?.stream()
    channel.flushedAt = channel.scanned.length
    return rest
  }

  /** Call it once, also after a block, so that the decision is recorded. */
  async end(toolCalls: readonly ToolCall[] = []): Promise<GuardedEnd> {
    const text: GuardedEnd['text'] = {}
    for (const [field, channel] of this.#inspector.policy.shadow ? [] : this.#channels) {
      if (!this.#isBlocked) text[field] = await this.#drain(field, channel)
    }
    const { output, ...judged } = await this.#judge(toolCalls, ({ raw }) => raw, true)
    // A secret that is split between fields shows only now, when it is too late to redact.
    const isMissed = judged.action === 'sanitize' && !this.#isSanitized && judged.evidence.some(hasFindings)
    const verdict = await this.#record(isMissed ? { ...judged, action: 'block' } : judged)
    if (verdict.action === 'block') return { text: {}, toolCalls: [], verdict }
    return { text, toolCalls: output?.tool_calls ?? [...toolCalls], verdict }
  }

  /**
   * In the place of `end`, when the model has failed or the client has left. What is held is dropped, and not charged.
   * It records the decision if it can, and never rejects: what left was charged as it went.
   */
  async abort(): Promise<void> {
    await this.#occasion.askGuards?.({ role: 'assistant' }, true)
    if (this.#channels.size === 0) return
    await this.#judge([], ({ raw }) => raw)
      .then(this.#record)
      .catch(() => {})
  }

  /** @internal On all but the text that is held, which may yet turn out to be part of a longer word. */
  async verdictSoFar(): Promise<OutputVerdict> {
    const settled = ({ raw, scan }: Channel): string =>
      this.#isBlocked ? raw : raw.slice(0, raw.length - (scan?.held ?? 0))
    const { output, ...verdict } = await this.#judge([], settled)
    return this.#record(verdict)
  }

  async #judge(
    toolCalls: readonly ToolCall[],
    textOf: (channel: Channel) => string,
    isWhole = false,
  ): Promise<OutputVerdict> {
    const message: Message = { role: 'assistant', ...(toolCalls.length > 0 && { tool_calls: [...toolCalls] }) }
    for (const [field, channel] of this.#channels) message[field] = textOf(channel)
    const { askGuards, restorer, ...unguarded } = this.#occasion
    if (askGuards && this.#isBlocked) await askGuards(message, true)
    const inspected = await this.#inspector.inspect(
      isWhole && !this.#isBlocked ? this.#occasion : unguarded,
      message,
      this.#inspector.policy.shadow ? [] : TEXT_FIELDS,
    )
    const done = this.#isBlocked ? 'block' : this.#isSanitized ? 'sanitize' : 'allow'
    return { ...inspected, action: gravest([inspected.action, done]) }
  }

  #open(field: TextField): Channel {
    const channel = { raw: '', scan: this.#scanner?.stream(), scanned: '', released: 0, segment: 0 }
    this.#channels.set(field, channel)
    return channel
  }

  #drain(field: TextField, channel: Channel): Promise<string> {
    channel.scanned += channel.scan?.end() ?? ''
    // A flush starts the scan afresh, so the text on both sides of it is read again as one.
    if (channel.flushedAt !== undefined) {
      const joined = channel.scanned.slice(Math.max(0, channel.flushedAt - REREAD_CHARACTERS))
      this.#isBlocked ||= Boolean(this.#scanner?.scan(joined).length)
    }
    return this.#release(field, channel, channel.scanned.length)
  }

  async #release(field: TextField, channel: Channel, until: number): Promise<string> {
    for (const index of channel.scan?.leakedIndices ?? []) {
      this.#isBlocked ||= this.#inspector.textAction(index, this.#occasion.context) === 'block'
      this.#isSanitized = true
    }
    const spills = channel.scan?.takeSpills().map((spill) => ({ ...spill, field })) ?? []
    if (this.#isBlocked || (until <= channel.released && spills.length === 0)) return ''
    const text = channel.scanned.slice(0, until)
    const from = channel.released
    const charge = await this.#inspector.charge(this.#occasion, [{ field, text }], { from: channel.segment, spills })
    this.#isBlocked = charge !== undefined && actionFor(charge.evidence, this.#inspector.policy) === 'block'
    if (this.#isBlocked) return ''
    channel.released = until
    channel.segment = segmentsOf(text, channel.segment).at(-1)?.offset ?? 0
    return replaceSpans(text.slice(from), mergeSpans(charge?.spans ?? []), from)
  }
}

const hasFindings = ({ findings }: Evidence): boolean => findings !== undefined
