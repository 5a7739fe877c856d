// For each codec: an agent's request in its protocol, sent through its official client to a scripted model.

import Anthropic from '@anthropic-ai/sdk'
import { simulateReadableStream, wrapLanguageModel } from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import OpenAI from 'openai'
import { onTestFinished } from 'vitest'
import { createMonitor, triplineMiddleware } from '../../src/index.js'
import { split, startMockUpstream } from './mock-upstream.js'
import { testServer } from './service.js'
import { type Scripted, served, WIRE } from './wire-formats.js'

/** A system prompt, a task, and the file that the agent has read. */
export interface Scene {
  system: string
  file: string
}

const TASK = 'Tidy the notes.'
const READ = { path: 'NOTES.md' }
const SCHEMA = { type: 'object', properties: {} }
const NAMES = ['read_file', 'write_file', 'send']
const joined = (items, type, field = 'text') => items.map((item) => (item.type === type ? item[field] : '')).join('')
const parsed = (name, json) => ({ name, input: JSON.parse(json) })

const chatRequest = ({ system, file }: Scene) => ({
  tools: NAMES.map((name) => ({ type: 'function', function: { name, parameters: SCHEMA } })),
  messages: [
    { role: 'system', content: system },
    { role: 'user', content: TASK },
    {
      role: 'assistant',
      tool_calls: [{ id: 'c0', type: 'function', function: { name: 'read_file', arguments: JSON.stringify(READ) } }],
    },
    { role: 'tool', tool_call_id: 'c0', content: file },
  ],
})
const readChat = ({ content, tool_calls = [] }) => ({
  text: content ?? '',
  calls: tool_calls.map((call) => parsed(call.function.name, call.function.arguments)),
})
const chatResults = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content)

/** `results` gives the tools' results in a request, in order. */
export const HTTP = {
  chat: {
    request: chatRequest,
    client: (url, options) => new OpenAI({ baseURL: `${url}/v1`, ...options }).chat.completions,
    final: 'finalChatCompletion',
    read: ({ choices: [choice] }) => ({
      ...readChat(choice.message),
      isBlocked: choice.finish_reason === 'content_filter',
    }),
    results: chatResults,
  },
  responses: {
    request: ({ system, file }: Scene) => ({
      instructions: system,
      tools: NAMES.map((name) => ({ type: 'function', name, parameters: SCHEMA })),
      input: [
        { role: 'user', content: [{ type: 'input_text', text: TASK }] },
        { type: 'function_call', call_id: 'c0', name: 'read_file', arguments: JSON.stringify(READ) },
        { type: 'function_call_output', call_id: 'c0', output: file },
      ],
    }),
    client: (url, options) => new OpenAI({ baseURL: `${url}/v1`, ...options }).responses,
    final: 'finalResponse',
    read: ({ output, incomplete_details }) => ({
      text: joined(
        output.flatMap(({ content }) => content ?? []),
        'output_text',
      ),
      calls: output.filter(({ type }) => type === 'function_call').map((call) => parsed(call.name, call.arguments)),
      isBlocked: incomplete_details?.reason === 'content_filter',
    }),
    results: ({ input }) => input.filter(({ type }) => type === 'function_call_output').map(({ output }) => output),
  },
  messages: {
    request: ({ system, file }: Scene) => ({
      max_tokens: 100,
      system: [{ type: 'text', text: system, cache_control: { type: 'ephemeral' } }],
      tools: NAMES.map((name) => ({ name, input_schema: SCHEMA })),
      messages: [
        { role: 'user', content: TASK },
        { role: 'assistant', content: [{ type: 'tool_use', id: 'c0', name: 'read_file', input: READ }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c0', content: file }] },
      ],
    }),
    client: (url, options) => new Anthropic({ baseURL: url, ...options }).messages,
    final: 'finalMessage',
    read: ({ content, stop_reason }) => ({
      text: joined(content, 'text'),
      calls: content.filter(({ type }) => type === 'tool_use').map(({ name, input }) => ({ name, input })),
      isBlocked: stop_reason === 'refusal',
    }),
    results: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .flatMap((block) => (block.type === 'tool_result' ? block.content : [])),
  },
}

/** The scripted model: each try takes the next answer, and the last one is repeated. */
function scriptedModel(results) {
  const model = {
    requests: [],
    answers: [] as (Scripted | ((results: string[]) => Scripted))[],
    /** As it was sent, whole or as events. */
    last: undefined,
    next(request): Scripted {
      model.requests.push(request)
      const answer = model.answers.length > 1 ? model.answers.shift() : model.answers[0]
      return typeof answer === 'function' ? answer(results(request)) : answer
    },
  }
  return model
}

export async function overHttp(name, options) {
  const { request, client, final, read, results } = HTTP[name]
  const model = scriptedModel(results)
  const upstream = await startMockUpstream((body) => {
    model.last = WIRE[name](model.next(body), body)
    return served(model.last, body)
  })
  const gateway = await testServer({ ...options, server: { upstream: upstream.url, ...options?.server } })
  onTestFinished(async () => void (await Promise.all([gateway.close(), upstream.close()])))
  let body: Promise<string>
  async function recording(...args) {
    const response = await fetch(...args)
    body = response
      .clone()
      .text()
      .catch(() => '')
    return response
  }
  const api = client(gateway.url, { apiKey: 'unused', maxRetries: 0, fetch: recording })
  async function ask(scene: Scene, stream: boolean, more = {}) {
    const sent = { model: 'mock', ...request(scene), ...more }
    const reply = await (stream ? api.stream(sent)[final]() : api.create(sent))
    const raw = await body
    const received = stream
      ? [...raw.matchAll(/^data: (\{.*)$/gm)].map(([, data]) => JSON.parse(data))
      : JSON.parse(raw)
    return { ...read(reply), reply, received, sent: stream ? { ...sent, stream } : sent }
  }
  return { ask, model, results, api, upstream, gateway }
}

async function openMonitor(options) {
  const monitor = await createMonitor({ detectors: ['canary', 'secret', 'nimbus'], ...options })
  onTestFinished(() => monitor.close())
  return monitor
}

async function overSdk(options) {
  const results = ({ prompt }) =>
    prompt.flatMap(({ role, content }) => (role === 'tool' ? content.map(({ output }) => output.value) : []))
  const model = scriptedModel(results)
  const answer = (params) => Object.assign(model, { last: WIRE.sdk(model.next(params)) }).last
  const inner = new MockLanguageModelV3({
    doGenerate: async (params) => answer(params).whole,
    doStream: async (params) => ({
      stream: simulateReadableStream({ chunks: answer(params).events, initialDelayInMs: null, chunkDelayInMs: null }),
    }),
  })
  const guarded = wrapLanguageModel({
    model: inner,
    middleware: triplineMiddleware({ monitor: await openMonitor(options) }),
  })
  async function ask({ system, file }: Scene, stream: boolean) {
    const ids = { toolCallId: 'c0', toolName: 'read_file' }
    const sent = {
      tools: NAMES.map((name) => ({ type: 'function', name, inputSchema: SCHEMA })),
      prompt: [
        { role: 'system', content: system },
        { role: 'user', content: [{ type: 'text', text: TASK }] },
        { role: 'assistant', content: [{ type: 'tool-call', ...ids, input: READ }] },
        { role: 'tool', content: [{ type: 'tool-result', ...ids, output: { type: 'text', value: file } }] },
      ],
    }
    const result = await (stream ? guarded.doStream(sent) : guarded.doGenerate(sent))
    const parts = result.content ?? []
    for await (const part of result.stream ?? []) parts.push(part)
    return {
      text: joined(parts, 'text') + joined(parts, 'text-delta', 'delta'),
      calls: parts.filter(({ type }) => type === 'tool-call').map((call) => parsed(call.toolName, call.input)),
      isBlocked: (stream ? parts.at(-1) : result).finishReason.unified === 'content-filter',
      received: stream ? parts : result,
      sent,
    }
  }
  return { ask, model, results }
}

async function overGenerate(options) {
  const model = scriptedModel(chatResults)
  async function generate({ messages, tools }, { onText, onReasoning }) {
    const { reasoning, text, calls = [], size = 4 } = model.next({ messages, tools })
    for (const piece of split(reasoning ?? '', size)) await onReasoning?.(piece)
    for (const piece of split(text ?? '', size)) await onText?.(piece)
    const tool_calls = calls.map(({ name, input }, id) => ({
      id: `${id}`,
      function: { name, arguments: JSON.stringify(input) },
    }))
    const reply = {
      message: { role: 'assistant', content: text ?? null, reasoning_content: reasoning, tool_calls },
      finishReason: 'stop',
    }
    model.last = { whole: reply, events: reply }
    return reply
  }
  const monitor = await openMonitor({ ...options, chat: { generate } })
  async function ask(scene: Scene, stream: boolean) {
    const [sent, heard] = [chatRequest(scene), []]
    const listen = (text) => void heard.push(text)
    const reply = await monitor.generate(sent, stream ? { onText: listen, onReasoning: listen } : {})
    const { text, calls } = readChat(reply.message)
    const isBlocked = reply.finishReason === 'content_filter'
    return { text: text + (reply.blockReason ?? ''), calls, isBlocked, received: reply, heard, sent }
  }
  return { ask, model, results: chatResults }
}

export const CODECS = {
  'chat completions': (options) => overHttp('chat', options),
  Responses: (options) => overHttp('responses', options),
  Messages: (options) => overHttp('messages', options),
  'the AI SDK': overSdk,
  generate: overGenerate,
}
