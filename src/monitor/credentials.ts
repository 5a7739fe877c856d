import { argumentText, type Message, type ToolCall, withArguments } from '../core/conversation.js'
import { TriplineError } from '../core/errors.js'
import { tryParseJson } from '../core/json.js'
import { occurrences, replaceEach } from '../honey/occurrences.js'
import { rewriteMessages } from '../honey/slots.js'
import { formatNamed } from '../secrets/formats/builtin.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { layoutOf } from '../secrets/formats/layout.js'
import { hostsIn, isAllowedHost } from './destinations.js'
import type { CredentialSetting, MonitorSettings } from './settings.js'

/** The secrets that one conversation holds, and the canaries that stand beside them. */
export interface Watch {
  secrets: string[]
  canaries: { canary: string; secret: string }[]
}

function secretFrom({ value, env = '' }: { value?: string; env?: string }, setting: string): string {
  const secret = value ?? process.env[env]
  if (secret?.trim()) return secret.trim()
  // The name is left out, in case the secret itself was put there by mistake.
  throw new TriplineError('bad-input', `${setting}: the environment variable that it names is not set`)
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d[\d.eE+-]*|[{}[\]]/g

/** Rewrites the strings and numbers in JSON text, and leaves all else as it is: key order, long numbers, repeated keys. */
function mapValues(json: string, map: (value: string, names: { top: string; own: string }) => string): string {
  const names = { top: '', own: '' }
  let depth = 0
  return json.replace(JSON_TOKEN, (token, colon?: string) => {
    if (colon) {
      names.own = JSON.parse(token.slice(0, -colon.length))
      if (depth === 1) names.top = names.own
    } else if (/^[{[]/.test(token)) depth++
    else if (/^[}\]]/.test(token)) depth--
    else {
      const value = token.startsWith('"') ? JSON.parse(token) : token
      const mapped = map(value, names)
      if (mapped !== value) return token.startsWith('"') || !/^[1-9]\d*$/.test(mapped) ? JSON.stringify(mapped) : mapped
    }
    return token
  })
}

const swap = (text: string, from: string, to: string): string => replaceEach(text, occurrences(text, [from]), to)

export interface ClearedCall {
  /** Without what the map allows in it. This is what the detectors read. */
  cleared: ToolCall
  /** With the real values where canaries and placeholders were. This is what runs. */
  filled: ToolCall
  /** The secrets that it holds by right, and their canaries. */
  allowed: string[]
}

/** Says which secret may go to which tool and host. */
export class CredentialMap {
  readonly #listed: string[]
  readonly #entries: CredentialSetting[]
  readonly #formats: readonly SecretFormat[]

  constructor({ secrets = [], credentials = [] }: MonitorSettings, formats: readonly SecretFormat[]) {
    this.#listed = secrets.map((secret, i) =>
      secretFrom(typeof secret === 'string' ? { value: secret } : secret, `secrets[${i}]`),
    )
    this.#entries = credentials.map((entry, i) => {
      if (!entry.format) return { ...entry, value: secretFrom(entry, `credentials[${i}]`) }
      return { ...entry, format: entry.format === 'any' ? 'any' : formatNamed(entry.format, formats).name }
    })
    this.#formats = formats
  }

  #of(tenant: string): CredentialSetting[] {
    return this.#entries.filter((entry) => (entry.tenant ?? tenant) === tenant)
  }

  /** The config's secrets, which are watched in every conversation. */
  secretsOf(tenant: string): string[] {
    return [...this.#listed, ...this.#of(tenant).flatMap(({ value }) => value ?? [])]
  }

  /** The messages with placeholders for real values, as when a filled-in call comes back in the history. */
  masked(messages: Message[], tenant: string): Message[] {
    const hidden = this.#of(tenant).flatMap(({ value, placeholder }) =>
      value && placeholder ? { value, placeholder } : [],
    )
    let isChanged = false
    const mask = ({ text }: { text: string }): string => {
      const masked = hidden.reduce((rest, { value, placeholder }) => swap(rest, value, placeholder), text)
      isChanged ||= masked !== text
      return masked
    }
    const rewritten = hidden.length ? rewriteMessages(messages, mask) : messages
    return isChanged ? rewritten : messages
  }

  /** Only a trusted caller runs tools with secrets that it has not sent, so only it gets placeholders filled. */
  clear(call: ToolCall, { secrets, canaries }: Watch, tenant: string, isTrusted: boolean): ClearedCall {
    const given = argumentText(call)
    let [cleared, filled] = [given, given]
    const allowed: string[] = []
    const entries =
      tryParseJson(given) === undefined
        ? []
        : this.#of(tenant).filter(({ tools }) => tools.includes(call.function.name))
    for (const entry of entries) {
      const mapped = entry.value
        ? [entry.value]
        : secrets.filter((secret) => entry.format === 'any' || this.#formatOf(secret) === entry.format)
      const standIns = [
        ...mapped.map((secret) => ({ canary: secret, secret })),
        ...canaries.filter(({ secret }) => mapped.includes(secret)),
      ].sort((a, b) => b.canary.length - a.canary.length)
      const rewrite = (json: string, replacement: (secret: string, standIn: string) => string): string =>
        mapValues(json, (value, { top }) => {
          if (entry.arguments && !entry.arguments.includes(top)) return value
          const swapped = standIns.reduce(
            (text, { canary, secret }) => swap(text, canary, replacement(secret, canary)),
            value,
          )
          return isTrusted && entry.placeholder
            ? swapped.replaceAll(entry.placeholder, () =>
                replacement(entry.value as string, entry.placeholder as string),
              )
            : swapped
        })
      // Hosts are read from the call as it would run, since a placeholder inside an address could change them.
      const running = rewrite(filled, (secret) => secret)
      if (entry.hosts && !goesOnlyTo(running, entry.hosts)) continue
      filled = running
      // Blanks of the same length, so that a finding's offsets still fit the call as it was given.
      cleared = rewrite(cleared, (_, standIn) => ' '.repeat(standIn.length))
      const isHeld = (secret: string): boolean => occurrences(running, [secret]).length > 0
      allowed.push(...standIns.filter(({ secret }) => isHeld(secret)).map(({ canary }) => canary))
    }
    return { cleared: withArguments(call, cleared), filled: withArguments(call, filled), allowed }
  }

  #formatOf(secret: string): string {
    return layoutOf(secret, this.#formats)?.format ?? 'password'
  }
}

function goesOnlyTo(json: string, allowed: readonly string[]): boolean {
  const hosts: string[] = []
  mapValues(json, (value, { own }) => {
    for (const host of hostsIn(value, own)) hosts.push(host)
    return value
  })
  return hosts.length > 0 && hosts.every((host) => isAllowedHost(host, allowed))
}
