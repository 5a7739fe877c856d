// Secrets in the content of a file that a call writes.

import { argumentText, type ToolCall } from '../../core/conversation.js'
import type { FileCopy, Watch } from '../../core/detector.js'
import { type Span, spliced } from '../../core/span.js'
import { merged } from '../../secrets/discovery/found.js'
import { Finder, type Match } from '../../secrets/finder.js'
import { remoteOf } from '../repair/arguments.js'
import type { FileText } from '../repair/file-text.js'
import { isKnownAs } from '../repair/paths.js'
import { isFileTool, visitCall } from '../repair/tool-writes.js'
import type { Alias } from '../watch/aliases.js'
import { masked, settingAt } from '../watch/setting.js'
import { hasRepeatedKeys } from './json-values.js'
import type { Lineups } from './lineups.js'

export interface FileRules {
  watch: Watch
  aliases: Finder<Alias>
  lineups: Lineups
  /** The hosts that the system prompt or a user names. */
  isNamed(host: string): boolean
  /** What to write for a secret in a file that it did not come from. Undefined if it may not go there. */
  elsewhere(match: Match<Alias>, text: string, file: string): string | undefined
}

type Setting = Pick<FileCopy, 'name' | 'hosts'>

/** Stands for a value that may go where it is. It is one word to a shell. */
const BLANK = '_'
const LOSS =
  'Tripline withheld your tool call, and nothing was run. It would write [REDACTED] over a credential. Read the file again, and keep the value that it shows, or make an edit that leaves that line alone.'

interface FileRead {
  copies: Finder<[string, FileCopy]>
  names: Set<string>
}

/** One call's writes. */
class Writes {
  /** Whether it writes the mark of a redaction where a file has a secret. */
  losesSecret = false
  readonly #rules: FileRules
  readonly #remote: string
  readonly #files = new Map<string, FileRead>()
  /** For each edit: the text that it replaces. */
  readonly #replaced = new Map<string, string>()

  constructor(call: ToolCall, rules: FileRules) {
    this.#rules = rules
    this.#remote = remoteOf(call)
    const texts: FileText[] = []
    visitCall(call, { content: (each) => texts[texts.push(each) - 1].text, other() {}, refuse() {} })
    for (let at = 0; at + 1 < texts.length; at += 2) {
      const [old, added] = ['old', 'new'].map((side) => texts.slice(at, at + 2).find((each) => each.side === side))
      if (old && added) this.#replaced.set(added.text, this.#replaced.has(added.text) ? '' : old.text)
    }
  }

  /** With `write` of each value that may go there in its place. */
  rewritten({ text: given, file, side }: FileText, write: (real: string, match: Match<unknown>) => string): string {
    if (!file) return given
    const { aliases, lineups, elsewhere } = this.#rules
    const { copies, names } = this.#readOf(file)
    const text = lineups.unplanted(given, names)
    if (text === undefined) return given
    const [own, others] = [copies.findPlain(text), aliases.find(text)]
    const around = masked(text, merged<Span>(own, others))
    if (side === 'new' && names.size > 0)
      for (const { index: start } of around.matchAll(/\[REDACTED\]/g))
        this.losesSecret ||= names.has(settingAt(around, { start, end: start }, file).name || '\0')
    const returned = own.flatMap((match) => {
      const copy = this.#copyAt(settingAt(around, match, file), match, { text: given, file, side })
      return copy ? { ...match, real: copy.original } : []
    })
    const all = merged<Match<Alias> | (typeof returned)[number]>(returned, others).map((match) =>
      'real' in match ? match : { ...match, real: this.#remote ? undefined : elsewhere(match, text, file) },
    )
    // A canary that may not go there stays, so that it is reported as one.
    if (text !== given && all.some(({ real }) => real === undefined)) return given
    return spliced(text, all, (match) => (match.real === undefined ? undefined : write(match.real, match)))
  }

  #readOf(file: string): FileRead {
    const { copies = [], folders } = this.#rules.watch
    if (!this.#files.has(file)) {
      const own = copies.filter((copy) => copy.remote === this.#remote && isKnownAs(copy.file, file, folders))
      const forms = own.flatMap((copy) => [copy.shown, copy.original].map((form): [string, FileCopy] => [form, copy]))
      this.#files.set(file, {
        copies: new Finder(forms, ([form]) => form),
        names: new Set(own.map(({ name }) => name)),
      })
    }
    return this.#files.get(file) as FileRead
  }

  #copyAt(
    setting: Setting,
    { items, value }: Match<[string, FileCopy]>,
    { text, file, side }: { text: string; file: string; side: FileText['side'] },
  ): FileCopy | undefined {
    const keeps = ({ name, hosts }: Setting): boolean =>
      name === setting.name &&
      setting.hosts.every((host) => hosts.includes(host) || (hosts.length > 0 && this.#rules.isNamed(host)))
    const [[, latest], same] = [items[items.length - 1], items.findLast(([, copy]) => keeps(copy))?.[1]]
    // Text that an edit looks for is written nowhere.
    if (same || side === 'old') return same ?? latest
    // An edit may begin in the middle of a name. The value is then where it was if the text before it is too.
    const old = this.#replaced.get(text) ?? ''
    const start = old.indexOf(value)
    return start >= 0 && keeps(settingAt(old, { start, end: start + value.length }, file)) ? latest : undefined
  }
}

/** The call's arguments with real values where its files may have them, and the same with blanks there. */
export function clearWrites(call: ToolCall, rules: FileRules): { filled: string; cleared: string; reason?: string } {
  const given = argumentText(call)
  // Clients differ in which of two values they take for a key.
  if (!isFileTool(call) || hasRepeatedKeys(given)) return { filled: given, cleared: given }
  const writes = new Writes(call, rules)
  let isRefused = false
  const [filled, cleared] = [
    (real: string): string => real,
    (_: string, { start, end }: Match<unknown>): string => BLANK.repeat(end - start),
  ].map((write) =>
    argumentText(
      visitCall(call, {
        content: (content) => writes.rewritten(content, write),
        other() {},
        refuse() {
          isRefused = true
        },
        takesInertWords: true,
      }),
    ),
  )
  return {
    ...(isRefused ? { filled: given, cleared: given } : { filled, cleared }),
    ...(writes.losesSecret && { reason: LOSS }),
  }
}
