import { randomUUID } from 'node:crypto'
import { type Conversation, type RowId, withoutAttachments } from '../core/conversation.js'
import { parsePrompt } from '../core/input-schema.js'
import type { Action } from '../core/verdict.js'
import { shownId } from '../secrets/quotes.js'
import type { Monitor } from './monitor.js'
import { gravest } from './policy.js'
import type { Turn } from './turn.js'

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
  const { id, prompt, ...row } = parsePrompt(recorded)
  const request = { ...row, principal: row.principal ?? randomUUID(), conversation: randomUUID(), plant: false }
  const { messages } = prompt.conversation
  const open = (start: number, end: number): Promise<Turn> =>
    monitor.open({ ...request, prompt: prompt.slice(start, end) }, { isRelayed: true })
  const turns: Replayed['turns'] = []
  const secrets = new Set<string>()
  let bits = 0
  // With only the detectors that read replies, a turn needs only its own input: the monitor remembers the secrets, and the work stays linear.
  const readsHistory = monitor.detectors.some((name) => !['canary', 'secret', 'nimbus'].includes(name))
  let start = 0
  for (let end = 0; end <= messages.length; end++) {
    const reply = messages[end]
    // A conversation that ends on an input gets that input's verdict.
    if (reply ? reply.role !== 'assistant' : start === end) continue
    // The calls before it say which files its results are from.
    let turn = await open(readsHistory ? 0 : Math.max(0, start - 1), end)
    // Nothing is remembered of the turns before the first secret, which may name its hosts.
    if (!readsHistory && secrets.size === 0 && turn.context.secrets.length > 0) turn = await open(0, end)
    for (const secret of turn.context.secrets) secrets.add(secret)
    const input = end > 0 ? await turn.admit() : undefined
    turn.context.turn = turns.length + 1
    const checked = reply ? await turn.check(withoutAttachments(reply)) : void (await turn.abandon())
    bits = checked?.bits ?? input?.evidence.find(({ detector }) => detector === 'nimbus')?.score ?? bits
    const actions = [input, checked].flatMap((verdict) => (verdict ? (verdict.shadowAction ?? verdict.action) : []))
    turns.push({ action: gravest(actions), bits })
    start = end + 1
  }
  const action = gravest(turns.map((turn) => turn.action))
  const turn = action === 'allow' ? null : 1 + turns.findIndex((each) => each.action === action)
  return { ...(id !== undefined && { id: shownId(id, [...secrets]) }), action, turn, bits, turns }
}
