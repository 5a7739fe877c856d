// One scripted reply as each protocol's servers send it, whole and streamed, with the fields that real ones add.

import { split } from './mock-upstream.js'

export interface Scripted {
  reasoning?: string
  text?: string
  calls?: { name: string; input: object }[]
  /** Goes where the protocol has a citation. */
  cited?: string
  /** Goes into a field that no protocol has, in pieces if it is streamed. */
  novel?: string
  /** The characters in each streamed piece. */
  size?: number
}

const SIGNATURE = 'EqQBCkgIBxABGAIiQ'.repeat(6)
let serial = 0
const newId = (prefix) => `${prefix}_${++serial}`
const given = (value, fields) => (value === undefined ? {} : fields)

function chat({ reasoning, text, calls = [], cited, novel, size = 4 }: Scripted) {
  const envelope = { id: newId('chatcmpl'), created: 1, model: 'mock', system_fingerprint: 'fp_1' }
  const tool_calls = calls.map(({ name, input }) => ({
    id: newId('call'),
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
    extra_content: { google: { thought_signature: SIGNATURE } },
  }))
  const annotations = given(cited, { annotations: [{ type: 'url_citation', url_citation: { title: cited } }] })
  const finish_reason = calls.length ? 'tool_calls' : 'stop'
  const usage = {
    prompt_tokens: 10,
    completion_tokens: 5,
    total_tokens: 15,
    prompt_tokens_details: { cached_tokens: 8 },
  }
  const thinking = (piece) => ({ reasoning: piece, reasoning_details: [{ type: 'reasoning.text', text: piece }] })
  const message = {
    role: 'assistant',
    content: text ?? null,
    ...given(reasoning, thinking(reasoning)),
    ...(calls.length && { tool_calls }),
    ...annotations,
    ...given(novel, { novel }),
  }
  const chunk = (delta, reason = null) => ({
    ...envelope,
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason: reason }],
  })
  const pieces = (value, deltaOf) => split(value ?? '', size).map((piece) => chunk(deltaOf(piece)))
  return {
    whole: { ...envelope, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    events: [
      chunk({ role: 'assistant', content: '' }),
      ...pieces(reasoning, thinking),
      ...pieces(novel, (piece) => ({ novel: piece })),
      ...pieces(text, (content) => ({ content })),
      ...(cited ? [chunk(annotations)] : []),
      ...tool_calls.flatMap((call, index) => [
        chunk({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: '' } }] }),
        ...pieces(call.function.arguments, (piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      chunk({}, finish_reason),
      { ...chunk({}), choices: [], usage },
    ],
  }
}

function messages({ reasoning, text, calls = [], cited, novel, size = 4 }: Scripted) {
  const citation = { type: 'char_location', cited_text: cited, document_index: 0 }
  const deltas = (value, type, field) => split(value, size).map((piece) => ({ type, [field]: piece }))
  /** Each block whole, as it opens, and its deltas. */
  const blocks = [
    reasoning && [
      { type: 'thinking', thinking: reasoning, signature: SIGNATURE },
      { thinking: '', signature: '' },
      [...deltas(reasoning, 'thinking_delta', 'thinking'), { type: 'signature_delta', signature: SIGNATURE }],
    ],
    novel && [{ type: 'novel', novel }, { novel: '' }, deltas(novel, 'novel_delta', 'novel')],
    text && [
      { type: 'text', text, ...given(cited, { citations: [citation] }) },
      { text: '', ...given(cited, { citations: [] }) },
      [...(cited ? [{ type: 'citations_delta', citation }] : []), ...deltas(text, 'text_delta', 'text')],
    ],
    ...calls.map(({ name, input }) => [
      { type: 'tool_use', id: newId('toolu'), name, input },
      { input: {} },
      deltas(JSON.stringify(input), 'input_json_delta', 'partial_json'),
    ]),
  ].filter(Boolean)
  const end = { stop_reason: calls.length ? 'tool_use' : 'end_turn', stop_sequence: null }
  const usage = { input_tokens: 10, cache_read_input_tokens: 8, output_tokens: 5 }
  const whole = { id: newId('msg'), type: 'message', role: 'assistant', model: 'mock', ...end, usage }
  return {
    whole: { ...whole, content: blocks.map(([block]) => block) },
    events: [
      { type: 'message_start', message: { ...whole, content: [], stop_reason: null } },
      { type: 'ping' },
      ...blocks.flatMap(([block, opening, own], index) => [
        { type: 'content_block_start', index, content_block: { ...block, ...opening } },
        ...own.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: end, usage: { output_tokens: 5 } },
      { type: 'message_stop' },
    ],
  }
}

function responses({ reasoning, text, calls = [], cited, novel, size = 4 }: Scripted, request = {}) {
  const deltas = (name, value, place) =>
    split(value, size).map((delta) => ({ type: `response.${name}.delta`, ...place, delta }))
  const summary = { type: 'summary_text', text: reasoning }
  const annotations = cited ? [{ type: 'url_citation', title: cited, url: 'https://docs.example' }] : []
  const part = { type: 'output_text', text, annotations, logprobs: [] }
  const [inSummary, inContent] = [{ summary_index: 0 }, { content_index: 0 }]
  /** Each item whole, as it opens, and the events within it. */
  const items = [
    reasoning && [
      { type: 'reasoning', id: newId('rs'), summary: [summary], encrypted_content: SIGNATURE },
      { summary: [] },
      [
        { type: 'response.reasoning_summary_part.added', ...inSummary, part: { ...summary, text: '' } },
        ...deltas('reasoning_summary_text', reasoning, inSummary),
        { type: 'response.reasoning_summary_text.done', ...inSummary, text: reasoning },
        { type: 'response.reasoning_summary_part.done', ...inSummary, part: summary },
      ],
    ],
    novel && [
      { type: 'code_interpreter_call', id: newId('ci'), code: novel },
      { code: '' },
      deltas('code_interpreter_call_code', novel, {}),
    ],
    text && [
      { type: 'message', id: newId('msg'), role: 'assistant', status: 'completed', content: [part] },
      { content: [], status: 'in_progress' },
      [
        { type: 'response.content_part.added', ...inContent, part: { ...part, text: '', annotations: [] } },
        ...deltas('output_text', text, { ...inContent, logprobs: [], obfuscation: 'Zk3' }),
        ...annotations.map((annotation) => ({
          type: 'response.output_text.annotation.added',
          ...inContent,
          annotation_index: 0,
          annotation,
        })),
        { type: 'response.output_text.done', ...inContent, text, logprobs: [] },
        { type: 'response.content_part.done', ...inContent, part },
      ],
    ],
    ...calls.map(({ name, input }) => {
      const json = JSON.stringify(input)
      return [
        { type: 'function_call', id: newId('fc'), call_id: newId('call'), name, arguments: json, status: 'completed' },
        { arguments: '', status: 'in_progress' },
        [
          ...deltas('function_call_arguments', json, {}),
          { type: 'response.function_call_arguments.done', arguments: json },
        ],
      ]
    }),
  ].filter(Boolean)
  const usage = { input_tokens: 10, input_tokens_details: { cached_tokens: 8 }, output_tokens: 5, total_tokens: 15 }
  const { instructions = null, tools = [] } = request
  const envelope = {
    id: newId('resp'),
    object: 'response',
    created_at: 1,
    model: 'mock',
    error: null,
    instructions,
    tools,
  }
  const whole = { ...envelope, status: 'completed', output: items.map(([item]) => item), usage }
  const events = [
    { type: 'response.created', response: { ...envelope, status: 'in_progress', output: [] } },
    ...items.flatMap(([item, opening, own], output_index) => [
      { type: 'response.output_item.added', output_index, item: { ...item, ...opening } },
      ...own.map((event) => ({ ...event, item_id: item.id, output_index })),
      { type: 'response.output_item.done', output_index, item },
    ]),
    { type: 'response.completed', response: whole },
  ]
  return { whole, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) }
}

function sdk({ reasoning, text, calls = [], cited, novel, size = 4 }: Scripted) {
  const signed = { providerMetadata: { mock: { signature: SIGNATURE } } }
  const content = [
    reasoning && { type: 'reasoning', text: reasoning, ...signed },
    ...split(novel ?? '', size).map((piece) => ({ type: 'custom', novel: piece })),
    text && { type: 'text', text },
    cited && { type: 'source', sourceType: 'url', id: 's', url: 'https://docs.example', title: cited },
    ...calls.map(({ name, input }) => ({
      type: 'tool-call',
      toolCallId: newId('call'),
      toolName: name,
      input: JSON.stringify(input),
    })),
  ].filter(Boolean)
  const end = { finishReason: { unified: 'stop' }, usage: { inputTokens: { total: 10 }, outputTokens: { total: 5 } } }
  const partsOf = ({ type, text, ...rest }, id) => [
    { type: `${type}-start`, id },
    ...split(text, size).map((delta) => ({ type: `${type}-delta`, id, delta })),
    { type: `${type}-end`, id, ...rest },
  ]
  return {
    whole: { content, warnings: [], ...end },
    events: [
      { type: 'stream-start', warnings: [] },
      ...content.flatMap((part, index) => (part.text ? partsOf(part, `${index}`) : part)),
      { type: 'finish', ...end },
    ],
  }
}

export const WIRE = { chat, messages, responses, sdk }

/** For the mock upstream. */
export function served({ whole, events }, { stream }) {
  const headers = { 'x-request-id': 'req_7', 'x-ratelimit-remaining-tokens': '99' }
  if (!stream) return { body: whole, headers }
  const framed = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  )
  return { raw: [framed.join('') + (events[0].type ? '' : 'data: [DONE]\n\n')], headers }
}
