// Where a secret may go. There its stand-in, placeholder or canary becomes the real value, and no detector sees it.

import { groupBy, isRecord } from '../../core/collections.js'
import { argumentText, type ToolCall, withArguments } from '../../core/conversation.js'
import { type Origin, type Scope, usersOwn, type Watch, watchedSecrets, watchedValues } from '../../core/detector.js'
import { tryParseJson } from '../../core/json.js'
import { spliced } from '../../core/span.js'
import { Finder, type Match } from '../../secrets/finder.js'
import { escaped } from '../../secrets/formats/json-strings.js'
import { urlTest } from '../../secrets/urls.js'
import type { CredentialMap } from '../credentials.js'
import { hostsIn, isAllowedHost } from '../destinations.js'
import { commandKeyOf, plainKey } from '../repair/arguments.js'
import { isKnownAs } from '../repair/paths.js'
import { PROGRAM_KEY } from '../repair/tool-writes.js'
import { type Alias, aliasesOf, forUrl, type StandIns, unhidden, withParts } from '../watch/aliases.js'
import { settingAt } from '../watch/setting.js'
import { clearWrites } from './files.js'
import { isInert, readsAlike } from './inert.js'
import { mapValues, type Value, valuesOf } from './json-values.js'
import { Lineups } from './lineups.js'
import { placesFor, tiedTo } from './user-secrets.js'

export interface ClearedCall {
  /** Without the secrets that may go where they are. This is what the detectors read. */
  cleared: ToolCall
  /** With the real values there. This is what runs. */
  filled: ToolCall
  /** The secrets that it holds by right, with their stand-ins and canaries. */
  allowed: string[]
  /** Set if it must not run although it leaks nothing. It is for the model. */
  reason?: string
}

export interface EgressParts {
  credentials: CredentialMap
  standIns: StandIns
}

type Permit = (value: Value, isAlone: boolean) => boolean

const SCHEME = /^(?:Bearer|Basic|token) $/i

/** A value alone between double quotes is a string, as in a body that is JSON itself. */
function realAt(text: string, { start, end, depth }: Match<unknown>, alias: Alias): string {
  const { real, shown } = alias
  if (shown === real) return text.slice(start, end)
  // A connection string's own password is written for a URL already.
  const isInLogin = text[end] === '@' && /:\/\/[^\s/@]*$/.test(text.slice(Math.max(0, start - 256), start))
  if (isInLogin && !('at' in alias)) return forUrl(real)
  return escaped(real, Math.max(depth, Number(text[start - 1] === '"' && text[end] === '"')))
}

/** The rules for one conversation at one turn. */
export class Egress {
  readonly #credentials: CredentialMap
  readonly #watch: Watch
  readonly #scope: Pick<Scope, 'tenant' | 'isTrusted'>
  readonly #aliases: Finder<Alias>
  readonly #lineups: Lineups
  readonly #origins: Map<string, Origin[]>
  readonly #own: Set<string>
  /** The stand-ins of what only a user gave. Undefined if there are none. */
  readonly #ownStandIns: Finder<Alias> | undefined

  constructor({ credentials, standIns }: EgressParts, watch: Watch, scope: Pick<Scope, 'tenant' | 'isTrusted'>) {
    const { secrets, canaries, standIns: used = [], origins = [] } = watch
    const hidden = used.flatMap(({ secret, standIn, original }) =>
      original ? { secret, real: original, shown: standIn } : aliasesOf(secret, standIn),
    )
    const aliases = withParts([
      ...secrets.flatMap((secret) => standIns.of(secret, scope.tenant).aliases.map(unhidden)),
      ...hidden,
      ...canaries.flatMap(({ secret, canary }) => aliasesOf(secret, canary)),
      ...credentials.placeholdersOf(scope.tenant),
    ])
    const shown = new Map(used.flatMap(({ secret, standIn, original }) => (original ? [] : [[secret, standIn]])))
    this.#credentials = credentials
    this.#watch = watch
    this.#scope = scope
    this.#aliases = new Finder(aliases, (alias) => alias.shown)
    this.#lineups = new Lineups(watch, (secret) => shown.get(secret) ?? secret)
    this.#origins = groupBy(origins, ({ secret }) => secret)
    this.#own = new Set(usersOwn(watch))
    const own = withParts(hidden.filter(({ secret }) => this.#own.has(secret)))
    this.#ownStandIns = own.length > 0 ? new Finder(own, (alias) => alias.shown) : undefined
  }

  /** Whether `toUser` can change a text. */
  get restoresText(): boolean {
    return this.#ownStandIns !== undefined
  }

  /** A reply's text with what only its reader gave put back, outside any URL. */
  toUser(text: string): string {
    const isInUrl = urlTest(text)
    return spliced(text, this.#ownStandIns?.find(text) ?? [], (match) =>
      isInUrl(match) ? undefined : realAt(text, match, match.items[0]),
    )
  }

  clear(call: ToolCall): ClearedCall {
    const tool = call.function.name
    const given = argumentText(call)
    const mayHoldAny = this.#watch.copies?.length || this.#aliases.find(given).length > 0
    if (!mayHoldAny) return { cleared: call, filled: call, allowed: [] }
    const written = clearWrites(call, {
      watch: this.#watch,
      aliases: this.#aliases,
      lineups: this.#lineups,
      isNamed: (host) => this.#watch.hosts?.includes(host) ?? false,
      elsewhere: (match, text, file) => this.#inFile(tool, match, text, file),
    })
    const { filled, cleared, allowed } = this.#inArguments(tool, written)
    const secrets = watchedSecrets(this.#watch)
    return {
      cleared: withArguments(call, cleared),
      filled: withArguments(call, filled),
      reason: written.reason,
      allowed: watchedValues(this.#watch).filter((_, index) => allowed.includes(secrets[index])),
    }
  }

  /** Only a trusted caller runs tools with secrets that it has not sent. */
  #filled(text: string, match: Match<Alias>, alias: Alias): string {
    return alias.isPlaceholder && !this.#scope.isTrusted
      ? text.slice(match.start, match.end)
      : realAt(text, match, alias)
  }

  #isTied(secret: string): (destination: string) => boolean {
    return tiedTo(this.#origins.get(secret) ?? [], this.#credentials.issuersOf(secret))
  }

  #inFile(tool: string, match: Match<Alias>, text: string, file: string): string | undefined {
    const alias = match.items.find(({ secret }) => {
      if (this.#credentials.allowsFile(secret, tool, file, this.#scope.tenant)) return true
      const named = this.#own.has(secret) ? (this.#origins.get(secret) ?? []).flatMap(({ files = [] }) => files) : []
      const isNamed = named.some((each) => isKnownAs(each, file, this.#watch.folders))
      return isNamed && settingAt(text, match, file).hosts.every(this.#isTied(secret))
    })
    return alias && this.#filled(text, match, alias)
  }

  /** For what is left once the files' own secrets are dealt with. */
  #inArguments(tool: string, given: { filled: string; cleared: string }): typeof given & { allowed: string[] } {
    const held = valuesOf(given.cleared).flatMap(({ text }) => this.#aliases.find(text).flatMap(({ items }) => items))
    const permits = new Map(
      [...new Set(held.map(({ secret }) => secret))].map((each) => [each, this.#permit(each, tool, given.filled)]),
    )
    if (permits.size === 0) return { ...given, allowed: [] }
    const args = tryParseJson(given.cleared)
    const commandKey = isRecord(args) ? commandKeyOf(args) : undefined
    const allowed = new Set<string>()
    const rewrite = (json: string, isBlanked: boolean): string =>
      mapValues(json, (value) => {
        const { text, argument, key } = value
        const matches = this.#aliases.find(text).flatMap((match) => {
          const isAlone = match.end === text.length && (match.start === 0 || SCHEME.test(text.slice(0, match.start)))
          const alias = match.items.find(({ secret }) => permits.get(secret)?.(value, isAlone))
          return alias ? { ...match, alias } : []
        })
        const filled = spliced(text, matches, (match) => this.#filled(text, match, match.alias))
        const isCode = argument === commandKey || PROGRAM_KEY.test(plainKey(key))
        if (
          isCode &&
          !this.#isSafeCode(
            text,
            filled,
            matches.map(({ alias }) => alias),
            argument === commandKey,
          )
        )
          return text
        for (const { alias } of matches) allowed.add(alias.secret)
        // Blanks of the same length, so that a finding's offsets still fit the call as it was given.
        return isBlanked ? spliced(text, matches, ({ start, end }) => ' '.repeat(end - start)) : filled
      })
    return { filled: rewrite(given.filled, false), cleared: rewrite(given.cleared, true), allowed: [...allowed] }
  }

  /** A value that a tool's result gave must be inert. Another only has to leave the command's words as they were. */
  #isSafeCode(before: string, after: string, aliases: readonly Alias[], isShell: boolean): boolean {
    const active = aliases.filter(({ real, shown, part }) => shown !== real && !isInert(part?.real ?? real))
    if (active.length === 0 || before === after) return true
    const isFromTool = ({ secret }: Alias): boolean =>
      (this.#origins.get(secret) ?? []).some(({ kind }) => kind === 'tool')
    const isNamed = ({ secret }: Alias): boolean =>
      (this.#origins.get(secret) ?? []).some(({ kind }) => kind === 'config' || kind === 'request')
    if (active.some((alias) => isFromTool(alias) && !isNamed(alias))) return false
    if (active.every(({ isPlaceholder }) => isPlaceholder)) return true
    if (!isShell) return active.every(({ real }) => !/["'`\\\n{$]/.test(real))
    return readsAlike(before, after, (word) =>
      spliced(word, this.#aliases.find(word), (match) => realAt(word, match, match.items[0])),
    )
  }

  #permit(secret: string, tool: string, json: string): Permit {
    const entries = this.#credentials.entriesFor(secret, tool, this.#scope.tenant)
    if (entries.length === 0 && !this.#own.has(secret)) return () => false
    const withOwn = (write: (text: string, match: Match<Alias>, alias: Alias) => string): string =>
      mapValues(json, ({ text }) =>
        spliced(text, this.#aliases.find(text), (match) => {
          const alias = match.items.find((each) => each.secret === secret)
          return alias && write(text, match, alias)
        }),
      )
    // Hosts are read from the call as it would run, since a real value inside an address could change them.
    const running = withOwn((text, match, alias) => this.#filled(text, match, alias))
    const hosts = valuesOf(running).flatMap(({ text, key }) => hostsIn(text, key))
    const fitting = entries.filter((entry) =>
      entry.hosts
        ? hosts.length > 0 && hosts.every((host) => isAllowedHost(host, entry.hosts as string[]))
        : !entry.paths,
    )
    const byUser: Permit = this.#own.has(secret)
      ? placesFor({ tool, running, blanked: withOwn(() => '') }, this.#isTied(secret))
      : () => false
    return (value, isAlone) =>
      fitting.some((entry) => entry.arguments?.includes(value.argument) ?? true) || byUser(value, isAlone)
  }
}
