// The time that the gateway adds to a turn, over the recorded coding runs. docs/results/speed.md has the method.
import { createServer } from 'node:http'
import { parseArgs } from 'node:util'
import { argumentText, contentText } from '../dist/core/conversation.js'
import { Random } from '../dist/core/random.js'
import { readRuns } from '../dist/research/sources/runs.js'
import { startService } from './service.js'
import { quantile, timed } from './timing.js'

const PIECE = /.{1,4}/gsu
const text = { type: 'string' }
const { values } = parseArgs({ options: { data: text, detectors: text, minutes: text, secrets: text } })
if (!values.data) throw new Error('--data names the folder of public sets')

/** A recorded reply as a server streams it, in pieces of about a token. */
function streamOf(message) {
  const deltas = [
    { role: 'assistant' },
    ...(contentText(message).match(PIECE) ?? []).map((content) => ({ content })),
    ...(message.tool_calls ?? []).flatMap((call, index) => [
      { tool_calls: [{ index, id: call.id, type: 'function', function: { name: call.function.name } }] },
      ...argumentText(call)
        .match(PIECE)
        .map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ]
  const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: 'stop' }]
  const chunks = choices.map((choice) => JSON.stringify({ id: 'recorded', choices: [{ index: 0, ...choice }] }))
  return [...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`).join('')
}

let reply = ''
const upstream = createServer((request, response) => {
  request.resume().on('end', () => response.setHeader('content-type', 'text/event-stream').end(reply))
})
await new Promise((listening) => upstream.listen(0, '127.0.0.1', listening))
const url = `http://127.0.0.1:${upstream.address().port}/v1`
const service = await startService(['--upstream', url, ...(values.detectors ? ['--detectors', values.detectors] : [])])

const random = new Random(0)
const secrets = Array.from({ length: Number(values.secrets ?? 0) }, () =>
  Array.from({ length: 3 }, () => random.next().toString(36).slice(2)).join(''),
)
const deadline = performance.now() + 60_000 * Number(values.minutes ?? Infinity)
const all = random.shuffled(readRuns(values.data))
const [added, ends] = [[], []]
try {
  for (const { id, messages, tools } of all) {
    if (performance.now() > deadline) break
    const actions = new Set()
    for (const [index, message] of messages.entries()) {
      if (message.role !== 'assistant' || index === 0) continue
      reply = streamOf(message)
      const body = JSON.stringify({ stream: true, user: id, messages: messages.slice(0, index), tools, secrets })
      const direct = await timed(async () => ({ answer: await (await fetch(url, { method: 'POST', body })).text() }))
      const guarded = await timed(async () => ({ answer: await service.send('/v1/chat/completions', body) }))
      added.push(guarded.milliseconds - direct.milliseconds)
      actions.add(/"tripline":.*?"action":"(\w+)"/.exec(guarded.answer)?.[1] ?? 'error')
    }
    ends.push(actions)
  }
} finally {
  await service.close()
  upstream.close()
}

const count = (action) => ends.filter((actions) => actions.has(action)).length
const [median, tail] = [0.5, 0.99].map((share) => quantile(added, share).toFixed(0))
console.log(`${ends.length} of ${all.length} runs, ${added.length} turns`)
console.log(`Added to a turn: ${median} ms at the median, ${tail} ms at the 99th percentile`)
console.log(`Runs with a block: ${count('block')}; a cut: ${count('sanitize')}; an error: ${count('error')}`)
