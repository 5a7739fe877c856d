import { isRecord } from '../../core/collections.js'
import { contentText, type Message } from '../../core/conversation.js'
import { remindersFor, withReminders } from '../../melon/reminders.js'
import type { Monitor } from '../../monitor/monitor.js'
import type { Caller, InputRequest } from '../../monitor/scope.js'
import type { Turn } from '../../monitor/turn.js'
import { callOf, cleaned, FIELDS, finished, released } from './vercel-parts.js'
import { messagesOf, servedPrompt, toolsOf } from './vercel-prompt.js'
import { guardedStream, refusedStream } from './vercel-stream.js'
import type { Part, SdkParams, SdkResult, TriplineMiddleware } from './vercel-types.js'

export type { TriplineMiddleware } from './vercel-types.js'

/** A call's `providerOptions.tripline` can set `conversation` and `principal`, and add `secrets`. */
export interface MiddlewareOptions
  extends Pick<InputRequest, 'conversation' | 'principal' | 'secrets'>,
    Omit<Caller, 'signal'> {
  monitor: Monitor
}

/** Checks the prompt, and gives the parameters to call the model with. */
async function begin<Params extends SdkParams>(options: MiddlewareOptions, params: Params): Promise<[Turn, Params]> {
  const { tripline, ...providerOptions } = params.providerOptions ?? {}
  const own: Partial<MiddlewareOptions> = isRecord(tripline) ? tripline : {}
  const { monitor, tenant, isTrusted } = options
  const request = {
    messages: messagesOf(params.prompt),
    tools: toolsOf(params.tools),
    conversation: own.conversation ?? options.conversation,
    principal: own.principal ?? options.principal,
    secrets: [options.secrets ?? [], own.secrets ?? []].flat(),
  }
  const turn = await monitor.begin(request, { tenant, isTrusted, signal: params.abortSignal })
  const served = turn.planted ? servedPrompt(params.prompt, turn.planted) : params.prompt
  // The SDK holds all of a step's results in one message, so the turn's own indices do not fit.
  const reminders = turn.reminders.size > 0 ? remindersFor(served as Message[]) : turn.reminders
  const prompt = withReminders<(typeof served)[number]>(served, reminders, (text) => ({
    role: 'user',
    content: [{ type: 'text', text }],
  }))
  return [turn, { ...params, providerOptions, prompt }]
}

async function checked<Result extends SdkResult>(turn: Turn, result: Result): Promise<Result> {
  const parts: Part[] = result.content
  const ofType = (type: string): Part[] => parts.filter((part) => part.type === type)
  const others = parts.filter(({ type }) => !Object.hasOwn(FIELDS, type))
  const message: Message = {
    role: 'assistant',
    content: contentText({ content: ofType('text') }),
    reasoning_content: contentText({ content: ofType('reasoning') }),
    tool_calls: others.map((part) => callOf(turn, part)),
  }
  const verdict = await turn.check(message)
  const output = verdict.output ?? message
  const content = parts.flatMap((part): Part | Part[] => {
    const call = output.tool_calls?.[others.indexOf(part)]
    if (call) return released(turn, part, call)
    const field = FIELDS[part.type as keyof typeof FIELDS]
    if (output[field] === message[field]) return cleaned(turn, part)
    // A secret may run over several parts, so the redacted text takes the place of them all.
    return part === ofType(part.type)[0] ? { type: part.type, text: output[field] as string } : []
  })
  const response = result.response && { ...result.response, body: undefined }
  return finished(turn, { ...result, response, content: verdict.action === 'block' ? [] : content }, verdict)
}

/** After a failure no reply will be checked, so the guards stop working. */
async function abandoning<T>(turn: Turn, work: () => PromiseLike<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    await turn.abandon()
    throw error
  }
}

/** For the Vercel AI SDK's `wrapLanguageModel`. The verdict is in each step's `providerMetadata.tripline`. */
export function triplineMiddleware(options: MiddlewareOptions): TriplineMiddleware {
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ params, model }) {
      const [turn, served] = await begin(options, params)
      if (turn.verdict.action === 'block') return finished(turn, { content: [], warnings: [] } as never)
      return abandoning(turn, async () => checked(turn, await model.doGenerate(served)))
    },
    async wrapStream({ params, model }) {
      const [turn, served] = await begin(options, params)
      if (turn.verdict.action === 'block') return { stream: refusedStream(turn) } as never
      const result = await abandoning(turn, () => model.doStream(served))
      return { ...result, stream: guardedStream(turn, result.stream) }
    },
  }
}
