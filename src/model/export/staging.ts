import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, rmSync, statfsSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { fileError, TriplineError } from '../../core/errors.js'
import { cleanUpOnExit } from '../../core/signals.js'
import { TOKENIZER_FILES } from '../prompt/tokenizer-files.js'
import { GRAPH_FILE, MANIFEST_FILE, WEIGHTS_FILE } from './manifest.js'

const DRAFT = '.draft-'
const draftPrefix = (): string => `${DRAFT}${hostname()}-`

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

/** A process that was killed outright cannot clean up after itself. */
function removeAbandonedDrafts(folder: string): void {
  for (const name of readdirSync(folder).filter((entry) => entry.startsWith(draftPrefix()))) {
    const pid = Number.parseInt(name.slice(draftPrefix().length), 10)
    if (pid > 0 && !isRunning(pid)) rmSync(join(folder, name), { recursive: true, force: true })
  }
}

function requireNothingToLose(folder: string): void {
  const names = readdirSync(folder).filter((name) => !name.startsWith('.') && name !== 'lost+found')
  const isOurs = [WEIGHTS_FILE, GRAPH_FILE].every((name) => names.includes(name)) && !names.includes('config.json')
  // Another job may be moving the same export into place.
  const arriving: string[] = [WEIGHTS_FILE, GRAPH_FILE, ...TOKENIZER_FILES]
  const isBeingFilled =
    readdirSync(folder).some((name) => name.startsWith(DRAFT)) && names.every((name) => arriving.includes(name))
  if (names.length && !isOurs && !isBeingFilled) {
    throw new TriplineError(
      'bad-input',
      `${folder} holds other files; export into an empty folder or over an earlier export`,
    )
  }
}

function requireRoom(folder: string, bytes: number): void {
  const { bavail, bsize, blocks } = statfsSync(folder)
  const megabytes = (count: number): string => `${Math.ceil(count / 1e6)} MB`
  // Some network file systems report no size at all.
  if (blocks > 0 && bavail * bsize < bytes) {
    throw new TriplineError(
      'io',
      `cannot write ${folder}: the disk is too full; the export needs ${megabytes(bytes)} and ${megabytes(bavail * bsize)} are free`,
    )
  }
}

/** The manifest arrives last, and a folder without one is not an export. */
function publish(draft: string, folder: string): void {
  for (const name of [MANIFEST_FILE, ...TOKENIZER_FILES]) rmSync(join(folder, name), { force: true })
  const names = readdirSync(draft).filter((name) => name !== MANIFEST_FILE)
  for (const name of [...names, MANIFEST_FILE]) renameSync(join(draft, name), join(folder, name))
}

export interface Staging {
  folder: string
  bytes: number
  /** False in the cache, where a job that finished first has written the same export. */
  replace: boolean
}

/** Fills a draft inside `folder` (which may be a mount point), so that a failure leaves the folder as it was. */
export async function stageExport(
  { folder, bytes, replace }: Staging,
  fill: (draft: string) => Promise<void>,
): Promise<void> {
  const isNew = !existsSync(folder)
  let draft: string | undefined
  function cleanUp(): void {
    if (draft) rmSync(draft, { recursive: true, force: true })
    if (isNew && existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder)
  }
  const release = cleanUpOnExit(cleanUp)
  try {
    mkdirSync(folder, { recursive: true })
    requireNothingToLose(folder)
    removeAbandonedDrafts(folder)
    requireRoom(folder, bytes)
    draft = mkdtempSync(join(folder, `${draftPrefix()}${process.pid}-`))
    await fill(draft)
    if (replace || !existsSync(join(folder, MANIFEST_FILE))) publish(draft, folder)
  } catch (error) {
    throw fileError(error, 'write', folder)
  } finally {
    release()
    cleanUp()
  }
}
