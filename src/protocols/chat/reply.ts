import { isRecord } from '../../core/collections.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json } from '../../core/json-path.js'
import { newCallId } from '../../model/generation/tool-calls.js'
import { CallJoiner } from '../../model/upstream/call-joiner.js'
import { badAnswer, reportedError } from '../../model/upstream/error.js'
import type { Piece, StreamReader } from '../../monitor/relay/codec.js'
import { MAX_CHOICES } from '../../monitor/relay/draft.js'
import { opaquePiece, textPiece } from '../protocol.js'

const TEXT_KEYS = ['content', 'refusal', 'reasoning', 'reasoning_content']

function textPieces(message: JsonCursor, choice: number): Piece[] {
  const [content, reasoning, alias] = ['content', 'reasoning_content', 'reasoning'].map((name) => message.at(name))
  // vLLM sends the same reasoning under both names.
  const isRepeated = alias.exists && alias.value === reasoning.value
  const items = Array.isArray(content.value)
    ? content.map((item) => (isRecord(item.value) ? item.at('text') : item))
    : [content]
  return [
    ...textPiece('reasoning', reasoning, '', { choice, ...(isRepeated && { aliases: [alias.path] }) }),
    ...(typeof alias.value === 'string' && !isRepeated ? textPiece('reasoning', alias, '', { choice }) : []),
    ...items.flatMap((text) => textPiece('text', text, '', { choice })),
    ...textPiece('refusal', message.at('refusal'), '', { choice }),
    ...opaquePiece(message.at('audio').at('data'), choice),
    ...opaquePiece(message.at('images'), choice),
  ]
}

/** A delta's strings continue those before it, and its lists go on after theirs. */
function merged(before: unknown, delta: unknown): unknown {
  if (typeof before === 'string' && typeof delta === 'string') return before + delta
  if (Array.isArray(before) && Array.isArray(delta)) return [...before, ...delta]
  if (!isRecord(before) || !isRecord(delta)) return delta ?? before
  return {
    ...before,
    ...Object.fromEntries(Object.entries(delta).map(([key, value]) => [key, merged(before[key], value)])),
  }
}

/**
 * One choice, whole or in deltas. What the official client would throw on is mended in place: a missing index, id, type
 * or arguments, and a name in pieces.
 */
class ChoiceReader {
  message: Json = {}
  readonly #index: number
  readonly #joiners = { current: new CallJoiner(), legacy: new CallJoiner() }
  /** The first fragment of each call, and the function or custom tool in it. */
  readonly #firsts = new Map<string, { call: Json; callee: Json }>()

  constructor(index: number) {
    this.#index = index
  }

  read(choice: JsonCursor, key: 'message' | 'delta'): Piece[] {
    const [message, reason] = [choice.at(key), choice.at('finish_reason').optionalString()]
    // OpenRouter and vLLM end a choice this way when they fail in the middle of it.
    if (reason === 'error' || reason === 'abort') throw badAnswer('broke off a choice')
    const legacy = message.at('function_call')
    const pieces = [
      ...textPieces(message, this.#index),
      // Whole calls are never fragments of one another, whatever their ids say.
      ...message.at('tool_calls').map((call, index) => this.#readCall(call, key === 'message' ? index : undefined)),
      ...(legacy.at('name').value || legacy.at('arguments').value ? [this.#readFragment('legacy', legacy, {}, 0)] : []),
    ]
    const { role, tool_calls, function_call, ...rest } = message.exists ? message.object() : ({} as Json)
    this.message = merged(this.message, rest) as Json
    return pieces
  }

  #readCall(at: JsonCursor, position: number | undefined): Piece {
    const call = at.object()
    const isCustom = at.at('custom').exists
    call.function ??= isCustom ? undefined : {}
    const callee = new JsonCursor(isCustom ? call.custom : call.function, at, isCustom ? 'custom' : 'function')
    const index = position ?? (typeof call.index === 'number' ? call.index : undefined)
    const piece = this.#readFragment('current', callee, call, index, isCustom)
    if (position === undefined) call.index = Number(piece.block)
    return piece
  }

  #readFragment(kind: 'current' | 'legacy', at: JsonCursor, call: Json, index?: number, isInput = false): Piece {
    const [callee, given] = [at.object(), at.at(isInput ? 'input' : 'arguments')]
    const text = isRecord(given.value) ? JSON.stringify(given.value) : (given.optionalString() ?? '')
    if (isRecord(given.value)) callee[given.path.at(-1) as string] = text
    const [joiner, id] = [this.#joiners[kind], new JsonCursor(call.id).id()]
    const position = joiner.add({ index, id, function: { name: at.at('name').optionalString(), arguments: text } })
    const block = kind === 'legacy' ? kind : `${position}`
    const first = this.#firsts.get(block) ?? { call, callee }
    this.#firsts.set(block, first)
    if (first.call === call)
      Object.assign(call, { id: id ?? newCallId(), type: call.type ?? (isInput ? 'custom' : 'function') })
    const name = joiner.nameAt(position)
    if (name && first.callee.name !== name) first.callee.name = name
    if (callee.name && callee.name !== name) callee.name = name
    return {
      type: 'call',
      choice: this.#index,
      block,
      id: first.call.id as string,
      name,
      text,
      path: given.path,
      isInput,
    }
  }

  /** The message with its calls, and why it ended. */
  end(): { message: Json; reason: string } {
    const [calls, [legacy]] = [this.#joiners.current.calls(), this.#joiners.legacy.calls()]
    const tool_calls = calls.map(({ function: { name, arguments: text } }, position) => {
      const {
        call: { index, ...call },
        callee,
      } = this.#firsts.get(`${position}`) as { call: Json; callee: Json }
      if (!call.custom && text === '{}' && !this.#joiners.current.hasArgumentsAt(position)) callee.arguments = text
      return { ...call, ...(call.custom ? { custom: { name, input: text } } : { function: { name, arguments: text } }) }
    })
    const message = {
      role: 'assistant',
      content: null,
      ...this.message,
      ...(calls.length > 0 && { tool_calls }),
      ...(legacy && { function_call: legacy.function }),
    }
    return { message, reason: calls.length > 0 ? 'tool_calls' : legacy ? 'function_call' : 'stop' }
  }
}

function indexOf(choice: JsonCursor, otherwise: number): number {
  const index = choice.object().index ?? otherwise
  if (!Number.isInteger(index) || (index as number) < 0 || (index as number) >= MAX_CHOICES)
    choice.at('index').fail(`expected a whole number below ${MAX_CHOICES}`)
  choice.object().index = index
  return index as number
}

/** Some servers end a call with `stop`, or give no reason. */
function mendReason(choice: Json, reason: string): void {
  if ((choice.finish_reason ?? 'stop') === 'stop') choice.finish_reason = reason
}

export function readChatReply(answer: Json): Piece[] {
  if (answer.error || answer.object === 'error') throw reportedError(502, 'reported an error in a reply', answer)
  const choices = new JsonCursor(answer).at('choices').required('array')
  const pieces = choices.map((choice, position) => {
    indexOf(choice, position)
    const reader = new ChoiceReader(position)
    const own = reader.read(choice, 'message')
    const message = choice.at('message').object()
    message.role ??= 'assistant'
    mendReason(choice.object(), reader.end().reason)
    return own
  })
  return pieces.length > 0 ? pieces.flat() : choices.fail('expected at least one')
}

export function readChatStream(): StreamReader {
  const choices = new Map<number, { reader: ChoiceReader; last?: Json }>()
  let usage: unknown
  return {
    read(chunk) {
      usage = chunk.usage ?? usage
      let [holds, isPlain] = [false, !chunk.usage]
      const pieces = new JsonCursor(chunk).at('choices').map((at) => {
        const index = indexOf(at, 0)
        const choice = choices.get(index) ?? { reader: new ChoiceReader(index) }
        choices.set(index, choice)
        const { finish_reason, delta } = at.object()
        if (finish_reason) choice.last = at.object()
        holds ||= Boolean(finish_reason)
        isPlain &&= Object.entries(delta ?? {}).every(([key, value]) => !value || TEXT_KEYS.includes(key))
        return choice.reader.read(at, 'delta')
      })
      const own = pieces.flat().filter(({ type, text }) => text || type === 'call' || type === 'opaque')
      return { pieces: own, holds, canSplit: isPlain && own.length === 1 && own[0].type !== 'call' }
    },
    answer() {
      if (choices.size === 0) throw badAnswer('sent no message')
      const whole: Json[] = []
      for (const [index, { reader, last }] of choices) {
        const { message, reason } = reader.end()
        if (last) mendReason(last, reason)
        whole[index] = { index, message }
      }
      return { choices: whole, usage }
    },
  }
}
