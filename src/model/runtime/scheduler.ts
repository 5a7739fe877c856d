import { contentText } from '../../core/conversation.js'
import type { CallMessage, RowRequest } from './protocol.js'

/** So many waiting segments are compared. */
const MOST_COMPARED = 256

/** A segment depends on no call but those that set the worker up. Any other call has no length here, and keeps its place. */
function segmentLength({ method, args }: CallMessage): number | undefined {
  const { row, skipsCache } = (method === 'read' ? args[0] : {}) as Partial<RowRequest>
  return skipsCache && row && 'messages' in row ? contentText(row.messages[row.messages.length - 1]).length : undefined
}

/**
 * Picks the worker's next call. Every other time that it reads a segment, it takes the shortest, so that a short check
 * waits for one pass of a long input and not for all that are queued. `isDone` says that a pack has answered a call.
 */
export function scheduler<Call extends CallMessage>(isDone: (call: Call) => boolean): (calls: Iterable<Call>) => Call {
  let hasOvertaken = false
  return (calls) => {
    const waiting: { call: Call; length: number }[] = []
    for (const call of calls) {
      const length = segmentLength(call)
      if (length === undefined || isDone(call)) {
        if (waiting.length === 0 || length !== undefined) return call
        break
      }
      if (waiting.push({ call, length }) === MOST_COMPARED) break
    }
    const shortest = waiting.reduce((best, each) => (2 * each.length < best.length ? each : best))
    const next = hasOvertaken ? waiting[0] : shortest
    hasOvertaken = next !== waiting[0]
    return next.call
  }
}
