import { withReminders } from '../../guards/melon/reminders.js'
import { type Upstream, UpstreamError } from '../../model/upstream/client.js'
import { combined, resampling } from '../../monitor/generation.js'
import { type Call, callerOf, probing } from '../service.js'
import type { KeepOpen } from './event-stream.js'
import { Relay } from './relay.js'
import type { ChatRequest } from './request.js'
import { servedMessages, servedTools } from './served.js'
import type { Choice, Completion, Outcome } from './wire.js'

const userSays = (content: string): unknown => ({ role: 'user', content })
const hasCall = ({ message }: Choice): boolean => Boolean(message.tool_calls ?? message.function_call)

/** Checks the prompt, and only then sends it to the upstream, less what is cut. A withheld reply may have it sent again. */
export async function replyThrough(
  upstream: Upstream,
  c: Call,
  { body: sent, input, messages, stream }: ChatRequest,
  completion: Completion,
  signal: AbortSignal,
  keepOpen: KeepOpen = (work) => work,
): Promise<Outcome> {
  const { monitor } = c.get('service')
  const turn = await keepOpen(probing(c, () => monitor.begin(input, { ...callerOf(c), signal, repair: true }), signal))
  if (turn.verdict.action === 'block') return { verdict: combined(turn.verdict) }
  const served = withReminders(servedMessages(messages, input.messages, turn.planted), turn.reminders, userSays)
  const body = { ...sent, ...servedTools(sent, input.tools, turn.tools) }
  let request = { ...body, messages: served }
  let withheld: Outcome | undefined
  try {
    for (let attempt = 1; ; attempt++) {
      const relay = new Relay(turn, completion)
      const outcome = await (stream
        ? relay.stream(await upstream.stream(request, signal))
        : relay.whole(await upstream.complete(request, signal)))
      const { retry, ...verdict } = outcome.verdict
      if (withheld && outcome.choices && !outcome.choices.some(hasCall)) return withheld
      if (!retry || (completion.hasText && !verdict.reason)) return { ...outcome, verdict }
      // The text was sound and has left, so all that the client still needs is a call in the place of the spoilt one.
      completion.isMuted = completion.hasText
      if (completion.isMuted) withheld = { verdict }
      const guidance = retry.guidance ? [userSays(retry.guidance)] : []
      request = { ...body, ...resampling(body, attempt), messages: [...served, ...guidance] }
    }
  } catch (error) {
    await turn.abandon()
    // Only an error's identifiers have been kept, but a passphrase can look like one.
    if (!(error instanceof UpstreamError && turn.reveals(JSON.stringify(error.body)))) throw error
    throw new UpstreamError(error.status, 'the upstream reported an error that holds a secret', {}, error.retryAfter)
  }
}
