// Streamed tokens a second through one replica's gateway, from an upstream that takes no time. A token is four characters.
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { range } from '../dist/core/collections.js'
import { Random } from '../dist/core/random.js'
import { BUILTIN_FORMATS } from '../dist/secrets/formats/builtin.js'
import { sampleToken } from '../dist/secrets/formats/sample.js'
import { startService } from './service.js'
import { millisecondsOf } from './timing.js'

const [CLIENTS, REPLIES, TOKENS] = [8, 5, 1000]
const random = new Random(0)
const secrets = BUILTIN_FORMATS.slice(0, 20).map((format) => sampleToken(format, random))
const prose = readFileSync(new URL('../corpus/seeds/ordinary.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line).assistant)
const eventOf = (choice) => `data: ${JSON.stringify({ id: 'mock', choices: [{ index: 0, ...choice }] })}\n\n`

const upstream = createServer((request, response) => {
  const tokens = random.shuffled(prose).join(' ').match(/.{4}/gsu).slice(0, TOKENS)
  const events = [...tokens.map((content) => ({ delta: { content } })), { delta: {}, finish_reason: 'stop' }]
  request.resume()
  response.setHeader('content-type', 'text/event-stream').end(`${events.map(eventOf).join('')}data: [DONE]\n\n`)
})
await once(upstream.listen(0, '127.0.0.1'), 'listening')
const url = `http://127.0.0.1:${upstream.address().port}/v1`
const service = await startService(['--upstream', url, '--detectors', 'canary,secret,nimbus'])

async function client(user, watched) {
  const body = JSON.stringify({ stream: true, user, secrets: watched, messages: [{ role: 'user', content: 'Go on.' }] })
  for (const _ of range(0, REPLIES)) {
    const answer = await service.send('/v1/chat/completions', body)
    if (!answer.includes('"action":"allow"')) throw new Error('a harmless reply was not allowed')
  }
}

try {
  for (const [round, count] of [1, 0, 1, 20].entries()) {
    const all = () => Promise.all(range(0, CLIENTS).map((i) => client(`${round} ${i}`, secrets.slice(0, count))))
    const rate = (1000 * CLIENTS * REPLIES * TOKENS) / (await millisecondsOf(all))
    if (round > 0) console.log(`${count} secrets: ${rate.toFixed(0)} tokens a second`) // the first warms up
  }
} finally {
  await service.close()
  upstream.close()
}
