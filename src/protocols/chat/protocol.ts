import { readChatPrompt, toolResults } from '../../core/chat-format.js'
import { JsonCursor } from '../../core/json-cursor.js'
import { edited, type Json } from '../../core/json-path.js'
import { chunksOf } from '../../model/upstream/client.js'
import { MAX_CHOICES } from '../../monitor/relay/draft.js'
import type { Protocol } from '../protocol.js'
import { readChatReply, readChatStream } from './reply.js'
import { chatRefusal, writeChatStream } from './write.js'

/** OpenAI's chat completions. */
export const chat: Protocol = {
  path: 'chat/completions',
  readPrompt(body) {
    const n = new JsonCursor(body).at('n')
    if (n.exists && !(Number.isInteger(n.value) && Number(n.value) >= 1 && Number(n.value) <= MAX_CHOICES))
      n.fail(`expected a whole number from 1 to ${MAX_CHOICES}`)
    return readChatPrompt(body)
  },
  userOf: (body) => body.safety_identifier ?? body.user,
  readReply: readChatReply,
  readStream: readChatStream,
  writeStream: writeChatStream,
  withVerdict: (answer, tripline) => ({ ...answer, tripline }),
  refusal: chatRefusal,
  withResults(request, { answer, choice, guidance }) {
    const { message } = (answer.choices as Json[])[choice]
    const { path, value } = new JsonCursor(request).at('messages')
    return edited(request, [{ path, value: [...(value as Json[]), ...toolResults(message as Json, guidance)] }])
  },
  // llama.cpp's and vLLM's, when they are asked for the prompt.
  echoes: /^(?:__verbose\.prompt|prompt_text|prompt_filter_results)$/,
  events: chunksOf,
  frame: (event) => `data: ${JSON.stringify(event)}`,
  closing: 'data: [DONE]',
  errorEvent: (error) => ({ error }),
}
