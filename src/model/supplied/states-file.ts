import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { open, readFile, stat } from 'node:fs/promises'
import { fileError, messageOf, TriplineError } from '../../core/errors.js'
import { readJson } from '../../core/files.js'
import { isSafetensors } from '../../core/safetensors.js'
import { fromSafetensors } from './safetensors.js'
import { MAX_TENSOR_BYTES } from './tensor.js'

export interface StatesFileOptions {
  /** How long to wait for the file's writer. 60 by default. */
  timeoutSeconds?: number
}

/**
 * vLLM answers a request before it has written the states, and holds `PATH.lock` until it has. The file's size is no
 * sign of being done, since a writer may set it first. Node has no flock, so the program of that name waits for us.
 */
async function waitForWriter(path: string, timeoutSeconds: number): Promise<void> {
  const lockPath = `${path}.lock`
  if (process.platform !== 'linux' || !existsSync(lockPath)) return
  const lock = await open(lockPath)
  try {
    const waiter = spawn('flock', ['-s', '0'], { stdio: [lock.fd, 'ignore', 'ignore'], timeout: 1000 * timeoutSeconds })
    const [code] = await once(waiter, 'exit').catch((error) => {
      throw new TriplineError('io', `${lockPath}: waiting for this lock takes the flock program: ${messageOf(error)}`)
    })
    if (waiter.killed) throw new TriplineError('io', `${path}: still being written after ${timeoutSeconds} seconds`)
    if (code !== 0) throw new TriplineError('io', `${lockPath}: its file system cannot lock files`)
  } finally {
    await lock.close()
  }
}

/**
 * A stack's safetensors file, or its JSON reply, as the input of a supplied check. `fields` are the other fields of
 * that input. Where vLLM is still writing the file, this waits for it.
 */
export async function readStatesFile(
  path: string,
  fields: Record<string, unknown> = {},
  { timeoutSeconds = 60 }: StatesFileOptions = {},
): Promise<Record<string, unknown>> {
  try {
    await waitForWriter(path, timeoutSeconds)
    if (!isSafetensors(path)) return { ...fields, activations: await readJson(path) }
    if ((await stat(path)).size > MAX_TENSOR_BYTES + 2 ** 24)
      throw new TriplineError('too-long', `${path}: larger than 500 MiB; ask the stack for fewer layers`)
    return fromSafetensors(await readFile(path), fields)
  } catch (error) {
    throw fileError(error, 'read', path)
  }
}
