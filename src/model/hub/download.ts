import { createHash } from 'node:crypto'
import { closeSync, constants, createReadStream, existsSync, openSync, statSync } from 'node:fs'
import { copyFile, mkdir, rename, rm, symlink } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { fileError, TriplineError } from '../../core/errors.js'
import { writeAt } from '../../core/files.js'
import type { OnProgress } from '../../core/progress.js'
import { type HubRequest, HubUnreachable, hubRequest } from './client.js'
import { withRetries } from './retries.js'

export interface HubFile {
  model: string
  commit: string
  name: string
  /** The model's folder in the cache. */
  repository: string
}

/** Writes by position, so that two jobs that fetch one file at once write the same bytes. */
async function continueDownload(
  request: HubRequest,
  draft: string,
  size: number,
  onProgress?: OnProgress,
): Promise<void> {
  const descriptor = openSync(draft, constants.O_WRONLY | constants.O_CREAT)
  try {
    let done = statSync(draft).size
    if (size && done >= size) return
    const response = await hubRequest({ ...request, headers: done ? { range: `bytes=${done}-` } : {} })
    if (response.status !== 206) done = 0
    for await (const chunk of response.body) {
      writeAt(descriptor, chunk, done)
      done += chunk.length
      onProgress?.({ task: `download ${request.what}`, done, total: size || done, unit: 'bytes' })
    }
    if (done < size) throw new HubUnreachable(`${request.what} was cut off after ${done} of ${size} bytes`)
  } finally {
    closeSync(descriptor)
  }
}

async function sha256OfFile(path: string): Promise<string> {
  const hash = createHash('sha256')
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 22 })) hash.update(chunk)
  return hash.digest('hex')
}

/** Fetches one file into the layout that huggingface_hub uses: a blob, and a link to it in the snapshot. */
export async function downloadFile(
  { model, commit, name, repository }: HubFile,
  onProgress?: OnProgress,
): Promise<void> {
  const request = {
    model,
    path: `${model}/resolve/${commit}/${name.split('/').map(encodeURIComponent).join('/')}`,
    what: name,
  }
  const { headers } = await withRetries(() => hubRequest({ ...request, method: 'HEAD' }), onProgress)
  const etag = (headers.get('x-linked-etag') ?? headers.get('etag') ?? '').replace(/^W\/|"/g, '')
  const size = Number(headers.get('x-linked-size') ?? headers.get('content-length'))
  const blob = join(repository, 'blobs', /^[\w-]+$/.test(etag) ? etag : `${commit}-${encodeURIComponent(name)}`)
  const draft = `${blob}.incomplete`
  const link = join(repository, 'snapshots', commit, name)
  try {
    await mkdir(dirname(blob), { recursive: true })
    await mkdir(dirname(link), { recursive: true })
    if (!existsSync(blob)) {
      await withRetries(() => continueDownload(request, draft, size, onProgress), onProgress)
      const isHashed = /^[0-9a-f]{64}$/.test(etag) // a large file's ETag is its SHA-256
      if ((size && statSync(draft).size !== size) || (isHashed && (await sha256OfFile(draft)) !== etag)) {
        await rm(draft)
        throw new TriplineError(
          'download',
          `${name} of ${model} arrived damaged and was discarded; run again to fetch it anew`,
        )
      }
      await rename(draft, blob)
    }
  } catch (error) {
    const wonByAnotherJob = existsSync(blob)
    if (!wonByAnotherJob) throw fileError(error, 'write', blob)
  }
  if (existsSync(link)) return
  await rm(link, { force: true }) // a link whose blob was deleted
  // Windows lets few users make links.
  await symlink(relative(dirname(link), blob), link).catch(() => (existsSync(link) ? undefined : copyFile(blob, link)))
}
