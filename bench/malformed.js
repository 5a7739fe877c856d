// How long a malformed body takes to be refused, by a service with a heap of 512 MB: node bench/malformed.js [MB...]

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { text } from 'node:stream/consumers'

const sizes = process.argv.slice(2).map(Number)
const repeated = (item, bytes) => `${item},`.repeat(bytes / (item.length + 1) - 20)
const fields = (bytes) => Array.from({ length: bytes / 14 }, (_, i) => `"k${i}":1,`).join('')
const MESSAGE = '{"role":"user","content":"Hello, and what is new in the shop today?"}'

/** What stands in the place of a route's list of messages. Where it can, the fault comes last. */
const SHAPES = {
  'numbers as parts': (bytes) => `[{"role":"user","content":[${repeated('1', bytes)}1]}]`,
  'strings as parts': (bytes) => `[{"role":"user","content":[${repeated('""', bytes)}1]}]`,
  'objects as parts': (bytes) => `[{"role":"user","content":[${repeated('{}', bytes)}1]}]`,
  'lists as messages': (bytes) => `[${repeated('[]', bytes)}1]`,
  'fields of a message': (bytes) => `[{${fields(bytes)}"role":1}]`,
  'fields of the body': (bytes) => `1,${fields(bytes)}"k":1`,
  'open brackets': (bytes) => '['.repeat(bytes - 200),
  'sound messages': (bytes) => `[${repeated(MESSAGE, bytes)}1]`,
  'one long text': (bytes) => `[{"role":"user","content":"${'password: a '.repeat(bytes / 12 - 20)}"},1]`,
  escapes: (bytes) => `[{"role":"user","content":"${'\\"'.repeat(bytes / 2 - 100)}"},1]`,
  'line breaks': (bytes) => `[1${'\n'.repeat(bytes - 200)}1]`,
}

const ROUTES = {
  '/v1/check/input': '{"messages":',
  '/v1/check/output': '{"output":{"role":"assistant","content":"Hi"},"messages":',
  '/v1/chat/completions': '{"messages":',
  '/v1/responses': '{"input":',
  '/v1/messages': '{"messages":',
  '/beta/litellm_basic_guardrail_api': '{"input_type":"request","structured_messages":',
}

const flags = ['--port', '0', '--store', 'memory', '--detectors', 'canary,secret,nimbus']
const upstream = createServer((_, response) => response.writeHead(500).end()).listen(0, '127.0.0.1')
await once(upstream, 'listening')
flags.push('--upstream', `http://127.0.0.1:${upstream.address().port}/v1`)
const child = spawn(process.execPath, ['--max-old-space-size=512', 'dist/cli.js', 'serve', ...flags], {
  stdio: ['ignore', 'pipe', 'ignore'],
})
const [url] = String(await once(child.stdout, 'data')).match(/http\S+/)

/** From the first byte sent to the whole answer. LiteLLM's protocol refuses with a 200 that blocks. */
async function refusalMs(route, body) {
  const start = performance.now()
  const [response] = await once(request(url + route, { method: 'POST' }).end(body), 'response')
  const answer = await text(response)
  if (!(response.statusCode >= 400 && response.statusCode < 500) && !answer.includes('could not check'))
    throw new Error(`${route} answered ${response.statusCode}`)
  return performance.now() - start
}

try {
  for (const [route, opening] of Object.entries(ROUTES)) await refusalMs(route, `${opening}[1]}`)
  console.log(`| The slowest route, in ms | ${sizes.map((size) => `${size} MiB`).join(' | ')} |`)
  for (const [name, shape] of Object.entries(SHAPES)) {
    const slowest = []
    for (const size of sizes) {
      const [list, times] = [Buffer.from(`${shape(Math.floor(size * 2 ** 20))}}`), []]
      for (const [route, opening] of Object.entries(ROUTES))
        times.push(await refusalMs(route, Buffer.concat([Buffer.from(opening), list])))
      slowest.push(Math.round(Math.max(...times)))
    }
    console.log(`| ${name} | ${slowest.join(' | ')} |`)
  }
} finally {
  child.kill()
  upstream.close()
}
