import { argumentText, contentText, isInstruction, isToolResult, type Message } from '../../core/conversation.js'
import type { Watch } from '../../core/detector.js'
import { hashJson } from '../../core/hash.js'
import { siteOf } from '../destinations.js'
import { callAnsweredBy, readOfCall } from '../repair/tool-reads.js'
import { traceCall } from './calls.js'
import { Flows, fileAt, hostsNamedIn, type Traces } from './flows.js'
import { isOutside, type Mention, mentionsIn } from './ties.js'

/** What a conversation's messages have said so far. It is stored, since a reply may be checked without them. */
export interface History extends Traces {
  mentions: Mention[]
  /** For a secret, or for its file as a reference: the sites that were read along with it. */
  neighbours: [string, string[]][]
  /** How many messages have been read, and a hash of the last two. */
  read: [count: number, hash: string]
}

export const NO_HISTORY: History = { holds: [], scripts: [], mentions: [], neighbours: [], read: [0, ''] }

const MOST_MENTIONS = 2048
const MOST_NEIGHBOURS = 64
const ADDRESS_SETTING =
  /(?:ur[il]|host|endpoint|server|domain|base|addr|registry)\w{0,20}["']?\s?[=:]\s?["']?([^\s"'\0]+)/gi

/** The sites that a tool's result names beside the secrets in it, and those secrets and their file. */
function neighboursIn(
  messages: readonly Message[],
  index: number,
  { secrets, origins = [] }: Watch,
  flows: Flows,
): { sites: string[]; keys: string[] } {
  const [text, call] = [contentText(messages[index]), callAnsweredBy(messages, index)]
  const { files = [], tracer } = call ? readOfCall(call) : {}
  const isOneFile = files.length === 1 && tracer !== undefined
  const keys = secrets.filter((secret) => text.includes(secret))
  if (isOneFile && origins.some((origin) => origin.files?.includes(files[0]))) keys.push(fileAt('', files[0]))
  // What a command prints beside a file may have come from the network, or from the agent.
  const isMixed = !isOneFile && call && hostsNamedIn(argumentText(call)).some((host) => isOutside(host.slice(1)))
  if (keys.length === 0 || isMixed) return { sites: [], keys: [] }
  const named = isOneFile ? text : Array.from(text.matchAll(ADDRESS_SETTING), ([, value]) => value).join('\n')
  // A host that the agent itself wrote into a file is not tied by it.
  const written = new Set(files.flatMap((file) => flows.read(fileAt('', file))))
  return { keys, sites: hostsNamedIn(named).flatMap((host) => (written.has(host) ? [] : siteOf(host.slice(1)))) }
}

/** A history comes again at every turn, so only its new messages are read. */
export function withMessages(history: History, messages: readonly Message[], watch: Watch): History {
  const markAt = (count: number): History['read'] => [count, hashJson(messages.slice(Math.max(0, count - 2), count))]
  const [count, hash] = history.read
  const flows = new Flows(history)
  const [mentions, neighbours] = [new Map(history.mentions), new Map(history.neighbours)]
  for (let index = markAt(count)[1] === hash ? count : 0; index < messages.length; index++) {
    const message = messages[index]
    for (const call of message.tool_calls ?? []) traceCall(call, flows)
    if (isToolResult(message)) {
      const { sites, keys } = neighboursIn(messages, index, watch, flows)
      for (const key of sites.length > 0 ? keys : [])
        neighbours.set(key, [...new Set([...(neighbours.get(key) ?? []), ...sites])].slice(0, MOST_NEIGHBOURS))
    } else if (message.role === 'user' || isInstruction(message)) {
      for (const [site, takesFiles] of mentionsIn(contentText(message)))
        mentions.set(site, takesFiles || (mentions.get(site) ?? false))
    }
  }
  return {
    ...flows.traces,
    mentions: [...mentions].slice(-MOST_MENTIONS),
    neighbours: [...neighbours],
    read: markAt(messages.length),
  }
}
