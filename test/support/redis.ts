import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createClient } from 'redis'

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

/** A redis-server of the test's own. `kill` then `start` brings it back on the same port, empty unless it has saved. */
export async function startRedis({ password = '', args = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tripline-redis-'))
  const port = await freePort()
  const url = `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`
  const settings = { bind: '127.0.0.1', port, dir: folder, save: '', rdbcompression: 'no', requirepass: password }
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)])
  let child = null

  const start = () =>
    new Promise((ready, fail) => {
      let log = ''
      child = spawn('redis-server', [...flags, ...args], { stdio: ['ignore', 'pipe', 'inherit'] })
      child.on('error', () => fail(new Error('redis-server is missing: run scripts/setup-redis.sh')))
      child.on('exit', () => fail(new Error(`redis-server stopped:\n${log}`)))
      child.stdout.on('data', (text) => {
        log += text
        if (log.includes('Ready to accept connections')) ready()
      })
    })
  const kill = async () => {
    if (child.kill('SIGKILL')) await once(child, 'exit')
  }

  await start()
  return {
    url,
    port,
    folder,
    start,
    kill,
    freeze: () => child.kill('SIGSTOP'),
    thaw: () => child.kill('SIGCONT'),
    async command(...words) {
      const client = await createClient({ url }).connect()
      return client.sendCommand(words).finally(() => client.destroy())
    },
    async stop() {
      await kill()
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
