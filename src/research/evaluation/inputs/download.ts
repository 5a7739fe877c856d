import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { emitWarning, messageOf, TriplineError, type Warn } from '../../../core/errors.js'
import { triplineCachePath, writeAtomically } from '../../../core/files.js'
import { sha256 } from '../../../core/hash.js'
import type { OnProgress } from '../../../core/progress.js'
import { corpusPath, readYamlAs } from '../../read-files.js'

const USUAL_HOST = 'https://raw.githubusercontent.com'
const PATIENCE_MS = 120_000

const pinsSchema = z.record(
  z.string(),
  z.object({
    repository: z.string(),
    commit: z.string().regex(/^[0-9a-f]{40}$/),
    licence: z.string(),
    files: z.string().transform((text) =>
      text
        .trim()
        .split('\n')
        .map((line) => {
          const [hash, size, path, name = path] = line.split(' ')
          return { hash, size: Number(size), path, name }
        }),
    ),
  }),
)

export interface DownloadOptions {
  /** By default in Tripline's cache. */
  folder?: string
  /** By default all. */
  sources?: readonly string[]
  /** Serves `OWNER/REPOSITORY/COMMIT/PATH`. By default `TRIPLINE_DATA_MIRROR`, or else GitHub. */
  mirror?: string
  /** @internal */
  pins?: string
  /** Told each set's origin and licence, before it is fetched. */
  onWarning?: Warn
  onProgress?: OnProgress
}

export function readPins(path = corpusPath('public-sets.yaml')): Promise<z.infer<typeof pinsSchema>> {
  return readYamlAs(pinsSchema, path)
}

function hostOf(mirror: string): string {
  // fetch would refuse a login, and quote the password in doing so.
  if (/^https?:\/\/[^@]+$/i.test(mirror) && URL.canParse(mirror)) return mirror.replace(/\/+$/, '')
  throw new TriplineError('bad-input', 'the data mirror must be an http or https URL without a login')
}

async function fetchChecked(url: string, pinned: { hash: string; size: number }): Promise<Buffer> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) })
    if (!response.ok) throw new Error(`HTTP ${response.status}`)
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of response.body ?? []) {
      size += chunk.length
      if (size > pinned.size) throw new Error('it is larger than the pinned file')
      chunks.push(chunk)
    }
    const bytes = Buffer.concat(chunks)
    if (sha256(bytes) !== pinned.hash) throw new Error('its SHA-256 is not the pinned one, so it was discarded')
    return bytes
  } catch (error) {
    throw new TriplineError('download', `cannot download ${url}: ${messageOf((error as Error).cause ?? error)}`)
  }
}

/** Fetches the files that are missing, at their pinned commits, and returns the folder. No file is ever replaced. */
export async function downloadPublicSets(options: DownloadOptions = {}): Promise<string> {
  const pins = await readPins(options.pins)
  const { folder = triplineCachePath('data'), sources = Object.keys(pins), onWarning = emitWarning } = options
  const host = hostOf(options.mirror ?? (process.env.TRIPLINE_DATA_MIRROR || USUAL_HOST))
  const unknown = sources.find((source) => !Object.hasOwn(pins, source))
  if (unknown !== undefined)
    throw new TriplineError('bad-input', `unknown source "${unknown}"; choose from ${Object.keys(pins).join(', ')}`)

  for (const source of sources) {
    const { repository, commit, licence, files } = pins[source]
    const missing = files.filter(({ name, hash }) => {
      const path = join(folder, source, name)
      if (!existsSync(path)) return true
      if (sha256(readFileSync(path)) === hash) return false
      throw new TriplineError('mismatch', `${path} is not the pinned file; remove it, or leave out --download`)
    })
    if (missing.length) onWarning(`${source} comes from ${repository}, on its own terms: ${licence}`)
    const total = missing.reduce((sum, { size }) => sum + size, 0)
    let done = 0
    for (const file of missing) {
      const bytes = await fetchChecked(`${host}/${repository}/${commit}/${file.path}`, file)
      await writeAtomically(join(folder, source, file.name), bytes)
      done += file.size
      options.onProgress?.({ task: `download ${source}`, done, total, unit: 'bytes' })
    }
  }
  return folder
}
