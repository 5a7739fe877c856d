import { userMessage } from '../../core/chat-format.js'
import { JsonCursor } from '../../core/json-cursor.js'
import { edited, type Json } from '../../core/json-path.js'
import type { Withheld } from '../../monitor/relay/codec.js'
import { type Protocol, typedEvents, typedFrame, withVerdictUnlessAllowed } from '../protocol.js'
import { itemsOf, readCall, readResponsesPrompt } from './prompt.js'
import { readResponsesReply, readResponsesStream } from './reply.js'
import { responsesRefusal, writeResponsesStream } from './write.js'

/** By a call's type. One that is not listed, such as a computer's, has no result that can hold a text. */
const RESULTS = new Map<unknown, (call: Json, text: string) => Json>([
  ['function_call', ({ call_id }, output) => ({ type: 'function_call_output', call_id, output })],
  ['custom_tool_call', ({ call_id }, output) => ({ type: 'custom_tool_call_output', call_id, output })],
  ['local_shell_call', ({ call_id }, output) => ({ type: 'local_shell_call_output', id: call_id, call_id, output })],
  [
    'apply_patch_call',
    ({ call_id }, output) => ({ type: 'apply_patch_call_output', call_id, status: 'failed', output }),
  ],
  [
    'shell_call',
    ({ call_id }, stderr) => ({
      type: 'shell_call_output',
      call_id,
      output: [{ stdout: '', stderr, outcome: { type: 'exit', exit_code: 1 } }],
    }),
  ],
  [
    'mcp_approval_request',
    ({ id }, reason) => ({ type: 'mcp_approval_response', approval_request_id: id, approve: false, reason }),
  ],
])

function withResults(request: Json, { answer, guidance }: Withheld): Json {
  // Without its encrypted form, the upstream would look a reasoning item up by its id, and it has stored none.
  const isLost = ({ type, encrypted_content, content }: Json): boolean =>
    type === 'reasoning' && request.store === false && !encrypted_content && !content
  const output = (answer.output as Json[]).filter((item) => !isLost(item))
  const results = output
    .filter((item) => readCall(new JsonCursor(item)))
    .map((call) => RESULTS.get(call.type)?.(call, guidance))
  const added = results.length > 0 && results.every(Boolean) ? [...output, ...results] : [userMessage(guidance)]
  // A conversation that the upstream keeps has the input and the output already.
  const value = request.conversation
    ? added.filter((item) => !output.includes(item as Json))
    : [...itemsOf(request), ...added]
  return edited(request, [{ path: new JsonCursor(request).at('input').path, value }])
}

/** OpenAI's Responses. */
export const responses: Protocol = {
  path: 'responses',
  readPrompt: readResponsesPrompt,
  userOf: (body) => body.safety_identifier ?? body.user,
  readReply: readResponsesReply,
  readStream: readResponsesStream,
  writeStream: writeResponsesStream,
  withVerdict: withVerdictUnlessAllowed,
  refusal: responsesRefusal,
  withResults,
  echoes:
    /^(?:response\.)?(?:instructions|tools|tool_choice|text\.format|metadata|prompt|prompt_cache_key|user|safety_identifier)$/,
  signsReasoning: true,
  events: typedEvents,
  frame: typedFrame,
  // The official client throws on `error`, and the rest is the event's own form.
  errorEvent: (error) => ({ type: 'error', code: error.code, message: error.message, param: null, error }),
}
