import { unwatchFile, watchFile } from 'node:fs'
import { readConfig } from './config.js'
import { failureOf } from './errors.js'
import type { Service } from './service.js'

/** Files are polled, since a mounted secret is replaced through a link, which a file system's events miss. */
const POLL_MS = 1000

type Reloaded = Pick<Service, 'monitor' | 'monitorSettings' | 'log'>

/** Reads the secrets and the credential map again whenever the config changes, or a file that it names for a secret. */
export class Reloader {
  readonly #path: string
  readonly #service: Reloaded
  readonly #watched = new Set<string>()
  #last = Promise.resolve()

  constructor(path: string, service: Reloaded) {
    this.#path = path
    this.#service = service
    this.#watch(service.monitorSettings)
  }

  /** One at a time, so that an older reading cannot win. It never rejects. */
  readonly reload = (): Promise<void> => {
    this.#last = this.#last.then(() => this.#read())
    return this.#last
  }

  close(): void {
    for (const file of this.#watched) unwatchFile(file, this.reload)
  }

  async #read(): Promise<void> {
    const { monitor, log } = this.#service
    try {
      const { secrets = [], credentials = [] } = await readConfig(this.#path)
      // First, so that a file which is still missing is read once it comes.
      this.#watch({ secrets, credentials })
      monitor.reload({ secrets, credentials })
      log.info({ secrets: secrets.length, credentials: credentials.length }, 'reloaded')
    } catch (error) {
      log.error({ cause: failureOf(error).body.error.message }, 'not reloaded; the earlier secrets and map still hold')
    }
  }

  #watch({ secrets = [], credentials = [] }: Pick<Reloaded['monitorSettings'], 'secrets' | 'credentials'>): void {
    const files = [...secrets, ...credentials].flatMap((entry) => (typeof entry === 'object' && entry.file) || [])
    for (const file of [this.#path, ...files]) {
      if (!this.#watched.has(file)) watchFile(file, { interval: POLL_MS, persistent: false }, this.reload)
      this.#watched.add(file)
    }
  }
}
