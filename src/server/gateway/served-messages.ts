import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../../core/collections.js'
import type { Message } from '../../core/conversation.js'

/** Where the monitor keeps what a client sent under `key`. */
function fieldOf(read: unknown, key: string): unknown {
  if (!isRecord(read)) return undefined
  if (key === 'function_call') return (read as Partial<Message>).tool_calls?.at(-1)?.function
  return read[key === 'reasoning' ? 'reasoning_content' : key]
}

function overlay(sent: unknown, read: unknown, served: unknown): unknown {
  if (sent === null || isDeepStrictEqual(read, served)) return sent
  if (Array.isArray(sent)) return sent.map((item, i) => overlay(item, (read as unknown[])[i], (served as unknown[])[i]))
  if (!isRecord(sent)) return served
  const fields = Object.entries(sent).map(([given, value]) => {
    const key = given.trim().toLowerCase()
    const [before, after] = [fieldOf(read, key), fieldOf(served, key)]
    return [given, key === 'arguments' ? after : overlay(value, before, after)]
  })
  return Object.fromEntries(fields)
}

/**
 * The messages as the client sent them, with only the texts that planting or a placeholder changed. The monitor's own
 * copy will not do, since it drops the fields that it does not know, such as `cache_control`.
 */
export function servedMessages(sent: unknown[], read: Message[], served: Message[] | undefined): unknown[] {
  return served ? (overlay(sent, read, served) as unknown[]) : sent
}
