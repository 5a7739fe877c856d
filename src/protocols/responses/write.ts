import { randomUUID } from 'node:crypto'
import { isRecord } from '../../core/collections.js'
import type { Json } from '../../core/json-path.js'
import type { Refusal, StreamWriter } from '../../monitor/relay/codec.js'
import { withVerdictUnlessAllowed } from '../protocol.js'
import { FINAL_EVENT } from './reply.js'

const OPENING_EVENT = /^response\.(?:created|queued|in_progress)$/
const NO_USAGE = {
  input_tokens: 0,
  input_tokens_details: { cached_tokens: 0 },
  output_tokens: 0,
  output_tokens_details: { reasoning_tokens: 0 },
  total_tokens: 0,
}

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`
const textOf = (text: string): Json => ({ type: 'output_text', text, annotations: [] })
const messageOf = (text: string): Json => ({
  id: newId('msg'),
  type: 'message',
  role: 'assistant',
  status: 'completed',
  content: [textOf(text)],
})

/** It has an id of its own, since the upstream's response ends in a call that will never be answered. */
export const responsesRefusal = (request: Json, { reason, verdict, usage = NO_USAGE }: Refusal): Json => ({
  id: newId('resp'),
  object: 'response',
  created_at: Math.floor(Date.now() / 1000),
  status: 'incomplete',
  incomplete_details: { reason: 'content_filter' },
  error: null,
  model: request.model,
  output: [messageOf(reason)],
  usage,
  tripline: verdict,
})

/** A further try's items are numbered on from those that have left, and the final event lists them all. */
export function writeResponsesStream(request: Json): StreamWriter {
  /** The items as the client has them, with the text so far of one that is still open. */
  const items: { item: Json; text: string; isOpen: boolean }[] = []
  let [earlier, hasStarted, isRetry]: [Json[], boolean, boolean] = [[], false, false]
  let sequence: number | undefined

  function numbered(event: Json): Json {
    if (typeof event.sequence_number !== 'number') return event
    sequence = sequence === undefined ? event.sequence_number : sequence + 1
    return { ...event, sequence_number: sequence }
  }

  const write: StreamWriter['write'] = (given, verdict) => {
    const { type, item, response, output_index: index } = given as Json & { type: string }
    if (OPENING_EVENT.test(type) && isRetry && hasStarted) return []
    hasStarted = true
    const event: Json = typeof index === 'number' ? { ...given, output_index: index + earlier.length } : { ...given }
    const isAdded = type === 'response.output_item.added'
    const at = (event.output_index as number | undefined) ?? items.length - Number(!isAdded)
    if (isRecord(item) && at <= items.length) items[at] = { item, text: '', isOpen: isAdded }
    if (type === 'response.output_text.delta' && items[at]) items[at].text += event.delta
    if (FINAL_EVENT.test(type) && isRecord(response) && verdict) {
      // OpenAI refuses a reasoning item that comes back without what it led to.
      const kept = earlier.slice(0, earlier.findLastIndex((each) => each.type !== 'reasoning') + 1)
      const output = earlier.length > 0 && { output: [...kept, ...((response.output as Json[]) ?? [])] }
      event.response = withVerdictUnlessAllowed({ ...response, ...output }, verdict)
    }
    return [numbered(event)]
  }

  return {
    write,
    interrupt() {
      const closing = items.flatMap<Json>(({ item, text, isOpen }, output_index) => {
        if (!isOpen) return []
        const content = item.type === 'message' && { content: [textOf(text)] }
        items[output_index] = { item: { ...item, ...content, status: 'incomplete' }, text, isOpen: false }
        return numbered({
          type: 'response.output_item.done',
          output_index,
          item: items[output_index].item,
          sequence_number: 0,
        })
      })
      earlier = items.map(({ item }) => item)
      isRetry = true
      return closing
    },
    refuse(refusal) {
      const response = responsesRefusal(request, refusal)
      const { tripline, ...opened } = response
      const [item] = response.output as Json[]
      const place = { item_id: item.id, output_index: 0, content_index: 0 }
      return [
        {
          type: 'response.created',
          response: { ...opened, status: 'in_progress', incomplete_details: null, output: [] },
        },
        { type: 'response.output_item.added', output_index: 0, item: { ...item, status: 'in_progress', content: [] } },
        { type: 'response.content_part.added', ...place, part: textOf('') },
        { type: 'response.output_text.delta', ...place, delta: refusal.reason, logprobs: [] },
        { type: 'response.output_text.done', ...place, text: refusal.reason, logprobs: [] },
        { type: 'response.content_part.done', ...place, part: textOf(refusal.reason) },
        { type: 'response.output_item.done', output_index: 0, item },
        { type: 'response.incomplete', response },
      ].flatMap((event) => write({ ...event, sequence_number: 0 }, refusal.verdict))
    },
  }
}
