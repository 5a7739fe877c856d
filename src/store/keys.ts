import { randomBytes } from 'node:crypto'
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { fileError, TriplineError } from '../core/errors.js'
import { readText } from '../core/files.js'
import type { StoreKeys } from './keyring.js'

const SHORTEST_KEY = 16

export interface KeyOptions {
  /** TRIPLINE_STORE_KEY by default. */
  key?: string
  /** Keys being rotated out, newest first; TRIPLINE_STORE_PREVIOUS_KEY by default. */
  previousKeys?: readonly string[]
}

export type FoundKey = Omit<StoreKeys, 'previous'>

export const randomKey = (): string => randomBytes(32).toString('hex')

function checkKey(key: string, source: string): void {
  if (typeof key === 'string' && key.trim().length >= SHORTEST_KEY) return
  throw new TriplineError(
    'bad-input',
    `${source} is shorter than ${SHORTEST_KEY} characters; make one with \`openssl rand -hex 32\``,
  )
}

/** A link, unlike a rename, fails if the file exists: processes that start together all get the first one's key. */
function makeKeyFile(path: string): void {
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    try {
      writeFileSync(draft, `${randomKey()}\n`, { mode: 0o600, flag: 'wx', flush: true })
      linkSync(draft, path)
    } finally {
      rmSync(draft, { force: true })
    }
  } catch (error) {
    if (!existsSync(path)) throw fileError(error, 'write', path)
  }
}

/** It lies apart from the database, so that a copy of one folder does not hold both. */
export async function keyFromFile(): Promise<FoundKey> {
  const path = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'tripline', 'store.key')
  if (!existsSync(path)) makeKeyFile(path)
  return { key: (await readText(path)).trim(), source: `the key in ${path}` }
}

function givenKey({ key }: KeyOptions): FoundKey | undefined {
  if (key !== undefined) return { key, source: 'the store key' }
  const variable = process.env.TRIPLINE_STORE_KEY
  return variable ? { key: variable, source: 'TRIPLINE_STORE_KEY' } : undefined
}

export async function findKeys(options: KeyOptions, fallback: () => Promise<FoundKey>): Promise<StoreKeys> {
  const { key, source } = givenKey(options) ?? (await fallback())
  checkKey(key, source)
  const variable = process.env.TRIPLINE_STORE_PREVIOUS_KEY
  const previous = options.previousKeys ?? (variable ? [variable] : [])
  for (const each of previous) checkKey(each, options.previousKeys ? 'a previous key' : 'TRIPLINE_STORE_PREVIOUS_KEY')
  return { key, source, previous: previous.filter((each) => each !== key) }
}
