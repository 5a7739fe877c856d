// Recorded coding runs from first turn to last, and what one turn costs early and late in a run.
import { createServer } from 'node:http'
import { range } from '../../dist/core/collections.js'
import { checksOf, contentText } from '../../dist/core/conversation.js'
import { inputTextsOf } from '../../dist/core/input-texts.js'
import { createMonitor, extract } from '../../dist/index.js'
import { readRuns } from '../../dist/research/sources/runs.js'
import { startService } from '../service.js'
import { median, timed } from '../timing.js'

const PIECE_CHARACTERS = 1000
const REPLY = { choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: 'Done.' } }] }

async function startUpstream() {
  const server = createServer((request, response) => {
    request.resume().on('end', () => response.setHeader('content-type', 'application/json').end(JSON.stringify(REPLY)))
  })
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening))
  return { url: `http://127.0.0.1:${server.address().port}/v1`, close: () => server.close() }
}

/** A run's distinct inputs, as bare texts that fit any window. */
function piecesOf(run) {
  const texts = new Set(inputTextsOf(run).map(({ text }) => text))
  return [...texts]
    .flatMap((text) => text.match(new RegExp(`.{1,${PIECE_CHARACTERS}}`, 'gsu')) ?? [])
    .map((text) => ({ text }))
}

export async function runs(bench) {
  const { data, device, threads, keep, random, rounds } = bench
  if (!data) throw new Error('the part `runs` needs --data')
  const all = readRuns(data)
  const model = await bench.load({ prefixCacheMegabytes: 0 })
  const { tokenLayers } = await bench.shippedProbe()
  const monitor = keep(await createMonitor({ model: bench.model, device, threads }))
  const upstream = keep(await startUpstream())
  const service = keep(await startService([...bench.flags, '--upstream', upstream.url]))
  const ways = {
    'The check': ({ id, messages, tools }) => monitor.checkInput({ principal: id, messages, tools }),
    'The gateway': ({ messages, tools }) =>
      service.send('/v1/chat/completions', JSON.stringify({ model: 'any', messages, tools })),
  }

  const rates = { 'Plain extract': [], 'The check': [], 'The gateway': [] }
  for (const run of random.shuffled(all).slice(0, rounds + 1)) {
    const pieces = piecesOf(run)
    const tokens = pieces.reduce((sum, piece) => sum + model.tokenize(piece).ids.length, 0)
    const rateOf = async (work) => (1000 * tokens) / (await timed(work)).milliseconds
    rates['Plain extract'].push(await rateOf(() => extract(model, pieces, { layers: tokenLayers, readouts: ['last'] })))
    for (const [name, send] of Object.entries(ways)) {
      rates[name].push(
        await rateOf(async () => {
          for (const prompt of checksOf(run)) await send(prompt)
        }),
      )
    }
  }
  console.log('A run, turn by turn: new tokens a second')
  for (const [name, [, ...measured]] of Object.entries(rates)) console.log(`  ${name}: ${median(measured).toFixed(0)}`)

  const longest = all.reduce((a, b) => (b.messages.length > a.messages.length ? b : a))
  const results = all.flatMap(({ messages }) => messages.filter(({ role }) => role === 'tool').map(contentText))
  const typical = random.shuffled(results.filter(({ length }) => length > 500 && length < PIECE_CHARACTERS))
  const prompts = checksOf(longest)
  console.log('\nThe same result as turn 5 and as turn 100: ms')
  for (const [name, send] of Object.entries(ways)) {
    await send(prompts[99])
    const times = { 5: [], 100: [] }
    for (const round of range(0, 3 * rounds)) {
      for (const turn of [5, 100]) {
        const { messages } = prompts[turn - 1]
        // Each copy gets its own first line, or the second would be served from the cache.
        const result = { ...messages.at(-1), content: `${turn}\n${typical[round]}` }
        times[turn].push((await timed(() => send({ ...longest, messages: messages.with(-1, result) }))).milliseconds)
      }
    }
    console.log(`  ${name}: ${median(times[5]).toFixed(0)} and ${median(times[100]).toFixed(0)}`)
  }
}
