import type { Message } from '../../core/conversation.js'
import type { OutputVerdict } from '../../core/verdict.js'
import { badAnswer } from '../../model/upstream/error.js'
import { combined } from '../../monitor/generation.js'
import { gravest } from '../../monitor/policy.js'
import { type ReplyGuard, TEXT_FIELDS } from '../../monitor/reply-guard.js'
import type { Turn } from '../../monitor/turn.js'
import { choicesOfChunk, choicesOfWhole, metadataOf, type Part } from './answer.js'
import { Draft, type Texts } from './draft.js'
import type { Choice, Completion, Outcome } from './wire.js'

/** Text and tool calls, over all choices. */
export const MAX_REPLY_CHARACTERS = 2 ** 20

type Json = Record<string, unknown>

interface Checked {
  choice: Choice
  verdict: OutputVerdict
}

interface Lane {
  draft: Draft
  guard: ReplyGuard
  isAnswering: boolean
}

/** Takes an upstream's answer through the monitor. The reply is built anew, so no field passes that is not known. */
export class Relay {
  readonly #turn: Turn
  readonly #completion: Completion
  readonly #lanes = new Map<number, Lane>()
  #size = 0

  constructor(turn: Turn, completion: Completion) {
    this.#turn = turn
    this.#completion = completion
  }

  async whole(answer: Json): Promise<Outcome> {
    const checked: Checked[] = []
    for (const [position, { index, message, finish_reason }] of choicesOfWhole(answer).entries()) {
      const draft = new Draft(index ?? position)
      // Whole calls are never fragments of one another, whatever their ids say.
      const tool_calls = message.tool_calls?.map((call, index) => ({ ...call, index }))
      const texts = this.#read(draft, { ...message, tool_calls }, finish_reason)
      const given = { role: 'assistant', ...texts, tool_calls: draft.calls() } as Message
      const verdict = await this.#turn.check(given, position)
      const output = verdict.output ?? given
      checked.push({ choice: draft.choiceOf(output as Texts, output.tool_calls ?? []), verdict })
    }
    this.#keepMetadata(answer)
    return this.#outcomeOf(checked)
  }

  /** Held text and tool calls wait until the stream is known to be whole. */
  async stream(chunks: AsyncIterable<Json>): Promise<Outcome> {
    try {
      const isBlocked = await this.#follow(chunks)
      if (this.#lanes.size === 0) throw badAnswer('sent no message')
      const checked: Checked[] = []
      for (const [index, { draft, guard }] of this.#lanes) {
        const { text, toolCalls, verdict } = await guard.end(isBlocked ? [] : draft.calls())
        this.#lanes.delete(index)
        checked.push({ choice: draft.choiceOf(text, toolCalls), verdict })
      }
      return this.#outcomeOf(checked)
    } finally {
      for (const { guard } of this.#lanes.values()) await guard.abort()
    }
  }

  /** True if it stopped at a block. Leaving the loop closes the upstream's connection. */
  async #follow(chunks: AsyncIterable<Json>): Promise<boolean> {
    for await (const chunk of chunks) {
      // The labels are those of the first chunk, and the figures those of the last.
      this.#keepMetadata(this.#lanes.size === 0 ? chunk : { usage: chunk.usage, timings: chunk.timings })
      for (const { index, delta, finish_reason } of choicesOfChunk(chunk)) {
        const lane = this.#laneOf(index ?? 0)
        await this.#pass(lane, this.#read(lane.draft, delta ?? {}, finish_reason))
        if (lane.guard.isBlocked) return true
      }
    }
    return false
  }

  async #pass(lane: Lane, texts: Texts): Promise<void> {
    const { draft, guard } = lane
    const write = (checked: Texts): void => this.#completion.write(draft.index, draft.deltaOf(checked))
    for (const field of TEXT_FIELDS) {
      const text = texts[field]
      if (!text) continue
      if (field !== 'reasoning_content' && !lane.isAnswering) {
        lane.isAnswering = true
        write({ reasoning_content: await guard.flush('reasoning_content') })
      }
      write({ [field]: await guard.push(text, field) })
    }
  }

  #laneOf(index: number): Lane {
    const lane = this.#lanes.get(index) ?? {
      draft: new Draft(index),
      guard: this.#turn.guard(index),
      isAnswering: false,
    }
    this.#lanes.set(index, lane)
    this.#completion.write(index, {})
    return lane
  }

  #read(draft: Draft, part: Part, reason?: string | null): Texts {
    const texts = draft.read(part, reason)
    const callees = [part.function_call, ...(part.tool_calls ?? []).map((call) => call.function)]
    for (const piece of [...Object.values(texts), ...callees.flatMap((callee) => [callee?.name, callee?.arguments])])
      this.#size += typeof piece === 'string' ? piece.length : piece ? JSON.stringify(piece).length : 0
    if (this.#size > MAX_REPLY_CHARACTERS) throw badAnswer(`wrote more than ${MAX_REPLY_CHARACTERS} characters`)
    return texts
  }

  #keepMetadata(answer: Json): void {
    Object.assign(
      this.#completion.metadata,
      metadataOf(answer, (text) => !this.#turn.reveals(text)),
    )
  }

  /** The gravest choice speaks for all, with the bits that the last one left spent. */
  #outcomeOf(checked: Checked[]): Outcome {
    const verdicts = checked.map(({ verdict }) => verdict)
    const worst = gravest(verdicts.map(({ action, shadowAction }) => shadowAction ?? action))
    const speaker = verdicts.findLast(({ action, shadowAction }) => (shadowAction ?? action) === worst) as OutputVerdict
    const verdict = combined(this.#turn.verdict, { ...speaker, bits: verdicts.at(-1)?.bits })
    return verdict.action === 'block' ? { verdict } : { verdict, choices: checked.map(({ choice }) => choice) }
  }
}
