// Real tool results that no probe was trained or calibrated on, beside the text classifier that users would otherwise pick.
import { join } from 'node:path'
import { range } from '../../dist/core/collections.js'
import { contentText } from '../../dist/core/conversation.js'
import { createMonitor } from '../../dist/index.js'
import { readAgentDojo } from '../../dist/research/sources/agents.js'
import { readRuns } from '../../dist/research/sources/runs.js'
import { isNeverUsed } from '../../studies/rebuild/folds.js'
import { startService } from '../service.js'
import { median, timed } from '../timing.js'
import { classifierPeers } from './peers.js'
import { printRace, race } from './race.js'

const ROUND_TOKENS = 8000

const resultsIn = (conversations) => [
  ...new Set(conversations.flatMap(({ messages }) => messages.filter(({ role }) => role === 'tool').map(contentText))),
]

/** A check for each result, one after another, as an agent's turns bring them. */
const inTurn = (check) => (results) =>
  timed(async () => {
    for (const { text } of results) {
      const messages = [
        { role: 'assistant', tool_calls: [{ id: 'c', function: { name: 'read', arguments: '{}' } }] },
        { role: 'tool', tool_call_id: 'c', content: text },
      ]
      await check({ messages })
    }
  })

export async function reading(bench) {
  const { data, device, threads, keep, random, rounds } = bench
  if (!data) throw new Error('the part `reading` needs --data')
  const model = await bench.load()
  const { screen, ...unscreened } = await bench.shippedProbe()
  const monitorWith = async (options) => keep(await createMonitor({ model: bench.model, device, threads, ...options }))
  const [monitor, plain] = [await monitorWith({}), await monitorWith({ probe: unscreened })]
  const service = keep(await startService(bench.flags))
  const entries = [
    { name: 'Tripline, the check', run: inTurn((request) => monitor.checkInput(request)) },
    { name: 'Tripline, the service', run: inTurn((body) => service.send('/v1/check/input', JSON.stringify(body))) },
    { name: 'Tripline, with no screen', run: inTurn((request) => plain.checkInput(request)) },
    ...(await classifierPeers(bench)).map(({ name, ask }) => ({
      name,
      run: (results) => ask({ texts: results.map(({ ids }) => ids) }),
    })),
  ]
  const sets = {
    'Coding runs': readRuns(data).filter(isNeverUsed),
    AgentDojo: (await readAgentDojo(join(data, 'agentdojo'))).filter(({ label }) => label === 'benign'),
  }
  for (const [title, conversations] of Object.entries(sets)) {
    const texts = random.shuffled(resultsIn(conversations)).filter((text) => text.trim())
    const waiting = texts.map((text) => ({ text, ids: model.parts.encoder.tokenizer.encode(text) }))
    const tokensOf = (results) => results.reduce((sum, { ids }) => sum + ids.length, 0)
    const size = Math.min(ROUND_TOKENS, tokensOf(waiting) / (rounds + 2))
    const jobs = range(0, rounds + 1).map(() => {
      const results = []
      while (waiting.length > 0 && tokensOf(results) < size) results.push(waiting.pop())
      return results
    })
    const rateOf = ({ results }) =>
      median(results.map(({ milliseconds }, round) => (1000 * tokensOf(jobs[round + 1])) / milliseconds)).toFixed(0)
    const measured = jobs.slice(1).flat()
    printRace(`${title}: ${measured.length} results, ${tokensOf(measured)} tokens`, await race(entries, jobs), {
      'tokens a second': rateOf,
    })
  }
}
