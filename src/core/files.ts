import { randomBytes } from 'node:crypto'
import { accessSync, constants, existsSync, mkdirSync, readSync, statSync, writeSync } from 'node:fs'
import { open, readFile, rename, rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { fileError, TriplineError } from './errors.js'
import { bytesOf } from './floats.js'
import { parseJson } from './json.js'
import { decodeText } from './text.js'

const MAX_TEXT_FILE_BYTES = 256 * 2 ** 20

/** A file that ships with Tripline. */
export function packagePath(...parts: string[]): string {
  return join(fileURLToPath(new URL('../..', import.meta.url)), ...parts)
}

export function userCacheFolder(): string {
  return process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
}

export function triplineCachePath(...parts: string[]): string {
  return join(process.env.TRIPLINE_CACHE || join(userCacheFolder(), 'tripline'), ...parts)
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory()
}

export async function readText(path: string): Promise<string> {
  try {
    if (statSync(path).size > MAX_TEXT_FILE_BYTES) throw new TriplineError('bad-input', `${path}: larger than 256 MiB`)
    return decodeText(await readFile(path), path)
  } catch (error) {
    throw fileError(error, 'read', path)
  }
}

export async function readJson(path: string): Promise<unknown> {
  return parseJson(await readText(path), path)
}

/** Fails now, and not after an hour's work, if `path` cannot be written. */
export function prepareOutput(path: string): void {
  try {
    if (isFolder(path)) throw Object.assign(new Error(), { code: 'EISDIR' })
    if (existsSync(path) && !statSync(path).isFile()) throw new Error('it is not a regular file')
    mkdirSync(dirname(path), { recursive: true })
    accessSync(dirname(path), constants.W_OK)
  } catch (error) {
    throw fileError(error, 'write', path)
  }
}

/** Readers see the old file or the whole new one. */
export async function writeAtomically(
  path: string,
  content: string | Uint8Array | ((descriptor: number) => void | Promise<void>),
): Promise<void> {
  prepareOutput(path)
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`
  try {
    const file = await open(draft, 'wx')
    try {
      await (typeof content === 'function' ? content(file.fd) : file.writeFile(content))
      await file.sync()
    } finally {
      await file.close()
    }
    await rename(draft, path)
  } catch (error) {
    await rm(draft, { force: true })
    throw fileError(error, 'write', path)
  }
}

/** A single write may be short, as on a nearly full disk. Without a position it appends. */
export function writeAt(descriptor: number, data: ArrayBufferView, position?: number): void {
  const bytes = bytesOf(data)
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position === undefined ? null : position + done)
  }
}

export function readAt(descriptor: number, target: ArrayBufferView, position: number): void {
  const bytes = bytesOf(target)
  for (let done = 0; done < bytes.length; ) {
    const count = readSync(descriptor, bytes, done, bytes.length - done, position + done)
    if (count === 0) throw new Error('the file ends early')
    done += count
  }
}
