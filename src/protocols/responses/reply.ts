import { JsonCursor } from '../../core/json-cursor.js'
import type { Json } from '../../core/json-path.js'
import { badAnswer, reportedError } from '../../model/upstream/error.js'
import type { DecodedEvent, Piece, StreamReader } from '../../monitor/relay/codec.js'
import { opaquePiece, textPiece } from '../protocol.js'
import { readCall } from './prompt.js'

export const FINAL_EVENT = /^response\.(?:completed|incomplete|failed)$/

/** By the type of a part, or of the events that carry it: what it is to the monitor, and the field of its whole text. */
const TEXTS = new Map<unknown, { type: Piece['type']; field: string }>([
  ['output_text', { type: 'text', field: 'text' }],
  ['refusal', { type: 'refusal', field: 'refusal' }],
  ['reasoning_text', { type: 'reasoning', field: 'text' }],
  ['summary_text', { type: 'reasoning', field: 'text' }],
  ['reasoning_summary_text', { type: 'reasoning', field: 'text' }],
  ['function_call_arguments', { type: 'call', field: 'arguments' }],
  ['custom_tool_call_input', { type: 'call', field: 'input' }],
])

function readPart(part: JsonCursor, block: string): Piece[] {
  const kind = TEXTS.get(part.at('type').value)
  return kind && kind.type !== 'call' ? textPiece(kind.type, part.at(kind.field), block, { isCopy: true }) : []
}

/** An item is sent when it begins, when it ends, and again in the final event. */
function readItem(item: JsonCursor, key: string, hasEnded = true): Piece[] {
  const call = readCall(item.required('object'))
  if (call) {
    const { id, function: callee } = call.call
    const piece = { type: 'call', block: key, id, name: callee.name, isCopy: true } as const
    const isInput = item.at('type').value === 'custom_tool_call'
    const given = item.at(isInput ? 'input' : 'arguments')
    if (typeof given.value === 'string') return textPiece('call', given, key, { ...piece, isInput })
    // Arguments that are no text cannot be continued, and so count only once they are whole.
    return [hasEnded ? { ...call, ...piece } : { ...piece, text: '' }]
  }
  if (item.at('type').value === 'image_generation_call') return opaquePiece(item.at('result'))
  const parts = (list: string): Piece[] =>
    Array.isArray(item.at(list).value)
      ? item.at(list).flatMap((part, index) => readPart(part, `${key} ${list} ${index}`))
      : []
  return [...parts('summary'), ...parts('content')]
}

function readResponse(response: JsonCursor, keyOf: (item: JsonCursor, index: number) => string): Piece[] {
  return response.at('output').flatMap((item, index) => readItem(item, keyOf(item, index)))
}

export function readResponsesReply(answer: Json): Piece[] {
  if (answer.error && !answer.output) throw reportedError(502, 'reported an error in a reply', answer)
  const response = new JsonCursor(answer)
  response.at('output').required('array')
  return readResponse(response, (_, index) => `${index}`)
}

export function readResponsesStream(): StreamReader {
  /** Some servers give their events no `output_index`, and then an item is known by its id. */
  const keys = new Map<unknown, string>()
  const ended: Json[] = []
  let final: Json | undefined

  function keyOf(index: unknown, id: unknown): string {
    if (typeof index === 'number') return `${index}`
    if (!keys.has(id)) keys.set(id, `${keys.size}`)
    return keys.get(id) as string
  }

  function read(event: Json): DecodedEvent {
    const at = new JsonCursor(event)
    const [type, item, part, response] = [at.at('type').string(), at.at('item'), at.at('part'), at.at('response')]
    if (response.exists) {
      if (FINAL_EVENT.test(type)) final = response.object()
      const pieces = readResponse(response, (each, index) => keys.get(each.at('id').value) ?? `${index}`)
      return { pieces, holds: FINAL_EVENT.test(type) }
    }
    const [, name = '', step] = /^response\.(\w+)\.(\w+)$/.exec(type) ?? []
    if (name === 'audio' || step === 'partial_image')
      return { pieces: opaquePiece(at.at(name === 'audio' ? 'delta' : 'partial_image_b64')) }
    const kind = TEXTS.get(name)
    if (!item.exists && !part.exists && !kind) return { pieces: [] }
    const key = keyOf(event.output_index, event.item_id ?? item.at('id').value)
    if (item.exists && step === 'done') ended.push(item.object())
    if (item.exists) return { pieces: readItem(item, key, step === 'done') }
    const place = name.includes('summary')
      ? `summary ${event.summary_index ?? 0}`
      : `content ${event.content_index ?? 0}`
    if (!kind) return { pieces: readPart(part, `${key} ${place}`) }
    const isCopy = step !== 'delta'
    const block = kind.type === 'call' ? key : `${key} ${place}`
    const pieces = textPiece(kind.type, at.at(isCopy ? kind.field : 'delta'), block, { isCopy })
    return { pieces, canSplit: !isCopy && kind.type !== 'call' && pieces.length > 0 }
  }

  return {
    read,
    answer() {
      if (!final) throw badAnswer('ended its stream before the response was complete')
      return Array.isArray(final.output) && final.output.length > 0 ? final : { ...final, output: ended }
    },
  }
}
