import { withReminders } from '../../melon/reminders.js'
import { type Upstream, UpstreamError } from '../../model/upstream/client.js'
import { combined, resampling } from '../../monitor/generation.js'
import { type Call, callerOf, probing } from '../service.js'
import { Relay } from './relay.js'
import type { ChatRequest } from './request.js'
import { servedMessages } from './served-messages.js'
import type { Completion, Outcome } from './wire.js'

const userSays = (content: string): unknown => ({ role: 'user', content })

/** Checks the prompt, and only then sends it to the upstream. A guard may have it sent again, until text has left. */
export async function replyThrough(
  upstream: Upstream,
  c: Call,
  { body, input, messages, stream }: ChatRequest,
  completion: Completion,
  signal: AbortSignal,
): Promise<Outcome> {
  const turn = await probing(c, () => c.get('service').monitor.begin(input, { ...callerOf(c), signal }))
  if (turn.verdict.action === 'block') return { verdict: combined(turn.verdict) }
  const served = withReminders(servedMessages(messages, input.messages, turn.planted), turn.reminders, userSays)
  let request = { ...body, messages: served }
  try {
    for (let attempt = 1; ; attempt++) {
      const relay = new Relay(turn, completion)
      const outcome = await (stream
        ? relay.stream(await upstream.stream(request, signal))
        : relay.whole(await upstream.complete(request, signal)))
      const { retry, ...verdict } = outcome.verdict
      if (!retry || completion.hasText) return { ...outcome, verdict }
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
