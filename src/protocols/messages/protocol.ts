import { randomUUID } from 'node:crypto'
import { isRecord } from '../../core/collections.js'
import { JsonCursor } from '../../core/json-cursor.js'
import { edited, type Json } from '../../core/json-path.js'
import type { Refusal, StreamWriter, Withheld } from '../../monitor/relay/codec.js'
import { type Protocol, typedEvents, typedFrame, withVerdictUnlessAllowed } from '../protocol.js'
import { readMessagesPrompt } from './prompt.js'
import { readMessagesReply, readMessagesStream } from './reply.js'

const NO_USAGE = { input_tokens: 0, output_tokens: 0 }

const emptyMessage = ({ model }: Json): Json => ({
  id: `msg_${randomUUID().replaceAll('-', '')}`,
  type: 'message',
  role: 'assistant',
  model,
  content: [],
  stop_reason: null,
  stop_sequence: null,
  usage: NO_USAGE,
})

const refusal = (request: Json, { reason, verdict, usage = NO_USAGE }: Refusal): Json => ({
  ...emptyMessage(request),
  content: [{ type: 'text', text: reason }],
  stop_reason: 'refusal',
  usage,
  tripline: verdict,
})

/** A further try's blocks are numbered on from those that have left. */
function writeStream(request: Json): StreamWriter {
  const open = new Set<number>()
  let [count, offset, hasStarted] = [0, 0, false]
  const write: StreamWriter['write'] = (event, verdict) => {
    if (event.type === 'message_start' && hasStarted) return []
    hasStarted ||= event.type === 'message_start'
    if (event.type === 'message_delta' && verdict) return [withVerdictUnlessAllowed(event, verdict)]
    if (typeof event.index !== 'number') return [event]
    const index = event.index + offset
    count = Math.max(count, index + 1)
    if (event.type === 'content_block_start') open.add(index)
    if (event.type === 'content_block_stop') open.delete(index)
    return [{ ...event, index }]
  }
  return {
    write,
    interrupt() {
      const stops = [...open].map((index) => ({ type: 'content_block_stop', index }))
      open.clear()
      offset = count
      return stops
    },
    refuse: ({ reason, verdict, usage = NO_USAGE }) =>
      [
        { type: 'message_start', message: emptyMessage(request) },
        { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
        { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: reason } },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: 'refusal', stop_sequence: null }, usage },
        { type: 'message_stop' },
      ].flatMap((event) => write(event, verdict)),
  }
}

function withResults(request: Json, { answer, guidance }: Withheld): Json {
  // An empty text block is refused in a request.
  const content = (answer.content as Json[]).filter(({ type, text }) => type !== 'text' || text)
  const results = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: guidance, is_error: true }))
  const added =
    results.length > 0
      ? [
          { role: 'assistant', content },
          { role: 'user', content: results },
        ]
      : [{ role: 'user', content: guidance }]
  const { path, value } = new JsonCursor(request).at('messages')
  return edited(request, [{ path, value: [...(value as Json[]), ...added] }])
}

/** Anthropic's Messages. */
export const messages: Protocol = {
  path: 'messages',
  readPrompt: readMessagesPrompt,
  userOf: ({ metadata }) => isRecord(metadata) && metadata.user_id,
  readReply: readMessagesReply,
  readStream: readMessagesStream,
  writeStream,
  withVerdict: withVerdictUnlessAllowed,
  refusal,
  withResults,
  signsReasoning: true,
  events: typedEvents,
  frame: typedFrame,
  errorEvent: ({ code, message }) => ({ type: 'error', error: { type: 'api_error', code, message } }),
}
