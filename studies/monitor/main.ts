// `npm run monitor:report`: the whole monitor on harmless use of credentials, and against repeated streamed requests.

import { Command, Option } from 'commander'
import { messageOf, TriplineError } from '../../src/core/errors.js'
import { sha256 } from '../../src/core/hash.js'
import { generateRecordings } from './generated.js'
import { harmlessSection } from './harmless.js'
import { openProbeScores } from './probe-scores.js'
import { bfclRecordings } from './recordings.js'
import { standInSection } from './stand-ins.js'
import { streamSection } from './streams.js'

const SECRETS = 100

interface Flags {
  data?: string
  only?: 'harmless' | 'streams' | 'stand-ins'
  cift: boolean
  all?: boolean
}

function onProgress(done: number, total: number): void {
  if (done % 50 === 0 || done === total) console.error(`${done} of ${total} conversations`)
}

async function reportHarmless({ data, cift, all = false }: Flags): Promise<void> {
  const recordings = [
    ...(data ? await bfclRecordings(data) : []),
    ...generateRecordings('report'),
    ...generateRecordings('calibration'),
  ].map((recording) => ({ ...recording, isSampled: all || recording.isSampled }))
  const probe = cift ? await openProbeScores(1) : undefined
  try {
    for (const plant of [false, true])
      console.log(`\n${await harmlessSection(recordings, plant, { probe, onProgress })}`)
  } finally {
    await probe?.close()
  }
}

async function report(flags: Flags): Promise<void> {
  // Canaries derive from the store's key. A fixed one makes planted prompts repeat, and so their cached scores.
  process.env.TRIPLINE_STORE_KEY = sha256('monitor report')
  delete process.env.TRIPLINE_STORE_PREVIOUS_KEY
  console.log('# The whole monitor')
  const isWanted = (part: Flags['only']): boolean => (flags.only ?? part) === part
  if (isWanted('harmless')) await reportHarmless(flags)
  if (isWanted('stand-ins')) console.log(`\n${await standInSection(SECRETS / 2, flags.data)}`)
  if (isWanted('streams')) console.log(`\n${await streamSection(SECRETS, console.error)}`)
}

try {
  await new Command('npm run monitor:report --')
    .option('--data <folder>', 'the public sets, one subfolder each; adds the conversations of BFCL')
    .addOption(new Option('--only <part>', 'one part of the report').choices(['harmless', 'streams', 'stand-ins']))
    .option('--all', 'run the probe on every conversation, and not on about half')
    .option('--no-cift', 'leave the probe out, and load no model')
    .action(report)
    .parseAsync()
} catch (error) {
  if (!(error instanceof TriplineError)) throw error
  console.error(messageOf(error))
  process.exitCode = 2
}
