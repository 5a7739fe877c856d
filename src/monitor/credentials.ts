import { readFileSync } from 'node:fs'
import { argumentText, type ToolCall, withArguments } from '../core/conversation.js'
import type { Origin, Watch } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import { tryParseJson } from '../core/json.js'
import { formatNamed } from '../secrets/formats/builtin.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { layoutOf } from '../secrets/formats/layout.js'
import { occurrences, replaceEach } from '../secrets/occurrences.js'
import { hostsIn, isAllowedHost } from './destinations.js'
import type { CredentialSetting, MonitorSettings, SecretSetting } from './settings.js'

/** Each is a pass over every reply, and a service may rotate its secrets for years. */
const MOST_RETIRED = 64

function textOf(file: string, setting: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    throw new TriplineError('io', `${setting}: its file cannot be read (${(error as NodeJS.ErrnoException).code})`)
  }
}

function secretFrom({ value, env = '', file }: SecretSetting, setting: string): string {
  const secret = value ?? (file ? textOf(file, setting) : process.env[env])
  if (secret?.trim()) return secret.trim()
  // The name is left out, in case the secret itself was put there by mistake.
  throw new TriplineError(
    'bad-input',
    `${setting}: ${file ? 'its file is empty' : 'the environment variable that it names is not set'}`,
  )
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

/** A value of the config's, from its list of secrets or from the map. */
interface Configured extends Pick<CredentialSetting, 'env' | 'file' | 'placeholder' | 'tenant'> {
  value: string
}

const isFor = (entry: { tenant?: string }, tenant?: string): boolean => (entry.tenant ?? tenant) === tenant

/** Says which secret may go to which tool and host. */
export class CredentialMap {
  readonly #formats: readonly SecretFormat[]
  #listed: Configured[] = []
  #entries: CredentialSetting[] = []
  #retired: Configured[] = []

  constructor(settings: Pick<MonitorSettings, 'secrets' | 'credentials'>, formats: readonly SecretFormat[]) {
    this.#formats = formats
    this.replace(settings)
  }

  /**
   * Takes new secrets and entries, or throws and changes nothing. Clients' histories still hold a value that is gone
   * from them, so it stays watched and hidden, and may go nowhere by the map.
   */
  replace({ secrets = [], credentials = [] }: Pick<MonitorSettings, 'secrets' | 'credentials'>): void {
    const listed = secrets.map((secret, i) => {
      const setting = typeof secret === 'string' ? { value: secret } : secret
      return { ...setting, value: secretFrom(setting, `secrets[${i}]`) }
    })
    const entries = credentials.map((entry, i) => {
      if (!entry.format) return { ...entry, value: secretFrom(entry, `credentials[${i}]`) }
      return { ...entry, format: entry.format === 'any' ? 'any' : formatNamed(entry.format, this.#formats).name }
    })
    const before = [...this.#retired, ...this.#current]
    this.#listed = listed
    this.#entries = entries
    const current = this.#current
    this.#retired = before
      .filter((old) => !current.some((each) => each.value === old.value && isFor(each, old.tenant)))
      .slice(-MOST_RETIRED)
  }

  get #current(): Configured[] {
    return [...this.#listed, ...this.#entries.filter((entry): entry is CredentialSetting & Configured => !!entry.value)]
  }

  #configuredFor(tenant: string): Configured[] {
    return [...this.#current, ...this.#retired].filter((each) => isFor(each, tenant))
  }

  entriesOf(tenant: string): CredentialSetting[] {
    return this.#entries.filter((entry) => isFor(entry, tenant))
  }

  /** The config's secrets, which are watched in every conversation. */
  secretsOf(tenant: string): string[] {
    return this.#configuredFor(tenant).map(({ value }) => value)
  }

  /** The same, each named by its environment variable. */
  originsOf(tenant: string): Origin[] {
    return this.#configuredFor(tenant).map(({ value, env, file }) => ({
      secret: value,
      ...(file && { files: [file] }),
      ...(env && { name: env }),
      kind: 'config',
      source: 'config',
    }))
  }

  /** What puts placeholders in the place of real values in a text. Undefined if the tenant has none. */
  hiderFor(tenant: string): ((text: string) => string) | undefined {
    const hidden = this.#configuredFor(tenant).flatMap(({ value, placeholder }) =>
      placeholder ? { value, placeholder } : [],
    )
    if (hidden.length === 0) return undefined
    return (text) => hidden.reduce((rest, { value, placeholder }) => swap(rest, value, placeholder), text)
  }

  /** Only a trusted caller runs tools with secrets that it has not sent, so only it gets placeholders filled. */
  clear(call: ToolCall, { secrets, canaries }: Watch, tenant: string, isTrusted: boolean): ClearedCall {
    const given = argumentText(call)
    let [cleared, filled] = [given, given]
    const allowed: string[] = []
    const entries =
      tryParseJson(given) === undefined
        ? []
        : this.entriesOf(tenant).filter(({ tools }) => tools.includes(call.function.name))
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
