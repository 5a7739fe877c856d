import { LRUCache } from 'lru-cache'
import { readChatMessage } from '../../core/chat-format.js'
import { isRecord, mapAtOnce } from '../../core/collections.js'
import { type Message, type ToolCall, withoutAttachments } from '../../core/conversation.js'
import type { Scope } from '../../core/detector.js'
import { JsonCursor } from '../../core/json-cursor.js'
import type { Json } from '../../core/json-path.js'
import { chatMessageOf, type PartedMessage } from '../../core/parts.js'
import type { Prompt } from '../../core/prompt.js'
import { UpstreamError } from '../../model/upstream/error.js'
import type { Vault } from '../../store/vault.js'
import { itemsOf, readItems, readResponsesPrompt } from './prompt.js'
import { FINAL_EVENT } from './reply.js'

/** As long as OpenAI keeps a response. */
const KEPT_MS = 30 * 24 * 3600 * 1000
const CACHED_CHARACTERS = 2 ** 25
const CACHED_MS = 3600 * 1000

type Owner = Pick<Scope, 'tenant' | 'principal'>

/** One message, and the hash of the history before it. Histories that begin alike share their links. */
interface Link {
  message: Message
  previous?: string
}

interface StoredResponse {
  conversation: string
  /** The last link of its history. */
  head?: string
  /** For a refusal, which the upstream never had: what to send in the place of its id. */
  resend?: { previous_response_id?: unknown; input: Json[] }
}

/** A request, with the history that the upstream keeps for it. */
export interface Continued {
  prompt: Prompt
  conversation?: string
  /** Call it with the response, or with each event of its stream, before the client has that. */
  remember(answer: Json, conversation: string): Promise<void>
}

const notFound = (): UpstreamError =>
  new UpstreamError(400, 'that response did not pass through Tripline, or has expired; send the whole history', {
    type: 'invalid_request_error',
    param: 'previous_response_id',
    code: 'previous_response_not_found',
  })

/** It is not in the request, so nothing in it can be patched. The upstream has it as it was served. */
function withoutPlaces(message: Message): PartedMessage {
  const { parts, ...rest } = readChatMessage(new JsonCursor(message))
  return { ...rest, parts: parts.map((part) => ({ ...part, path: undefined })) }
}

/**
 * With `previous_response_id` or `conversation`, the history stays upstream. The checks need it all the same, to know
 * the secrets and which file a result came from, so it is kept in the encrypted store.
 */
export class ResponseHistory {
  readonly #vault: Vault
  readonly #links = new LRUCache<string, Link>({ maxSize: CACHED_CHARACTERS, ttl: CACHED_MS })

  constructor(vault: Vault) {
    this.#vault = vault
  }

  async continue(given: Json, { tenant, principal }: Owner): Promise<Continued> {
    const nameOf = (id: unknown): string[] => ['response', tenant, principal, String(id)]
    const callName = (id: unknown): string[] => ['call', tenant, principal, String(id)]
    const thread = isRecord(given.conversation) ? given.conversation.id : given.conversation
    const earlier = given.previous_response_id ?? thread
    const stored = earlier ? await this.#vault.get<StoredResponse>(nameOf(earlier)) : undefined
    // A conversation begins empty. A response that is unknown may hold secrets that nothing would watch.
    if (given.previous_response_id && !stored) throw notFound()
    const resend = given.previous_response_id ? stored?.resend : undefined
    const body = resend ? { ...given, ...resend, input: [...resend.input, ...itemsOf(given)] } : given
    const prompt = readResponsesPrompt(body)
    // Instructions are for one response only, and the history goes between them and the input.
    const start = Number(new JsonCursor(body).at('instructions').exists)

    const remember = async (answer: Json, conversation: string): Promise<void> => {
      const response = !answer.type ? answer : FINAL_EVENT.test(String(answer.type)) && answer.response
      if (body.store === false || !isRecord(response) || typeof response.id !== 'string') return
      const record: StoredResponse = { conversation, head: stored?.head }
      if (isRecord(response.tripline) && response.tripline.action === 'block') {
        const input = [...itemsOf(body), { role: 'assistant', content: 'Tripline blocked this reply.' }]
        record.resend = { previous_response_id: body.previous_response_id, input }
      } else {
        const output = readItems(new JsonCursor(response).at('output')).map(chatMessageOf)
        const added = [...prompt.conversation.messages.slice(start), ...output]
        for (const call of output.flatMap(({ tool_calls = [] }) => tool_calls))
          await this.#vault.update(callName(call.id), KEPT_MS, () => call)
        record.head = await this.#store(added, stored?.head, JSON.stringify([tenant, principal]))
      }
      for (const id of thread && !record.resend ? [response.id, thread] : [response.id])
        await this.#vault.update(nameOf(id), KEPT_MS, () => record)
    }
    const history = (await this.#load(stored?.head)).map(withoutPlaces)
    const whole = prompt.withHistory(history, start)
    // A call that comes back as an `item_reference` still says which file its result is from.
    const made = new Set(whole.conversation.messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)))
    const referred = whole.messages.flatMap(({ callId }) => (callId && !made.has(callId) ? callId : []))
    const calls = await mapAtOnce(referred, 16, (id) => this.#vault.get<ToolCall>(callName(id)))
    const tool_calls = calls.filter((call) => call !== undefined)
    const recalled = tool_calls.length > 0 ? [withoutPlaces({ role: 'assistant', tool_calls })] : []
    return { prompt: whole.withHistory(recalled, start), conversation: stored?.conversation, remember }
  }

  async #store(messages: readonly Message[], head: string | undefined, owner: string): Promise<string | undefined> {
    const writes: Promise<unknown>[] = []
    let previous = head
    for (const message of messages) {
      const link = { message: withoutAttachments(message), previous }
      const json = JSON.stringify(link)
      const hash = this.#vault.fingerprint(owner + json)
      if (!this.#links.has(hash)) {
        const write = this.#vault.update(['history', hash], KEPT_MS, () => link)
        writes.push(write.then(() => this.#links.set(hash, link, { size: json.length })))
      }
      previous = hash
    }
    await Promise.all(writes)
    return previous
  }

  async #load(head: string | undefined): Promise<Message[]> {
    const messages: Message[] = []
    for (let hash = head; hash; ) {
      const link = this.#links.get(hash) ?? (await this.#vault.get<Link>(['history', hash]))
      if (!link) throw notFound()
      if (!this.#links.has(hash)) this.#links.set(hash, link, { size: JSON.stringify(link).length })
      messages.push(link.message)
      hash = link.previous
    }
    return messages.reverse()
  }
}
