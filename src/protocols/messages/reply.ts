import { tryParseJson } from '../../core/json.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json } from '../../core/json-path.js'
import { callPart } from '../../core/parts.js'
import { badAnswer, reportedError } from '../../model/upstream/error.js'
import type { DecodedEvent, Piece, StreamReader } from '../../monitor/relay/codec.js'
import { textPiece } from '../protocol.js'

/** The calls of a provider's own tools have run by now, and are left to be scanned as unknown text. */
function readBlock(at: JsonCursor, block: string): Piece[] {
  const type = at.required('object').at('type').value
  if (type === 'text') return textPiece('text', at.at('text'), block)
  if (type === 'thinking') return textPiece('reasoning', at.at('thinking'), block)
  if (type !== 'tool_use') return []
  const name = at.at('name').string()
  return [{ ...callPart(name, at.at('input')), block, name, id: at.at('id').id() }]
}

const readContent = (message: JsonCursor): Piece[] =>
  message.at('content').flatMap((block, index) => readBlock(block, `${index}`))

export function readMessagesReply(answer: Json): Piece[] {
  if (answer.error || answer.type === 'error') throw reportedError(502, 'reported an error in a reply', answer)
  const message = new JsonCursor(answer)
  message.at('content').required('array')
  return readContent(message)
}

/** For each kind of delta: the field that it continues, and what that is to the monitor. */
const DELTAS: Record<string, { field: string; type?: Piece['type'] }> = {
  text_delta: { field: 'text', type: 'text' },
  thinking_delta: { field: 'thinking', type: 'reasoning' },
  signature_delta: { field: 'signature' },
  input_json_delta: { field: 'partial_json', type: 'call' },
}

export function readMessagesStream(): StreamReader {
  const blocks = new Map<unknown, Json>()
  let [usage, isWhole]: [Json, boolean] = [{}, false]

  function readDelta(delta: JsonCursor, index: unknown): DecodedEvent {
    const [block, kind] = [blocks.get(index), delta.at('type').string()]
    if (!block) throw badAnswer('continued a block that it had not begun')
    if (kind === 'citations_delta') block.citations = [...((block.citations as Json[]) ?? []), delta.object().citation]
    if (!Object.hasOwn(DELTAS, kind)) return { pieces: [] }
    const { field, type } = DELTAS[kind]
    block[field] = (block[field] ?? '') + (delta.at(field).optionalString() ?? '')
    if (!type || (type === 'call' && block.type !== 'tool_use')) return { pieces: [] }
    const pieces = textPiece(type, delta.at(field), `${index}`)
    return { pieces, canSplit: type !== 'call' && pieces.length > 0 }
  }

  return {
    read(event) {
      const at = new JsonCursor(event)
      const { type, index } = event
      usage = { ...usage, ...(at.at('message').at('usage').value as Json), ...(event.usage as Json) }
      isWhole ||= type === 'message_stop'
      if (type === 'content_block_delta') return readDelta(at.at('delta'), index)
      if (type === 'message_start') return { pieces: readContent(at.at('message')) }
      if (type !== 'content_block_start') return { pieces: [], holds: type === 'message_delta' || isWhole }
      blocks.set(index, { ...at.at('content_block').object() })
      // A call opens with an empty input, which its deltas replace.
      const pieces = readBlock(at.at('content_block'), `${index}`)
      return {
        pieces: pieces.map((piece) =>
          piece.type === 'call' && piece.text === '{}' ? { ...piece, text: '', path: undefined } : piece,
        ),
      }
    },
    answer() {
      if (!isWhole) throw badAnswer('ended its stream before message_stop')
      const content = [...blocks.values()].map(({ partial_json: json, ...block }) =>
        json ? { ...block, input: tryParseJson(json as string) ?? {} } : block,
      )
      return { content, usage }
    },
  }
}
