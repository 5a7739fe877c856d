import { type Upstream, UpstreamError } from '../../model/upstream/client.js'
import { combined } from '../../monitor/generation.js'
import { type Call, callerOf, probing } from '../service.js'
import { Relay } from './relay.js'
import type { ChatRequest } from './request.js'
import { servedMessages } from './served-messages.js'
import type { Completion, Outcome } from './wire.js'

/** Checks the prompt, and only then sends it to the upstream. */
export async function replyThrough(
  upstream: Upstream,
  c: Call,
  { body, input, messages, stream }: ChatRequest,
  completion: Completion,
  signal: AbortSignal,
): Promise<Outcome> {
  const turn = await probing(c, () => c.get('service').monitor.begin(input, { ...callerOf(c), signal }))
  if (turn.verdict.action === 'block') return { verdict: combined(turn.verdict) }
  const served = { ...body, messages: servedMessages(messages, input.messages, turn.verdict.messages) }
  const relay = new Relay(turn, completion)
  try {
    if (stream) return await relay.stream(await upstream.stream(served, signal))
    return await relay.whole(await upstream.complete(served, signal))
  } catch (error) {
    // Only an error's identifiers have been kept, but a passphrase can look like one.
    if (!(error instanceof UpstreamError && turn.reveals(JSON.stringify(error.body)))) throw error
    throw new UpstreamError(error.status, 'the upstream reported an error that holds a secret', {}, error.retryAfter)
  }
}
