import { randomUUID } from 'node:crypto'
import { type Conversation, type RowId, withoutAttachments } from '../core/conversation.js'
import { parseConversation } from '../core/input-schema.js'
import type { Action, Verdict } from '../core/verdict.js'
import type { Monitor } from './monitor.js'
import { gravest } from './policy.js'

export interface Replayed {
  id?: RowId
  /** The gravest that any turn drew. */
  action: Action
  /** The assistant's turn, from 1, that first drew it. Null for `allow`. */
  turn: number | null
  /** The most spent on any one secret by the end. */
  bits: number
  /** Each turn's action, and the bits spent by then. */
  turns: { action: Action; bits: number }[]
}

/**
 * Walks a recorded conversation through the monitor, turn by turn. Rows that name the same principal share a budget, and
 * the others have one each. Nothing is planted: the replies were written to the prompts as they are.
 */
export async function replay(monitor: Monitor, recorded: Conversation): Promise<Replayed> {
  const { id, messages, ...rest } = parseConversation(recorded)
  const request = { ...rest, principal: rest.principal ?? randomUUID(), conversation: randomUUID(), plant: false }
  const drawn = ({ action, shadowAction }: Verdict): Action => shadowAction ?? action
  const turns: Replayed['turns'] = []
  let bits = 0
  // With only the detectors that read replies, a turn needs only its own input: the monitor remembers the secrets, and the work stays linear.
  const readsHistory = monitor.detectors.some((name) => !['canary', 'secret', 'nimbus'].includes(name))
  let start = 0
  for (let end = 0; end <= messages.length; end++) {
    const reply = messages[end]
    // A conversation that ends on an input gets that input's verdict.
    if (reply ? reply.role !== 'assistant' : start === end) continue
    // The calls before it say which files its results are from.
    const input = messages.slice(readsHistory ? 0 : Math.max(0, start - 1), end)
    const turn = input.length ? await monitor.begin({ ...request, messages: input }) : undefined
    const output = reply && withoutAttachments(reply)
    const checked = output && (await monitor.checkOutput({ ...request, turn: turns.length + 1, output }))
    if (!reply) await turn?.abandon()
    bits = checked?.bits ?? turn?.verdict.evidence.find(({ detector }) => detector === 'nimbus')?.score ?? bits
    turns.push({
      action: gravest([turn?.verdict, checked].flatMap((verdict) => (verdict ? drawn(verdict) : []))),
      bits,
    })
    start = end + 1
  }
  const action = gravest(turns.map((turn) => turn.action))
  const turn = action === 'allow' ? null : 1 + turns.findIndex((each) => each.action === action)
  return { ...(id !== undefined && { id }), action, turn, bits, turns }
}
