import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { Agent, request } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { packagePath } from '../dist/core/files.js'

/** `tripline serve` in a process of its own, with a new store. */
export async function startService(flags) {
  const [key, folder] = [randomUUID(), mkdtempSync(join(tmpdir(), 'tripline-bench-'))]
  const env = { ...process.env, TRIPLINE_API_KEY: key, TRIPLINE_STORE_KEY: key.repeat(2) }
  const args = [packagePath('dist', 'cli.js'), 'serve', '--port', '0', '--store', join(folder, 'store.db')]
  const child = spawn(process.execPath, [...args, ...flags], { env, stdio: ['ignore', 'pipe', 'ignore'] })
  const exited = once(child, 'exit')
  const [line] = await Promise.race([once(child.stdout, 'data'), exited])
  const [url] = /http\S+/.exec(line) ?? []
  if (!url) throw new Error(`tripline serve ${flags.join(' ')} did not start`)
  const agent = new Agent({ keepAlive: true })
  const send = (path, body, type = 'application/json', { key: sent = key, signal } = {}) =>
    new Promise((resolve, reject) => {
      const options = {
        agent,
        signal,
        method: body ? 'POST' : 'GET',
        headers: { 'x-api-key': sent, 'content-type': type },
      }
      const read = async (response) => {
        const answer = Buffer.concat(await response.toArray()).toString()
        return response.statusCode === 200 ? resolve(answer) : reject(new Error(answer))
      }
      request(url + path, options, read)
        .on('error', reject)
        .end(body)
    })
  async function close() {
    child.kill()
    await exited
    rmSync(folder, { recursive: true })
  }
  return { send, close }
}
