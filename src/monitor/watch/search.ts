import { LRUCache } from 'lru-cache'
import { cached } from '../../core/cached.js'
import { argumentText, contentText, isInstruction, isToolResult, type Message } from '../../core/conversation.js'
import type { Scope } from '../../core/detector.js'
import type { Span } from '../../core/span.js'
import { discoverSecrets } from '../../secrets/discover.js'
import type { SecretFormat } from '../../secrets/formats/format.js'
import { remoteOf } from '../repair/arguments.js'
import { piecesOf } from '../repair/pieces.js'
import { NO_READ, type Read } from '../repair/read.js'
import { isTextResult, textCallsIn } from '../repair/text-calls.js'
import { callAnsweredBy, readOfCall } from '../repair/tool-reads.js'

export interface Found extends Span {
  value: string
  name: string
  format: string
  /** The file that its line was traced to. */
  file?: string
}

interface Searched {
  found: Found[]
  /** The files that it was read from, or may have been. */
  files: string[]
  /** Whether its lines can be traced to them. */
  isTraced: boolean
}

/** One text of a conversation. */
export interface Text extends Searched {
  text: string
  kind: 'system' | 'user' | 'tool' | 'assistant' | 'call'
  /** The same for the same text from the same place. */
  key: string
  /** For a tool's result: the name and the arguments of its call. */
  call: string
  /** That call was written as text, and the result came as a user's message. */
  isInText: boolean
  /** What that call read, and on which other machine or service. */
  source(): { read: Read; remote: string }
}

const KEPT_SEARCHES = 100_000
const PRINTS_VARIABLE = /"(?:printenv |echo (?:-n )?(?:\\")?\$\{?)(\w+)\}?(?:\\")?"/
const NOTHING: Searched = { found: [], files: [], isTraced: false }
const NO_SOURCE = (): ReturnType<Text['source']> => ({ read: NO_READ, remote: '' })

const textsIn = ({ content }: Message): string[] =>
  (typeof content === 'string' ? [content] : (content ?? []).map(({ text = '' }) => text)).filter(Boolean)

/** Discovers the secrets in a conversation. A history comes again at every turn, so each text is searched once. */
export class Searcher {
  readonly #searched = new LRUCache<string, Searched>({ max: KEPT_SEARCHES })
  readonly #formats: readonly SecretFormat[] | undefined
  readonly #fingerprint: (text: string) => string

  /** With no formats, nothing is discovered. */
  constructor(formats: readonly SecretFormat[] | undefined, fingerprint: (text: string) => string) {
    this.#formats = formats
    this.#fingerprint = fingerprint
  }

  textsOf(messages: readonly Message[], { tenant, principal }: Pick<Scope, 'tenant' | 'principal'>): Text[] {
    return messages.flatMap((message, index): Text[] => {
      const isInText = isTextResult(messages, index)
      const call = isInText
        ? textCallsIn(contentText(messages[index - 1])).at(-1)
        : isToolResult(message)
          ? callAnsweredBy(messages, index)
          : undefined
      const source = call ? () => ({ read: readOfCall(call), remote: remoteOf(call) }) : NO_SOURCE
      const written = call ? `${call.function.name} ${argumentText(call)}` : ''
      // Kept apart by principal, or a check's speed would tell what others have read.
      const owner = JSON.stringify([tenant, principal, written])
      const textOf = (kind: Text['kind'], text: string): Text => {
        const key = kind === 'assistant' ? '' : this.#fingerprint(kind + owner + text)
        const searched = key ? cached(this.#searched, key, () => this.#search(text, source().read, written)) : NOTHING
        return { ...searched, text, kind, key, call: written, source, isInText }
      }
      const kind = isInText || isToolResult(message) ? 'tool' : isInstruction(message) ? 'system' : message.role
      const calls = message.tool_calls?.map((each) => textOf('call', argumentText(each))) ?? []
      return [...textsIn(message).map((text) => textOf(kind as Text['kind'], text)), ...calls]
    })
  }

  #search(text: string, read: Read, call: string): Searched {
    const { files, tracer } = read
    // A variable's name says what its value is, as a file's name does.
    const path = tracer && files.length === 1 ? files[0] : PRINTS_VARIABLE.exec(call)?.[1]
    const discovered = this.#formats ? discoverSecrets(text, this.#formats, { path }) : []
    const pieces = tracer && discovered.length > 0 ? piecesOf(text, discovered, read) : []
    let next = 0
    const found = discovered.map((secret) => {
      while (pieces[next]?.end <= secret.start) next++
      return { ...secret, file: pieces[next]?.start < secret.end ? pieces[next].file : undefined }
    })
    // A slice would keep all of its message in memory, so the values are copied.
    return structuredClone({ found, files, isTraced: Boolean(tracer) })
  }
}
