import { readFileSync } from 'node:fs'
import type { Origin } from '../core/detector.js'
import { TriplineError } from '../core/errors.js'
import { formatNamed } from '../secrets/formats/builtin.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { layoutOf } from '../secrets/formats/layout.js'
import { matchesPath, picomatch } from '../secrets/ignore.js'
import { issuerHosts } from '../secrets/issuers.js'
import type { CredentialSetting, MonitorSettings, SecretSetting } from './settings.js'
import type { Alias } from './watch/aliases.js'

/** A name may hold characters that are special in a glob. */
const matchesTool = (tool: string, globs: readonly string[]): boolean =>
  globs.some((glob) => glob === tool || picomatch().isMatch(tool, glob, { bash: true, dot: true, nonegate: true }))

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

/** A value of the config's, from its list of secrets or from the map. */
interface Configured extends Pick<CredentialSetting, 'env' | 'file' | 'placeholder' | 'tenant'> {
  value: string
}

const isFor = (entry: { tenant?: string }, tenant?: string): boolean => (entry.tenant ?? tenant) === tenant

/** All that the config has given so far, with its variables and files read. */
export interface ConfiguredSecrets {
  listed: Configured[]
  entries: CredentialSetting[]
  retired: Configured[]
}

/** Says which secret may go to which tool and host. */
export class CredentialMap {
  onReplaced?(): void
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
    this.onReplaced?.()
  }

  get configured(): ConfiguredSecrets {
    return { listed: this.#listed, entries: this.#entries, retired: this.#retired }
  }

  set configured({ listed, entries, retired }: ConfiguredSecrets) {
    this.#listed = listed
    this.#entries = entries
    this.#retired = retired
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

  /** What the model sees and writes for those that have a placeholder. */
  placeholdersOf(tenant: string): Alias[] {
    return this.#configuredFor(tenant).flatMap(({ value, placeholder }) =>
      placeholder ? { secret: value, real: value, shown: placeholder, isPlaceholder: true } : [],
    )
  }

  /** Those that let this tool have the secret, somewhere. */
  entriesFor(secret: string, tool: string, tenant: string): CredentialSetting[] {
    return this.#entriesOfSecret(secret, tenant).filter(({ tools }) => matchesTool(tool, tools))
  }

  #entriesOfSecret(secret: string, tenant: string): CredentialSetting[] {
    return this.entriesOf(tenant).filter(({ value, format }) =>
      value ? value === secret : format === 'any' || format === this.formatOf(secret),
    )
  }

  /** The hosts that the map ties to a secret, through any tool. `*` if it may go anywhere through this one. */
  hostsFor(secret: string, tool: string, tenant: string): string[] {
    const isFree = this.entriesFor(secret, tool, tenant).some(({ hosts, paths }) => !hosts && !paths)
    return isFree ? ['*'] : this.#entriesOfSecret(secret, tenant).flatMap(({ hosts = [] }) => hosts)
  }

  allowsFile(secret: string, tool: string, file: string, tenant: string): boolean {
    return this.entriesFor(secret, tool, tenant).some(({ paths, hosts, arguments: named }) =>
      paths ? paths.some((glob) => matchesPath(file, glob)) : !hosts && !named,
    )
  }

  /** The hosts that take such a credential. */
  issuersOf(secret: string): string[] {
    return issuerHosts(secret, this.#formats)
  }

  formatOf(secret: string): string {
    return layoutOf(secret, this.#formats)?.format ?? 'password'
  }
}
