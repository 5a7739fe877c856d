import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../../core/collections.js'
import type { Message, Tool } from '../../core/conversation.js'

/** The parser reads a field's name in any letter case, and passes over one that is null. */
export const fieldName = (sent: Record<string, unknown>, name: string): string =>
  Object.keys(sent).find((key) => sent[key] !== null && key.trim().toLowerCase() === name) ?? name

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
 * The messages as the client sent them, with only the texts that planting, a placeholder or a cut changed. The
 * monitor's own copy will not do, since it drops the fields that it does not know, such as `cache_control`.
 */
export function servedMessages(sent: unknown[], read: Message[], served: Message[] | undefined): unknown[] {
  return served ? (overlay(sent, read, served) as unknown[]) : sent
}

/** A tool is sent bare, as in `functions`, or under `function`. The parser keeps all of its fields. */
function servedTool(sent: unknown, read: Tool, served: Tool): unknown {
  if (!isRecord(sent) || isDeepStrictEqual(read, served)) return sent
  const name = fieldName(sent, 'function')
  return isRecord(sent[name]) ? { ...sent, [name]: served.function } : served.function
}

/** The body's `tools` and `functions`, which the monitor reads as one list, with only what was cut from them changed. */
export function servedTools(
  body: Record<string, unknown>,
  read: Tool[] = [],
  served: Tool[] | undefined,
): Record<string, unknown[]> {
  const lists: Record<string, unknown[]> = {}
  let offset = 0
  for (const name of ['tools', 'functions'].map((each) => fieldName(body, each))) {
    const sent = body[name]
    if (!served || !Array.isArray(sent)) continue
    lists[name] = sent.map((tool, index) => servedTool(tool, read[offset + index], served[offset + index]))
    offset += sent.length
  }
  return lists
}
