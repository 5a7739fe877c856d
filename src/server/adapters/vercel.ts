import { contentText, type Message } from '../../core/conversation.js'
import type { OutputVerdict } from '../../core/verdict.js'
import { remindersFor, withReminders } from '../../guards/melon/reminders.js'
import { resampling } from '../../monitor/generation.js'
import type { Turn } from '../../monitor/turn.js'
import { callOf, cleaned, FIELDS, finished, released } from './vercel-parts.js'
import { servedPrompt, servedTools } from './vercel-prompt.js'
import { forProvider, type MiddlewareOptions, requestOf } from './vercel-request.js'
import { shadowMiddleware } from './vercel-shadow.js'
import { guardedStream, refusedStream } from './vercel-stream.js'
import type { Part, Retry, SdkMessage, SdkParams, SdkResult, TriplineMiddleware } from './vercel-types.js'

export type { MiddlewareOptions } from './vercel-request.js'
export type { TriplineMiddleware } from './vercel-types.js'

const userSays = (text: string): SdkMessage => ({ role: 'user', content: [{ type: 'text', text } as Part] })

/** Checks the prompt, and gives the parameters to call the model with. */
async function begin<Params extends SdkParams>(options: MiddlewareOptions, params: Params): Promise<[Turn, Params]> {
  const { monitor, tenant, isTrusted } = options
  const caller = { tenant, isTrusted, signal: params.abortSignal }
  const turn = await monitor.begin(requestOf(options, params), { ...caller, repair: true })
  const served = turn.planted ? servedPrompt(params.prompt, turn.planted) : params.prompt
  // The SDK holds all of a step's results in one message, so the turn's own indices do not fit.
  const reminders = turn.reminders.size > 0 ? remindersFor(served as Message[]) : turn.reminders
  const prompt = withReminders(served, reminders, userSays)
  const tools = params.tools && turn.tools && servedTools(params.tools, turn.tools)
  return [turn, { ...forProvider(params), prompt, ...(tools && { tools }) }]
}

/** For another try at a reply that was withheld. */
function again<Params extends SdkParams>(params: Params, { guidance }: Retry, attempt: number): Params {
  const prompt = guidance ? [...params.prompt, userSays(guidance)] : params.prompt
  return { ...params, ...resampling(params, attempt), prompt }
}

async function checked<Result extends SdkResult>(turn: Turn, result: Result): Promise<[Result, OutputVerdict]> {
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
  return [finished(turn, { ...result, response, content: verdict.action === 'block' ? [] : content }, verdict), verdict]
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

/** For the Vercel AI SDK's `wrapLanguageModel`. Outside shadow mode, a step's verdict is its `providerMetadata.tripline`. */
export function triplineMiddleware(options: MiddlewareOptions): TriplineMiddleware {
  if (options.monitor.parts.settings.shadow) return shadowMiddleware(options)
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ params, model }) {
      const [turn, served] = await begin(options, params)
      if (turn.verdict.action === 'block') return finished(turn, { content: [], warnings: [] } as never)
      return abandoning(turn, async () => {
        for (let attempt = 1, asked = served; ; attempt++) {
          const [result, { retry }] = await checked(turn, await model.doGenerate(asked))
          if (!retry) return result
          asked = again(served, retry, attempt)
        }
      })
    },
    async wrapStream({ params, model }) {
      const [turn, served] = await begin(options, params)
      if (turn.verdict.action === 'block') return { stream: refusedStream(turn) } as never
      const result = await abandoning(turn, () => model.doStream(served))
      const askAgain = async (retry: Retry, attempt: number): Promise<ReadableStream<Part>> =>
        (await abandoning(turn, () => model.doStream(again(served, retry, attempt)))).stream
      return { ...result, stream: guardedStream(turn, result.stream, askAgain) }
    },
    settled: () => Promise.resolve(),
  }
}
