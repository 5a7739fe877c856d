// The text in a reply that its codec does not know: ids, citations, a provider's own fields. It is scanned, and relayed.

import {
  edited,
  isPlainObject,
  type Json,
  type JsonEdit,
  type JsonPath,
  mapStrings,
  valueAt,
} from '../../core/json-path.js'
import type { ScanStream } from '../../secrets/scan/stream.js'
import type { Turn } from '../turn.js'
import type { Codec, Piece } from './codec.js'
import { spread } from './spread.js'

/** These come whole in each event, and are never continued by the next. */
const LABEL = /(?:^|[._])(?:id|type|role|object|model|status|reason|fingerprint|tier)$/i
/** Random text. Only a whole secret in it is no chance match, and the next turn fails if a signature is changed. */
const RANDOM = /(?:signature|encrypted\w*|obfuscation|\.data)$/i
/** These can spell out text in numbers, or show the tokens that the model nearly chose. */
const TOKENS = /logprobs$|token_ids$/i
/** How OpenRouter and LiteLLM carry another provider's signed reasoning. */
const SIGNED = /reasoning_details|thinking_blocks/
const SHORTEST_REPEAT = 4

/** All the strings under one key, which a stream may have cut anywhere. */
interface Group {
  texts: string[]
  checked?: string[]
  length: number
  /** Up to here it has been followed by other text, and need not wait for more of its own. */
  passed: number
  stream?: ScanStream
  isFlagged?: boolean
  isSigned: boolean
}

/** What one reply or event holds of such text. */
export interface UnknownFields {
  strings: { path: JsonPath; group: Group; index: number; end: number }[]
  /** Made at once, since they are no evidence against the model. */
  edits: JsonEdit[]
  tokens: JsonPath[]
}

/** For JSON that the model did not write: every secret in it is redacted, and a member with one in its key is left out. */
export function redactJson<T>(turn: Turn, value: T): T {
  const json = JSON.stringify(value) ?? ''
  if (turn.redact(json) === json) return value
  const isSafe = ([key]: [string, unknown]): boolean => turn.redact(key) === key
  const kept = JSON.parse(json, (_, item) =>
    isPlainObject(item) ? Object.fromEntries(Object.entries(item).filter(isSafe)) : item,
  )
  return mapStrings(kept, (text) => turn.redact(text))
}

/** Collects that text over one reply. With no secret watched, it does nothing. */
export class UnknownText {
  readonly #turn: Turn
  readonly #echoes: RegExp | undefined
  readonly #groups = new Map<string, Group>()
  readonly #safeKeys = new Map<string, boolean>()
  readonly #redactedEchoes = new Map<string, unknown>()

  constructor(turn: Turn, { echoes }: Pick<Codec, 'echoes'>) {
    this.#turn = turn
    this.#echoes = echoes
  }

  /** `isLive` says that the event may leave before the reply is whole, and so has to be scanned now. */
  read(root: Json, pieces: readonly Piece[], isLive = false): UnknownFields {
    const found: UnknownFields = { strings: [], edits: [], tokens: [] }
    if (this.#turn.context.secrets.length === 0) return found
    const known = new Set(pieces.flatMap(({ path, aliases = [] }) => (path ? [path, ...aliases].map(String) : [])))
    const visit = (value: unknown, path: JsonPath, key: string): void => {
      if (!value || (typeof value !== 'string' && typeof value !== 'object') || known.has(String(path))) return
      if (this.#echoes?.test(key)) this.#readEcho(value, path, found)
      else if (TOKENS.test(key) || (Array.isArray(value) && typeof value[0] === 'number')) {
        if (Object.keys(value).length > 0 && (TOKENS.test(key) || this.#maySpell(key, value))) found.tokens.push(path)
      } else if (typeof value === 'string') this.#readString(value, path, key, found, isLive)
      else if (Array.isArray(value)) for (const [index, item] of value.entries()) visit(item, [...path, index], key)
      else if (isPlainObject(value))
        for (const [name, item] of Object.entries(value)) {
          if (this.#isSafeKey(name)) visit(item, [...path, name], key ? `${key}.${name}` : name)
          else found.edits.push({ path: [...path, name], value: undefined })
        }
    }
    const before = new Map([...this.#groups.values()].map((group) => [group, group.length]))
    visit(root, [], '')
    if (isLive && pieces.some(({ text }) => text))
      for (const [group, length] of before) if (group.length === length) this.#pass(group)
    return found
  }

  /** The model has gone on to other text. The stream would wait for more before it judged the end, so that is read whole. */
  #pass(group: Group): void {
    if (group.passed < group.length && group.stream?.held)
      group.isFlagged ||= Boolean(this.#turn.scannerFor(group.isSigned)?.scan(group.texts.join('')).length)
    group.passed = group.length
  }

  #readEcho(value: unknown, path: JsonPath, { edits }: UnknownFields): void {
    const json = JSON.stringify(value)
    if (!this.#redactedEchoes.has(json)) {
      const redacted = redactJson(this.#turn, value)
      this.#redactedEchoes.set(json, redacted === value ? undefined : redacted)
    }
    const redacted = this.#redactedEchoes.get(json)
    if (redacted !== undefined) edits.push({ path, value: redacted })
  }

  #maySpell(key: string, numbers: unknown): boolean {
    if (/(?:ids|tokens|bytes)$/i.test(key)) return true
    return this.#turn.isExposed || Boolean(this.#turn.scannerFor(false)?.scan(JSON.stringify(numbers)).length)
  }

  #isSafeKey(key: string): boolean {
    if (!this.#safeKeys.has(key)) this.#safeKeys.set(key, this.#turn.redact(key) === key)
    return this.#safeKeys.get(key) as boolean
  }

  #readString(text: string, path: JsonPath, key: string, found: UnknownFields, isLive: boolean): void {
    if (RANDOM.test(key) && !/\s/.test(text) && (text.length > 64 || key.endsWith('obfuscation'))) {
      const value = this.#turn.redact(text, true)
      if (value !== text) found.edits.push({ path, value })
      return
    }
    const isLabel = LABEL.test(key)
    const name = isLabel ? `label ${text}` : `key ${key}`
    const group = this.#groups.get(name) ?? { texts: [], length: 0, passed: 0, isSigned: SIGNED.test(key) }
    this.#groups.set(name, group)
    const isRepeat = group.texts.at(-1) === text && (isLabel || text.length >= SHORTEST_REPEAT)
    if (!isRepeat) {
      group.texts.push(text)
      group.length += text.length
      const scanner = isLive ? this.#turn.scannerFor(group.isSigned) : undefined
      if (!isLabel) group.stream ??= scanner?.stream()
      if (scanner) group.stream?.push(text)
      if (scanner) group.isFlagged ||= group.stream ? group.stream.leaked : scanner.scan(text).length > 0
    }
    found.strings.push({ path, group, index: group.texts.length - 1, end: group.length })
  }

  /** Whether a live event's text is known to be no part of a secret. If it is one, it waits for the verdict. */
  isSettled({ strings }: UnknownFields): boolean {
    return strings.every(
      ({ group: { isFlagged, length, passed, stream }, end }) =>
        !isFlagged && end <= Math.max(passed, length - (stream?.held ?? 0)),
    )
  }

  /** For the reply's check. */
  get texts(): { unknown: string[]; signed: number[] } {
    const groups = [...this.#groups.values()]
    const signed = groups.flatMap(({ isSigned }, index) => (isSigned ? index : []))
    return { unknown: groups.map(({ texts }) => texts.join('')), signed }
  }

  /** Takes `texts` back as they were checked. */
  settle(checked: readonly string[]): void {
    for (const [index, group] of [...this.#groups.values()].entries())
      group.checked = spread(group.texts, checked[index]).texts
  }

  /** The reply or event as it may leave. Its tokens stay only if they tell no more than its text does. */
  released(
    root: Json,
    { strings, edits, tokens }: UnknownFields,
    textEdits: readonly JsonEdit[],
    isRedacted: boolean,
  ): Json {
    // A field that repeats a text gets what that text got, since only the scan has read the field itself.
    const repeats = new Map(textEdits.map(({ path, value }) => [valueAt(root, path), value]))
    const changed = strings.flatMap(({ path, group: { texts, checked = texts, isSigned }, index }) => {
      const value = (isSigned && !this.#turn.isExposed ? undefined : repeats.get(texts[index])) ?? checked[index]
      return value === texts[index] ? [] : { path, value }
    })
    const keepsTokens = this.#turn.context.secrets.length === 0 && !isRedacted && textEdits.length === 0
    const dropped = keepsTokens
      ? []
      : tokens.map((path) => ({ path, value: Array.isArray(valueAt(root, path)) ? [] : null }))
    return edited(root, [...textEdits, ...changed, ...edits, ...dropped])
  }
}
