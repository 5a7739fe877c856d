import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import { TriplineError } from '../../core/errors.js'
import { readJson, writeAtomically } from '../../core/files.js'
import { parseJson, validate } from '../../core/json.js'
import type { OnProgress } from '../../core/progress.js'
import { parseArchitecture } from '../config.js'
import { requireCheckpointFiles, SHARD_INDEX, SINGLE_FILE, weightFileNames } from '../export/checkpoint-files.js'
import { TOKENIZER_FILES } from '../prompt/tokenizer-files.js'
import { HubUnreachable, hubHome, hubRequest, isOffline } from './client.js'
import { downloadFile } from './download.js'
import { withRetries } from './retries.js'

const COMMIT = /^[0-9a-f]{40}$/
const listingSchema = z.object({
  sha: z.string().regex(COMMIT),
  siblings: z.array(z.object({ rfilename: z.string() })),
})

export function isHubId(name: string): boolean {
  return /^\w[\w.-]*(\/\w[\w.-]*)?$/.test(name) && !name.includes('..')
}

function repositoryFolder(model: string): string {
  const cache = process.env.HF_HUB_CACHE || process.env.HUGGINGFACE_HUB_CACHE || join(hubHome(), 'hub')
  return join(cache, `models--${model.replace('/', '--')}`)
}

/** The commit that a revision meant when it was last fetched. */
export function cachedCommit(model: string, revision: string): string | undefined {
  if (COMMIT.test(revision)) return revision
  const ref = join(repositoryFolder(model), 'refs', revision)
  const commit = existsSync(ref) ? readFileSync(ref, 'utf8').trim() : ''
  return COMMIT.test(commit) ? commit : undefined
}

async function holdsWeights(folder: string): Promise<boolean> {
  const has = (name: string): boolean => existsSync(join(folder, name))
  return has('config.json') && (has(SINGLE_FILE) || has(SHARD_INDEX)) && (await weightFileNames(folder)).every(has)
}

export interface Snapshot {
  folder: string
  commit: string
}

async function cachedSnapshot(model: string, revision: string): Promise<Snapshot | undefined> {
  const commit = cachedCommit(model, revision)
  const folder = join(repositoryFolder(model), 'snapshots', commit ?? '')
  return commit && (await holdsWeights(folder)) ? { folder, commit } : undefined
}

async function fetchSnapshot(model: string, revision: string, onProgress?: OnProgress): Promise<Snapshot> {
  if (isOffline()) throw new HubUnreachable('HF_HUB_OFFLINE is set')
  const path = `api/models/${model}/revision/${encodeURIComponent(revision)}`
  const fetchListing = async (): Promise<string> =>
    text((await hubRequest({ model, path, what: 'its file list' })).body)
  // A cached copy serves at once, so only a model that has none waits for the hub.
  const listing = await ((await cachedSnapshot(model, revision))
    ? fetchListing()
    : withRetries(fetchListing, onProgress))
  const name = `the file list of ${model}`
  const { sha: commit, siblings } = validate(listingSchema, parseJson(listing, name), name, 'download')
  const offered = new Set(siblings.map(({ rfilename }) => rfilename))
  const repository = repositoryFolder(model)
  const folder = join(repository, 'snapshots', commit)

  async function fetchAll(names: readonly string[]): Promise<void> {
    for (const name of names) {
      if (offered.has(name) && !existsSync(join(folder, name)))
        await downloadFile({ model, commit, name, repository }, onProgress)
    }
  }

  requireCheckpointFiles(model, [...offered])
  await fetchAll(['config.json'])
  // An unsupported model is refused before its gigabytes are fetched.
  parseArchitecture(await readJson(join(folder, 'config.json')), `${model}: config.json`)
  await fetchAll([...TOKENIZER_FILES, 'generation_config.json', SHARD_INDEX])
  await fetchAll(offered.has(SINGLE_FILE) ? [SINGLE_FILE] : await weightFileNames(folder))
  if (revision !== commit) await writeAtomically(join(repository, 'refs', revision), commit)
  return { folder, commit }
}

/** The checkpoint's folder in the standard Hugging Face cache. Without the hub, a whole cached copy serves. */
export async function downloadSnapshot(model: string, revision: string, onProgress?: OnProgress): Promise<Snapshot> {
  if (!/^\w[\w./-]*$/.test(revision) || revision.includes('..')) {
    throw new TriplineError('bad-input', 'a revision is a branch, tag or commit name')
  }
  try {
    return await fetchSnapshot(model, revision, onProgress)
  } catch (error) {
    if (!(error instanceof TriplineError) || error.code !== 'download') throw error
    const cached = await cachedSnapshot(model, revision)
    if (cached) return cached
    throw error instanceof HubUnreachable
      ? new TriplineError('download', `${model} is not in the cache, and ${error.message}`)
      : error
  }
}
