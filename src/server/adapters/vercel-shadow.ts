import { isDeepStrictEqual } from 'node:util'
import { argumentText, contentText, type Message } from '../../core/conversation.js'
import { emitWarning } from '../../core/errors.js'
import { parseInputRequest } from '../../monitor/scope.js'
import { DEFAULT_LIMITS } from '../settings.js'
import { ShadowChecks, type ShadowFailure } from '../shadow/checks.js'
import { deferred } from '../shadow/deferred.js'
import { Substitutions } from '../shadow/substitutions.js'
import { isReadAsCall, readCall } from './vercel-parts.js'
import { servedPrompt } from './vercel-prompt.js'
import { forProvider, type MiddlewareOptions, requestOf } from './vercel-request.js'
import type { Part, SdkParams, TriplineMiddleware } from './vercel-types.js'

/** What the monitor reads of a reply's parts, whole or streamed. It reads no file. */
function replyOf(parts: Part[]): Message {
  const textOf = (kind: string): string =>
    parts.map(({ type, text, delta }) => (type === kind ? text : type === `${kind}-delta` ? delta : '')).join('')
  const tool_calls = parts.filter(isReadAsCall).map(readCall)
  return { role: 'assistant', content: textOf('text'), reasoning_content: textOf('reasoning'), tool_calls }
}

interface ShadowCall<Params> {
  params: Params
  /** The same part, unless it is a call that gets a real value. */
  pass(part: Part): Part
  /** Call it once the reply is over, for whatever reason. */
  end(): void
}

async function open<Params extends SdkParams>(
  options: MiddlewareOptions,
  shadow: ShadowChecks,
  given: Params,
): Promise<ShadowCall<Params>> {
  const { monitor, tenant, isTrusted } = options
  const substitutions = new Substitutions(monitor, { tenant, isTrusted })
  const report = (error: unknown): void => shadow.report('substitution', error)
  let params = forProvider(given)
  if (substitutions.changesPrompts) {
    try {
      const request = parseInputRequest(requestOf(options, given))
      const served = await substitutions.served(request, report)
      if (!isDeepStrictEqual(served, request.messages))
        params = { ...params, prompt: servedPrompt(given.prompt, served) }
    } catch (error) {
      report(error)
      params = { ...params, prompt: substitutions.masked(given.prompt) }
    }
  }

  const parts: Part[] = []
  const over = deferred<void>()
  try {
    // Converted now, since the caller may change its history once the call is over.
    const request = { ...requestOf(options, given), plant: substitutions.isPlanted }
    shadow.watch({
      caller: { tenant, isTrusted },
      bytes: request.messages.reduce((sum, message) => sum + contentText(message).length, 0),
      request: () => request,
      replies: () => over.promise.then(() => (parts.length > 0 ? [replyOf(parts)] : [])),
    })
  } catch (error) {
    shadow.report('input', error)
  }
  function pass(part: Part): Part {
    if (part.type !== 'raw') parts.push(part)
    if (part.type !== 'tool-call' || substitutions.filledTools.length === 0) return part
    try {
      const call = readCall(part)
      const filled = substitutions.filled(call)
      return filled === call ? part : { ...part, input: argumentText(filled) }
    } catch (error) {
      report(error)
      return part
    }
  }
  return { params, pass, end: () => over.resolve() }
}

function passing(source: ReadableStream<Part>, { pass, end }: ShadowCall<unknown>): ReadableStream<Part> {
  const reader = source.getReader()
  // Also when nobody is reading, as after an abort.
  reader.closed.catch(end)
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read()
      if (done) controller.close()
      else controller.enqueue(pass(value))
      if (done || value.type === 'finish') end()
    },
    cancel(reason) {
      end()
      return reader.cancel(reason)
    },
  })
}

const warn = ({ stage, message }: ShadowFailure): void => emitWarning(`shadow mode, ${stage}: ${message}`)

/** The model and its caller get each other's own values, and the checks read them afterwards. */
export function shadowMiddleware(options: MiddlewareOptions): TriplineMiddleware {
  const { monitor, onFailure = warn } = options
  const shadow = new ShadowChecks({ monitor, onFailure, mostBytes: DEFAULT_LIMITS.shadowBytes })
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ params, model }) {
      const call = await open(options, shadow, params)
      try {
        const result = await model.doGenerate(call.params)
        const content = result.content.map(call.pass)
        return content.every((part, index) => part === result.content[index]) ? result : { ...result, content }
      } finally {
        call.end()
      }
    },
    async wrapStream({ params, model }) {
      const call = await open(options, shadow, params)
      try {
        const result = await model.doStream(call.params)
        return { ...result, stream: passing(result.stream, call) }
      } catch (error) {
        call.end()
        throw error
      }
    },
    settled: () => shadow.backlog.settled(),
  }
}
