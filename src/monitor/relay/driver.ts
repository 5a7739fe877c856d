// The one way that a reply takes through the checks, for every protocol and for `generate`.

import type { Json } from '../../core/json-path.js'
import { combined, type TurnVerdict } from '../policy.js'
import { blockReason } from '../reasons.js'
import type { Turn } from '../turn.js'
import type { Codec, Refusal, ShownVerdict } from './codec.js'
import { StreamRelay } from './stream.js'
import { redactJson } from './unknown-text.js'
import { checkWhole, type Outcome } from './whole.js'

export interface Relay {
  turn: Turn
  codec: Codec
  /** What to ask the model. It is read again for each try, since a try may cut the prompt. By default the turn's. */
  request?(): Json
  /** What the caller may see of a verdict. By default all. */
  show?(verdict: TurnVerdict): ShownVerdict
}

/** Takes the model's next event, and says whether more are wanted. */
export type OnEvent = (event: Json) => Promise<boolean>

/** A greedy model would give the same reply again. */
const resampled = ({ temperature, seed, ...request }: Json): Json => ({
  ...request,
  temperature: Math.max(1, Number(temperature) || 0),
  ...(typeof seed === 'number' && { seed: seed + 1 }),
})

const isPromptBlocked = (turn: Turn): boolean => turn.verdict?.action === 'block'

/** Asks the model, and again while its calls are withheld and it has tries left. It is told why each time. */
async function withRetries<T extends Outcome>(
  { turn, codec, request = () => turn.request, show = (verdict) => verdict }: Relay,
  attempt: (request: Json) => Promise<T | undefined>,
): Promise<{ released: T; verdict: ShownVerdict } | { refusal: Refusal }> {
  const withheld: Outcome[] = []
  turn.context.isReasoningSigned = codec.signsReasoning
  const withTry = (asked: Json, { answer, choice, verdict }: Outcome): Json => {
    const guidance = verdict.retry?.guidance
    return guidance && answer ? codec.withResults(asked, { answer, choice, guidance }) : resampled(asked)
  }
  try {
    for (;;) {
      const outcome = isPromptBlocked(turn) ? undefined : await attempt(withheld.reduce(withTry, request()))
      if (outcome?.verdict.retry) {
        withheld.push(outcome)
        continue
      }
      const verdict = {
        ...combined(turn.verdict, outcome?.verdict),
        ...(withheld.length > 0 && { retries: withheld.length }),
      }
      if (outcome && verdict.action !== 'block') return { released: outcome, verdict: show(verdict) }
      const isInText = verdict.evidence.some(({ findings, isInToolCall }) => findings && !isInToolCall)
      const what = !outcome ? 'request' : outcome.hasCalls && !isInText ? 'tool call' : 'reply'
      const reason = blockReason(verdict, what, turn.context.scope.isTrusted)
      return { refusal: { reason, verdict: show(verdict), usage: redactJson(turn, outcome?.answer?.usage) } }
    }
  } catch (error) {
    await turn.abandon()
    throw error
  }
}

/** Gives the reply to pass on: the model's own with only what had to change, or a refusal in its protocol. */
export async function relayWhole(relay: Relay, ask: (request: Json) => Promise<Json>): Promise<Json> {
  const { turn, codec } = relay
  const end = await withRetries(relay, async (request) => {
    const answer = await ask(request)
    // The local model's prompt gets its verdict only while that model is being asked.
    return isPromptBlocked(turn) ? undefined : checkWhole(turn, codec, answer)
  })
  if ('refusal' in end) return codec.refusal(relay.request?.() ?? turn.request, end.refusal)
  return codec.withVerdict(end.released.released, end.verdict)
}

/** The same for a stream. `ask` settles once the model has finished, or has stopped because `onEvent` said so. */
export async function relayStream(
  relay: Relay,
  ask: (request: Json, onEvent: OnEvent) => Promise<void>,
  send: (event: Json) => unknown,
): Promise<void> {
  const { turn, codec } = relay
  const writer = codec.writeStream(relay.request?.() ?? turn.request)
  const sendAll = async (events: readonly Json[]): Promise<void> => {
    for (const event of events) await send(event)
  }
  let hasText = false
  const end = await withRetries(relay, async (request) => {
    const stream = new StreamRelay(turn, codec)
    try {
      await ask(request, async (event) => {
        if (isPromptBlocked(turn)) return false
        await sendAll((await stream.push(event)).flatMap((each) => writer.write(each)))
        return !stream.isBlocked
      })
      if (isPromptBlocked(turn)) return undefined
      const outcome = await stream.end()
      if (outcome.verdict.action !== 'block') return outcome
      await sendAll([...outcome.events.flatMap((each) => writer.write(each)), ...writer.interrupt()])
      hasText ||= stream.hasText
      // A text that has left cannot be written again.
      return hasText && !outcome.hasCalls ? { ...outcome, verdict: { ...outcome.verdict, retry: undefined } } : outcome
    } finally {
      await stream.abort()
    }
  })
  if ('refusal' in end) return sendAll(writer.refuse(end.refusal))
  const { released, verdict } = end
  await sendAll([
    ...released.events.flatMap((each) => writer.write(each, verdict)),
    ...(writer.finish?.(verdict) ?? []),
  ])
}
