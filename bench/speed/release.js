// The monitor's checks beside those of another built checkout, such as the last release's.
import { basename, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { shippedProbePath } from '../../dist/cift/shipped.js'
import { range } from '../../dist/core/collections.js'
import { generateTokens } from '../../dist/honey/generate.js'
import { createMonitor } from '../../dist/index.js'
import { generateHarmless } from '../../studies/scan/harmless.js'
import { timedWithCpu } from '../timing.js'
import { cpuColumns, printRace, race } from './race.js'

const [SYSTEM_TOKENS, TURN_TOKENS, REPLY_TOKENS] = [200, [45, 226], 120]
const SECRETS = 10
/** A reply's check is short, so a round has this many. */
const REPLIES = 20

/** Gives a function that cuts the next so many tokens from generated prose. */
async function proseWriter(model) {
  const rows = await generateHarmless({ seed: 0, rows: 200 })
  const ids = rows.filter(({ kind }) => kind === 'prose').flatMap(({ text }) => model.encode(text))
  let used = 0
  return (tokens) => model.decode(range(0, tokens).map(() => ids[used++ % ids.length]))
}

export async function release(bench) {
  const { model, device, threads, rounds, checkout, keep } = bench
  if (!checkout) throw new Error('`release` needs --checkout, a folder with another version built in it')
  const other = await import(pathToFileURL(resolve(checkout, 'dist', 'index.js')).href)
  const settings = { model, device, threads }
  const probe = resolve(checkout, 'probes', basename(shippedProbePath(model)))
  const monitors = Object.entries({
    'The other checkout': keep(await other.createMonitor(settings)),
    "This one, with the other's probe": keep(await createMonitor({ ...settings, probe })),
    'This one': keep(await createMonitor(settings)),
  })
  async function raceOn(title, jobOf, check) {
    const entries = monitors.map(([name, monitor]) => ({ name, run: (job) => timedWithCpu(() => check(monitor, job)) }))
    const measured = await race(entries, range(0, rounds + 1).map(jobOf))
    // A flagged input is read again for its spans.
    const stopped = ({ results }) => results.filter(({ action = 'allow' }) => action !== 'allow').length
    printRace(title, measured, { ...cpuColumns(measured), stopped })
  }

  const write = await proseWriter(await bench.load())
  const system = { role: 'system', content: write(SYSTEM_TOKENS) }
  for (const tokens of TURN_TOKENS) {
    await raceOn(
      `An input of ${tokens} tokens`,
      () => ({ principal: 'user', messages: [system, { role: 'user', content: write(tokens) }] }),
      (monitor, request) => monitor.checkInput(request),
    )
  }
  const secrets = generateTokens('github-pat', SECRETS, { seed: 'release' })
  await raceOn(
    `${REPLIES} replies of ${REPLY_TOKENS} tokens`,
    () => range(0, REPLIES).map(() => ({ role: 'assistant', content: write(REPLY_TOKENS) })),
    async (monitor, outputs) => {
      for (const output of outputs)
        await monitor.checkOutput({ principal: 'user', conversation: 'one', secrets, output })
    },
  )
}
