import { createHash, timingSafeEqual } from 'node:crypto'
import { TriplineError } from '../core/errors.js'
import { DEFAULT_TENANT } from '../monitor/scope.js'
import type { KeySetting } from './settings.js'

/** Whose key a request came with. */
export interface Identity {
  tenant: string
  name: string
  /** A backend, which may name principals and see whole verdicts. */
  isTrusted: boolean
  isAdmin: boolean
}

/** Every caller of a service that has no keys. */
export const ANONYMOUS: Identity = { tenant: DEFAULT_TENANT, name: 'anonymous', isTrusted: true, isAdmin: true }

const digestOf = (key: string): Buffer => createHash('sha256').update(key).digest()

function digestIn(value: string | undefined, place: string): Buffer {
  const key = value?.trim()
  if (!key) throw new TriplineError('bad-input', `${place} is not set, or is empty`)
  if (!/^[!-~]+$/.test(key)) throw new TriplineError('bad-input', `${place} must be ASCII, without spaces`)
  return digestOf(key)
}

/** The API keys in force, kept as hashes. */
export class Keys {
  readonly #entries: { digest: Buffer; identity: Identity }[]

  constructor(settings: readonly KeySetting[] = [], environment: NodeJS.ProcessEnv = process.env) {
    this.#entries = settings.map(({ name, env = '', sha256, tenant = DEFAULT_TENANT, trusted, admin }, index) => ({
      // The variable is not named, in case the key itself was put there by mistake.
      digest: sha256
        ? Buffer.from(sha256, 'hex')
        : digestIn(environment[env], `server.keys[${index}]: the environment variable that it names`),
      identity: { tenant, name, isTrusted: trusted ?? false, isAdmin: admin ?? false },
    }))
    if (environment.TRIPLINE_API_KEY) {
      const digest = digestIn(environment.TRIPLINE_API_KEY, 'TRIPLINE_API_KEY')
      this.#entries.push({ digest, identity: { ...ANONYMOUS, name: 'default' } })
    }
    if (new Set(this.#entries.map(({ digest }) => digest.toString('hex'))).size < this.#entries.length)
      throw new TriplineError('bad-input', 'two API keys are the same; each entry needs a key of its own')
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0
  }

  get tenants(): string[] {
    return this.isEmpty ? [ANONYMOUS.tenant] : [...new Set(this.#entries.map(({ identity }) => identity.tenant))]
  }

  /** Compares with every key, so that the time taken tells nothing. */
  identify(key: string): Identity | undefined {
    const digest = digestOf(key)
    return this.#entries.filter((entry) => timingSafeEqual(entry.digest, digest))[0]?.identity
  }
}
